"""The three parts of a model that can be fine-tuned."""

from typing import Any, NamedTuple

from curatorium.core.errors import Refused
from curatorium_workers.engines.loading import LoadedModel
from curatorium_workers.engines.packed import can_pack


class Parts(NamedTuple):
    encoder: Any
    connector: Any
    decoder: Any


def parts_of(loaded: LoadedModel) -> Parts:
    if loaded.processor is None or not can_pack(loaded.model.config):
        raise Refused(
            f"A model of the design “{loaded.model.config.model_type}” cannot be fine-tuned here. Choose "
            "CulturalPangea, Pangea, SmolVLM, Idefics3, LLaVA or LLaVA-NeXT."
        )
    inner = loaded.model.model
    if hasattr(inner, "connector"):
        return Parts(inner.vision_model, inner.connector, loaded.model.get_decoder())
    return Parts(inner.vision_tower, inner.multi_modal_projector, loaded.model.get_decoder())
