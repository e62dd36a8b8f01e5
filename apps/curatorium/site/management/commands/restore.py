from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.site import commands
from curatorium.site.operations.archive import file_faults, listed
from curatorium.site.operations.restore import restore
from curatorium.site.operations.schema import migrating_alone, opening_database


class Command(commands.Command):
    help = "Restore a backup into an empty site, and verify every record."
    migrates = False  # the tables are first made as the backup had them

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a backup, or a folder for its latest whole one")

    def run(self, **options: Any) -> commands.Outcome:
        with opening_database(), migrating_alone():
            done = restore(options["path"])
        kept = {name: done.contents[name] for name in ("tables", "keys_left_out", "missing", "damaged")}
        records, made = sum(kept["tables"].values()), done.description["made"]
        lines = [
            f"Restored and verified {records:,} records and {done.files:,} files, as of {made[:16]} UTC."
        ]
        if keys := kept["keys_left_out"]:
            lines.append(f"The backup had no keys for {listed(keys)}. Enter them again, under Models.")
        faults = file_faults(kept["missing"], kept["damaged"])
        if later := [str(one) for one in done.passed_over]:
            faults.append(f"{later[-1]} has later records, but is incomplete. To use it instead, name it.")
        data = {"path": str(done.path), "made": made, "records": records, "files": done.files, **kept}
        data["passed_over"] = later
        return commands.Outcome(data, "\n".join(lines + faults), flawed=bool(faults))
