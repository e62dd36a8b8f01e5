"""Turns pictures into unit vectors that lie close together when the objects look alike."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from curatorium.core.translation import Message
from curatorium_workers.engines import hardware
from curatorium_workers.engines.base import EngineUnavailable
from curatorium_workers.engines.checkpoint import Checkpoint
from curatorium_workers.engines.loading import check_tensors, loading, read_weights

_BATCH = 16
# Of models that also read text, only the half that sees is loaded.
_IMAGE_HALVES = {"siglip": "SiglipVisionModel", "siglip2": "Siglip2VisionModel", "clip": "CLIPVisionModel"}


class Embedder:
    def __init__(self, model: str, revision: str = "", device: str = "auto") -> None:
        """`model` is a hub id or a folder. Raises EngineUnavailable, saying what to mend."""
        with loading(model):
            checkpoint = Checkpoint.find(model, "" if revision.startswith("folder-") else revision)
            if checkpoint.file("preprocessor_config.json") is None:
                raise EngineUnavailable(
                    Message("%(model)s is not an image encoder. Name one like DINOv2 or SigLIP.", model=model)
                )
            self.revision = checkpoint.revision()
            source = {"revision": checkpoint.commit, "trust_remote_code": False}
            chosen = hardware.choose_device(device)
            kind = _IMAGE_HALVES.get(checkpoint.settings("config.json").get("model_type", ""), "AutoModel")
            self._model, report = read_weights(
                getattr(transformers, kind),
                checkpoint if kind == "AutoModel" else checkpoint.part("vision_model."),
                dtype=hardware.choose_dtype("auto", chosen, None),
                device_map={"": chosen},
                **source,
            )
            missing = report["missing_keys"]
            # A classifier's checkpoint has no pooler, and transformers fills one with random numbers.
            self._has_pooler = not any(name.startswith("pooler.") for name in missing)
            check_tensors(model, [name for name in missing if not name.startswith("pooler.")], [], [])
            self._processor = transformers.AutoImageProcessor.from_pretrained(
                checkpoint.name, backend="pil", **source
            )
            # The usual centre crop would cut off a sword's point or a scroll's ends.
            crop = getattr(self._processor, "do_center_crop", False) and self._processor.crop_size
            whole = {"height": crop["height"], "width": crop["width"]} if crop else None
            self._options = {"size": whole, "do_center_crop": False} if whole else {}
            self.embed([Image.new("RGB", (64, 64))])  # a model of the wrong kind fails here, with advice

    def embed(self, pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
        return np.concatenate(
            [self._batch(pictures[at : at + _BATCH]) for at in range(0, len(pictures), _BATCH)]
        )

    @torch.inference_mode()
    def _batch(self, pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
        inputs = self._processor(
            images=list(pictures), return_tensors="pt", input_data_format="channels_first", **self._options
        )
        output = self._model(**inputs.to(self._model.device, self._model.dtype))
        states = output.last_hidden_state.float()
        patches = states.mean((2, 3)) if states.ndim == 4 else states.mean(1)
        pooled = getattr(output, "pooler_output", None) if self._has_pooler else None
        # The pooled vector says what the thing is, and the patches' mean what its surface is like.
        parts = [patches] if pooled is None else [patches, pooled.float().flatten(1)]
        unit = torch.nn.functional.normalize
        return unit(sum(map(unit, parts))).cpu().numpy()
