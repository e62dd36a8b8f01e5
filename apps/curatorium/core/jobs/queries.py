from django.db.models import QuerySet
from django.utils import timezone

from curatorium.core.jobs.leases import LEASE
from curatorium.core.jobs.models import Job, Worker

SILENCE = LEASE * 0.4


def workers_on(queue: str) -> QuerySet[Worker]:
    return Worker.objects.filter(queue=queue, seen__gt=timezone.now() - SILENCE)


def lacks_worker(job: Job) -> bool:
    """Whether the job has work left and no worker is up to do it."""
    chunk = job.chunks.first() if job.is_running else None
    return chunk is not None and not workers_on(chunk.queue).exists()


def is_unattended(job: Job) -> bool:
    """Whether it lacks a worker, and no command is doing the work either."""
    return lacks_worker(job) and not job.chunks.filter(free_at__gt=timezone.now()).exists()
