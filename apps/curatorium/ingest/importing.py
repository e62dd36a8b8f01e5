"""Running an import batch by batch, for real or as a rehearsal."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.db.models import F

from curatorium.catalog.models import Collection, View
from curatorium.core.batches import batches
from curatorium.ingest import merging
from curatorium.ingest.models import Import, Problem
from curatorium.ingest.opening import Material, unpacked
from curatorium.ingest.picturing import views_of
from curatorium.ingest.records import Reading, Record, Rejected
from curatorium.jobs.leases import Lease

BATCH = 250
OUTCOMES = ("created", "updated", "unchanged", "rejected")


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Record | Rejected]
    records: Sequence[Record]
    views: Sequence[list[View]]

    def counts(self, merges: Sequence[merging.Merge]) -> Counter[str]:
        return merging.tally(merges) + Counter(rejected=len(self.rows) - len(self.records))

    def problems(self) -> Iterator[Problem]:
        for row in self.rows:
            if isinstance(row, Rejected):
                yield Problem(place=row.place, text=row.reason, rejected=True, raw=json.dumps(row.raw))
            else:
                yield from (Problem(place=row.place, text=warning) for warning in row.warnings)


def _batches(material: Material, reading: Reading, skip: int, keep: bool) -> Iterator[Batch]:
    finder = material.image_finder(reading)
    for rows in batches(islice(reading.records, skip, None), BATCH):
        records = [row for row in rows if isinstance(row, Record)]
        yield Batch(rows, records, views_of(records, finder, keep))


def rehearse(material: Material, collection: Collection | None) -> tuple[Counter[str], list[Problem]]:
    """What an import would do. Nothing is written."""
    counts: Counter[str] = Counter()
    problems: list[Problem] = []
    reading = material.read()
    for batch in _batches(material, reading, skip=0, keep=False):
        counts += batch.counts(merging.plan(collection, batch.records, batch.views, lock=False))
        problems += batch.problems()
    return counts, problems + [Problem(text=warning) for warning in reading.warnings]


def run_import(lease: Lease) -> None:
    """Each batch commits with the job's position, so an interrupted import goes on where it stopped."""
    record = Import.objects.select_related("collection", "source").get(job=lease.job)
    images = Path(record.images_path) if record.images_path else None
    with unpacked(Material(Path(record.path), images, record.column_map, record.limit)) as material:
        if lease.job.total is None:
            lease.report(total=material.count())
        reading = material.read()
        for batch in _batches(material, reading, skip=lease.job.done, keep=True):
            with lease.checkpoint(done=F("done") + len(batch.rows)):
                _write(record, batch)
    with lease.checkpoint():
        for warning in reading.warnings:
            record.problems.get_or_create(place="", text=warning)


def _write(record: Import, batch: Batch) -> None:
    # Two imports into one collection would otherwise both create the same object.
    collection = Collection.objects.select_for_update(no_key=True).get(pk=record.collection_id)
    merges = merging.plan(collection, batch.records, batch.views, lock=True)
    merging.apply(collection, record.source, merges)
    counts = batch.counts(merges)
    Import.objects.filter(pk=record.pk).update(**{name: F(name) + counts[name] for name in OUTCOMES})
    problems = list(batch.problems())
    for problem in problems:
        problem.of = record
    Problem.objects.bulk_create(problems)
