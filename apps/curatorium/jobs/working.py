"""Doing one chunk. This alone decides what an error or a crash means for its job."""

import logging

from django.db import InterfaceError, OperationalError
from django.db.models import F

from curatorium.core.errors import Refused
from curatorium.jobs import actions
from curatorium.jobs.kinds import Kind, kinds
from curatorium.jobs.leases import Lease, LeaseLost, beating
from curatorium.jobs.models import Chunk, Job

MOST_ATTEMPTS = 2
log = logging.getLogger(__name__)


def work(lease: Lease) -> None:
    try:
        with beating(lease.renew):
            _attempt(lease, kinds()[lease.job.kind])
    except LeaseLost:
        lease.release()
    except (InterfaceError, OperationalError):
        raise  # the database is away: the lease runs out, and the chunk is taken again
    except Exception as error:
        if lease.renew():  # otherwise the chunk is another's, who may well succeed
            actions.stop(lease.job, Job.State.FAILED, _explain(error))
        lease.release()
    except BaseException:
        lease.release()
        raise


def _attempt(lease: Lease, kind: Kind) -> None:
    if lease.chunk.attempts > MOST_ATTEMPTS:
        _give_up(lease, kind, f"The worker stopped {MOST_ATTEMPTS} times while it was on this.")
        return
    try:
        kind.handle(lease)
    except (LeaseLost, Refused, OSError, InterfaceError, OperationalError):
        raise  # not the fault of one item
    except Exception as error:
        _give_up(lease, kind, _explain(error))
    else:
        with lease.checkpoint(done=F("done") + len(lease.items)):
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
    return f"Unexpected {type(error).__name__}: {error}"
