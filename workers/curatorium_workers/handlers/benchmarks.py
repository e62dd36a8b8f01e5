"""One chunk of a benchmark run. The model is given a picture and a prompt, and nothing of the catalogue."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from curatorium.catalog.images import model_input
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.pictures import UnreadableImage
from curatorium.evaluation.benchmarks import asking
from curatorium.evaluation.benchmarks.models import Answer, BenchmarkRun
from curatorium.evaluation.benchmarks.probe.questions import shown_picture
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Request
from curatorium_workers.in_hand import asks_about, chunk_of_objects
from curatorium_workers.loaded import engine_of_run


@handles(asking.ASK, asking.set_aside)
@asks_about(chunk_of_objects)
def ask_benchmark(lease: Lease) -> None:
    run = BenchmarkRun.objects.select_related("profile", "job").get(job=lease.job)
    if answers := asking.unasked(run, lease.items):
        with tempfile.TemporaryDirectory() as folder:
            _ask(run, answers, Path(folder))
    with lease.checkpoint():
        asking.record(run, answers)
        lease.count(answer.error for answer in answers)


def _ask(run: BenchmarkRun, answers: Sequence[Answer], folder: Path) -> None:
    """In one call, so that each picture is encoded once for all its prompts."""
    engine, asked, requests = engine_of_run(run), [], []
    for answer in answers:
        assert answer.object.cover
        try:
            picture = shown_picture(model_input(answer.object.cover), answer.twist, folder)
        except (UnreadableImage, FileNotFoundError) as error:
            answer.error = storable(f"The image cannot be read: {error}")
        else:
            asked.append(answer)
            most = run.prompts[answer.setting]["max_tokens"]
            requests.append(Request(answer.prompt, picture, max_tokens=most))
    for answer, reply in zip(asked, engine.answer(requests), strict=True):
        answer.reply, answer.error = storable(reply.text), storable(reply.error)
        answer.truncated = reply.truncated
