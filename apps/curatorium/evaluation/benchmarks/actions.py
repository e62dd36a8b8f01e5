"""Starting and steering benchmark runs. A person of None is the command line."""

import math
import random
from collections.abc import Sequence

from django.db import transaction

from curatorium.catalog.models import Collection, Object
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.asking import ASK, start_scoring
from curatorium.evaluation.benchmarks.models import Benchmark, BenchmarkRun, Question
from curatorium.evaluation.benchmarks.probe.questions import with_countries
from curatorium.evaluation.benchmarks.probe.settings import settings_named
from curatorium.evaluation.benchmarks.published.questions import PROMPTS
from curatorium.inference.proposals.confirmations import check_may_send
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.queries import proposable

PROMPTS_PER_CHUNK = 64
MOST_SEED = 2**31 - 1


def _allow(by: User | None) -> None:
    if by:
        by.require(Permission.PROPOSE)


@transaction.atomic
def start_probe(
    collection: Collection,
    model: ModelChoice,
    by: User | None,
    settings: Sequence[str] = (),
    seed: int = 0,
    limit: int | None = None,
) -> BenchmarkRun:
    _allow(by)
    prompts = {str(one): one.prompt for one in settings_named(settings)}
    objects = collection.holdings.all()
    chosen = [obj.pk for obj, _ in with_countries(proposable(objects))]
    if not chosen:
        raise Refused(
            Message(
                "Nothing in “%(collection)s” has both one country and an image that a model may look at.",
                collection=collection,
            )
        )
    withheld, shown = objects.filter(withheld=True).count(), proposable(objects).count()
    left_out = {
        "withheld": withheld,
        "without an image": objects.count() - withheld - shown,
        "not from one present-day country": shown - len(chosen),
    }
    run = BenchmarkRun(collection=collection, benchmark=Benchmark.PROBE, prompts=prompts, left_out=left_out)
    return _start(run, model, by, chosen, seed, limit)


@transaction.atomic
def start_published(
    collection: Collection,
    model: ModelChoice,
    by: User | None,
    settings: Sequence[str] = (),
    seed: int = 0,
    limit: int | None = None,
) -> BenchmarkRun:
    """CVQA or MaRVL, whichever the collection holds."""
    _allow(by)
    questions = Question.objects.filter(collection=collection)
    if not (first := questions.first()):
        raise Refused(
            Message(
                "“%(collection)s” holds no questions of CVQA or MaRVL. Add their files first.",
                collection=collection,
            )
        )
    offered = PROMPTS[first.benchmark]
    if unknown := [one for one in settings if one not in offered]:
        raise Refused(
            f"{first.get_benchmark_display()} is asked as {' or '.join(offered)}, not as “{unknown[0][:80]}”."
        )
    objects = Object.objects.filter(pk__in=questions.values("object"))
    if not (chosen := list(proposable(objects).order_by("pk").values_list("pk", flat=True))):
        raise Refused(Message("Every picture of “%(collection)s” is withheld.", collection=collection))
    run = BenchmarkRun(
        collection=collection,
        benchmark=first.benchmark,
        prompts={name: offered[name] for name in settings or offered},
        left_out={"withheld": objects.count() - len(chosen)},
    )
    return _start(run, model, by, chosen, seed, limit)


def _start(
    run: BenchmarkRun, model: ModelChoice, by: User | None, objects: list[int], seed: int, limit: int | None
) -> BenchmarkRun:
    if not 0 <= seed <= MOST_SEED:
        raise Refused(Message("The seed is a whole number from 0 to %(most_seed)s.", most_seed=MOST_SEED))
    check_may_send(model, run.collection_id)
    # Files come sorted by country. In this order, a limit or an early stop leaves a fair sample.
    random.Random(seed).shuffle(objects)
    run.left_out["beyond the limit"] = len(objects) - len(objects := objects[:limit])
    run.left_out = {reason: count for reason, count in run.left_out.items() if count}
    run.profile, run.engine, run.seed, run.settings = model.profile, model.engine, seed, list(run.prompts)
    run.job = jobs.start_job(ASK, Queue.MODELS, {}, by, items=objects, chunk_size=_chunk_size(run))
    run.save()
    return run


def _chunk_size(run: BenchmarkRun) -> int:
    return min(16, math.ceil(PROMPTS_PER_CHUNK / len(run.settings)))


class BenchmarkControls(JobControls[BenchmarkRun]):
    allowed = ("pause", "resume", "retry", "score")
    parameter = "change"

    def before_restart(self) -> None:
        if not self.owner.answers.exclude(outcome="failed").exists():
            self.owner.follow_profile()

    def take_failures(self) -> Sequence[int]:
        failed = self.owner.answers.filter(outcome="failed", object__withheld=False)
        objects = sorted(set(failed.values_list("object", flat=True)))
        failed.delete()
        return objects

    def chunk_size(self, count: int) -> int:
        return _chunk_size(self.owner)

    @transaction.atomic
    def resume(self) -> None:
        """The asking, or once that is done, the scoring."""
        _allow(self.by)
        if self.job and self.locked_job().state != Job.State.DONE:
            super().resume()
        elif self.owner.scoring:
            jobs.resume(self.owner.scoring)

    @transaction.atomic
    def score(self) -> None:
        """Read the kept replies again, without the model. Earlier scores stay as they are."""
        _allow(self.by)
        if self.job and self.locked_job().is_running:
            raise Refused(
                Message("The run is still going, and is scored when it ends. Pause it to score it so far.")
            )
        if not self.owner.answers.exists():
            raise Refused(Message("The run has no answers to score."))
        start_scoring(self.owner, self.by)

    def buttons(self) -> dict[str, str]:
        job = self.owner.current_job
        if job is None or job.is_running or (self.by and self.permission not in self.by.may):
            return super().buttons() if job == self.job else {}
        return {"resume": self.resume_label} | ({"score": Message("Score it so far")} if job.done else {})


@transaction.atomic
def discard_if_empty(run: BenchmarkRun) -> bool:
    """Remove a run that stopped before it had said anything."""
    if run.answers.exists():
        return False
    ended = [run.job_id, run.scoring_id]
    run.delete()
    Job.objects.filter(pk__in=ended).delete()
    return True
