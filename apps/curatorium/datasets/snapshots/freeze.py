"""Reading a recipe's rows at one moment, to count them or to keep them."""

import gzip
import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.utils import timezone

from curatorium.catalog.images import sha256_of
from curatorium.catalog.splits import SPLITS
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.storage import share, stored_path
from curatorium.core.translation import Message, joined
from curatorium.datasets.consistency import consistent_read, reporting
from curatorium.datasets.models import Preview, Snapshot
from curatorium.datasets.recipe_rows import RecipeRows, objects_for
from curatorium.datasets.recipes import Recipe
from curatorium.datasets.rows import Row
from curatorium.datasets.selection import Progress
from curatorium.datasets.snapshots.balance import RowCounts, Sampler
from curatorium.datasets.snapshots.queries import read_rows, rows_file
from curatorium.datasets.withheld import ObjectKeys


def count(preview: Preview, lease: Lease) -> None:
    recipe, counter = Recipe(**preview.recipe), RowCounts()
    source = RecipeRows(recipe)
    with reporting(lease, objects_for(recipe).count()) as progress:
        for row, kept in _sampled(source, progress):
            counter.add(row, kept)
    met = {name: sorted(values) for name, values in source.met.items()}
    with lease.checkpoint():
        Preview.objects.filter(pk=preview.pk).update(summary=counter.summary(source.left_out) | {"met": met})


def take(snapshot: Snapshot, lease: Lease) -> None:
    if snapshot.digest:
        return
    recipe, parent = Recipe(**snapshot.recipe), snapshot.parent
    snapshot.taken = parent.taken if parent else timezone.now()
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=_room()) as staging:
        folder = Path(staging, "rows")
        folder.mkdir()
        if parent:
            with reporting(lease, parent.summary["rows"]) as progress:
                counter = _store(
                    snapshot, ((row, True) for row in read_rows(parent, progress=progress)), folder
                )
            left_out = Counter(parent.summary["left_out"])
            left_out[Message("Withheld since")] += parent.summary["rows"] - counter.summary({})["rows"]
        else:
            source = RecipeRows(recipe)
            with reporting(lease, objects_for(recipe).count()) as progress:
                counter = _store(snapshot, _sampled(source, progress), folder)
            left_out = source.left_out
        snapshot.summary = counter.summary(left_out)
        if not snapshot.summary["rows"]:
            raise Refused(
                joined([Message("Nothing matches, so there is nothing to freeze."), _why(left_out)])
            )
        snapshot.checksums = {path.name: sha256_of(path) for path in folder.iterdir()}
        share(folder, named=snapshot.folder)
        with lease.checkpoint():
            # An attempt that died just here left the same rows, since the folder is named for them.
            snapshot.folder.mkdir(exist_ok=True)
            for path in folder.iterdir():
                path.replace(snapshot.folder / path.name)
            snapshot.save()


def _room() -> Path:
    stored_path("snapshots").mkdir(parents=True, exist_ok=True)
    return stored_path("snapshots")


def _why(left_out: dict[str, Any]) -> str:
    reasons = joined(
        (
            Message("%(reason)s (%(count)s)", reason=reason.lower(), count=rows)
            for reason, rows in left_out.items()
        ),
        ", ",
    )
    return Message("Left out: %(reasons)s.", reasons=reasons) if reasons else ""


def _sampled(source: RecipeRows, progress: Progress) -> Iterator[tuple[Row, bool]]:
    """Each row, and whether balancing keeps it."""
    sampler = Sampler(source.recipe)
    # Spooled, so that the read ends as soon as it can, and is over before any row is passed on.
    with tempfile.TemporaryFile(dir=_room()) as spool:
        with consistent_read():
            for row in source.rows(progress):
                spool.write(row.as_line())
                if sampler.is_needed:
                    sampler.enter(row)
        spool.seek(0)
        keeps = sampler.keeps()
        for row in map(Row.from_line, spool):
            yield row, not sampler.is_needed or keeps(row)


def _store(snapshot: Snapshot, rows: Iterable[tuple[Row, bool]], folder: Path) -> RowCounts:
    """Sets the snapshot's digest."""
    counter, keys, digest = RowCounts(), ObjectKeys(), hashlib.sha256()
    with ExitStack() as stack:
        files = {
            split: stack.enter_context(gzip.GzipFile(folder / rows_file(split), "wb", 3, mtime=0))
            for split in SPLITS
        }
        for row, kept in rows:
            counter.add(row, kept)
            if kept:
                files[row.split].write(line := row.as_line())
                digest.update(line)
                keys.add(row.collection_id, row.external_id)
    keys.save(folder / snapshot.held_path.name)
    snapshot.digest = digest.hexdigest()
    return counter
