"""Speed and GPU memory with random weights of CulturalPangea-7B's dimensions. Needs CUDA and 16 GB of disk.

The answers mean nothing, and seldom end before their limit.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from safetensors.torch import save_file

from bench import DATA
from bench.engine_speed import field_requests, measure, museum_objects, timed
from curatorium.evaluation.training.plans import Plan
from curatorium_workers.engines import hardware, open_engine
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.engines.checkpoint import WEIGHT_INDEX, WEIGHTS
from curatorium_workers.engines.gpu import PANGEA_BYTES
from curatorium_workers.training.learner import Learner
from curatorium_workers.training.packing import Teaching
from tests.support.pangea_7b import SETTINGS_7B, published_7b_shapes

GPU = torch.device("cuda:0")
SHARDS = 8
STEPS = 4
CUDA_ITSELF = 1e9  # bytes that PyTorch's limit does not count


def write_checkpoint(folder: Path) -> None:
    """With the tiny checkpoint's tokenizer, which takes a token for each byte."""
    for file in (DATA / "pangea" / "checkpoint").iterdir():
        if file.name != WEIGHTS:
            shutil.copyfile(file, folder / file.name)
    settings = json.loads((folder / "config.json").read_text()) | SETTINGS_7B | {"torch_dtype": "bfloat16"}
    (folder / "config.json").write_text(json.dumps(settings))
    torch.manual_seed(0)
    shapes, places = published_7b_shapes(), {}
    for shard in range(SHARDS):
        tensors = {name: _weights(name, shapes[name]) for name in islice(shapes, shard, None, SHARDS)}
        save_file(tensors, folder / f"model-{shard}.safetensors", metadata={"format": "pt"})
        places |= dict.fromkeys(tensors, f"model-{shard}.safetensors")
    (folder / WEIGHT_INDEX).write_text(json.dumps({"metadata": {}, "weight_map": places}))


def _weights(name: str, shape: tuple[int, ...]) -> torch.Tensor:
    noise = torch.randn(shape, device=GPU, dtype=torch.bfloat16) * 0.02
    return (noise + 1 if "norm" in name and name.endswith("weight") else noise).cpu()


def speed(spec: EngineSpec, objects: int) -> dict[str, object]:
    figures = measure(spec, objects, group=16)
    del figures["different"]
    return figures


def answering(spec: EngineSpec, objects: int) -> dict[str, object]:
    replies, seconds = timed(GPU, open_engine(spec).answer, field_requests(museum_objects(objects)))
    return {"seconds_per_object": round(seconds / objects, 3), "failed": sum(bool(r.error) for r in replies)}


def learning(spec: EngineSpec, encodings: Path) -> dict[str, object]:
    plan, exchanges = Plan(), [("Where is this from?", "Japan", "Country:", ())]
    learner = Learner(spec, plan, encodings)
    batch = [Teaching(one.image, exchanges) for one in museum_objects(plan.batch)]
    steps = [timed(GPU, learner.learn, batch, plan.peak_rate) for _ in range(STEPS)]
    return {"losses": [loss.mean for loss, _ in steps], "seconds_per_image": steps[-1][1] / plan.batch}


def report(name: str, work: Callable[[], dict[str, object]], gpu_bytes: float | None = None) -> None:
    """`gpu_bytes` holds this process to what a smaller GPU would leave it."""
    hardware.release_memory(GPU)
    whole = torch.cuda.get_device_properties(GPU).total_memory
    torch.cuda.set_per_process_memory_fraction(
        min(1.0, (gpu_bytes - CUDA_ITSELF) / whole) if gpu_bytes else 1.0
    )
    torch.cuda.reset_peak_memory_stats()
    try:
        figures = work()
    except torch.OutOfMemoryError:
        figures = {"out_of_memory": True}
    print(
        name, json.dumps(figures | {"peak_gb": round(torch.cuda.max_memory_allocated() / 1e9, 1)}), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=32)
    objects = parser.parse_args().objects
    print(torch.cuda.get_device_name(GPU), "PyTorch", torch.__version__)
    with tempfile.TemporaryDirectory() as folder:
        write_checkpoint(Path(folder))
        spec, encodings = EngineSpec(folder), Path(folder, "encodings")
        report("Beside a plain loop", partial(speed, spec, objects))
        for size in (24e9, PANGEA_BYTES):
            report(f"Answering in {size / 1e9:.0f} GB", partial(answering, spec, objects), size)
        report("LoRA", partial(learning, spec, encodings))


if __name__ == "__main__":
    main()
