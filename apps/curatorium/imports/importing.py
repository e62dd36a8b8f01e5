"""Running an import batch by batch, for real or as a rehearsal."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.db.models import F

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Collection, Object, ObjectImage
from curatorium.core import bulk
from curatorium.core.batches import collecting_rarely
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.imports import merging, uploads, web_images
from curatorium.imports.image_import import views_of
from curatorium.imports.material import Material, unpacked
from curatorium.imports.models import Import, Problem
from curatorium.imports.offers import SourceChanged
from curatorium.imports.records import Reading, Record, Rejected
from curatorium.imports.writing import write
from curatorium.terms.text import storable

FIRST_BATCH, LARGEST_BATCH = 20, 2000
BATCH_SECONDS = 1
OUTCOMES = ("created", "updated", "unchanged", "rejected")


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Record | Rejected]
    records: Sequence[Record]
    views: Sequence[list[ObjectImage]]

    def counts(self, merges: Sequence[merging.Merge]) -> Counter[str]:
        return merging.tally(merges) + Counter(rejected=len(self.rows) - len(self.records))


def problems_in(rows: Sequence[Record | Rejected]) -> Iterator[Problem]:
    for row in rows:
        if isinstance(row, Rejected):
            place, text = storable(row.place), storable(row.reason)
            yield Problem(kind=Problem.Kind.REJECTED, place=place, text=text, raw=json.dumps(row.raw))
        elif row.warnings:
            yield from (Problem(place=storable(row.place), text=storable(text)) for text in row.warnings)


def _batches(material: Material, reading: Reading, skip: int, keep: bool) -> Iterator[Batch]:
    """Sized by time, so that progress shows on large scans and plain rows share their queries."""
    finder, size = material.image_finder(reading), FIRST_BATCH
    remaining, began = islice(reading.records, skip, None), time.monotonic()
    while rows := list(islice(remaining, size)):
        records = [row for row in rows if isinstance(row, Record)]
        yield Batch(rows, records, views_of(records, finder, keep))
        quick, began = time.monotonic() - began < BATCH_SECONDS, time.monotonic()
        size = min(len(rows) * 2, LARGEST_BATCH) if quick else max(len(rows) // 2, FIRST_BATCH)


def rehearse(material: Material, collection: Collection | None) -> tuple[Counter[str], list[Problem]]:
    """What an import would do. Nothing is written."""
    counts: Counter[str] = Counter()
    problems: list[Problem] = []
    reading = material.read()
    for batch in _batches(material, reading, skip=0, keep=False):
        merges = merging.plan(collection, batch.records, batch.views, reading.mapping, lock=False)
        counts += batch.counts(merges) + Counter(conflicts=sum(len(merge.offers) for merge in merges))
        problems += problems_in(batch.rows)
    return counts, [Problem(text=warning) for warning in reading.warnings] + problems


def run_import(lease: Lease, source_changed: SourceChanged) -> None:
    """Each batch commits with the job's position, so an interrupted import goes on where it stopped."""
    record = Import.objects.select_related("collection", "source").get(job=lease.job)
    if not record.finished:
        images = Path(record.images_path) if record.images_path else None
        with unpacked(Material(Path(record.path), images, record.column_map, record.limit)) as material:
            _read_through(lease, record, material, source_changed)
    uploads.sweep()


@collecting_rarely()
def _read_through(lease: Lease, record: Import, material: Material, source_changed: SourceChanged) -> None:
    fingerprint = material.fingerprint()
    if lease.job.done and fingerprint != record.fingerprint:
        raise Refused(
            f"{record} has changed since this import began, so it cannot go on from where it stopped. "
            "Import it again: what is already in will be updated, not duplicated."
        )
    known = lease.job.total is not None and fingerprint == record.fingerprint
    total = lease.job.total if known else material.count()
    reading, this = material.read(), Import.objects.filter(pk=record.pk)
    with lease.checkpoint(total=total):
        this.update(
            fingerprint=fingerprint, format=reading.format, columns=reading.columns, mapping=reading.mapping
        )
    written = analysed_at = 0
    for batch in _batches(material, reading, skip=lease.job.done, keep=True):
        if written > 4 * analysed_at + LARGEST_BATCH:
            bulk.analyse(Object, "collection_id", "external_id")
            analysed_at = written
        written += len(batch.rows)
        with lease.checkpoint(done=F("done") + len(batch.rows)):
            _write(record, reading, batch, source_changed)
            lease.row.update(attempts=1)  # only a worker that keeps dying at one place fails the import
    if written > LARGEST_BATCH:  # an export or a run may follow before autovacuum has looked
        bulk.analyse(Claim, "object_id", "current")
    if not material.path.exists() or material.fingerprint() != fingerprint:
        reading.warnings.append(f"{record} changed while it was being read. Import it again.")
    with lease.checkpoint():
        for warning in dict.fromkeys(reading.warnings):
            record.problems.create(kind=Problem.Kind.FILE, text=storable(warning))
        this.update(finished=True)
        if lease.job.params.get("fetch_images"):
            web_images.start_fetching(record, lease.job.started_by)


def _write(record: Import, reading: Reading, batch: Batch, source_changed: SourceChanged) -> None:
    # Two imports into one collection would otherwise both create the same object.
    collection = Collection.objects.select_for_update(no_key=True).get(pk=record.collection_id)
    merges = merging.plan(collection, batch.records, batch.views, reading.mapping, lock=True)
    write(record, merges)
    source_changed([(m.obj.pk, key) for m in merges if not m.is_new for key in m.changes if key in FIELDS])
    problems = list(problems_in(batch.rows))
    for problem in problems:
        problem.of = record
    bulk.insert(problems)
    counts = batch.counts(merges)
    counts.update(
        conflicts=sum(len(merge.offers) for merge in merges), warned=len(problems) - counts["rejected"]
    )
    Import.objects.filter(pk=record.pk).update(**{name: F(name) + count for name, count in counts.items()})
