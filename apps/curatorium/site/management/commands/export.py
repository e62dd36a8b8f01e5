from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused
from curatorium.datasets.actions import export_to, select, select_snapshot
from curatorium.datasets.recipe_rows import to_mend
from curatorium.datasets.selection import Selection
from curatorium.datasets.snapshots.queries import find_snapshot
from curatorium.datasets.writers import FORMATS
from curatorium.inference.proposals.queries import find_run
from curatorium.site import commands


class Command(commands.Command):
    help = "Export a training set, the catalogue, its accepted changes or a run's proposals."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection")
        parser.add_argument("--snapshot", help="in place of a collection, for a training set")
        parser.add_argument("--format", required=True, choices=list(FORMATS))
        parser.add_argument("--out", required=True, type=Path)
        parser.add_argument("--run", help="for proposals; the collection's latest if left out")
        parser.add_argument("--include-imported", action="store_true", help="also unreviewed source values")
        parser.add_argument("--within", default="", metavar="QUERY", help="a Browse page's, such as q=jar")
        parser.add_argument("--repeat", action="store_true", help="hand over again what has not come back")

    def run(self, **options: Any) -> commands.Outcome:
        selection, out = _selection(options), options["out"]
        with tqdm(desc="Exporting", total=selection.total, unit="") as bar:
            rows = export_to(selection, options["format"], out, bar.update)
        warnings = to_mend(selection.left_out) + selection.notes
        data = {"rows": rows, "path": str(out)} | ({"warnings": warnings} if warnings else {})
        return commands.Outcome(data, "\n".join([f"Wrote {rows:,} rows to {out}.", *warnings]))


def _selection(options: dict[str, Any]) -> Selection:
    if options["snapshot"] is not None:
        if any(options[name] for name in ("collection", "run", "include_imported", "within", "repeat")):
            raise Refused("A snapshot's rows are fixed, so --snapshot takes only --format and --out.")
        return select_snapshot(find_snapshot(None, options["snapshot"]), options["format"])
    if options["collection"] is None:
        raise Refused("Say what to export, with --collection or --snapshot.")
    run = find_run(None, options["run"]) if options["run"] else None
    collection, within = find_collection(None, options["collection"]), options["within"]
    return select(collection, options["format"], run, options["include_imported"], within, options["repeat"])
