from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from curatorium.catalog.queries import find_collection
from curatorium.datasets.actions import select, write_export
from curatorium.datasets.writers import FORMATS
from curatorium.proposals.queries import find_run
from curatorium.site import commands


class Command(commands.Command):
    help = "Export a training set, the catalogue or a run's proposals."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection", required=True)
        parser.add_argument("--format", required=True, choices=list(FORMATS))
        parser.add_argument("--out", required=True, type=Path)
        parser.add_argument("--run", help="for proposals; the collection's latest if left out")
        parser.add_argument("--include-imported", action="store_true", help="also unreviewed source values")

    def run(self, **options: Any) -> commands.Outcome:
        run = find_run(None, options["run"]) if options["run"] else None
        collection, format, out = (
            find_collection(None, options["collection"]),
            options["format"],
            options["out"],
        )
        selection = select(collection, format, run, options["include_imported"])
        with tqdm(desc="Exporting", total=selection.objects.count(), unit="") as bar:
            rows = write_export(selection, format, out, bar.update)
        return commands.Outcome({"rows": rows, "path": str(out)}, f"Wrote {rows:,} rows to {out}.")
