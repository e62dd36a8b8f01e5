"""Importing a museum's records of its objects, in any format that the readers know."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, Self

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Collection, Object, ObjectImage
from curatorium.core import bulk
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.imports import merge_plan, offers
from curatorium.imports.catalog_writer import write
from curatorium.imports.culturalground.plans import Choice
from curatorium.imports.image_import import views_of
from curatorium.imports.material import Material
from curatorium.imports.models import Import
from curatorium.imports.pipeline import FIRST_ANALYSED, Batch, Importer, Report, problems_in
from curatorium.imports.records import Reading, Record, Rejected
from curatorium.imports.remembered import remembered

FIRST_BATCH, LARGEST_BATCH = 20, 2000
BATCH_SECONDS = 1
KNOWN_AT_ONCE = 100


@dataclass(frozen=True)
class RecordRows:
    in_order: Sequence[Record | Rejected]
    records: Sequence[Record]
    views: Sequence[list[ObjectImage]]

    def report(self, merges: Sequence[merge_plan.Merge]) -> Report:
        conflicts = Counter(conflicts=sum(len(merge.offers) for merge in merges))
        return Report(merge_plan.tally(merges) + conflicts, problems_in(self.in_order))


class RecordImporter(Importer[RecordRows]):
    job_kind = "import"
    takes_the_rest = True

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self.has_started = False
        self.recalled: dict[str, list[str]] = {}
        self.last_reading: Reading | None = None  # for telling the user how the columns were read

    @classmethod
    def accepting(cls, material: Material, choice: Choice) -> Self:
        if material.path.exists() and (choice.countries or choice.languages) and not material.column_map:
            raise Refused(
                Message(
                    "--country and --language choose among questions and answers, and %(name)s has none.",
                    name=material.path.name,
                )
            )
        return cls(material)

    @contextmanager
    def opened(self, collection: Collection | None = None) -> Iterator[Self]:
        """Until it has started, it takes up the columns chosen for the collection's earlier files."""
        with super().opened(collection) as opened:
            if collection and not self.has_started:
                self.recalled = remembered(opened.material, collection.imports.all())
                for one in (self, opened):
                    one.material = replace(one.material, column_map=self.recalled | one.material.column_map)
            yield opened
            self.last_reading = opened.reading

    @classmethod
    def stored(cls, record: Import) -> Self:
        importer = super().stored(record)
        importer.has_started = True
        return importer

    @cached_property
    def reading(self) -> Reading:
        return self.material.read()

    def count(self) -> int:
        return self.material.count()

    def describe(self) -> dict[str, Any]:
        names = ("format", "columns", "mapping", "unused", "separators", "dialect")
        return {name: getattr(self.reading, name) for name in names}

    def batches(self, record: Import | None) -> Iterator[Batch[RecordRows]]:
        """Sized by time, so that progress shows on large scans and plain rows share their queries."""
        finder, size = self.material.image_finder(self.collection), FIRST_BATCH
        remaining = self.reading.records
        for row in islice(remaining, record.job.done if record else 0):
            if isinstance(row, Record):
                finder.find(row)  # so that its images do not count as unmatched
        began = time.monotonic()
        while read := list(islice(remaining, size)):
            for part in self._in_turns(read):
                rows = finder.with_known_objects(part)
                records = [row for row in rows if isinstance(row, Record)]
                yield Batch(
                    len(part), RecordRows(rows, records, views_of(records, finder, keep=bool(record)))
                )
            quick, began = time.monotonic() - began < BATCH_SECONDS, time.monotonic()
            size = min(len(read) * 2, LARGEST_BATCH) if quick else max(len(read) // 2, FIRST_BATCH)
        self.warnings += self.reading.warnings
        self.unmatched += self.material.unmatched(finder)

    def _in_turns(self, rows: list[Record | Rejected]) -> Iterator[list[Record | Rejected]]:
        """Reviewers wait for each. A known object may take many times as long as the last batch's did."""
        ids = [row.external_id if isinstance(row, Record) else "" for row in rows]
        held = Object.objects.filter(collection=self.collection, external_id__in=ids)
        known = set(held.values_list("external_id", flat=True))
        starts = [at for at, one in enumerate(ids) if one in known][KNOWN_AT_ONCE::KNOWN_AT_ONCE]
        return (rows[start:end] for start, end in pairwise([0, *starts, len(rows)]))

    def compare(
        self, collection: Collection | None, batches: Iterable[Batch[RecordRows]]
    ) -> Iterator[Report]:
        for rows in (batch.rows for batch in batches):
            merges = merge_plan.plan(collection, rows.records, rows.views, self.reading.mapping, lock=False)
            yield rows.report(merges)

    def merge(self, record: Import, rows: RecordRows) -> Report:
        merges = merge_plan.plan(record.collection, rows.records, rows.views, self.reading.mapping, lock=True)
        write(record, merges)
        if changed := [(m.obj.pk, key) for m in merges if not m.is_new for key in m.changes if key in FIELDS]:
            offers.source_changed.send(Import, fields=changed)
        return rows.report(merges)

    def finish(self, lease: Lease, record: Import) -> None:
        Import.objects.filter(pk=record.pk).update(**self.describe())  # with the columns that came late
        record.job.refresh_from_db()
        if record.job.done > FIRST_ANALYSED:  # an export or a run may follow before autovacuum has looked
            bulk.analyse(Claim, "object_id", "current")
