"""Which of a model's weights learn, and writing the tuned model as a folder that any engine loads."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, get_peft_model

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.evaluation.training.plans import Plan
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.engines.checkpoint import Checkpoint
from curatorium_workers.engines.loading import LoadedModel, load_model
from curatorium_workers.engines.packed import can_pack

_ADAPTED = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


def unfreeze(loaded: LoadedModel, plan: Plan) -> Any | None:
    """Returns peft's wrapper of the decoder, if adapters were put in it."""
    model, parts, adapted = loaded.model, parts_of(loaded), None
    model.requires_grad_(plan.method == "full")
    parts.encoder.requires_grad_(False)
    parts.connector.requires_grad_(True)
    if hasattr(model.model, "image_newline"):
        model.model.image_newline.requires_grad_(True)
    if plan.method == "lora":
        torch.manual_seed(plan.seed)  # so that every process starts from the same adapters
        config = LoraConfig(r=plan.rank, lora_alpha=2 * plan.rank, target_modules=_ADAPTED)
        adapted = get_peft_model(parts.decoder, config)
    # In 16 bits a small step would be rounded away.
    for weight in learning_weights(model).values():
        weight.data = weight.data.float()
    return adapted


def learning_weights(model: Any) -> dict[str, torch.nn.Parameter]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def read_checkpoint(path: Path) -> dict[str, Any]:
    return torch.load(path, map_location="cpu", weights_only=True, mmap=True)


def restore(model: Any, checkpoint: dict[str, Any]) -> None:
    with torch.no_grad():
        for name, weight in learning_weights(model).items():
            weight.copy_(checkpoint["weights"][name])


def write_model(spec: EngineSpec, plan: Plan, checkpoint: Path, out: Path) -> None:
    """From the base as it is stored, whatever it was trained in, so that frozen weights keep every bit."""
    config = Checkpoint.find(spec.model, spec.revision).settings("config.json")
    stored = config.get("dtype") or config.get("torch_dtype") or "float32"
    loaded = load_model(replace(spec, device="cpu", dtype=stored, four_bit=False))
    assert loaded.processor is not None
    formats = [(weight, weight.dtype) for weight in loaded.model.parameters()]
    adapted = unfreeze(loaded, plan)
    restore(loaded.model, read_checkpoint(checkpoint))
    if adapted is not None:
        adapted.merge_and_unload()
    for weight, dtype in formats:
        weight.data = weight.data.to(dtype)
    with tempfile.TemporaryDirectory(dir=checkpoint.parent) as scratch:
        folder = Path(scratch, "model")
        # The original format of Pangea's tensors would not fit the config that is written beside them.
        loaded.model.save_pretrained(folder, save_original_format=False)
        loaded.processor.save_pretrained(folder)
        folder.replace(out)


class Parts(NamedTuple):
    encoder: Any
    connector: Any
    decoder: Any


def parts_of(loaded: LoadedModel) -> Parts:
    if loaded.processor is None or not can_pack(loaded.model.config):
        raise Refused(
            Message(
                "A model of the design “%(model_type)s” cannot be fine-tuned here. Choose "
                "CulturalPangea, Pangea, SmolVLM, Idefics3, LLaVA or LLaVA-NeXT.",
                model_type=loaded.model.config.model_type,
            )
        )
    inner = loaded.model.model
    if hasattr(inner, "connector"):
        return Parts(inner.vision_model, inner.connector, loaded.model.get_decoder())
    return Parts(inner.vision_tower, inner.multi_modal_projector, loaded.model.get_decoder())
