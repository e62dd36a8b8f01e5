"""Writing an export, so that nothing partial ever stands under its final name."""

import re
from pathlib import Path

from django.db import transaction

from curatorium.catalog.models import Collection
from curatorium.catalog.splits import SPLITS
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Queue
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message
from curatorium.datasets.consistency import consistent_read
from curatorium.datasets.models import Export, HandedChange, Snapshot
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.snapshots.queries import withheld_in
from curatorium.datasets.withheld import describe_withheld, withheld_objects
from curatorium.datasets.writers import FORMATS, TRAINING_FORMATS
from curatorium.datasets.writers.description import CHECKSUMS
from curatorium.datasets.writers.jsonl import images_beside
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.queries import answering_runs, runs_of
from curatorium.review.browsing.preview import strictly

_IMAGE = r"[0-9a-f]{64}\.jpg"
_OF_A_TRAINING_SET = re.compile(
    rf"[0-9a-f]{{64}}  (images/{_IMAGE}|data/[a-z]+-\d+\.parquet|(?:{'|'.join(SPLITS)})\.json)"
)


def select(
    collection: Collection,
    format: str,
    run: Run | None,
    include_imported: bool,
    within: str = "",
    repeat: bool = False,
) -> Selection:
    """Without a run, `proposals` takes the collection's latest on fields, or else on pairs."""
    if format not in FORMATS:
        raise Refused(
            Message(
                "“%(format)s” is not an export format. The formats are %(choices)s.",
                format=format,
                choices=", ".join(FORMATS),
            )
        )
    if run and run.collection_id != collection.pk:
        raise Refused(
            Message(
                "%(run)s belongs to “%(collection)s”, not to “%(other_collection)s”.",
                run=run,
                collection=run.collection,
                other_collection=collection,
            )
        )
    latest = (runs.filter(collection=collection).last() for runs in (runs_of(None), answering_runs(None)))
    if format == "proposals" and not (run := run or next(filter(None, latest), None)):
        raise Refused(Message("Nothing has been proposed for “%(collection)s” yet.", collection=collection))
    selected, only_changed = strictly(within), FORMATS[format].only_changed
    selected.of(collection.holdings.all())  # refuses one that cannot be understood
    return Selection(
        collection, run, include_imported, str(selected), only_changed=only_changed, repeat=repeat
    )


def select_snapshot(snapshot: Snapshot, format: str) -> Selection:
    if format not in TRAINING_FORMATS:
        raise Refused(
            Message(
                "A snapshot is exported as %(choices)s, not as “%(format)s”.",
                choices=", ".join(TRAINING_FORMATS),
                format=format,
            )
        )
    if not snapshot.digest:
        raise Refused(Message("The snapshot “%(snapshot)s” is not frozen yet.", snapshot=snapshot))
    if withheld := withheld_in(snapshot):
        raise Refused(
            Message(
                "The snapshot “%(snapshot)s” holds %(objects)s, so it cannot be exported. Freeze a copy "
                "without them, on its page or by `curatorium snapshot copy`.",
                snapshot=snapshot,
                objects=describe_withheld(withheld),
            )
        )
    return Selection(None, snapshot=snapshot)


def write_export(selection: Selection, format: str, out: Path, progress: Progress) -> int:
    """An earlier export in the same place is replaced, and any other files are left alone."""
    if re.match(r"[a-z][a-z0-9+]+:(/|$)", out.as_posix()):
        raise Refused(
            "An export is written on this machine. `curatorium publish` sends a snapshot to the Hub."
        )
    out, is_folder = out.resolve(), FORMATS[format].is_training_set
    if out.exists() and not (out.is_dir() if is_folder else out.is_file()):
        raise Refused(f"The {format} format is a {'folder' if is_folder else 'file'}, and {out} is not.")
    try:
        with scratch_folder(out if out.is_dir() else out.parent) as staging:
            with consistent_read():
                rows = FORMATS[format].write(selection, staging / out.name, progress)
            if withheld := selection.written.among(withheld_objects()):
                raise Refused(
                    Message(
                        "The export holds %(objects)s. Nothing was written: export again.",
                        objects=describe_withheld(withheld),
                    )
                )
            outdated = _written_to(out, format) - _written_to(staging / out.name, format)
            _move_in(staging, out.parent)
        for name in outdated:  # one may show an object that has since been withheld
            (out.parent / name).unlink(missing_ok=True)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise Refused(f"{out} cannot be written: {error.strerror or error}{where}.") from error
    HandedChange.objects.bulk_create(selection.handed)
    return rows


def export_to(selection: Selection, format: str, out: Path, progress: Progress) -> int:
    """For the command, which writes where it is told."""
    rows = write_export(selection, format, out, progress)
    what = selection.snapshot or selection.collection
    said = Message(
        "Exported “%(name)s” as %(format)s to %(path)s.", name=what, format=format, path=out.resolve()
    )
    audit.record(audit.Event.EXPORT, None, said)
    return rows


def _written_to(out: Path, format: str) -> set[Path]:
    """From its parent, the files with objects in them that an export puts under varying names."""
    if format == "jsonl":
        images = images_beside(out).glob("*.jpg")
        return {path.relative_to(out.parent) for path in images if re.fullmatch(_IMAGE, path.name)}
    if not (out / CHECKSUMS).is_file():
        return set()
    with (out / CHECKSUMS).open(errors="replace") as lines:
        listed = (_OF_A_TRAINING_SET.fullmatch(line.strip()) for line in lines)
        return {Path(out.name, found[1]) for found in listed if found}


def _move_in(source: Path, target: Path) -> None:
    # Folders first, so that no file names an image that is not there yet, and the checksums last.
    for path in sorted(source.iterdir(), key=lambda path: (path.is_file(), path.name == CHECKSUMS)):
        if path.is_dir() and (target / path.name).is_dir():
            _move_in(path, target / path.name)
        else:
            path.replace(target / path.name)


@transaction.atomic
def start_export(selection: Selection, format: str, by: User) -> Export:
    by.require(Permission.EXPORT)
    what = selection.snapshot or selection.collection
    audit.record(
        audit.Event.EXPORT,
        by,
        Message("Started exporting “%(name)s” as %(format)s.", name=what, format=format),
    )
    return Export.objects.create(
        collection=selection.collection,
        snapshot=selection.snapshot,
        format=format,
        run=selection.run,
        within=selection.within,
        include_imported=selection.include_imported,
        repeat=selection.repeat,
        job=start_job("export", Queue.FILES, {}, by),
    )
