"""One chunk of a benchmark run. The model is given a picture and a prompt, and nothing of the catalogue."""

import tempfile
from pathlib import Path

from curatorium.catalog.images import model_input
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.evaluation.benchmarks import asking
from curatorium.evaluation.benchmarks.models import Answer, BenchmarkRun
from curatorium.evaluation.benchmarks.probe.questions import shown_picture
from curatorium_workers.asking import ask, asks_about, chunk_of_objects
from curatorium_workers.engines.base import Request
from curatorium_workers.loaded import engine_of_run


@handles(asking.ASK, asking.set_aside)
@asks_about(chunk_of_objects)
def ask_benchmark(lease: Lease) -> None:
    run = BenchmarkRun.objects.select_related("profile", "job").get(job=lease.job)

    def request_for(answer: Answer) -> Request:
        assert answer.object.cover
        picture = shown_picture(model_input(answer.object.cover), answer.twist, Path(folder))
        return Request(answer.prompt, picture, max_tokens=run.prompts[answer.setting]["max_tokens"])

    if answers := asking.unasked(run, lease.items):
        with tempfile.TemporaryDirectory() as folder:
            for answer, reply in zip(answers, ask(engine_of_run(run), answers, request_for), strict=True):
                answer.reply, answer.error, answer.truncated = reply.text, reply.error, reply.truncated
    with lease.checkpoint():
        asking.record(run, answers)
        lease.count(answer.error for answer in answers)
