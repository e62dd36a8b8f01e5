"""Django's own command, through which every migration of a site goes, with a copy of SQLite first."""

import logging
import sys
from pathlib import Path
from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from curatorium.core.errors import Refused
from curatorium.site.operations.upgrade_copy import copy_before_upgrade
from curatorium.site.schema import migrating_alone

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
        with migrating_alone():
            self._had = len(MigrationRecorder(connection).applied_migrations())
            self._needs_copy = connection.vendor == "sqlite" and self._had > 0
            super().handle(*args, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if self._needs_copy and action in ("apply_start", "unapply_start"):
            path = copy_before_upgrade(Path(connection.settings_dict["NAME"]), self._had)
            self._needs_copy = False
            log.warning("The database is being upgraded. A copy of it as it was is at %s.", path)
        super().migration_progress_callback(action, migration, fake)
