"""Reads the original LLaVA-NeXT layout, in which Pangea is published, as transformers' own LlavaNext."""

import re
from pathlib import Path
from typing import Any

from transformers import (
    AutoTokenizer,
    CLIPVisionConfig,
    GenerationConfig,
    LlavaNextConfig,
    LlavaNextImageProcessorPil,
    LlavaNextProcessor,
    Qwen2Config,
)

from curatorium.core.translation import Message, joined
from curatorium_workers.engines.base import EngineUnavailable
from curatorium_workers.engines.checkpoint import Checkpoint

IMAGE_TOKEN = "<image>"

# A tensor's name as published, in transformers' memory, and in the portable layout.
_NAMES = (
    (r"^model\.(embed_tokens|layers|norm)\.", r"model.language_model.\1.", r"language_model.model.\1."),
    (
        r"^model\.vision_tower\.vision_tower\.vision_model\.",
        "model.vision_tower.",
        "vision_tower.vision_model.",
    ),
    (
        r"^model\.mm_projector\.0\.",
        "model.multi_modal_projector.linear_1.",
        "multi_modal_projector.linear_1.",
    ),
    (
        r"^model\.mm_projector\.2\.",
        "model.multi_modal_projector.linear_2.",
        "multi_modal_projector.linear_2.",
    ),
    (r"^model\.image_newline$", "model.image_newline", "image_newline"),
    (r"^lm_head\.", "lm_head.", "language_model.lm_head."),
)
KEY_MAPPING = {published: loaded for published, loaded, _ in _NAMES[:4]}

