"""What the frozen vision encoder makes of each image, kept on disk so that it is computed once."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from curatorium_workers.engines.loading import LoadedModel
from curatorium_workers.training.tuning import parts_of

Encoding = dict[str, torch.Tensor]  # the image's token `ids`, the connector's `input`, and its `image_sizes`
_KEPT_FREE = 10 * 2**30  # bytes of the disk. Below this, images are encoded each time they are needed.


class _Encoded(Exception):
    """Ends the model's own handling of an image where the connector would begin."""


class Encodings:
    """A model and those tuned from it have the same encoder, and so share their files."""

    def __init__(self, loaded: LoadedModel, root: Path) -> None:
        assert loaded.processor is not None
        self._model, self._processor, self._parts = loaded.model, loaded.processor, parts_of(loaded)
        digest = hashlib.sha256(self._processor.image_processor.to_json_string().encode())
        for setting in ("image_token_id", "vision_feature_layer", "vision_feature_select_strategy"):
            digest.update(repr(getattr(self._model.config, setting, None)).encode())
        for tensor in self._parts.encoder.state_dict().values():
            digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
        self.folder = root / digest.hexdigest()[:32]
        self.folder.mkdir(parents=True, exist_ok=True)

    def of(self, picture: Image.Image) -> Encoding:
        name = hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).hexdigest()
        path = self.folder / name[:2] / f"{name}.safetensors"
        with suppress(OSError, SafetensorError):
            return load_file(path)
        encoding = self._encode(picture)
        partial = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError, SafetensorError):
            if shutil.disk_usage(self.folder).free > _KEPT_FREE:
                path.parent.mkdir(exist_ok=True)
                save_file(encoding, partial)
                partial.replace(path)
        return encoding

    def features(self, encoding: Encoding) -> torch.Tensor:
        """Through the connector as it now is: a row for each of the image's tokens."""
        model, inner = self._model, self._model.model
        features = self._parts.connector(encoding["input"].to(model.device))
        if "image_sizes" in encoding:
            strategy = model.config.vision_feature_select_strategy
            (features,), _ = inner.pack_image_features(
                [features], encoding["image_sizes"], strategy, image_newline=inner.image_newline
            )
        return features.flatten(end_dim=-2)

    def _encode(self, picture: Image.Image) -> Encoding:
        inputs = self._processor(
            text=self._processor.image_token, images=[picture], add_special_tokens=False, return_tensors="pt"
        )
        encoding = {"ids": inputs["input_ids"][0]}
        if "image_sizes" in inputs:
            encoding["image_sizes"] = inputs["image_sizes"]
        dtype = next(self._parts.encoder.parameters()).dtype
        pixels = {
            name: value.to(self._model.device, dtype if value.is_floating_point() else None)
            for name, value in inputs.items()
            if name.startswith(("pixel_", "image_"))
        }

        def keep(_: torch.nn.Module, given: tuple[torch.Tensor, ...]) -> None:
            encoding["input"] = given[0].cpu().contiguous()
            raise _Encoded

        with self._parts.connector.register_forward_pre_hook(keep), torch.no_grad(), suppress(_Encoded):
            self._model.get_image_features(**pixels)
        return encoding
