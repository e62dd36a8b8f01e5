"""Loads a local model whole, or says why it cannot be loaded."""

import importlib.util
import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from huggingface_hub.utils import enable_progress_bars
from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
from transformers.models.auto.processing_auto import PROCESSOR_MAPPING

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined
from curatorium.terms.marking import gettext_noop
from curatorium_workers.engines import hardware, pangea
from curatorium_workers.engines.base import EngineSpec, EngineUnavailable
from curatorium_workers.engines.checkpoint import Checkpoint, gist

# Four bits cost these parts the most accuracy, and save the least memory.
_NEVER_QUANTISED = ("vision_tower", "vision_model", "visual", "multi_modal_projector", "connector", "lm_head")


@dataclass(frozen=True)
class LoadedModel:
    model: Any
    tokenizer: Any
    processor: Any | None  # None for a text-only model
    revision: str


def load_model(spec: EngineSpec) -> LoadedModel:
    with loading(spec.model):
        hardware.tune_for(device := hardware.choose_device(spec.device))
        checkpoint = Checkpoint.find(spec.model, spec.revision)
        settings = checkpoint.settings("config.json")
        dtype = hardware.choose_dtype(
            spec.dtype, device, settings.get("dtype") or settings.get("torch_dtype")
        )
        source = {"revision": checkpoint.commit, "trust_remote_code": False}
        options = {**source, "dtype": dtype, "device_map": {"": device}, **_quantisation(spec, dtype)}

        if pangea.is_original_layout(settings):
            config, processor, generation = pangea.read_original(checkpoint)
            options |= {"config": config, "key_mapping": pangea.KEY_MAPPING}
            model = _load_weights(transformers.LlavaNextForConditionalGeneration, checkpoint, options)
            model.generation_config = generation
        elif settings.get("model_type") in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
            processor = _processor_class(settings["model_type"]).from_pretrained(checkpoint.name, **source)
            model = _load_weights(transformers.AutoModelForImageTextToText, checkpoint, options)
            _set_up_images(processor, model.config, spec.split_images)
        else:
            _refuse_remote_code(checkpoint, settings)
            tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.name, **source)
            seq2seq = settings.get("is_encoder_decoder")
            kind = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
            return LoadedModel(
                _load_weights(kind, checkpoint, options), tokenizer, None, checkpoint.revision()
            )
        return LoadedModel(model, processor.tokenizer, processor, checkpoint.revision())


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Keeps transformers quiet, and turns whatever it raises into advice."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if sys.stderr.isatty():
        enable_progress_bars()  # the hub's: a download of 16 GB should not look like a hang
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Refused:
        raise
    except Exception as error:  # a damaged or foreign checkpoint can raise nearly anything
        if hardware.is_out_of_memory(error):
            advice = Message(
                "It does not fit in memory: turn on 4-bit, or choose a smaller model or a server."
            )
        elif isinstance(error, ImportError):
            advice = Message("Install the library that it needs, or run it on a server.")
        else:
            advice = Message("Check that its files are complete, and that it is an image-text or chat model.")
        raise EngineUnavailable(
            Message(
                "%(model)s could not be loaded (%(error)s). %(advice)s",
                model=model,
                error=gist(error),
                advice=advice,
            )
        ) from error


def check_tensors(
    name: str, missing: Collection[str], unexpected: Collection[str], misshapen: Collection[str]
) -> None:
    """Transformers would fill the gaps with random numbers, and the model would answer all the same."""
    faults = [
        Message.of(
            fault, "", {"count": len(names), "names": ", ".join(sorted(names)[:3]) + ", …" * (len(names) > 3)}
        )
        for fault, names in (
            (gettext_noop("%(count)s missing (%(names)s)"), missing),
            (gettext_noop("%(count)s unexpected (%(names)s)"), unexpected),
            (gettext_noop("%(count)s of the wrong shape (%(names)s)"), misshapen),
        )
        if names
    ]
    if faults:
        raise EngineUnavailable(
            Message(
                "The tensors of %(name)s do not fit its config.json: %(faults)s. Fetch or save the "
                "checkpoint again, whole.",
                name=name,
                faults=joined(faults, "; "),
            )
        )


def read_weights(kind: Any, checkpoint: Checkpoint, **options: Any) -> tuple[Any, dict[str, Any]]:
    """The model, and a report on its tensors."""
    checkpoint.weights()  # transformers would fetch them without a word to the page
    # Left to itself, transformers fetches GPU kernels from the hub and runs them.
    return kind.from_pretrained(checkpoint.name, output_loading_info=True, use_kernels=False, **options)


def _load_weights(kind: Any, checkpoint: Checkpoint, options: dict[str, Any]) -> Any:
    model, report = read_weights(kind, checkpoint, ignore_mismatched_sizes=True, **options)
    misshapen = [name for name, *_ in report["mismatched_keys"]]
    check_tensors(checkpoint.name, report["missing_keys"], report["unexpected_keys"], misshapen)
    return model.eval()


def _refuse_remote_code(checkpoint: Checkpoint, settings: dict[str, Any]) -> None:
    if "auto_map" in settings and settings.get("model_type") not in transformers.CONFIG_MAPPING:
        raise EngineUnavailable(
            Message(
                "%(name)s needs code of its own, which Curatorium never runs. Use its transformers "
                "version (often named “-hf”), or a server.",
                name=checkpoint.name,
            )
        )


def _processor_class(model_type: str) -> Any:
    """Qwen-VL's and others' come with a part for video that needs torchvision. We leave that part out."""
    usual = PROCESSOR_MAPPING.get(transformers.CONFIG_MAPPING[model_type], None)
    parts = usual.get_attributes() if hasattr(usual, "get_attributes") else []
    if parts[-1:] != ["video_processor"]:
        return transformers.AutoProcessor
    return type(usual.__name__, (usual,), {"get_attributes": classmethod(lambda _: parts[:-1])})


def _set_up_images(processor: Any, config: Any, split_images: bool) -> None:
    for switch in ("do_image_splitting", "crop_to_patches", "do_pan_and_scan"):
        if hasattr(processor.image_processor, switch):
            setattr(processor.image_processor, switch, split_images)
    # Older LLaVA conversions, Pangea-7B-hf among them, leave out what is needed to count an image's tokens.
    if config.model_type in ("llava", "llava_next") and getattr(processor, "patch_size", 0) is None:
        processor.patch_size = config.vision_config.patch_size
        processor.vision_feature_select_strategy = config.vision_feature_select_strategy
        processor.num_additional_image_tokens = int(config.vision_config.model_type == "clip_vision_model")


def _quantisation(spec: EngineSpec, dtype: torch.dtype) -> dict[str, Any]:
    if not spec.four_bit:
        return {}
    if importlib.util.find_spec("bitsandbytes") is None:
        raise EngineUnavailable(
            Message("4-bit needs bitsandbytes: run `pip install bitsandbytes`, or turn 4-bit off.")
        )
    config = transformers.BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_compute_dtype=dtype,
        llm_int8_skip_modules=[prefix + part for part in _NEVER_QUANTISED for prefix in ("", "model.")],
    )
    return {"quantization_config": config}
