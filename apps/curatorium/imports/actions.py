"""Starting, resuming, stopping and withdrawing imports."""

import os
from typing import Any

from django.db import transaction
from django.utils import timezone

from curatorium.catalog.actions import ensure_collection
from curatorium.catalog.models import Collection, Source
from curatorium.catalog.queries import find_collection
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.leases import LEASE, worker_name
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.imports.models import Import
from curatorium.imports.pipeline import Importer
from curatorium.imports.web_images import start_fetching
from curatorium.terms.text import storable

_RESUMABLE = (Job.State.RUNNING, Job.State.PAUSED, Job.State.FAILED)


@transaction.atomic
def start_import(
    importer: Importer[Any],
    name: str,
    collection: str,
    by: User | None,
    here: bool = False,
    fetch_images: bool = False,
) -> Import:
    """`name` is how the claims will cite their source."""
    if by:
        by.require(Permission.IMPORT)
    limited = by is not None and not by.sees_all_collections
    params = importer.params() | ({"fetch_images": True} if fetch_images else {})
    return Import.objects.create(
        collection=find_collection(by, collection) if limited else ensure_collection(collection),
        source=Source.objects.create(kind=Source.Kind.IMPORT, name=storable(name), user=by),
        job=jobs.start_job(importer.job_kind, Queue.FILES, params, by, here=here),
        **importer.material.as_columns(),
    )


def start_or_resume(importer: Importer[Any], name: str, collection: str) -> tuple[Import, list[str]]:
    """For a command, which does the work itself. With a note, if the same command was stopped before."""
    with importer.opened(Collection.objects.named(collection)) as opened:
        total, fingerprint = opened.count(), opened.fingerprint()
    notes = []
    if earlier := _interrupted(importer, collection):
        if earlier.fingerprint in ("", fingerprint):
            resume_import(earlier, None, here=True)
            return earlier, [f"Import {earlier.pk} was resumed after {earlier.job.done:,} records."]
        _give_up(earlier, Message("The file changed, and was imported again from its start."))
        notes = [f"The file has changed since import {earlier.pk} stopped, so it was read from its start."]
    with transaction.atomic():
        record = start_import(importer, name, collection, None, here=True)
        record.fingerprint, record.job.total = fingerprint, total  # which spares the job one reading
        record.save(update_fields=["fingerprint"])
        record.job.save(update_fields=["total"])
    return record, notes


def _interrupted(importer: Importer[Any], collection: str) -> Import | None:
    """The collection's last import of this path, if it was made in the same way and never ended."""
    columns = importer.material.as_columns()
    same_path = Import.objects.filter(collection=Collection.objects.named(collection), path=columns["path"])
    last = same_path.filter(job__kind=importer.job_kind).select_related("job", "source").order_by("pk").last()
    if last is None or last.withdrawal_id or last.job.state not in _RESUMABLE:
        return None
    earlier = importer.stored(last)
    return last if (earlier.material.as_columns(), earlier.params()) == (columns, importer.params()) else None


@transaction.atomic
def resume_import(record: Import, by: User | None, here: bool = False) -> None:
    if by:
        by.require(Permission.IMPORT)
    if record.withdrawal_id:
        raise Refused(Message("This import was withdrawn. Import the file again instead."))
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
def _give_up(record: Import, reason: str) -> None:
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
        said = Message(
            "Withdrew the import of “%(source)s” from “%(collection)s”.",
            source=record,
            collection=record.collection,
        )
        audit.record(audit.Event.DELETION, by, said)
    elif here:
        take_over(locked.withdrawal)
    jobs.resume(locked.withdrawal)
    record.withdrawal = locked.withdrawal
    return locked.withdrawal


class ImportControls(JobControls[Import]):
    permission = Permission.IMPORT
    allowed = ("pause", "resume", "fetch", "stop_fetching", "withdraw")
    parameter = "do"

    def resume(self) -> None:
        resume_import(self.owner, self.by)

    def fetch(self) -> None:
        start_fetching(self.owner, self.by)

    @transaction.atomic
    def stop_fetching(self) -> None:
        self.locked_job()
        if self.owner.fetching is None:
            raise Refused(Message("This import's images are not being fetched."))
        jobs.stop(self.owner.fetching, Job.State.CANCELLED)

    def withdraw(self) -> None:
        start_withdrawal(self.owner, self.by)

    def buttons(self) -> dict[str, str]:
        """One that was cancelled has given way to a later import of its file."""
        return {} if self.owner.job.state == Job.State.CANCELLED else super().buttons()
