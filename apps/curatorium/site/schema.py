"""Bringing the database up to date, once, however many processes start together."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, connection
from filelock import FileLock

from curatorium.core.errors import Refused
from curatorium.site.operations.migrating import is_behind, migrate

_ADVISORY_LOCK = 0x437572


def migrate_if_needed() -> None:
    with opening_database(), migrating_alone():
        if is_behind():
            migrate()


@contextmanager
def opening_database() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise Refused(f"The database cannot be used: {error}") from error


@contextmanager
def migrating_alone() -> Iterator[None]:
    """May be entered again by its holder."""
    if connection.vendor != "postgresql":
        with FileLock(settings.CURATORIUM_HOME / "migrate.lock", is_singleton=True):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
