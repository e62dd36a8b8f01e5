"""The one way in for records, pairs and benchmark files: open, read in batches, merge and report.

An `Importer` supplies what is particular to a kind of file. Positions, checksums, problems, counts and
dry runs are kept here, starting and resuming in `actions`, and reversing in `withdrawal`.
"""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from django.db.models import F

from curatorium.catalog.models import Collection, Object
from curatorium.core import bulk
from curatorium.core.batches import collecting_rarely
from curatorium.core.errors import Refused
from curatorium.core.jobs.kinds import kinds
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.imports import web_images
from curatorium.imports.material import Material, unpacked
from curatorium.imports.models import Import, Problem
from curatorium.imports.records import Record, Rejected
from curatorium.terms.text import storable

if TYPE_CHECKING:
    from curatorium.imports.culturalground.plans import Choice

OUTCOMES = ("created", "updated", "unchanged", "rejected")
MOST_DRY_RUN_PROBLEMS = 100_000
FIRST_ANALYSED = 2000  # rows
Rows = TypeVar("Rows")


@dataclass(frozen=True)
class Batch(Generic[Rows]):
    read: int  # how far it moves the position in the file
    rows: Rows
    total: int | None = None  # an estimate, where the rows were not counted first


@dataclass
class Report:
    """What a batch did, or would do."""

    counts: Counter[str] = field(default_factory=Counter)  # by the names of `Import`'s columns
    problems: list[Problem] = field(default_factory=list)

    def save(self, record: Import) -> None:
        for problem in self.problems:
            problem.of = record
        bulk.insert(self.problems)
        if more := {name: F(name) + count for name, count in self.with_problems().items()}:
            Import.objects.filter(pk=record.pk).update(**more)

    def with_problems(self) -> Counter[str]:
        found = Counter(problem.kind for problem in self.problems)
        return self.counts + Counter(
            rejected=found[Problem.Kind.REJECTED], warned=found[Problem.Kind.WARNING]
        )


def problems_in(rows: Sequence[Record | Rejected]) -> list[Problem]:
    problems = []
    for row in rows:
        if isinstance(row, Rejected):
            place, text, raw = storable(row.place), storable(row.reason), json.dumps(row.raw)
            problems.append(Problem(kind=Problem.Kind.REJECTED, place=place, text=text, raw=raw))
        elif row.warnings:
            problems += (Problem(place=storable(row.place), text=storable(text)) for text in row.warnings)
    return problems


class Importer(ABC, Generic[Rows]):
    """One kind of import, with the files that it is to read."""

    job_kind: ClassVar[str]
    takes_the_rest: ClassVar[bool] = False  # so it is asked last

    def __init__(self, material: Material) -> None:
        self.material = material
        self.warnings: list[str] = []  # about the files as a whole
        self.unmatched: list[Problem] = []  # image files that went to no object
        self.collection: Collection | None = None  # once it is opened, and if it exists

    @classmethod
    @abstractmethod
    def accepting(cls, material: Material, choice: "Choice") -> Self | None:
        """An importer for these files, or None if they are of another kind. `importer_for` asks."""

    @classmethod
    def stored(cls, record: Import) -> Self:
        """As it was when `record` started."""
        return cls(Material.stored(record))

    def params(self) -> dict[str, Any]:
        """What `stored` needs, beyond the import's own columns. Its job keeps this."""
        return {"encoding": self.material.encoding} if self.material.encoding else {}

    @contextmanager
    def opened(self, collection: Collection | None = None) -> Iterator[Self]:
        """The methods below read files, so call them on what this gives."""
        with unpacked(self.material) as material:
            opened = copy(self)
            opened.material, opened.collection = material, collection
            yield opened

    def fingerprint(self) -> str:
        """Changes whenever the rows, or their order, may have."""
        return self.material.fingerprint()

    def count(self) -> int | None:
        """How many rows there are, if that is worth a reading of its own."""
        return None

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The import's `format`, and its `columns` and `mapping` if it has any."""

    @abstractmethod
    def batches(self, record: Import | None) -> Iterable[Batch[Rows]]:
        """From the position of the import's job. Without an import, from the start, and storing nothing."""

    @abstractmethod
    def compare(self, collection: Collection | None, batches: Iterable[Batch[Rows]]) -> Iterator[Report]:
        """What merging each batch would do."""

    def before_merge(self, lease: Lease, record: Import, rows: Rows) -> None:
        """For work that is too slow to hold the collection's lock."""

    @abstractmethod
    def merge(self, record: Import, rows: Rows) -> Report:
        """Called inside a `step`."""

    @classmethod
    def analyse(cls) -> None:
        """Tell the planner of the growth of the tables that `merge` looks into."""
        bulk.analyse(Object, "collection_id", "external_id")

    def finish(self, lease: Lease, record: Import) -> None:
        """For what follows the last batch."""

    @classmethod
    def take_out(cls, lease: Lease, record: Import) -> None:
        """Remove what the import added besides objects. Withdrawal then reverses its entries."""


