"""The Celery worker: one task, which takes the next chunk of its queue from the database."""

import threading
import time
import warnings
from collections.abc import Sequence
from datetime import timedelta

from celery.exceptions import SecurityWarning
from django.db import close_old_connections
from django.utils import timezone

from curatorium.core.jobs.actions import end_delays, forget_worker
from curatorium.core.jobs.broker import TASK, celery_app, nudge
from curatorium.core.jobs.leases import BEAT_SECONDS, beating, free_chunks, take, worker_name
from curatorium.core.jobs.models import Job, Queue, Worker
from curatorium.core.jobs.working import work
from curatorium_workers import engines

app = celery_app()
_busy = threading.Lock()


@app.task(name=TASK)
def work_on(queue: str) -> None:
    close_old_connections()
    with _busy:
        if _do_next(queue) and free_chunks(queue).exists():
            nudge(queue)


def _do_next(queue: str) -> bool:
    if lease := take(free_chunks(queue)):
        work(lease)
    return lease is not None


def sign_of_life(queues: Sequence[str]) -> None:
    for queue in queues:
        fits = queue == Queue.MODELS and engines.gpu_fits_pangea()
        sign = {"seen": timezone.now(), "fits_pangea": fits}
        Worker.objects.update_or_create(name=worker_name(), queue=queue, defaults=sign)
    end_delays(Job.objects.all())


def sweep(queues: Sequence[str]) -> None:
    """Make up for lost messages and leases that ran out. If a new message brings nothing, do without."""
    if not (neglected := _neglected(queues)):
        return
    for queue in neglected:
        nudge(queue)
    time.sleep(BEAT_SECONDS)
    while neglected := _neglected(queues):
        for queue in neglected:
            with _busy:
                _do_next(queue)


def _neglected(queues: Sequence[str]) -> list[str]:
    return [] if _busy.locked() else [queue for queue in queues if free_chunks(queue).exists()]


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
    sign_of_life(queues)
    try:
        with beating(lambda: sign_of_life(queues)), beating(lambda: sweep(queues)):
            worker.start()
    finally:
        forget_worker(worker_name(), crashed=False)
