import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction
from django.db.models import Count, Q
from django.utils.text import Truncator

from curatorium.catalog.actions import check_collection_name
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.core.accounts import audit
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message
from curatorium.imports import actions, harvesting, pipeline, rejected_rows
from curatorium.imports.culturalground import hub
from curatorium.imports.culturalground.images import holds_packed_pairs
from curatorium.imports.culturalground.importer import PairImporter
from curatorium.imports.culturalground.label_studio import PARTS
from curatorium.imports.material import Material, unpacked
from curatorium.imports.models import Import, Problem, WebImage
from curatorium.imports.record_importer import RecordImporter
from curatorium.imports.records import is_url
from curatorium.imports.web_images import start_fetching
from curatorium.review.enqueue import import_run
from curatorium.site import commands, pair_options

WARNINGS_PRINTED, UNMATCHED_NAMED, UNUSED_NAMED = 30, 10, 60
_DRY_RUN = "Nothing was changed. It would be: "


class Command(commands.Command):
    help = "Import records or questions and answers, with their images, or another system's proposals."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path", help="a file, a folder, an archive, an OAI-PMH address, or hf://datasets/OWNER/NAME"
        )
        parser.add_argument("--collection", help="created if it is new; from the Hub, the dataset's name")
        parser.add_argument("--images", type=Path, metavar="DIR_OR_ARCHIVE")
        parser.add_argument("--map", action="extend", nargs="+", default=[], metavar="FIELD=COLUMN")
        parser.add_argument(
            "--encoding", default="", metavar="E", help="such as cp1250; detected if left out"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )
        parser.add_argument("--fetch-images", action="store_true", help="fetch images given by web address")
        parser.add_argument("--rejected", type=Path, metavar="FILE", help="write the rejected rows here")
        parser.add_argument("--as-run", metavar="NAME", help="PATH holds proposals, not records")
        group = pair_options.add_choice(parser, "questions and answers")
        group.add_argument("--limit", type=commands.positive, help="take only the first N")
        group.add_argument(
            "--no-images", action="store_true", help="leave the Hub's archives of images there"
        )

    def run(self, **options: Any) -> commands.Outcome:
        path, collection = Path(options["path"]), options["collection"]
        collection = _default_collection(options["path"]) if collection is None else collection
        if options["as_run"] is not None:
            return _import_run(path, collection, options)
        collection = check_collection_name(collection)
        if (to := options["rejected"]) and (to.exists() or not os.access(to.parent, os.W_OK | os.X_OK)):
            raise Refused(f"--rejected needs the name of a new file, in a folder that can be written: {to}.")
        with _importer_for(options) as (importer, name, notes):
            if options["dry_run"]:
                counts, warnings = pipeline.dry_run(importer, Collection.objects.named(collection))
                outcome = _outcome(counts, notes + warnings, _DRY_RUN, unmatched=importer.unmatched)
                outcome.data["conflicts"] = counts["conflicts"]
                return _with_columns(outcome, importer)
            record, resumed = actions.start_or_resume(importer, name, collection)
            return _with_columns(self._finish(record, resumed + notes, options), importer)

    def _finish(self, record: Import, notes: list[str], options: dict[str, Any]) -> commands.Outcome:
        wait_for(record.job, "Importing", here=True)
        record.refresh_from_db()
        if (to := options["rejected"]) and record.rejected:
            with to.open("w", encoding="utf-8", newline="") as file:
                file.writelines(rejected_rows.lines(record))
            audit.record(audit.Event.EXPORT, None, Message("Downloaded %(file)s.", file=to.resolve()))
        if options["fetch_images"] and record.finished and (job := start_fetching(record, None)):
            wait_for(job, "Fetching images")
        return _report(record, notes, options["fetch_images"])


def _default_collection(path: str) -> str:
    if not path.startswith("hf:"):
        raise Refused("Give a --collection.")
    return hub.Address.read(path).name


@contextmanager
def _importer_for(options: dict[str, Any]) -> Iterator[tuple[pipeline.Importer[Any], str, list[str]]]:
    """With the name by which its files will be cited, and notes on fetching them."""
    written, images, encoding = str(options["path"]), options["images"], options["encoding"]
    path, choice = Path(written), pair_options.choice_in(options)
    material = Material(path, images, _column_map(options["map"]), choice.limit, encoding)
    if written.startswith("hf:"):
        with_images = not (options["no_images"] or options["dry_run"])
        fetched, notes = hub.plan_from_hub(hub.Address.read(written), choice, images, encoding, with_images)
        yield PairImporter(fetched), written, notes
    elif is_url(written):
        with scratch_folder() as scratch:
            (pages := scratch / "the harvest").mkdir()
            list(harvesting.harvest(written, pages))
            yield (
                pipeline.importer_for(replace(material, path=pages), choice),
                harvesting.name_of(written),
                [],
            )
    elif holds_packed_pairs(path) and material.column_map.keys() <= set(PARTS):
        with unpacked(Material(path)) as opened:
            importer = pipeline.importer_for(replace(material, path=opened.path), choice)
            yield importer if isinstance(importer, PairImporter) else RecordImporter(material), path.name, []
    else:
        yield pipeline.importer_for(material, choice), path.resolve().name, []


