from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.site import commands
from curatorium.site.operations.archive import file_faults, listed
from curatorium.site.operations.backup import back_up
from curatorium.site.operations.schema import applied_migrations, migrate_if_needed, opening_database


class Command(commands.Command):
    help = "Write the records and files to one file, while the site is in use."
    migrates = False  # so that it can hold the site as it was before an upgrade

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file, or a folder to put a dated one in")
        parser.add_argument(
            "--with-keys", action="store_true", help="include the keys of model servers, unencrypted"
        )

    def run(self, **options: Any) -> commands.Outcome:
        with opening_database():
            if not applied_migrations():
                migrate_if_needed()
            backup = back_up(options["path"], options["with_keys"])
        records, size = sum(backup.tables.values()), backup.path.stat().st_size
        lines = [
            f"{backup.path} holds {records:,} records and {backup.files:,} files ({size / 1e6:,.1f} MB)."
        ]
        if backup.keys_held:
            lines.append(f"It holds the keys of {listed(backup.keys_held)}, unencrypted. Keep it secret.")
        if backup.keys_unreadable:
            names = listed(backup.keys_unreadable)
            lines.append(f"It lacks the keys of {names}, which were stored under another secret key.")
        elif backup.keys_left_out:
            lines.append(f"The keys of {listed(backup.keys_left_out)} were left out. --with-keys adds them.")
        lines += file_faults(backup.missing, backup.damaged)
        if not backup.files_checked:
            lines.append("Whether it has every file cannot be checked until the database is upgraded.")
        if backup.kept:
            lines.append(f"So it has not replaced {backup.kept}.")
        data = vars(backup) | {"path": str(backup.path), "records": records, "bytes": size}
        data["kept"] = backup.kept and str(backup.kept)
        return commands.Outcome(data, "\n".join(lines), flawed=not backup.is_whole)