# By job kind. Each is entered by its app's `handlers`.
IMPORTERS: dict[str, type[Importer[Any]]] = {}


def importer_for(material: Material, choice: "Choice") -> Importer[Any]:
    kinds()  # which loads every app's handlers
    asked = sorted(IMPORTERS.values(), key=lambda one: one.takes_the_rest)
    return next(filter(None, (one.accepting(material, choice) for one in asked)))


@contextmanager
def step(lease: Lease, record: Import, **progress: Any) -> Iterator[None]:
    """Commits with the job's progress, and keeps two imports from both creating the same object."""
    with lease.checkpoint(**progress):
        Collection.objects.select_for_update(no_key=True).get(pk=record.collection_id)
        yield


def dry_run(importer: Importer[Any], collection: Collection | None) -> tuple[Counter[str], list[str]]:
    """The counts and warnings that an import would give. Nothing is written."""
    counts, problems = Counter[str](), list[str]()
    with importer.opened(collection) as opened:
        for report in opened.compare(collection, opened.batches(None)):
            counts += report.with_problems()
            problems += map(str, report.problems[: MOST_DRY_RUN_PROBLEMS - len(problems)])
    if len(problems) < counts["rejected"] + counts["warned"]:
        opened.warnings.append(f"Only the first {len(problems):,} problems are listed.")
    return counts, opened.warnings + problems


def run_import(lease: Lease) -> None:
    """Each batch commits with the job's position, so an interrupted import goes on where it stopped."""
    record = Import.objects.select_related("collection", "source", "job").get(job=lease.job)
    if record.finished:
        return
    with IMPORTERS[lease.job.kind].stored(record).opened(record.collection) as importer:
        _begin(lease, record, importer)
        _merge_all(lease, record, importer)
        importer.finish(lease, record)
        if not _is_unchanged(importer, record):
            importer.warnings.append(
                Message("%(source)s changed while it was being read. Import it again.", source=record)
            )
    with lease.checkpoint(total=F("done")):
        notes = [Problem(kind=Problem.Kind.FILE, text=storable(t)) for t in dict.fromkeys(importer.warnings)]
        Report(problems=notes + importer.unmatched).save(record)
        Import.objects.filter(pk=record.pk).update(finished=True)
        if lease.job.params.get("fetch_images"):
            web_images.start_fetching(record, lease.job.started_by)


def _is_unchanged(importer: Importer[Any], record: Import) -> bool:
    with suppress(OSError, Refused):
        return importer.fingerprint() == record.fingerprint
    return False


def _begin(lease: Lease, record: Import, importer: Importer[Any]) -> None:
    fingerprint = importer.fingerprint()
    if lease.job.done and record.fingerprint not in ("", fingerprint):
        raise Refused(
            Message(
                "%(source)s has changed since this import began, so it cannot go on from where it "
                "stopped. Import it again: what is already in will be updated, not duplicated.",
                source=record,
            )
        )
    is_counted = lease.job.total is not None and fingerprint == record.fingerprint
    total, found = lease.job.total if is_counted else importer.count(), importer.describe()
    record.fingerprint = fingerprint
    with lease.checkpoint(total=total):
        Import.objects.filter(pk=record.pk).update(fingerprint=fingerprint, **found)


@collecting_rarely()
def _merge_all(lease: Lease, record: Import, importer: Importer[Any]) -> None:
    read = analysed_at = 0
    for batch in importer.batches(record):
        if read > 4 * analysed_at + FIRST_ANALYSED:
            importer.analyse()
            analysed_at = read
        read += batch.read
        importer.before_merge(lease, record, batch.rows)
        estimate = {"total": batch.total} if batch.total else {}
        with step(lease, record, done=F("done") + batch.read, **estimate):
            importer.merge(record, batch.rows).save(record)
            lease.row.update(attempts=1)  # only a worker that keeps dying at one place fails the import
