"""A long read that sees the database as it stood at one moment, and holds up no writer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from curatorium.core.jobs.leases import Lease, LeaseLost, beating
from curatorium.datasets.selection import Progress


@contextmanager
def consistent_read() -> Iterator[None]:
    """Nothing may be written on this thread meanwhile."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        connection.ensure_connection()
        # The usual IMMEDIATE would take the one write lock. In WAL mode a deferred reader takes none.
        settings = vars(connections[DEFAULT_DB_ALIAS])
        usual, settings["transaction_mode"] = settings["transaction_mode"], "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            settings["transaction_mode"] = usual


@contextmanager
def reporting(lease: Lease, total: int) -> Iterator[Progress]:
    """Progress that another thread writes down, so that it can be told inside a consistent read."""
    done, lost = 0, threading.Event()

    def advance(more: int) -> None:
        nonlocal done
        done += more
        if lost.is_set():
            raise LeaseLost

    def write_down() -> None:
        try:
            lease.report(done=min(done, total))
        except LeaseLost:
            lost.set()

    lease.report(total=total, done=0)
    if connection.in_atomic_block:  # another thread could not see the job
        yield advance
    else:
        with beating(write_down):
            yield advance
    lease.report(done=total)
