"""Compares a run through a real Celery worker with the bare engine at its best batch size.

Memory, the judge and the reply cache are off, and neither side's time includes loading the model.
The site is a temporary one, on SQLite and the filesystem broker.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.engine_speed import MODEL, MuseumObject, field_requests, museum_objects, timed
from bench.own_site import own_site
from curatorium.core.batches import batches
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.engines.loading import load_model
from curatorium_workers.engines.local import LocalEngine

PROGRAM = [sys.executable, "-m", "curatorium.site"]
LONGEST_RUN = 1800  # seconds


def import_objects(objects: Sequence[MuseumObject], collection: str, folder: Path) -> None:
    table = folder / "objects.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "image"), *((one.id, one.image.name) for one in objects)])
    where = ["--collection", collection, "--images", str(objects[0].image.parent)]
    subprocess.run([*PROGRAM, "import", str(table), *where], check=True, capture_output=True)


@contextmanager
def site_with_worker(collections: dict[str, Sequence[MuseumObject]]) -> Iterator[None]:
    os.environ["CURATORIUM_CACHE_REPLIES"] = "false"
    with own_site() as home:
        for name, objects in collections.items():
            import_objects(objects, name, home)
        with subprocess.Popen([*PROGRAM, "worker", "--queue", "models"], stdout=sys.stderr) as worker:
            try:
                yield
            finally:
                worker.terminate()


def through_celery(name: str, spec: EngineSpec) -> tuple[list[str], float]:
    """The raw answers, and the time from asking for the run until it is seen to be done."""
    from curatorium.catalog.models import Collection
    from curatorium.inference.proposals.actions import start_run
    from curatorium.inference.proposals.profiles import ModelChoice

    collection = Collection.objects.get(name=name)
    model = ModelChoice({"model": spec.model, "device": spec.device, "dtype": spec.dtype})
    start = time.perf_counter()
    run = start_run(collection, collection.holdings.all(), model, None, memory=False)
    assert run.job
    while run.job.is_running and time.perf_counter() - start < LONGEST_RUN:
        time.sleep(0.1)
        run.job.refresh_from_db()
    seconds = time.perf_counter() - start
    if run.job.state != "done" or run.proposals.filter(status="failed").exists():
        sys.exit(f"The run did not finish whole. {run.job.error}")
    return list(run.proposals.order_by("object", "pk").values_list("raw_output", flat=True)), seconds


def bare(engine: LocalEngine, objects: Sequence[MuseumObject], size: int) -> list[str]:
    return [reply.text for some in batches(objects, size) for reply in engine.answer(field_requests(some))]


def measure(spec: EngineSpec, count: int, sizes: Sequence[int], rounds: int) -> dict[str, object]:
    objects = museum_objects(count + 2)
    objects, warm_up = objects[:count], objects[count:]
    with site_with_worker({"Measured": objects, "Warm-up": warm_up}):
        engine = LocalEngine(load_model(spec))
        device = engine.loaded.model.device
        bare(engine, warm_up, len(warm_up))
        through_celery("Warm-up", spec)
        seconds, answers = dict.fromkeys(sizes, 0.0), {}
        celery_seconds = 0.0
        # By turns, so that whatever else the machine is doing slows both alike.
        for _ in range(rounds):
            proposed, taken = through_celery("Measured", spec)
            celery_seconds += taken
            print(f"Through Celery: {taken:.1f} s", file=sys.stderr)
            for size in sizes:
                answers[size], taken = timed(device, bare, engine, objects, size)
                seconds[size] += taken
                print(f"Bare, {size} at a time: {taken:.1f} s", file=sys.stderr)
    best, done = min(sizes, key=seconds.__getitem__), len(objects) * rounds
    return {
        "model": spec.model,
        "device": str(device),
        "dtype": str(engine.loaded.model.dtype),
        "objects": len(objects),
        "bare_objects_per_second": {size: round(done / total, 3) for size, total in seconds.items()},
        "best_batch_size": best,
        "celery_objects_per_second": round(done / celery_seconds, 3),
        "share_of_bare_rate": round(seconds[best] / celery_seconds, 3),
        "answers": len(proposed),
        "identical": sum(ours == theirs for ours, theirs in zip(proposed, answers[best], strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--objects", type=int, default=32)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[32, 16, 8], help="of the bare engine's batches"
    )
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    spec = EngineSpec(options.model, device=options.device, dtype=options.dtype)
    print(json.dumps(measure(spec, options.objects, options.sizes, options.rounds), indent=2))


if __name__ == "__main__":
    main()
