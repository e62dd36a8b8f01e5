"""Doing one chunk. This alone decides what an error or a crash means for its job."""

import logging
from collections.abc import Callable
from typing import TypeVar

import stamina
from django.db import Error, connection
from django.db.models import F
from django.dispatch import Signal

from curatorium.core.activity import current_activity
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions
from curatorium.core.jobs.kinds import Kind, kinds
from curatorium.core.jobs.leases import BEAT_SECONDS, HELD, Lease, LeaseLost, beating
from curatorium.core.jobs.models import Chunk, Job
from curatorium.core.outages import DATABASE_AWAY, outage_in
from curatorium.core.translation import Message

MOST_ATTEMPTS = 2
Result = TypeVar("Result")
log = logging.getLogger(__name__)
chunk_started = Signal()  # as `request_started` is to a web process


def work(lease: Lease) -> None:
    chunk_started.send(Chunk)
    token = HELD.set(lease)
    try:
        with beating(lambda: _beat(lease)):
            _attempt(lease, kinds()[lease.job.kind])
    except LeaseLost:
        patiently(lease.release)
    except Exception as error:
        outage = outage_in(error)
        failure = "" if outage else _explain(error)
        patiently(lambda: _break_off(lease, outage, failure))
    except BaseException:
        lease.release()
        raise
    finally:
        HELD.reset(token)


def _beat(lease: Lease) -> None:
    lease.renew()
    if (now := current_activity()) != lease.job.activity:
        lease.job.activity = now
        Job.objects.filter(pk=lease.job.pk).update(activity=now)


def patiently(act: Callable[[], Result]) -> Result:
    """Repeat it while the database is away or its disk is full, for as long as the longest delay."""

    def is_outage(error: BaseException) -> float | bool:
        if not (isinstance(error, Error) and outage_in(error)):
            return False
        connection.close()
        return BEAT_SECONDS

    return stamina.retry(on=is_outage, attempts=None, timeout=actions.LONGEST_DELAY)(act)()


def _break_off(lease: Lease, outage: str, failure: str) -> None:
    if outage == DATABASE_AWAY:  # and is back, or this could not be written
        actions.note_trouble(lease.job, outage)
    elif not lease.renew():
        return  # the chunk is another's, who may well succeed
    elif outage and lease.chunk.turn != actions.URGENT_TURN:  # for which somebody sits waiting
        actions.delay(lease.job, outage)
    else:
        actions.stop(lease.job, Job.State.FAILED, outage or failure)
    lease.release()


def _attempt(lease: Lease, kind: Kind) -> None:
    if lease.chunk.attempts > 1:
        actions.note_trouble(lease.job, Message("A worker stopped without warning."))
    if lease.chunk.attempts > MOST_ATTEMPTS:
        _give_up(
            lease,
            kind,
            Message("The worker stopped %(times)s times while it was on this.", times=MOST_ATTEMPTS),
        )
        return
    try:
        kind.handle(lease)
    except Exception as error:
        if isinstance(error, LeaseLost | Refused | OSError) or outage_in(error):
            raise  # not the fault of one item
        _give_up(lease, kind, _explain(error))
    else:
        with lease.checkpoint(done=F("done") + len(lease.items), delays=0, activity=""):
            _complete(lease)


def _give_up(lease: Lease, kind: Kind, reason: str) -> None:
    """Narrow the trouble down to single items, then set those aside."""
    if kind.set_aside is None:
        raise Refused(reason)
    chunk = lease.chunk
    if len(lease.items) > 1:
        with lease.checkpoint():
            held = lease.row.get().held
            Chunk.objects.bulk_create(
                Chunk(job=lease.job, queue=chunk.queue, turn=chunk.turn, items=[item], held=held)
                for item in lease.items
            )
            _complete(lease)
    else:
        with lease.checkpoint(done=F("done") + 1):
            kind.set_aside(lease.job, lease.items, reason)
            lease.count([reason])
            _complete(lease)


def _complete(lease: Lease) -> None:
    lease.row.delete()
    actions.finish_if_empty(lease.job)


def _explain(error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    log.error("A job met an unexpected error.", exc_info=error)
    return Message("Unexpected %(kind)s: %(error)s", kind=type(error).__name__, error=error)