def _with_columns(outcome: commands.Outcome, importer: pipeline.Importer[Any]) -> commands.Outcome:
    """Says which column fills each field, with an example, and which are unused."""
    reading = importer.last_reading if isinstance(importer, RecordImporter) else None
    outcome.data.update(mapping=reading.mapping if reading else {}, unused=reading.unused if reading else [])
    if not (reading and reading.columns and isinstance(importer, RecordImporter)):
        return outcome
    outcome.data["examples"] = reading.examples
    lines = [outcome.text, f"Read as {reading.format}:"]
    for target, names in reading.mapping.items():
        example = next(filter(None, map(reading.examples.get, names)), "")
        lines.append(
            f"  {target:<18} {', '.join(names)}"
            + f"  “{Truncator(example).chars(50)}”" * bool(example)
            + "  (as in an earlier import)" * (target in importer.recalled)
        )
    if unused := reading.unused:
        more = f" and {len(unused) - UNUSED_NAMED:,} more: --json gives them all" * (
            len(unused) > UNUSED_NAMED
        )
        lines.append(f"Unused, and kept in the source record: {', '.join(unused[:UNUSED_NAMED])}{more}.")
    return commands.Outcome(outcome.data, "\n".join(lines), outcome.flawed)


def _report(record: Import, notes: list[str], fetched: bool) -> commands.Outcome:
    images = dict(record.web_images.values_list("state").annotate(Count("pk")))
    failed = record.web_images.filter(state=WebImage.State.FAILED) if fetched else WebImage.objects.none()
    of_images = Q(kind=Problem.Kind.UNMATCHED)
    problems = sorted(
        record.problems.exclude(of_images).defer("raw"), key=lambda problem: problem.kind != Problem.Kind.FILE
    )
    warnings = notes + list(map(str, problems))
    for name, error in failed.order_by("pk").values_list("object__external_id", "error"):
        warnings.append(f"{name}: An image could not be fetched. {error}")
    stopped = commands.why_stopped(record.job)
    outcome = _outcome(
        vars(record), warnings, f"Import {record.pk}: ", stopped, list(record.problems.filter(of_images))
    )
    counts = {state: images.get(state, 0) for state in WebImage.State.values}
    outcome.data.update({"import": record.pk, "conflicts": record.conflicts, "web_images": counts})
    text = outcome.text
    outcome.data["withheld"] = withheld = record.entries.filter(object__withheld=True).count()
    if withheld:
        text += f"\nWithheld from models and exports: {withheld:,} of its objects."
    if images:
        text += f"\nImages given by address: {', '.join(f'{n:,} {state}' for state, n in images.items())}."
        text += "" if fetched or images.keys() == {"fetched"} else " --fetch-images fetches them."
    unfetched = fetched and bool(counts["failed"] or counts["waiting"])
    return commands.Outcome(outcome.data, text, outcome.flawed or unfetched)


def _column_map(pairs: Sequence[str]) -> dict[str, list[str]]:
    columns: defaultdict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        field, equals, column = pair.partition("=")
        if not equals:
            raise Refused(f"--map takes FIELD=COLUMN, and “{pair}” has no equals sign.")
        columns[field.strip()] += [column] if column else []
    return dict(columns)


def _import_run(path: Path, collection: str, options: dict[str, Any]) -> commands.Outcome:
    name, dry_run = options["as_run"], options["dry_run"]
    with transaction.atomic():
        arrival = import_run(path, find_collection(None, collection), name, None, options["encoding"])
        transaction.set_rollback(dry_run)
    counts = {"created": arrival.created, "unchanged": arrival.unchanged, "rejected": len(arrival.rejected)}
    lead = _DRY_RUN if dry_run else f"Run {arrival.run.pk}: "
    outcome = _outcome(counts, arrival.rejected, lead)
    outcome.data.update(mapping={}, unused=[])
    outcome.data["run"] = None if dry_run else str(arrival.run.pk)
    return outcome


def _outcome(
    counts: Mapping[str, int],
    warnings: list[str],
    lead: str = "",
    stopped: str = "",
    unmatched: Sequence[Problem] = (),
) -> commands.Outcome:
    data: dict[str, Any] = {name: counts.get(name, 0) for name in pipeline.OUTCOMES}
    lines = [lead + ", ".join(f"{count:,} {name}" for name, count in data.items()) + "."]
    data["unmatched_images"] = [{"file": one.place, "reason": one.text} for one in unmatched]
    if unmatched:
        names = ", ".join(one.place for one in unmatched[:UNMATCHED_NAMED])
        more = " and others: --json gives them all" * (len(unmatched) > UNMATCHED_NAMED)
        warnings = [
            f"{len(unmatched):,} image(s) matched no object and were left out: {names}{more}.",
            *warnings,
        ]
    if stopped:
        warnings = [f"The import stopped early. {stopped}", *warnings]
    lines += warnings[:WARNINGS_PRINTED]
    if len(warnings) > WARNINGS_PRINTED:
        lines.append(f"There are {len(warnings) - WARNINGS_PRINTED:,} more warnings: --json gives them all.")
    return commands.Outcome(
        {**data, "warnings": warnings}, "\n".join(lines), bool(data["rejected"] or stopped)
    )
