"""What the queues and workers are doing."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from curatorium.core.jobs.models import Chunk, Job, Queue, Worker
from curatorium.core.jobs.queries import SILENCE, workers_on

MOST_COUNTED = 10_000  # one run may have millions of pieces
JOBS_SHOWN = 30
_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class QueueState:
    name: str
    workers: int
    waiting: int  # pieces of work, up to MOST_COUNTED
    in_hand: int

    @property
    def has_more(self) -> bool:
        return self.waiting >= MOST_COUNTED


@dataclass(frozen=True)
class WorkerState:
    worker: Worker
    is_up: bool
    job: Job | None


def queue_states() -> list[QueueState]:
    now, states = timezone.now(), []
    for name in Queue.values:
        chunks = Chunk.objects.filter(queue=name, held=False)
        waiting = chunks.filter(free_at__lte=now)[:MOST_COUNTED].count()
        states.append(
            QueueState(name, workers_on(name).count(), waiting, chunks.filter(free_at__gt=now).count())
        )
    return states


def worker_states() -> list[WorkerState]:
    now = timezone.now()
    in_hand = Chunk.objects.filter(free_at__gt=now).select_related("job").defer("items")
    jobs = {(chunk.worker, chunk.queue): chunk.job for chunk in in_hand}
    return [
        WorkerState(worker, worker.seen > now - SILENCE, jobs.get((worker.name, worker.queue)))
        for worker in Worker.objects.order_by("queue", "name")
    ]


def unfinished_jobs() -> list[Job]:
    """Those that run, and then those that were paused or failed in the last week."""
    jobs = Job.objects.select_related("started_by").defer("params").order_by("-pk")
    stopped = jobs.filter(
        state__in=[Job.State.FAILED, Job.State.PAUSED], created__gt=timezone.now() - _RECENT
    )
    return [*jobs.filter(state=Job.State.RUNNING)[:JOBS_SHOWN], *stopped[:JOBS_SHOWN]]
