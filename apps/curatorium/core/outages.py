"""Telling trouble that passes, and is no one item's fault, from every other error."""

import errno
import sqlite3
import tempfile

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError

from curatorium.core.errors import ServiceUnavailable
from curatorium.core.translation import Message

DISK_FULL = Message("The disk is full.")
DATABASE_AWAY = Message("The database did not answer.")
_SQLITE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_BUSY: DATABASE_AWAY,
    sqlite3.SQLITE_LOCKED: DATABASE_AWAY,
}
# By how PostgreSQL's code begins: a lost connection, a deadlock, no resources, a shutdown.
_POSTGRES = {
    "53100": Message("The database's disk is full."),
    **dict.fromkeys(("08", "40", "53", "57P"), DATABASE_AWAY),
}


def outage_in(error: BaseException | None) -> str:
    """What is the matter, if the error or its cause is one that passes. Otherwise nothing."""
    if error is None:
        return ""
    if isinstance(error, ServiceUnavailable):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if isinstance(error, InterfaceError | OperationalError):
        return _in_database(error)
    return outage_in(error.__cause__)


def _in_database(error: Error) -> str:
    if isinstance(error.__cause__, sqlite3.Error):
        # It reports a full disk as an I/O error when it was growing its shared memory file.
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        return _SQLITE.get(code) or (DISK_FULL if disk_is_full() else "")
    code = getattr(error.__cause__, "sqlstate", None) or "08"  # a server that is gone gives no code
    return next((words for start, words in _POSTGRES.items() if code.startswith(start)), "")


def disk_is_full() -> bool:
    """Found by writing, since free space says nothing of a quota."""
    try:
        with tempfile.TemporaryFile(dir=settings.CURATORIUM_HOME) as file:
            file.write(bytes(2**16))
    except OSError as error:
        return bool(outage_in(error))
    return False
