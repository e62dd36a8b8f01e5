"""Running an import of pairs. Each batch commits with the job's position, so it can go on after a stop."""

import gc
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from django.db import transaction
from django.db.models import F

from curatorium.catalog.models import Image
from curatorium.catalog.vqa import buckets
from curatorium.catalog.vqa.models import Pair
from curatorium.core import bulk
from curatorium.core.accounts.models import User
from curatorium.core.batches import batches, collecting_rarely
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job
from curatorium.core.scratch import scratch_folder
from curatorium.imports import actions, uploads
from curatorium.imports.culturalground import PAIR_IMPORT, entities, images
from curatorium.imports.culturalground.batching import BETWEEN_COLLECTIONS, read_batches
from curatorium.imports.culturalground.forms import Row
from curatorium.imports.culturalground.plans import Plan
from curatorium.imports.culturalground.writing import write_rows
from curatorium.imports.image_import import images_at
from curatorium.imports.importing import problems_in
from curatorium.imports.material import Material
from curatorium.imports.models import Import, Problem

IMAGES_AT_ONCE = 64
MISSING_NAMED = 5


@transaction.atomic
def start_pair_import(plan: Plan, name: str, collection: str, by: User | None, here: bool = False) -> Import:
    material = Material(Path((plan.files or plan.archives or [plan.folder])[0]), limit=plan.choice.limit)
    record = actions.start_import(material, name, collection, by, here)
    record.job.kind, record.job.params = PAIR_IMPORT, asdict(plan)
    record.job.save(update_fields=["kind", "params"])
    record.fingerprint = plan.fingerprint()
    record.format = "questions and answers" if plan.files else "CulturalGround’s images"
    record.save(update_fields=["fingerprint", "format"])
    return record


def interrupted(plan: Plan, collection: str) -> Import | None:
    """An import of the same files, unchanged and chosen in the same way, that never ended."""
    same = Import.objects.filter(collection__name=collection, fingerprint=plan.fingerprint(), withdrawal=None)
    stopped = [Job.State.RUNNING, Job.State.PAUSED, Job.State.FAILED]
    return same.filter(job__state__in=stopped).select_related("job").order_by("pk").last()


def run_pair_import(lease: Lease) -> None:
    record, plan = Import.objects.get(job=lease.job), Plan.stored(lease.job.params)
    if not record.finished:
        plan = plan.on_this_host()
        if plan.fingerprint() != record.fingerprint:
            raise Refused(
                f"{record} has changed since this import began, so it cannot go on from where it stopped. "
                "Import it again: nothing will be duplicated."
            )
        _import_pairs(lease, record, plan)
        for archive in plan.archives:
            _import_archive(lease, record, plan, Path(archive))
        notes = _closing_notes(record, plan)
        with lease.checkpoint(total=F("done"), warning=""):
            bulk.insert([Problem(of=record, kind=Problem.Kind.FILE, text=note) for note in notes])
            Import.objects.filter(pk=record.pk).update(finished=True)
    uploads.sweep()


def _import_pairs(lease: Lease, record: Import, plan: Plan) -> None:
    done, limit, folder = lease.job.done, plan.choice.limit, images.Folder(Path(plan.folder))
    room = None if limit is None or not plan.files else limit - record.created - record.unchanged
    with collecting_rarely(BETWEEN_COLLECTIONS), closing(read_batches(plan, done, room)) as reading:
        for batch in reading:
            done += batch.read
            # Counting the records first would mean reading the file twice, so the total is an estimate.
            total = max(done, limit or round(done / batch.share_read))
            _import_loose_images(lease, record, folder, batch.rows)
            with lease.checkpoint(done=done, total=total), buckets.locked(record.collection_id):
                new = write_rows(record, batch.rows) if batch.rows else 0
                _note(record, list(problems_in(batch.rejected)))
                _count(record, created=new, unchanged=len(batch.rows) - new, rejected=len(batch.rejected))
            batch.rows.clear()
            gc.collect(0)  # cheap, now that the rows are gone


def _import_loose_images(lease: Lease, record: Import, folder: images.Folder, rows: Sequence[Row]) -> None:
    found = folder.find(rows)
    countries = {row.entity: row.country for row in rows} if found else {}
    for part in batches(found.items(), IMAGES_AT_ONCE):
        files = [images.Found(entity, countries[entity], name, path) for (entity, name), path in part]
        _store(lease, record, files, make_entities=True)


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
                    _store(lease, record, waiting, alone, f"{archive.name}: {seen:,} images read.")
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
        Problem(place=file.name, text=f"The image was left out: {pictures[file.path]}.")
        for file in wanted
        if file not in readable
    ]
    with lease.checkpoint(warning=progress), buckets.locked(record.collection_id):
        held = entities.ensure(record, {file.entity: entities.Entity(file.country) for file in readable})
        added = images.attach({(held[file.entity].pk, file.name): image for file, image in readable.items()})
        told = set(record.problems.filter(place__in=[one.place for one in unreadable]).values_list("place"))
        _note(record, fresh := [one for one in unreadable if (one.place,) not in told])
        _count(record, warned=len(fresh))
        if not lease.job.params["files"]:
            entities.share(record, (one.pk for one in entities.find(record.collection_id, names).values()))
            _count(record, created=added, unchanged=len(files) - len(wanted))


def _note(record: Import, problems: list[Problem]) -> None:
    for problem in problems:
        problem.of = record
    bulk.insert(problems)


def _count(record: Import, **more: int) -> None:
    if changes := {name: F(name) + count for name, count in more.items() if count}:
        Import.objects.filter(pk=record.pk).update(**changes)


def _closing_notes(record: Import, plan: Plan) -> list[str]:
    record.refresh_from_db()
    if not (record.created or record.unchanged) and (plan.choice.countries or plan.choice.languages):
        return [f"Nothing in it is from {' or '.join(plan.choice.countries + plan.choice.languages)}."]
    missing = Pair.objects.filter(shelf__collection=record.collection_id, image=None).exclude(image_name="")
    if not (count := missing.count()):
        return []
    names = list(dict.fromkeys(missing.values_list("image_name", flat=True)[:500]))
    listed = ", ".join(names[:MISSING_NAMED]) + (" and more" if len(names) > MISSING_NAMED else "")
    return [
        f"Pairs in this collection whose image is missing: {count:,} ({listed}). Images can follow later."
    ]
