"""Rewrites a checkpoint of Pangea's layout in the portable LlavaNext one, a shard at a time."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from transformers import LlavaNextConfig, LlavaNextForConditionalGeneration

from curatorium.core.errors import Refused
from curatorium_workers.engines import pangea
from curatorium_workers.engines.checkpoint import WEIGHT_INDEX, Checkpoint
from curatorium_workers.engines.loading import check_tensors, loading


def convert(source: str, out: Path) -> None:
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise Refused(f"{out} already exists. Name a new or empty folder.")
    with loading(source):
        checkpoint = Checkpoint.find(source)
        if not pangea.is_original_layout(checkpoint.settings("config.json")):
            raise Refused(
                f"{source} is not in the original LLaVA-NeXT layout, so there is nothing to convert."
            )
        config, processor, generation = pangea.read_original(checkpoint)
        shards = checkpoint.shards()
        check_shapes(source, config, _shapes(shards))
    try:
        out = out.resolve()
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
            folder = Path(scratch, "model")
            for part in (config, processor, generation):
                part.save_pretrained(folder)
            # Releases before transformers 5, which servers pin, look for preprocessor_config.json.
            processor.image_processor.save_pretrained(folder)
            _write_weights(shards, folder)
            folder.replace(out)
    except (OSError, SafetensorError) as error:
        raise Refused(f"{out} could not be written ({error}). Nothing was left there.") from error


def check_shapes(name: str, config: LlavaNextConfig, published: Mapping[str, Sequence[int]]) -> None:
    """Compares tensors with a model that is built without memory."""
    with torch.device("meta"):
        model = LlavaNextForConditionalGeneration(config)
    wanted = {key: tuple(tensor.shape) for key, tensor in model.state_dict().items()}
    found = {pangea.loaded_name(key): tuple(shape) for key, shape in published.items()}
    optional = {"lm_head.weight"} if config.tie_word_embeddings else set()
    misshapen = [key for key in wanted.keys() & found.keys() if wanted[key] != found[key]]
    check_tensors(name, wanted.keys() - found.keys() - optional, found.keys() - wanted.keys(), misshapen)


def _shapes(shards: Sequence[Path]) -> dict[str, Sequence[int]]:
    shapes: dict[str, Sequence[int]] = {}
    for shard in shards:
        with safe_open(shard, "pt") as file:
            shapes |= {name: file.get_slice(name).get_shape() for name in file.offset_keys()}
    return shapes


def _write_weights(shards: Sequence[Path], folder: Path) -> None:
    places: dict[str, str] = {}
    size = 0
    for shard in shards:
        tensors = {pangea.portable_name(name): tensor for name, tensor in load_file(shard).items()}
        save_file(tensors, folder / shard.name, metadata={"format": "pt"})
        # It is written for its owner alone, and a server often runs as another user.
        (folder / shard.name).chmod((folder / "config.json").stat().st_mode)
        places |= dict.fromkeys(tensors, shard.name)
        size += sum(tensor.nbytes for tensor in tensors.values())
    if len(shards) > 1:
        index = {"metadata": {"total_size": size}, "weight_map": places}
        (folder / WEIGHT_INDEX).write_text(json.dumps(index, indent=2), encoding="utf-8")
