"""Django's own command, through which every migration of a site goes, with a copy of SQLite first."""

import logging
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from curatorium.core.batches import collecting_rarely
from curatorium.core.encryption import encrypted
from curatorium.core.errors import Refused
from curatorium.core.storage import appearing_whole
from curatorium.site.operations.model_keys import COLUMN, TABLE
from curatorium.site.operations.schema import migrating_alone

log = logging.getLogger(__name__)


class Command(migrate.Command):
    help = "Bring the database up to date, as other commands do by themselves."

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except Refused as refusal:
            self.stderr.write(f"curatorium: {refusal}")
            sys.exit(2)

    def handle(self, *args: Any, **options: Any) -> None:
        with migrating_alone(), collecting_rarely():
            self._had = len(MigrationRecorder(connection).applied_migrations())
            self._needs_copy = connection.vendor == "sqlite" and self._had > 0
            super().handle(*args, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if self._needs_copy and action in ("apply_start", "unapply_start"):
            path = _copy_before_upgrade(Path(connection.settings_dict["NAME"]), self._had)
            self._needs_copy = False
            log.warning("The database is being upgraded. A copy of it as it was is at %s.", path)
        super().migration_progress_callback(action, migration, fake)


def _copy_before_upgrade(database: Path, migrations: int) -> Path:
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
