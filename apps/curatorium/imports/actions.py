"""Starting, resuming, stopping and withdrawing imports."""

import os
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from curatorium.catalog.actions import ensure_collection
from curatorium.catalog.models import Source
from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.leases import LEASE, worker_name
from curatorium.core.jobs.models import Job, Queue
from curatorium.imports.material import Material, Survey
from curatorium.imports.models import Import
from curatorium.terms.text import storable

_RESUMABLE = (Job.State.RUNNING, Job.State.PAUSED, Job.State.FAILED)


@transaction.atomic
def start_import(
    material: Material,
    name: str,
    collection: str,
    by: User | None,
    here: bool = False,
    *,
    survey: Survey | None = None,
    fetch_images: bool = False,
) -> Import:
    """`name` is how the claims will cite their source. A `survey` spares the job one reading of the file."""
    if by:
        by.require(Permission.IMPORT)
    limited = by is not None and not by.sees_all_collections
    job = jobs.start_job("import", Queue.FILES, {"fetch_images": fetch_images}, by, here=here)
    if survey:
        job.total = survey.total
        job.save(update_fields=["total"])
    return Import.objects.create(
        collection=find_collection(by, collection) if limited else ensure_collection(collection),
        source=Source.objects.create(kind=Source.Kind.IMPORT, name=storable(name), user=by),
        job=job,
        fingerprint=survey.fingerprint if survey else "",
        limit=material.limit,
        column_map=material.column_map,
        **_places(material),
    )


def _places(material: Material) -> dict[str, str]:
    def written(path: Path) -> str:
        if storable(text := os.path.abspath(path)) != text:  # noqa: PTH100 (a link keeps its own folder)
            raise Refused(f"The path {storable(text)} is not valid UTF-8. Rename it first.")
        return text

    return {
        "path": written(material.path),
        "images_path": written(material.images) if material.images else "",
    }


def interrupted_import(material: Material, collection: str) -> Import | None:
    """The collection's last import of this path, if it was made in the same way and never ended."""
    places = _places(material)
    same_path = Import.objects.filter(collection__name=collection, path=places["path"])
    last = same_path.select_related("job", "source").order_by("pk").last()
    if last is None or last.withdrawal_id or last.job.state not in _RESUMABLE:
        return None
    asked = (places["images_path"], material.column_map, material.limit)
    return last if (last.images_path, last.column_map, last.limit) == asked else None


@transaction.atomic
def resume_import(record: Import, by: User | None, here: bool = False) -> None:
    if by:
        by.require(Permission.IMPORT)
    if record.withdrawal_id:
        raise Refused("This import was withdrawn. Import the file again instead.")
    if here:
        take_over(record.job)
    jobs.resume(record.job)


def take_over(job: Job) -> None:
    """Keep the job for this command, without waiting out the lease of a process that is gone."""
    for holder in job.chunks.exclude(worker="").values_list("worker", flat=True):
        pid = int(holder.rpartition(":")[2])
        if holder == worker_name(pid) and not _is_alive(pid):
            jobs.forget_worker(holder, crashed=False)
    job.chunks.filter(lease="").update(free_at=timezone.now() + LEASE)


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # sends nothing
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


@transaction.atomic
def give_up(record: Import, reason: str) -> None:
    """End an import for good. What it has brought in stays."""
    jobs.resume(record.job)  # a failed job cannot be stopped as it is
    jobs.stop(record.job, Job.State.CANCELLED, reason)


@transaction.atomic
def start_withdrawal(record: Import, by: User | None, here: bool = False) -> Job:
    """Asking again goes on with the same withdrawal."""
    if by:
        by.require(Permission.IMPORT)
    for job in filter(None, (record.job, record.fetching)):
        jobs.stop(job, Job.State.CANCELLED)
    locked = Import.objects.select_for_update(no_key=True).get(pk=record.pk)
    if locked.withdrawal is None:
        locked.withdrawal = jobs.start_job("withdraw import", Queue.FILES, {}, by, here=here)
        locked.save(update_fields=["withdrawal"])
    elif here:
        take_over(locked.withdrawal)
    jobs.resume(locked.withdrawal)
    record.withdrawal = locked.withdrawal
    return locked.withdrawal
