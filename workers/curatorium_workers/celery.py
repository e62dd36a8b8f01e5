"""The Celery worker: one task, which takes the next chunk of its queue from the database."""

import threading
import warnings
from collections.abc import Sequence
from datetime import timedelta

from celery.exceptions import SecurityWarning
from django.db import close_old_connections
from django.utils import timezone

from curatorium.jobs.actions import forget_worker
from curatorium.jobs.broker import TASK, celery_app, nudge
from curatorium.jobs.leases import beating, free_chunks, take, worker_name
from curatorium.jobs.models import Queue, Worker
from curatorium.jobs.working import work
from curatorium_workers import engines

app = celery_app()
_busy = threading.Lock()


@app.task(name=TASK)
def work_on(queue: str) -> None:
    close_old_connections()
    with _busy:
        if lease := take(free_chunks(queue)):
            work(lease)
            if free_chunks(queue).exists():
                nudge(queue)


def sweep(queues: Sequence[str]) -> None:
    """Give a sign of life, and make up for lost messages and leases that ran out."""
    for queue in queues:
        fits = queue == Queue.MODELS and engines.gpu_fits_pangea()
        sign = {"seen": timezone.now(), "fits_pangea": fits}
        Worker.objects.update_or_create(name=worker_name(), queue=queue, defaults=sign)
        if not _busy.locked() and free_chunks(queue).exists():
            nudge(queue)


def run_worker(queues: Sequence[str]) -> None:
    warnings.simplefilter("ignore", SecurityWarning)  # about pickles under root, and messages here are JSON
    # Solo, because a process that has started CUDA cannot fork, and the model should load once.
    worker = app.Worker(
        hostname=worker_name(),
        pool_cls="solo",
        concurrency=1,
        queues=list(queues),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    Worker.objects.filter(seen__lt=timezone.now() - timedelta(days=1)).delete()  # killed, and never back
    sweep(queues)
    try:
        with beating(lambda: sweep(queues)):
            worker.start()
    finally:
        forget_worker(worker_name(), crashed=False)
