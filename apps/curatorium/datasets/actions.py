"""Writing an export, so that nothing partial ever stands under its final name."""

import tempfile
from pathlib import Path

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused
from curatorium.datasets.models import Export
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers import FORMATS
from curatorium.jobs.actions import start_job
from curatorium.jobs.models import Queue
from curatorium.proposals.models import Run
from curatorium.proposals.queries import runs_of


def select(
    collection: Collection, format: str, run: Run | None, include_imported: bool, within: str = ""
) -> Selection:
    """Without a run, `proposals` takes the collection's latest."""
    if format not in FORMATS:
        raise Refused(f"“{format}” is not an export format. The formats are {', '.join(FORMATS)}.")
    if run and run.collection_id != collection.pk:
        raise Refused(f"{run} belongs to “{run.collection}”, not to “{collection}”.")
    if format == "proposals" and not (run := run or runs_of(None).filter(collection=collection).last()):
        raise Refused(f"Nothing has been proposed for “{collection}” yet.")
    return Selection(collection, run, include_imported, within)


def write_export(selection: Selection, format: str, out: Path, progress: Progress) -> int:
    """Files of the same names are replaced, and any others are left alone."""
    out, wanted = out.resolve(), FORMATS[format]
    if out.exists() and not (out.is_dir() if wanted.is_folder else out.is_file()):
        raise Refused(
            f"The {format} format is a {'folder' if wanted.is_folder else 'file'}, and {out} is not."
        )
    try:
        home = out if out.is_dir() else out.parent
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=home) as staging:
            rows = wanted.write(selection, Path(staging, out.name), progress)
            _move_in(Path(staging), out.parent)
    except OSError as error:
        raise Refused(f"{out} cannot be written: {error.strerror} ({error.filename}).") from error
    return rows


def _move_in(source: Path, target: Path) -> None:
    # Folders first, so that no file names an image that is not there yet.
    for path in sorted(source.iterdir(), key=Path.is_file):
        if path.is_dir() and (target / path.name).is_dir():
            _move_in(path, target / path.name)
        else:
            path.replace(target / path.name)


@transaction.atomic
def start_export(selection: Selection, format: str, by: User) -> Export:
    by.require(May.EXPORT)
    return Export.objects.create(
        collection=selection.collection,
        format=format,
        run=selection.run,
        within=selection.within,
        include_imported=selection.include_imported,
        job=start_job("export", Queue.FILES, {}, by),
    )
