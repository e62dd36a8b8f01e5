"""Starting and undoing a replacement. A person of None is the command line."""

import uuid
from collections.abc import Sequence

from django.db import transaction

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import is_open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.leases import free_chunks_of, take
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.jobs.working import work
from curatorium.core.translation import Message
from curatorium.review import decision_core
from curatorium.review.models import Replacement
from curatorium.review.rewording import Rewording
from curatorium.review.values.queries import effects_of, newest_decision, objects_in

REPLACE_JOB, UNDO_JOB = "replace", "undo replacement"
AT_ONCE = 100  # objects in a transaction, for which a reviewer on SQLite may have to wait


def _lock(user: User | None, collection: Collection) -> None:
    is_there = Collection.objects.select_for_update(no_key=True).filter(pk=collection.pk).first()
    if not (is_there and is_open_to(user, collection.pk)):
        raise Refused(Message("That collection is not open to you."))


@transaction.atomic
def start_replacement(
    user: User | None,
    collection: Collection,
    field: str,
    rewordings: Sequence[Rewording],
    *,
    kind: Replacement.Kind = Replacement.Kind.REPLACE,
    request_key: str = "",
    asked: object = None,
    as_of: int | None = None,
) -> Replacement:
    """A field that someone has decided since the decision `as_of`, the newest at the preview, is left alone.

    `asked` is the request, where `rewordings` depend on what the catalogue holds.
    """
    _lock(user, collection)
    content = str(kind), collection.pk, field, asked or [tuple(one) for one in rewordings]
    replacement = decision_core.begin(Replacement, user, request_key or uuid.uuid4().hex, content)
    if replacement.pk:
        return replacement
    replacement.collection, replacement.field, replacement.kind = collection, field, kind
    replacement.as_of = newest_decision() if as_of is None else as_of
    replacement.rewordings = rewordings
    if kind != Replacement.Kind.NO_MATCH:
        if not (effects := effects_of(collection, field, _not_under_way(replacement))):
            raise Stale(Message("No object would change. Someone may have done this already."))
        replacement.rewordings = [effect.rewording for effect in effects]
        replacement.job = jobs.start_job(
            REPLACE_JOB, Queue.FILES, {}, user, items=objects_in(effects), chunk_size=AT_ONCE
        )
    decision_core.append(replacement)
    return replacement


def under_way(collection: Collection, field: str) -> list[Replacement]:
    going = decision_core.standing(Replacement).filter(collection=collection, field=field)
    return list(going.filter(job__state__in=[Job.State.RUNNING, Job.State.PAUSED, Job.State.FAILED]))


def unfinished_command(collection: Collection, field: str, asked: object) -> Replacement | None:
    """What the same command left when it was stopped, so that giving it again still makes one undo."""
    digest = decision_core.digest_of((str(Replacement.Kind.REPLACE), collection.pk, field, asked))
    alike = (
        one for one in under_way(collection, field) if (one.user_id, one.request_digest) == (None, digest)
    )
    return next(alike, None)


def _not_under_way(replacement: Replacement) -> list[Rewording]:
    """Two jobs on one value would each take some of its objects."""
    wanted = [Rewording(*one) for one in replacement.rewordings]
    busy = {old for one in under_way(replacement.collection, replacement.field) for old, *_ in one.rewordings}
    if old := next((one.old for one in wanted if one.old in busy), None):
        raise Stale(
            Message("“%(value)s” is being replaced already. Let that finish, or undo it.", value=old[:200])
        )
    return wanted


@transaction.atomic
def undo_replacement(user: User | None, replacement: Replacement) -> Replacement:
    """One that is still running is stopped first. Undoing twice gives the same undo."""
    if replacement.job:  # before the collection, as its chunks lock them
        replacement.job.refresh_from_db(from_queryset=Job.objects.select_for_update())
    _lock(user, replacement.collection)
    return decision_core.undo(user, replacement, lambda _: "", _start_undoing)


def _start_undoing(replacement: Replacement, reversal: Replacement) -> None:
    reversal.collection, reversal.field = replacement.collection, replacement.field
    if replacement.job:
        jobs.stop(replacement.job, Job.State.CANCELLED)
        replacement.refresh_from_db(fields=["changed"])
        reversal.job = jobs.start_job(UNDO_JOB, Queue.FILES, {}, reversal.user)
        reversal.job.total = replacement.changed
        reversal.job.save(update_fields=["total"])
    reversal.save()


def finish_if_small(replacement: Replacement) -> None:
    """So that nobody waits for a worker between two keys. Call it outside any transaction."""
    job = replacement.job
    if job and (job.total or 0) <= AT_ONCE and (lease := take(free_chunks_of(job))):
        work(lease)
        replacement.refresh_from_db()


class ReplacementControls(JobControls[Replacement]):
    """Of its undo, once it has one. To cancel a replacement is to undo it."""

    permission = Permission.REVIEW

    @property
    def job(self) -> Job | None:
        return getattr(self.owner, "undone_by", self.owner).job

    def locked_job(self) -> Job:
        job = super().locked_job()
        if Replacement.objects.filter(undoes__job=job).exists():
            raise Stale(Message("This has been undone meanwhile."))
        return job
