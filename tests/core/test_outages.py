import errno
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import psycopg
import pytest
from django.db import IntegrityError, OperationalError

from curatorium.core.errors import Refused, ServiceUnavailable
from curatorium.core.jobs import working
from curatorium.core.outages import DATABASE_AWAY, DISK_FULL, outage_in


def caused(error, cause):
    error.__cause__ = cause
    return error


def from_sqlite(*statements):
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError) as raised:
        database.executescript(";".join(statements))
    return caused(OperationalError(), raised.value)


def from_postgres(code):
    return caused(OperationalError(), psycopg.errors.lookup(code)())


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (ServiceUnavailable("The bucket is away."), "The bucket is away."),
        (Refused("No such file."), ""),
        (OSError(errno.EDQUOT, ""), DISK_FULL),
        (OSError(errno.EACCES, ""), ""),
        (caused(Refused("It could not be unpacked."), OSError(errno.ENOSPC, "")), DISK_FULL),
        (from_sqlite("PRAGMA max_page_count = 1", "CREATE TABLE jars (name)"), DISK_FULL),
        (from_sqlite("SELECT nothing_at_all"), ""),
        (caused(OperationalError(), psycopg.OperationalError("connection refused")), DATABASE_AWAY),
        (from_postgres("40P01"), DATABASE_AWAY),
        (from_postgres("53100"), "The database's disk is full."),
        (from_postgres("54000"), ""),  # a value too large for an index, which no wait will mend
    ],
)
def test_only_trouble_that_passes_is_an_outage(error, said):
    assert outage_in(error) == said


def test_an_outage_is_waited_out_and_any_other_error_is_not(monkeypatch):
    monkeypatch.setattr(working, "BEAT_SECONDS", 0.001)
    monkeypatch.setattr(working, "connection", Mock())
    errors = [OperationalError(), OperationalError(), IntegrityError()]

    def act():
        if errors:
            raise errors.pop(0)
        return "done"

    with pytest.raises(IntegrityError):
        working.patiently(act)
    assert (working.connection.close.call_count, working.patiently(act)) == (2, "done")
