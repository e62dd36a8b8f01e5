"""What a run still has to ask about some objects, and keeping the replies."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.wording import LETTERS
from curatorium.core.accounts.models import User
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.models import Job, Queue
from curatorium.evaluation.benchmarks.models import Answer, Benchmark, BenchmarkRun, Question
from curatorium.evaluation.benchmarks.probe.questions import probe_questions
from curatorium.evaluation.benchmarks.replies import TRUTH, mark
from curatorium.inference.proposals.queries import proposable
from curatorium.terms.text import storable

ASK, SCORE = "ask benchmark", "score benchmark"


def unasked(run: BenchmarkRun, object_ids: Iterable[int]) -> list[Answer]:
    """Unsaved. An object may have been withheld since the run began."""
    objects = proposable(Object.objects.filter(pk__in=list(object_ids))).select_related("cover")
    done = set(run.answers.filter(object__in=objects).values_list("object", "setting", "key"))
    if run.is_probe:
        answers = probe_questions(run, objects)
    else:
        questions = Question.objects.filter(object__in=objects).select_related("object__cover")
        answers = (one for question in questions.order_by("pk") for one in _in_each_setting(run, question))
    return [one for one in answers if (one.object_id, one.setting, one.key) not in done]


def _in_each_setting(run: BenchmarkRun, question: Question) -> Iterator[Answer]:
    return (as_put(run, question, setting) for setting in run.settings if setting in question.wordings)


def as_put(run: BenchmarkRun, question: Question, setting: str) -> Answer:
    wording = question.wordings[setting]
    lettered = [f"{letter}. {text}" for letter, text in zip(LETTERS, wording["options"], strict=False)]
    meanings = list(TRUTH) if question.benchmark == Benchmark.MARVL else lettered
    about = {name: getattr(question, name) for name in ("object", "key", "language", "country", "kind")}
    return Answer(
        run=run, setting=setting, meanings=meanings, expected=meanings[question.right], **about, **wording
    )


def record(run: BenchmarkRun, answers: Sequence[Answer]) -> None:
    """Call with the job locked, so that of two workers who end together one sees that nothing is left."""
    Answer.objects.bulk_create([mark(one, run.benchmark) for one in answers], ignore_conflicts=True)
    assert run.job
    left = run.job.chunks.order_by("-turn").values_list("items", flat=True)
    if not any(unasked(run, items) for items in left.iterator(16)):
        start_scoring(run, run.job.started_by)


def set_aside(job: Job, object_ids: list[Any], reason: str) -> None:
    run = BenchmarkRun.objects.get(job=job)
    answers = unasked(run, object_ids)
    for answer in answers:
        answer.error = reason if storable(reason) == reason else storable(reason)  # a message stays one
    record(run, answers)


def start_scoring(run: BenchmarkRun, by: User | None) -> None:
    run.refresh_from_db(fields=["scoring"])
    if run.scoring:
        stop(run.scoring, Job.State.CANCELLED)
    run.scoring = start_job(SCORE, Queue.FILES, {}, by)
    run.save(update_fields=["scoring"])
