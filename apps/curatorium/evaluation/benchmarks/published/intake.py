"""Importing a published benchmark: an object for each picture, and its questions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import ProtectedError

from curatorium.catalog.claims import draft_claim, summarise
from curatorium.catalog.fields import ORIGIN
from curatorium.catalog.glossaries.occurrences import follow_claims
from curatorium.catalog.models import Collection, Image, Object, ObjectImage
from curatorium.catalog.splits import first_group, join_duplicates
from curatorium.core.accounts.models import User
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.models import Benchmark, BenchmarkRun, Intake, Question
from curatorium.evaluation.benchmarks.published.files import benchmark_in, read_entries
from curatorium.evaluation.benchmarks.published.pictures import picture_of
from curatorium.evaluation.benchmarks.published.questions import Entry
from curatorium.imports import uploads
from curatorium.imports.actions import start_import
from curatorium.imports.archives import is_archive
from curatorium.imports.culturalground.plans import Choice
from curatorium.imports.image_finder import ImageFinder
from curatorium.imports.image_import import images_at
from curatorium.imports.material import RECORD_SUFFIXES, Material, path_text
from curatorium.imports.models import Entry as ImportEntry
from curatorium.imports.models import Import
from curatorium.imports.pipeline import Batch, Importer, Report, problems_in, step
from curatorium.imports.records import Rejected
from curatorium.imports.withdrawal import note_kept
from curatorium.terms.text import storable

BATCH = 32
_ABOUT = ("benchmark", "language", "country", "kind", "wordings", "right")
Pictured = list[tuple[Entry, Image] | Rejected]
Met = dict[str, dict[str, Any]]  # what a dry run would have added, by key


class BenchmarkImporter(Importer[Pictured]):
    """Reading the same files again adds only what could not be read before."""

    job_kind = "read benchmark"

    @classmethod
    def accepting(cls, material: Material, choice: Choice) -> None:
        """It knows its files, but takes them only as a benchmark: they must not be trained on."""
        if not material.column_map and (name := benchmark_in(material.path, material.encoding)):
            raise Refused(
                Message(
                    "%(file)s: it is the benchmark %(name)s, and holds no object records. Import it on the "
                    "Benchmarks page, or with the command “benchmark”.",
                    file=storable(material.path.name),
                    name=name,
                )
            )

    def check(self) -> None:
        """Refuse at once what is plainly no benchmark."""
        for path in filter(None, (self.material.path, self.material.images)):
            if not path.exists():
                raise Refused(Message("There is no file or folder at %(path)s.", path=path_text(path)))
        if not is_archive(self.material.path):
            with closing(read_entries(self.material.path, self.material.encoding)) as entries:
                next(entries)

    def fingerprint(self) -> str:
        return self.material.fingerprint(RECORD_SUFFIXES | {".parquet"})

    def describe(self) -> dict[str, Any]:
        return {"format": Message("a published benchmark")}

    def batches(self, record: Import | None) -> Iterator[Batch[Pictured]]:
        entries = islice(
            read_entries(self.material.path, self.material.encoding), record.job.done if record else 0, None
        )
        finder = self.material.image_finder()
        for part in batches(entries, BATCH):
            with scratch_folder() as scratch:
                found = [_with_file(one, finder, scratch) for one in part]
                paths = dict.fromkeys(one[1] for one in found if not isinstance(one, Rejected))
                images = images_at(list(paths), keep=bool(record))
            rows = [
                one if isinstance(one, Rejected) else _with_image(one[0], images[one[1]]) for one in found
            ]
            yield Batch(len(part), rows)

    def compare(self, collection: Collection | None, batches: Iterable[Batch[Pictured]]) -> Iterator[Report]:
        met: Met = {}
        for batch in batches:
            yield _merge(batch.rows, lambda entry, image: _is_new(collection, entry, image, met))

    def merge(self, record: Import, rows: Pictured) -> Report:
        report = _merge(rows, partial(_write, record))
        join_duplicates([row[1] for row in rows if not isinstance(row, Rejected)])
        return report

    @classmethod
    def take_out(cls, lease: Lease, record: Import) -> None:
        """Its questions go, unless a later import has them too, or a run may have asked them."""
        if record.created and not record.entries.exists() and lease.job.total is None:
            note_kept(
                record, Message("What it added stays, because an earlier version read it and kept no list.")
            )
        while entries := list(record.entries.exclude(changes={})[:250]):
            with step(lease, record):
                is_asked = BenchmarkRun.objects.filter(collection=record.collection_id).exists()
                for entry in entries:
                    same = ImportEntry.objects.filter(object=entry.object_id, stated=entry.stated)
                    if same.filter(of__withdrawal=None).update(changes=entry.changes):
                        note_kept(
                            record, Message("Some questions stay, because another import has them too.")
                        )
                    elif is_asked:
                        note_kept(
                            record, Message("Its questions stay, because the collection has benchmark runs.")
                        )
                    else:
                        Question.objects.filter(pk=entry.changes["question"]).delete()
                record.entries.filter(pk__in=[entry.pk for entry in entries]).update(changes={})


@transaction.atomic
def start_intake(
    material: Material, name: str, collection: str, by: User | None, here: bool = False
) -> Intake:
    (importer := BenchmarkImporter(material)).check()
    return Intake.objects.create(record=start_import(importer, name, collection, by, here))


def start_upload(
    files: Sequence[UploadedFile], images: UploadedFile | None, collection: str, by: User
) -> Intake:
    upload = uploads.begin(by)
    upload.name = files[0].name or "upload"
    if files[1:]:
        upload.name = Message("%(name)s and %(count)s more", name=upload.name, count=len(files) - 1)
    upload.collection = collection
    try:
        for part, sent in (("files", files), ("images", [images] if images else [])):
            for file in sent:
                uploads.put(upload, f"{part}/{file.name}", file.chunks())
        folder = upload.folder / "files"
        path = folder if files[1:] else next(folder.iterdir())
        (importer := BenchmarkImporter(Material(path, next(upload.folder.glob("images/*"), None)))).check()
        with transaction.atomic():
            return Intake.objects.create(record=uploads.confirm(upload, importer))
    except Refused:
        uploads.discard(upload)
        raise


@transaction.atomic
def discard_intake(intake: Intake, with_collection: bool) -> None:
    """For one that stopped before it had read anything."""
    record = intake.record
    for row in (record, record.job, record.source):
        row.delete()
    if with_collection:
        with suppress(ProtectedError):
            record.collection.delete()


def _with_file(entry: Entry | Rejected, finder: ImageFinder, scratch: Path) -> tuple[Entry, Path] | Rejected:
    try:
        return entry if isinstance(entry, Rejected) else (entry, picture_of(entry, finder, scratch))
    except Refused as refusal:
        return Rejected(entry.place, str(refusal))


def _with_image(entry: Entry, image: Image | str) -> tuple[Entry, Image] | Rejected:
    return (
        Rejected(entry.place, Message("Its image is %(fault)s.", fault=image))
        if isinstance(image, str)
        else (entry, image)
    )


def _merge(rows: Pictured, add: Callable[[Entry, Image], bool]) -> Report:
    """`add` says whether the entry was new."""
    counts, rejected = Counter[str](), []
    for row in rows:
        if isinstance(row, Rejected):
            rejected.append(row)
            continue
        try:
            counts["created" if add(*row) else "unchanged"] += 1
        except Refused as refusal:
            rejected.append(Rejected(row[0].place, str(refusal)))
    return Report(counts, problems_in(rejected))


def _is_new(collection: Collection | None, entry: Entry, image: Image, met: Met) -> bool:
    """Raises Refused where it clashes with what the collection has."""
    questions = Question.objects.filter(collection=collection)
    if entry.benchmark:
        given = _about(entry) | {"object__cover__sha256": image.sha256}
        stored = questions.filter(key=entry.key).values(*given).first()
        clash = Message("The id “%(id)s” is another question's, and questions never change.", id=entry.key)
    else:
        given = {"cover__sha256": image.sha256}
        stored = Object.objects.filter(collection=collection, external_id=entry.key).values(*given).first()
        clash = Message("The id “%(id)s” is another photograph's.", id=entry.key)
    if earlier := stored or met.get(entry.key):
        if earlier != given:
            raise Refused(clash)
        return False
    other = questions.order_by("key").values("benchmark").first() or next(iter(met.values()), {})
    if entry.benchmark and (held := other.get("benchmark", entry.benchmark)) != entry.benchmark:
        raise Refused(
            Message(
                "This collection holds %(benchmark)s. Give each benchmark its own.",
                benchmark=Benchmark(held).label,
            )
        )
    met[entry.key] = given
    return True


def _about(entry: Entry) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in _ABOUT}


def _write(record: Import, entry: Entry, image: Image) -> bool:
    is_new = _is_new(record.collection, entry, image, {})
    # Named for its picture, so that questions which share one are resampled together.
    name = f"picture-{image.sha256[:16]}" if entry.benchmark else entry.key
    held = record.collection.holdings.filter(external_id=name).first()
    obj, changes = held or _create(record, name, entry, image), {}
    if entry.benchmark and is_new:
        question = Question.objects.create(
            collection=record.collection, object=obj, key=entry.key, **_about(entry)
        )
        changes["question"] = question.pk
    record.entries.create(object=obj, created=not held, stated=entry.key, changes=changes)
    return is_new


def _create(record: Import, external_id: str, entry: Entry, image: Image) -> Object:
    is_address = entry.source.startswith(("http://", "https://"))
    obj = Object(
        collection_id=record.collection_id,
        external_id=external_id,
        split_group=first_group(external_id),
        cover=image,
        source_url=entry.source * is_address,
        rights=entry.licence,
    )
    origin = "" if entry.benchmark else entry.country
    claims = [draft_claim(obj, ORIGIN.name, origin, record.source)] if origin else []
    summarise(obj, claims)
    obj.save()
    for claim in claims:
        claim.save()
    follow_claims(claims)
    credit = entry.source * (not is_address)
    ObjectImage.objects.create(object=obj, image=image, position=0, credit=credit, licence=entry.licence)
    return obj
