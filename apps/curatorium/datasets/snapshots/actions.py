"""Counting, freezing and comparing snapshots. A person of None is the command line."""

from dataclasses import replace

from django.db import IntegrityError, transaction

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.jobs.waiting import wait_for
from curatorium.core.translation import Message
from curatorium.datasets.models import Comparison, Preview, Snapshot
from curatorium.datasets.recipe_rows import objects_for
from curatorium.datasets.recipes import Recipe
from curatorium.terms.text import storable


def _start(kind: str, by: User | None) -> Job:
    if by:
        by.require(Permission.EXPORT)
    return start_job(kind, Queue.FILES, {}, by, here=by is None)


def _checked(recipe: Recipe, by: User | None) -> tuple[Recipe, list[Collection]]:
    collections = list(dict.fromkeys(find_collection(by, name) for name in recipe.checked().collections))
    recipe = replace(recipe, collections=[one.name for one in collections]).checked()
    objects_for(recipe)  # refuses a selection that cannot be understood
    return recipe, collections


@transaction.atomic
def start_preview(recipe: Recipe, by: User | None) -> Preview:
    job, (recipe, _) = _start("count snapshot", by), _checked(recipe, by)
    for earlier in Preview.objects.filter(job__started_by=by).select_related("job"):
        if by or not earlier.job.is_running:  # another command may be waiting for its own
            stop(earlier.job, Job.State.CANCELLED)
            earlier.delete()
    return Preview.objects.create(recipe=recipe.as_json(), job=job)


@transaction.atomic
def start_snapshot(name: str, recipe: Recipe, by: User | None) -> Snapshot:
    job, (recipe, collections) = _start("freeze snapshot", by), _checked(recipe, by)
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= 100:
        raise Refused(Message("A snapshot needs a name of 1 to 100 characters."))
    # One that never froze gives up its name.
    Snapshot.objects.filter(name=name, digest="").exclude(job__state=Job.State.RUNNING).delete()
    try:
        snapshot = Snapshot.objects.create(name=name, recipe=recipe.as_json(), job=job)
    except IntegrityError:
        raise Refused(
            Message("There is already a snapshot called “%(name)s”. Choose another name.", name=name)
        ) from None
    snapshot.collections.set(collections)
    return snapshot


@transaction.atomic
def start_copy(parent: Snapshot, name: str, by: User | None) -> Snapshot:
    """The same rows, but for those of objects that have since been withheld."""
    if not parent.digest:
        raise Refused(Message("The snapshot “%(snapshot)s” is not frozen yet.", snapshot=parent))
    named_now = [one.name for one in parent.collections.all()]
    copy = start_snapshot(name, Recipe(**parent.recipe | {"collections": named_now}), by)
    copy.parent = parent
    copy.save(update_fields=["parent"])
    return copy


def freeze(name: str, recipe: Recipe) -> Snapshot:
    return freeze_here(start_snapshot(name, recipe, None))


def freeze_here(snapshot: Snapshot) -> Snapshot:
    """In this process, with a progress bar. One that fails leaves nothing."""
    try:
        finish_here(snapshot.job, "Freezing")
    except BaseException:
        stop(snapshot.job, Job.State.CANCELLED)
        Snapshot.objects.filter(pk=snapshot.pk, digest="").delete()
        raise
    snapshot.refresh_from_db()
    return snapshot


def finish_here(job: Job, label: str) -> None:
    wait_for(job, label, here=True)
    if job.state != Job.State.DONE:
        raise Refused(job.error or Message("It was stopped before the end."))


@transaction.atomic
def start_comparison(old: Snapshot, new: Snapshot, by: User | None) -> Comparison:
    if old == new:
        raise Refused(Message("Choose two different snapshots."))
    useful = Comparison.objects.filter(old=old, new=new, job__state__in=[Job.State.RUNNING, Job.State.DONE])
    return useful.first() or Comparison.objects.create(old=old, new=new, job=_start("compare snapshots", by))
