"""A copy of the SQLite database as it was before a migration, to go back to."""

import sqlite3
from contextlib import closing
from pathlib import Path

from curatorium.core.encryption import encrypted
from curatorium.core.errors import Refused
from curatorium.core.storage import appearing_whole
from curatorium.site.operations.model_keys import COLUMN, TABLE


def copy_before_upgrade(database: Path, migrations: int) -> Path:
    """Named by how many migrations it has had, so a half-upgraded one never replaces an earlier copy."""
    path = database.with_name(f"{database.stem}-before-upgrade-{migrations}.sqlite3")
    try:
        with appearing_whole(path) as partial:
            partial.touch(mode=0o600)
            with closing(sqlite3.connect(partial, isolation_level=None)) as copy:
                with closing(sqlite3.connect(database, timeout=60)) as source:
                    source.backup(copy)
                copy.execute("PRAGMA journal_mode=DELETE")  # so that it is one file
                _encrypt_keys(copy)
    except (OSError, sqlite3.Error) as error:
        raise Refused(
            f"The database was not upgraded, since it could not first be copied to {path}: "
            f"{getattr(error, 'strerror', None) or error}. Make room there, and try again."
        ) from error
    return path


def _encrypt_keys(copy: sqlite3.Connection) -> None:
    if copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [TABLE]).fetchall():
        copy.create_function("encrypted", 1, encrypted)
        copy.execute(f"UPDATE {TABLE} SET {COLUMN} = encrypted({COLUMN})")
        copy.execute("VACUUM")  # or the keys would linger in free pages
