"""Bringing a published benchmark into a collection: an object for each picture, and its questions."""

import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, ProtectedError

from curatorium.catalog.actions import check_collection_name, ensure_collection
from curatorium.catalog.claims import draft_claim
from curatorium.catalog.models import Collection, Image, Object, ObjectImage, Source
from curatorium.catalog.queries import find_collection
from curatorium.catalog.splits import first_group, join_duplicates
from curatorium.catalog.summaries import summarise
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Queue
from curatorium.evaluation.benchmarks.models import Intake, Question
from curatorium.evaluation.benchmarks.published.files import read_entries
from curatorium.evaluation.benchmarks.published.pictures import picture_of
from curatorium.evaluation.benchmarks.published.questions import Entry
from curatorium.imports import uploads
from curatorium.imports.archives import is_archive
from curatorium.imports.image_finder import ImageFinder
from curatorium.imports.image_import import images_at
from curatorium.imports.material import Material, unpacked
from curatorium.imports.records import Rejected
from curatorium.terms.text import storable

READ = "read benchmark"
BATCH, MOST_PROBLEMS = 32, 200
_ABOUT = ("benchmark", "language", "country", "kind", "wordings", "right")


def start_intake(
    material: Material, name: str, collection: str, by: User | None, here: bool = False
) -> Intake:
    """Reading the same files again adds only what could not be read before."""
    if by:
        by.require(Permission.IMPORT)
    collection = check_collection_name(collection)
    places = [str(path.absolute()) if path else "" for path in (material.path, material.images)]
    for place in filter(None, places):
        if storable(place) != place or not Path(place).exists():
            raise Refused(f"There is no file or folder with a usable name at {storable(place)}.")
    if not is_archive(material.path):
        with closing(read_entries(material.path)) as entries:
            next(entries)
    limited = by is not None and not by.sees_all_collections
    with transaction.atomic():
        return Intake.objects.create(
            collection=find_collection(by, collection) if limited else ensure_collection(collection),
            source=Source.objects.create(kind=Source.Kind.IMPORT, name=storable(name), user=by),
            job=start_job(READ, Queue.FILES, {}, by, here=here),
            path=places[0],
            images_path=places[1],
        )


def start_upload(
    files: Sequence[UploadedFile], images: UploadedFile | None, collection: str, by: User
) -> Intake:
    upload, name = uploads.begin(by), files[0].name or "upload"
    for part, sent in (("files", files), ("images", [images] if images else [])):
        for file in sent:
            uploads.put(upload, f"{part}/{file.name}", file.chunks())
    folder = upload.folder / "files"
    path = folder if files[1:] else next(folder.iterdir())
    material = Material(path, next(upload.folder.glob("images/*"), None))
    name += f" and {len(files) - 1:,} more" * (len(files) > 1)
    try:
        return start_intake(material, name, collection, by)
    except Refused:
        uploads.discard(upload)
        raise


@transaction.atomic
def discard_intake(intake: Intake, with_collection: bool) -> None:
    """For one that stopped before it had read anything."""
    for row in (intake, intake.job, intake.source):
        row.delete()
    if with_collection:
        with suppress(ProtectedError):
            intake.collection.delete()


def read_through(lease: Lease) -> None:
    """Each batch commits with the job's position, so an interrupted reading goes on where it stopped."""
    intake = Intake.objects.select_related("source").get(job=lease.job)
    brought = Material(Path(intake.path), Path(intake.images_path) if intake.images_path else None)
    with unpacked(brought) as material:
        finder = ImageFinder(
            material.images or (material.path if material.path.is_dir() else material.path.parent)
        )
        for batch in batches(islice(read_entries(material.path), lease.job.done, None), BATCH):
            images = _images([one for one in batch if isinstance(one, Entry)], finder)
            with lease.checkpoint(done=F("done") + len(batch)):
                _write(intake, batch, images)
                lease.row.update(attempts=1)  # only a worker that keeps dying at one place fails the job


def _images(entries: Sequence[Entry], finder: ImageFinder) -> dict[int, Image | str]:
    """By the `id` of each entry: its stored image, or why it has none."""
    files: dict[int, Path] = {}
    faults: dict[int, Image | str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for entry in entries:
            try:
                files[id(entry)] = picture_of(entry, finder, Path(scratch))
            except Refused as refusal:
                faults[id(entry)] = str(refusal)
        images = images_at(list(dict.fromkeys(files.values())), keep=True)
    found = {key: images[path] for key, path in files.items()}
    return faults | {
        key: f"Its image is {one}." if isinstance(one, str) else one for key, one in found.items()
    }


def _write(intake: Intake, batch: Sequence[Entry | Rejected], images: dict[int, Image | str]) -> None:
    # Two readings into one collection would otherwise both create the same object.
    Collection.objects.select_for_update(no_key=True).get(pk=intake.collection_id)
    for entry in batch:
        try:
            if isinstance(entry, Rejected):
                raise Refused(entry.reason)
            if isinstance(image := images[id(entry)], str):
                raise Refused(image)
            is_new = (_add_question if entry.benchmark else _add_photograph)(intake, entry, image)
        except Refused as refusal:
            intake.rejected += 1
            if len(intake.problems) < MOST_PROBLEMS:
                intake.problems.append(storable(f"{entry.place}: {refusal}"))
        else:
            intake.created += is_new
            intake.unchanged += not is_new
    join_duplicates([one for one in images.values() if isinstance(one, Image)])
    intake.save(update_fields=["created", "unchanged", "rejected", "problems"])


def _add_question(intake: Intake, entry: Entry, image: Image) -> bool:
    questions = Question.objects.filter(collection=intake.collection_id)
    about = {name: getattr(entry, name) for name in _ABOUT}
    if earlier := questions.filter(key=entry.key).values(*_ABOUT, "object__cover").first():
        if earlier != about | {"object__cover": image.pk}:
            raise Refused(f"The id “{entry.key}” is another question's, and questions never change.")
        return False
    if (other := questions.order_by("key").first()) and other.benchmark != entry.benchmark:
        raise Refused(f"This collection holds {other.get_benchmark_display()}. Give each benchmark its own.")
    # Named for its picture, so that questions which share one are resampled together.
    name = f"picture-{image.sha256[:16]}"
    obj = _held(intake, name) or _create(intake, name, entry, image)
    Question.objects.create(collection_id=intake.collection_id, object=obj, key=entry.key, **about)
    return True


def _add_photograph(intake: Intake, entry: Entry, image: Image) -> bool:
    if not (earlier := _held(intake, entry.key)):
        return bool(_create(intake, entry.key, entry, image, origin=entry.country))
    if earlier.cover_id != image.pk:
        raise Refused(f"The id “{entry.key}” is another photograph's.")
    return False


def _held(intake: Intake, external_id: str) -> Object | None:
    return Object.objects.filter(collection=intake.collection_id, external_id=external_id).first()


def _create(intake: Intake, external_id: str, entry: Entry, image: Image, origin: str = "") -> Object:
    is_address = entry.source.startswith(("http://", "https://"))
    obj = Object(
        collection_id=intake.collection_id,
        external_id=external_id,
        split_group=first_group(external_id),
        cover=image,
        source_url=entry.source * is_address,
        rights=entry.licence,
    )
    claims = [draft_claim(obj, "origin", origin, intake.source)] if origin else []
    summarise(obj, claims)
    obj.save()
    for claim in claims:
        claim.save()
    credit = entry.source * (not is_address)
    ObjectImage.objects.create(object=obj, image=image, position=0, credit=credit, licence=entry.licence)
    return obj
