"""Starting, pausing, resuming and ending jobs."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from curatorium.core.accounts.models import User
from curatorium.core.batches import batches
from curatorium.core.jobs.broker import nudge
from curatorium.core.jobs.leases import LEASE, hand_back
from curatorium.core.jobs.models import Chunk, Job, Queue, Worker
from curatorium.core.jobs.queries import workers_on
from curatorium.core.translation import Message, joined
from curatorium.terms.text import storable

URGENT_TURN = -1
LONGEST_DELAY = 20 * LEASE


@transaction.atomic
def start_job(
    kind: str,
    queue: Queue,
    params: dict[str, Any],
    by: User | None,
    *,
    items: Iterable[Any] | None = None,
    chunk_size: int = 8,
    urgent: bool = False,
    here: bool = False,
) -> Job:
    """Start a job over `items`, or without them one long chunk that reports its own progress.

    `urgent` goes ahead of bulk work. `here` keeps workers off, for a command whose files they may not see.
    """
    job = Job.objects.create(kind=kind, params=params, started_by=by, total=None if items is None else 0)
    if items is not None:
        add_items(job, queue, items, chunk_size)
        return job
    free_at = timezone.now() + LEASE if here else timezone.now()
    Chunk.objects.create(job=job, queue=queue, turn=URGENT_TURN if urgent else 0, free_at=free_at)
    if not here:
        _wake(queue)
    return job


@transaction.atomic
def add_items(job: Job, queue: Queue, items: Iterable[Any], chunk_size: int, again: bool = False) -> None:
    """Give a job more to do, or with `again` its failures to do over, and set it going whatever its state."""
    added = 0
    for batch in batches(enumerate(batches(items, chunk_size)), 500):
        Chunk.objects.bulk_create(Chunk(job=job, queue=queue, turn=turn, items=part) for turn, part in batch)
        added += sum(len(part) for _, part in batch)
    counted = (
        {"done": F("done") - added, "failed": 0, "failure": ""} if again else {"total": F("total") + added}
    )
    Job.objects.filter(pk=job.pk).update(**counted)
    _set_going(job)


@transaction.atomic
def resume(job: Job) -> None:
    if Job.objects.filter(pk=job.pk).exclude(state__in=[Job.State.DONE, Job.State.RUNNING]).exists():
        _set_going(job)


def _set_going(job: Job) -> None:
    afresh = {"error": "", "paced_from": None, "retry_at": None, "delays": 0}
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, **afresh)
    job.chunks.filter(held=True).update(held=False, attempts=0)
    finish_if_empty(job)
    if chunk := job.chunks.first():
        _wake(chunk.queue)
    job.refresh_from_db()


def _wake(queue: str) -> None:
    transaction.on_commit(lambda: nudge(queue, workers_on(queue).count()))


def finish_if_empty(job: Job) -> None:
    if not job.chunks.exists():
        going = [Job.State.RUNNING, Job.State.PAUSED]
        Job.objects.filter(pk=job.pk, state__in=going).update(state=Job.State.DONE, retry_at=None)


@transaction.atomic
def stop(job: Job, state: Job.State, error: str = "") -> None:
    """Pause, cancel or fail a job. What is done stays, and what is left can be resumed."""
    going = Job.objects.filter(pk=job.pk, state__in=[Job.State.RUNNING, Job.State.PAUSED])
    if going.update(state=state, error=storable(error), retry_at=None, trouble=""):
        job.chunks.update(held=True)
    job.refresh_from_db()


@transaction.atomic
def warn(job_id: int, line: str, replacing: str = "") -> None:
    """Adds a line to a job's warning, in place of any that begins with `replacing`."""
    job = Job.objects.filter(pk=job_id)
    old = job.select_for_update().values_list("warning", flat=True).first() or ""
    if not isinstance(old, Message):
        lines = old.splitlines()
    else:  # `joined` keeps its parts as parameters
        lines = list(map(str, old.parameters.values())) if "\n" in old.template else [old]
    kept = [one for one in lines if not (replacing and one.startswith(replacing))]
    line = line if isinstance(line, Message) else " ".join(line.split())
    job.update(warning=joined([*kept, storable(line)], "\n"))


def note_trouble(job: Job, trouble: str) -> None:
    Job.objects.filter(pk=job.pk).update(trouble=storable(trouble), trouble_at=timezone.now())


@transaction.atomic
def delay(job: Job, trouble: str) -> None:
    """Hold a running job back for a while: twice as long each time that the trouble is still there."""
    running = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, retry_at=None)
    if (delays := running.select_for_update().values_list("delays", flat=True).first()) is None:
        return
    wait = min(LEASE / 10 * 2 ** min(delays, 10), LONGEST_DELAY)
    running.update(retry_at=timezone.now() + wait, delays=delays + 1, paced_from=None)
    note_trouble(job, trouble)
    job.chunks.update(held=True)


def end_delays(jobs: QuerySet[Job]) -> None:
    """Set going those whose wait is over."""
    due = jobs.filter(retry_at__lte=timezone.now())
    for job in due:
        with transaction.atomic():
            if due.filter(pk=job.pk).update(retry_at=None):
                job.chunks.update(held=False)


def forget_worker(name: str, crashed: bool) -> None:
    """Free a dead worker's chunks without waiting for their leases to run out."""
    Worker.objects.filter(name=name).delete()
    hand_back(Chunk.objects.filter(worker=name), crashed)