# What LlavaNext can compute. Any other value would load, and then answer wrongly.
_SUPPORTED: dict[str, tuple[Any, ...]] = {
    "model_type": ("qwen2", "llava_qwen", "llava"),
    "image_aspect_ratio": ("anyres",),
    "mm_patch_merge_type": ("spatial_unpad",),
    "mm_projector_type": ("mlp2x_gelu",),
    "mm_vision_select_feature": ("patch", None),
    "mm_resampler_type": (None,),
    "mm_use_im_start_end": (False, None),
}
# Pangea names this tower but trained its own weights, so only its shape is needed, and no download.
_KNOWN_TOWERS = {
    "openai/clip-vit-large-patch14-336": {
        "hidden_size": 1024,
        "intermediate_size": 4096,
        "num_hidden_layers": 24,
        "num_attention_heads": 16,
        "image_size": 336,
        "patch_size": 14,
    }
}
_CHAT_TEMPLATE = (
    "{% if messages[0]['role'] != 'system' %}"
    "{{ '<|im_start|>system\\nYou are a helpful assistant.<|im_end|>\\n' }}{% endif %}"
    "{% for message in messages %}{{ '<|im_start|>' + message['role'] + '\\n' }}"
    "{% if message['content'] is string %}{{ message['content'] }}{% else %}"
    "{% for part in message['content'] if part['type'] == 'image' %}{{ '<image>\\n' }}{% endfor %}"
    "{% for part in message['content'] if part['type'] == 'text' %}{{ part['text'] }}{% endfor %}"
    "{% endif %}{{ '<|im_end|>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


def is_original_layout(settings: dict[str, Any]) -> bool:
    """Its trainer may add a `text_config` that means nothing, and conversions may keep its `mm_` keys."""
    converted = any(name.endswith("ForConditionalGeneration") for name in settings.get("architectures") or ())
    return "mm_vision_tower" in settings and not converted


def loaded_name(published: str) -> str:
    return _rename(published, {pattern: loaded for pattern, loaded, _ in _NAMES})


def portable_name(published: str) -> str:
    return _rename(published, {pattern: portable for pattern, _, portable in _NAMES})


def _rename(name: str, renames: dict[str, str]) -> str:
    return next((re.sub(old, new, name) for old, new in renames.items() if re.match(old, name)), name)


def read_original(checkpoint: Checkpoint) -> tuple[LlavaNextConfig, LlavaNextProcessor, GenerationConfig]:
    """Everything but the weights."""
    settings = checkpoint.settings("config.json")
    _check_supported(checkpoint, settings)
    tower, preprocessing = _tower_settings(checkpoint, settings["mm_vision_tower"])
    vision = CLIPVisionConfig(**tower)
    # The original lists (width, height), and transformers reads (height, width).
    pinpoints = [[height, width] for width, height in settings["image_grid_pinpoints"]]

    text = _text_config(settings)
    tokenizer = AutoTokenizer.from_pretrained(
        checkpoint.name, revision=checkpoint.commit, config=text, trust_remote_code=False
    )
    tokenizer.add_tokens([IMAGE_TOKEN], special_tokens=True)
    tokenizer.chat_template = _CHAT_TEMPLATE
    image_token_id = tokenizer.convert_tokens_to_ids(IMAGE_TOKEN)
    stop_ids = [tokenizer.get_vocab().get(token) for token in ("<|im_end|>", "<|endoftext|>")]
    if None in stop_ids or image_token_id >= text.vocab_size:
        raise EngineUnavailable(
            Message(
                "The tokenizer of %(name)s is missing or is not the Qwen2 one that fits its weights. "
                "Fetch the checkpoint again, with vocab.json, merges.txt and tokenizer_config.json.",
                name=checkpoint.name,
            )
        )

    config = LlavaNextConfig(
        text_config=text,
        vision_config=vision,
        image_token_index=image_token_id,
        image_grid_pinpoints=pinpoints,
        vision_feature_layer=settings.get("mm_vision_select_layer", -2),
        vision_feature_select_strategy="default",
        image_seq_length=(vision.image_size // vision.patch_size) ** 2,
        tie_word_embeddings=text.tie_word_embeddings,
        architectures=["LlavaNextForConditionalGeneration"],
        dtype=text.dtype,
    )
    images = LlavaNextImageProcessorPil(
        size={"shortest_edge": vision.image_size},
        crop_size={"height": vision.image_size, "width": vision.image_size},
        image_grid_pinpoints=pinpoints,
        **{
            key: preprocessing[key] for key in ("image_mean", "image_std", "resample") if key in preprocessing
        },
    )
    processor = LlavaNextProcessor(
        images,
        tokenizer,
        patch_size=vision.patch_size,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=_CHAT_TEMPLATE,
    )
    generation = GenerationConfig(
        do_sample=False,
        eos_token_id=stop_ids,
        pad_token_id=stop_ids[1],
        # The original loader cuts off the embedding rows that no token uses.
        suppress_tokens=[image_token_id, *range(len(tokenizer), text.vocab_size)],
    )
    return config, processor, generation


def _check_supported(checkpoint: Checkpoint, settings: dict[str, Any]) -> None:
    wrong = [
        Message(
            "%(key)s is %(given)s, not %(wanted)s",
            key=key,
            given=repr(settings.get(key)),
            wanted=repr(allowed[0]),
        )
        for key, allowed in _SUPPORTED.items()
        if settings.get(key) not in allowed
    ]
    if any("Qwen" not in name for name in settings.get("architectures") or ()):
        wrong.append(
            Message(
                "architectures is %(given)s, not LlavaQwenForCausalLM", given=repr(settings["architectures"])
            )
        )
    if not isinstance(settings.get("image_grid_pinpoints"), list):
        wrong.append(Message("image_grid_pinpoints is not a list of [width, height]"))
    if wrong:
        raise EngineUnavailable(
            Message(
                "%(name)s is a LLaVA checkpoint of another design than Pangea's: in its config.json, "
                "%(wrong)s. Use its transformers version (often named “-hf”), or a server.",
                name=checkpoint.name,
                wrong=joined(wrong, "; "),
            )
        )


def _text_config(settings: dict[str, Any]) -> Qwen2Config:
    not_text = re.compile("_|(use_)?mm_|image_|vision_|tokenizer_|text_config|model_type|architect|auto_map")
    text = Qwen2Config(**{key: value for key, value in settings.items() if not not_text.match(key)})
    # The original cuts sequences at this length, so nothing longer was trained.
    text.max_position_embeddings = settings.get("tokenizer_model_max_length") or text.max_position_embeddings
    return text


def _tower_settings(checkpoint: Checkpoint, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The vision tower's config and its preprocessing. Its weights are never read."""
    if name in _KNOWN_TOWERS:
        return _KNOWN_TOWERS[name], {}
    beside = [] if checkpoint.commit else [Path(checkpoint.name, name), Path(checkpoint.name).parent / name]
    try:
        tower = Checkpoint.find(next((str(folder) for folder in beside if folder.is_dir()), name))
    except EngineUnavailable as error:
        raise EngineUnavailable(
            Message(
                "%(checkpoint)s takes its vision settings from “%(name)s” (mm_vision_tower in "
                "config.json), which is neither inside it nor beside it. %(error)s",
                checkpoint=checkpoint.name,
                name=name,
                error=error,
            )
        ) from error
    settings = tower.settings("config.json")
    if settings.get("model_type") not in ("clip", "clip_vision_model"):
        raise EngineUnavailable(
            Message(
                "The vision tower “%(name)s” is not CLIP, as Pangea's is. Use a server for it.", name=name
            )
        )
    vision = settings.get("vision_config", settings)
    kept = (*next(iter(_KNOWN_TOWERS.values())), "hidden_act", "layer_norm_eps", "num_channels")
    return {key: vision[key] for key in kept if key in vision}, tower.settings("preprocessor_config.json")
