"""Importing questions and answers, and the images that they name."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from curatorium.catalog.models import Collection, Image
from curatorium.catalog.vqa.models import Pair
from curatorium.catalog.vqa.outside_reviews import OutsideReview, Recorded
from curatorium.core import bulk
from curatorium.core.batches import batches
from curatorium.core.jobs.leases import Lease
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message, either, joined, place_name, plural
from curatorium.imports import offers
from curatorium.imports.culturalground import PAIR_IMPORT, entities, images
from curatorium.imports.culturalground.detection import recognise
from curatorium.imports.culturalground.label_studio import PARTS, TaskRow
from curatorium.imports.culturalground.pair_writer import known_pairs, write_rows
from curatorium.imports.culturalground.plans import Choice, PairReading, PairRows, Plan
from curatorium.imports.culturalground.withdrawal import withdraw_pairs
from curatorium.imports.image_import import images_at
from curatorium.imports.material import Material
from curatorium.imports.models import Import, Problem
from curatorium.imports.pipeline import Batch, Importer, Report, step

IMAGES_AT_ONCE = 64
MISSING_NAMED = 5
_NOT_COMPARED = "A dry run counts the pairs, and not what their annotations would change."


class PairImporter(Importer[PairRows]):
    job_kind = PAIR_IMPORT

    def __init__(self, plan: Plan) -> None:
        first = Path((plan.files or plan.archives or [plan.folder])[0])
        super().__init__(Material(first, limit=plan.choice.limit))
        self.plan, self.folder = plan, images.Folder(Path(plan.folder))

    @classmethod
    def accepting(cls, material: Material, choice: Choice) -> Self | None:
        if material.column_map.keys() - set(PARTS):  # then the file is a table, whatever it looks like
            return None
        plan = recognise(material.path, material.images, choice, material.encoding, material.column_map)
        return cls(plan) if plan else None

    @classmethod
    def stored(cls, record: Import) -> Self:
        return cls(Plan.stored(record.job.params))

    def params(self) -> dict[str, Any]:
        return self.plan.as_params()

    @contextmanager
    def opened(self, collection: Collection | None = None) -> Iterator[Self]:
        """Archives of images stay packed, and are read as they stream."""
        yield type(self)(self.plan.on_this_host())

    def fingerprint(self) -> str:
        return self.plan.fingerprint()

    def count(self) -> None:
        """Nothing is counted, but a mapping that names what no task has is refused before the start."""
        if self.plan.parts:
            next(iter(PairReading(self.plan)), None)

    def describe(self) -> dict[str, Any]:
        return {
            "format": Message("questions and answers")
            if self.plan.files
            else Message("CulturalGround’s images")
        }

    def batches(self, record: Import | None) -> Iterator[Batch[PairRows]]:
        if record is None:
            return PairReading(self.plan).batches()
        return PairReading(self.plan, record.job.done).batches(
            record.created + record.updated + record.unchanged
        )

    def compare(self, collection: Collection | None, batches: Iterable[Batch[PairRows]]) -> Iterator[Report]:
        if self.plan.archives:
            self.warnings.append("A dry run does not open the archives of images.")
        # A nameless database spills to disk, so millions of pairs take no more memory than a few.
        with closing(sqlite3.connect("")) as seen:
            seen.execute("CREATE TABLE seen (entity, digest, PRIMARY KEY (entity, digest)) WITHOUT ROWID")
            for rows in (batch.rows for batch in batches):
                held = entities.find(collection.pk, {row.entity for row in rows.chosen}) if collection else {}
                known = known_pairs(held, rows.chosen)
                new = [
                    (row.entity, row.digest)
                    for row in rows.chosen
                    if row.entity not in held or (held[row.entity].pk, row.asked, row.digest) not in known
                ]
                added = seen.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", new).rowcount
                if _reviewed(rows) and _NOT_COMPARED not in self.warnings:
                    self.warnings.append(_NOT_COMPARED)
                yield _report(rows, max(added, 0))

    def before_merge(self, lease: Lease, record: Import, rows: PairRows) -> None:
        """Stores the loose images."""
        found = self.folder.find(rows.chosen)
        countries = {row.entity: row.country for row in rows.chosen} if found else {}
        for part in batches(found.items(), IMAGES_AT_ONCE):
            files = [images.Found(entity, countries[entity], name, path) for (entity, name), path in part]
            _store(lease, record, files, make_entities=True)

    def merge(self, record: Import, rows: PairRows) -> Report:
        tasks = _reviewed(rows)
        earlier = set(_pairs_of(record, tasks).values()) if tasks else set()
        report = _report(rows, write_rows(record, rows.chosen) if rows.chosen else 0)
        if tasks:
            updated = len(_record_reviews(record, tasks, report.problems) & earlier)
            report.counts.update(updated=updated, unchanged=-updated)
        return report

    @classmethod
    def analyse(cls) -> None:
        super().analyse()
        bulk.analyse(Pair, "object_id", "asked")

    def finish(self, lease: Lease, record: Import) -> None:
        for archive in self.plan.archives:
            _import_archive(lease, record, self.plan, Path(archive))
        lease.report(warning="")
        self.warnings += _closing_notes(record, self.plan)

    @classmethod
    def take_out(cls, lease: Lease, record: Import) -> None:
        withdraw_pairs(lease, record)


def _reviewed(rows: PairRows) -> list[TaskRow]:
    return [row for row in rows.chosen if isinstance(row, TaskRow) and row.reviews]


def _pairs_of(record: Import, tasks: Sequence[TaskRow]) -> dict[int, int]:
    """The ids of those that are stored, by their position."""
    held = entities.find(record.collection_id, {task.entity for task in tasks})
    stored = known_pairs(held, tasks)
    keys = (
        (at, (held[one.entity].pk, one.asked, one.digest))
        for at, one in enumerate(tasks)
        if one.entity in held
    )
    return {at: stored[key][0] for at, key in keys if key in stored}


def _record_reviews(record: Import, tasks: Sequence[TaskRow], problems: list[Problem]) -> set[int]:
    """Returns the ids of the pairs that they changed."""
    reviews, places = defaultdict[int, list[OutsideReview]](list), {}
    for at, pk in _pairs_of(record, tasks).items():
        reviews[pk] += tasks[at].reviews
        places[pk] = tasks[at].place
    [(_, recorded)] = offers.reviews_arrived.send(Import, reviews=reviews)
    assert isinstance(recorded, Recorded)
    for pk, why in recorded.passed_over.items():
        problems.append(
            Problem(place=places[pk], text=joined([Message("Its annotations were left out."), why]))
        )
    return recorded.changed


def _report(rows: PairRows, created: int) -> Report:
    return Report(Counter(created=created, unchanged=len(rows.chosen) - created), rows.problems)


def _import_archive(lease: Lease, record: Import, plan: Plan, archive: Path) -> None:
    """Beside pairs, only the images of entities that the collection has. By itself, all of them."""
    seen, alone = 0, not plan.files
    with scratch_folder() as scratch:
        waiting: list[images.Found] = []
        try:
            for member in images.members(archive):
                if member.country and not plan.choice.takes_country(member.country):
                    continue
                if alone and seen == plan.choice.limit:
                    break
                seen += 1
                if member.size > images.LARGEST_IMAGE:
                    continue
                images.copy_out(archive, member, copy := scratch / str(len(waiting)))
                waiting.append(images.Found(member.entity or member.name, member.country, member.name, copy))
                if len(waiting) == IMAGES_AT_ONCE:
                    _store(
                        lease,
                        record,
                        waiting,
                        alone,
                        plural(
                            "%(name)s: %(count)s image read.",
                            "%(name)s: %(count)s images read.",
                            seen,
                            name=archive.name,
                        ),
                    )
                    waiting = []
        finally:
            _store(lease, record, waiting, alone)


def _store(
    lease: Lease, record: Import, files: Sequence[images.Found], make_entities: bool, progress: str = ""
) -> None:
    names = {file.entity for file in files}
    held = entities.find(record.collection_id, names)
    known = images.already_named(one.pk for one in held.values())
    wanted = [
        file
        for file in files
        if ((held[file.entity].pk, file.name) not in known if file.entity in held else make_entities)
    ]
    pictures = images_at([file.path for file in wanted], keep=True)
    readable = {file: image for file in wanted if isinstance(image := pictures[file.path], Image)}
    unreadable = [
        Problem(
            place=file.name, text=Message("The image was left out: %(reason)s.", reason=pictures[file.path])
        )
        for file in wanted
        if file not in readable
    ]
    with step(lease, record, warning=progress):
        held = entities.ensure(record, {file.entity: entities.Entity(file.country) for file in readable})
        added = images.attach({(held[file.entity].pk, file.name): image for file, image in readable.items()})
        told = set(record.problems.filter(place__in=[one.place for one in unreadable]).values_list("place"))
        report = Report(problems=[one for one in unreadable if (one.place,) not in told])
        if not lease.job.params["files"]:
            entities.share(record, (one.pk for one in entities.find(record.collection_id, names).values()))
            report.counts.update(created=added, unchanged=len(files) - len(wanted))
        report.save(record)


def _closing_notes(record: Import, plan: Plan) -> list[str]:
    record.refresh_from_db(fields=["created", "updated", "unchanged"])
    if not (record.created or record.updated or record.unchanged) and (
        plan.choice.countries or plan.choice.languages
    ):
        return [
            Message(
                "Nothing in it is from %(names)s.",
                names=either([*map(place_name, plan.choice.countries), *plan.choice.languages]),
            )
        ]
    missing = Pair.objects.filter(bucket__collection=record.collection_id, image=None).exclude(image_name="")
    if not (count := missing.count()):
        return []
    names = list(dict.fromkeys(missing.values_list("image_name", flat=True)[:500]))
    listed = ", ".join(names[:MISSING_NAMED])
    listed = Message("%(names)s and more", names=listed) if len(names) > MISSING_NAMED else listed
    return [
        Message(
            "Pairs in this collection whose image is missing: %(count)s (%(names)s). Images can "
            "follow later.",
            count=count,
            names=listed,
        )
    ]
