from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from curatorium.catalog.actions import check_collection_name
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused
from curatorium.ingest.actions import start_import
from curatorium.ingest.importing import OUTCOMES, rehearse
from curatorium.ingest.opening import Material, unpacked
from curatorium.jobs.waiting import wait_for
from curatorium.review.outside import import_run
from curatorium.site import commands

WARNINGS_PRINTED = 30


class Command(commands.Command):
    help = "Import records and their images, or another system's proposals."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--collection", required=True, help="created if it is new")
        parser.add_argument("--images", type=Path, metavar="DIR_OR_ARCHIVE")
        parser.add_argument("--map", action="extend", nargs="+", default=[], metavar="FIELD=COLUMN")
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )
        parser.add_argument("--as-run", metavar="NAME", help="PATH holds proposals, not records")

    def run(self, **options: Any) -> commands.Outcome:
        if options["as_run"] is not None:
            return _import_run(options["path"], options["collection"], options["as_run"], options["dry_run"])
        collection = check_collection_name(options["collection"])
        material = Material(options["path"], options["images"], _column_map(options["map"]))
        with unpacked(material) as opened:
            if options["dry_run"]:
                counts, problems = rehearse(opened, Collection.objects.filter(name=collection).first())
                return _outcome(counts, list(map(str, problems)), "Nothing was changed. It would be: ")
            opened.count()
        record = start_import(material, material.path.resolve().name, collection, None, here=True)
        wait_for(record.job, "Importing", here=True)
        record.refresh_from_db()
        stopped = commands.why_stopped(record.job)
        return _outcome(vars(record), list(map(str, record.problems.all())), stopped=stopped)


def _column_map(pairs: Sequence[str]) -> dict[str, list[str]]:
    columns: defaultdict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        field, equals, column = pair.partition("=")
        if not equals:
            raise Refused(f"--map takes FIELD=COLUMN, and “{pair}” has no equals sign.")
        columns[field.strip()] += [column] if column else []
    return dict(columns)


def _import_run(path: Path, collection: str, name: str, dry_run: bool) -> commands.Outcome:
    with transaction.atomic():
        arrival = import_run(path, find_collection(None, collection), name, None)
        transaction.set_rollback(dry_run)
    counts = {"created": arrival.created, "unchanged": arrival.unchanged, "rejected": len(arrival.rejected)}
    lead = "Nothing was changed. It would be: " if dry_run else f"Run {arrival.run.pk}: "
    outcome = _outcome(counts, arrival.rejected, lead)
    outcome.data["run"] = None if dry_run else str(arrival.run.pk)
    return outcome


def _outcome(
    counts: Mapping[str, int], warnings: list[str], lead: str = "", stopped: str = ""
) -> commands.Outcome:
    data: dict[str, Any] = {name: counts.get(name, 0) for name in OUTCOMES}
    lines = [lead + ", ".join(f"{count:,} {name}" for name, count in data.items()) + "."]
    if stopped:
        warnings = [f"The import stopped early. {stopped}", *warnings]
    lines += warnings[:WARNINGS_PRINTED]
    if len(warnings) > WARNINGS_PRINTED:
        lines.append(f"There are {len(warnings) - WARNINGS_PRINTED:,} more warnings: --json gives them all.")
    return commands.Outcome(
        {**data, "warnings": warnings}, "\n".join(lines), bool(data["rejected"] or stopped)
    )
