"""Renaming a collection, and deleting one or a run. A person of None is the command line.

What is to be deleted is hidden at once and gives up its name. A job then takes it apart, in transactions
that each leave whole objects behind, so it can be killed at any moment and go on.
"""

from collections.abc import Callable

from django.db import transaction
from django.db.models import CASCADE, F, Q, QuerySet

from curatorium.catalog import withholding
from curatorium.catalog.actions import check_collection_name
from curatorium.catalog.models import Collection, Image, Note, Object, ObjectImage, Source
from curatorium.catalog.vqa.models import Pair
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.erasing import Preparations, Rows, erase, jobs_on, links_to, referring, unreferenced
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.storage import remove, remove_files
from curatorium.core.translation import Message, joined, plural
from curatorium.datasets.models import Export, Snapshot
from curatorium.evaluation.benchmarks.models import BenchmarkRun
from curatorium.evaluation.scoring.models import Score
from curatorium.imports.models import Upload
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL, Proposal, Run
from curatorium.learning.lessons.models import Lesson
from curatorium.review import dequeue
from curatorium.review.models import Decision, Item, Submission
from curatorium.review.workbench.models import PairDecision
from curatorium.site.operations.job_names import work_of
from curatorium.site.operations.unused_images import free_unused_images

DELETE_COLLECTION, DELETE_RUN = "delete collection", "delete run"
OBJECTS_AT_ONCE = 200


def _require_admin(by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)


def _snapshots(collection: Collection) -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(collections=collection).order_by("pk")


def _locked(collection: Collection) -> Collection:
    if found := Collection.objects.select_for_update().filter(pk=collection.pk).first():
        return found
    raise Refused(Message("“%(name)s” has been deleted.", name=collection))


@transaction.atomic
def rename_collection(collection: Collection, name: str, by: User | None) -> None:
    _require_admin(by)
    name, old = check_collection_name(name), _locked(collection).name
    if name != old and (twins := [one for one in Collection.objects.named_like(name) if one != collection]):
        raise Refused(Message("There is already a collection called “%(name)s”.", name=twins[0]))
    # Its recipe finds the collection by name.
    if freezing := _snapshots(collection).filter(job__state=Job.State.RUNNING).first():
        raise Refused(
            Message(
                "The snapshot “%(name)s” is being frozen from it. Wait until that is done.", name=freezing
            )
        )
    Collection.objects.filter(pk=collection.pk).update(name=name)
    Upload.objects.filter(collection=old, started=None).update(collection=name)
    collection.name = name


# What goes


def contents_of(collection: Collection) -> dict[str, int]:
    """What people would miss. Images that something else uses are counted, and stay."""
    of_objects = Q(object__collection=collection)
    return {
        "objects": collection.holdings.count(),
        "images": Image.objects.filter(pk__in=ObjectImage.objects.filter(of_objects).values("image")).count(),
        "pairs": Pair.objects.filter(of_objects).count(),
        "imports": collection.imports.count(),
        "runs": collection.runs.filter(deleted=False).exclude(task__in=TASKS_WITHOUT_MODEL).count(),
        "proposals": Proposal.objects.filter(run__collection=collection).count(),
        "decisions": Decision.objects.filter(of_objects).count()
        + PairDecision.objects.filter(pair__object__collection=collection).count(),
        "comments": Note.objects.filter(of_objects, kind=Note.Kind.COMMENT).count(),
        "lessons": _lessons_only_in(collection).count(),
        "benchmark_runs": BenchmarkRun.objects.filter(collection=collection).count(),
        "scores": Score.objects.filter(collections=collection).count(),
        "exports": Export.objects.filter(collection=collection).count(),
    }


def contents_of_run(run: Run) -> dict[str, int]:
    return {
        "undecided_proposals": run.proposals.filter(decisions=None).count(),
        "flags": run.items.filter(state=Item.State.FLAGGED, decisions=None).count(),
        "exports": Export.objects.filter(run=run).count(),
    }


_COUNTED: dict[str, Callable[[int], str]] = {
    "objects": lambda count: plural("%(count)s object", "%(count)s objects", count),
    "images": lambda count: plural("%(count)s image", "%(count)s images", count),
    "pairs": lambda count: plural("%(count)s pair", "%(count)s pairs", count),
    "imports": lambda count: plural("%(count)s import", "%(count)s imports", count),
    "runs": lambda count: plural("%(count)s run", "%(count)s runs", count),
    "proposals": lambda count: plural("%(count)s proposal", "%(count)s proposals", count),
    "decisions": lambda count: plural("%(count)s decision", "%(count)s decisions", count),
    "comments": lambda count: plural("%(count)s comment", "%(count)s comments", count),
    "lessons": lambda count: plural("%(count)s lesson", "%(count)s lessons", count),
    "benchmark_runs": lambda count: plural("%(count)s benchmark run", "%(count)s benchmark runs", count),
    "scores": lambda count: plural("%(count)s score", "%(count)s scores", count),
    "exports": lambda count: plural("%(count)s export", "%(count)s exports", count),
    "undecided_proposals": lambda count: plural(
        "%(count)s undecided proposal", "%(count)s undecided proposals", count
    ),
    "flags": lambda count: plural("%(count)s flag", "%(count)s flags", count),
}


def in_words(contents: dict[str, int]) -> list[str]:
    return [
        _COUNTED[name](count) if name in _COUNTED else f"{count:,} {name.replace('_', ' ')}"
        for name, count in contents.items()
        if count
    ]


def _lessons_only_in(collection: Collection) -> QuerySet[Lesson]:
    return Lesson.objects.filter(only_in=collection).exclude(
        only_in__in=Collection.objects.exclude(pk=collection.pk)
    )


def why_kept(doomed: Collection | Run) -> str:
    """Why it cannot be deleted now, if it cannot."""
    if isinstance(doomed, Collection):
        needing = _snapshots(doomed).filter(~Q(digest="") | Q(job__state=Job.State.RUNNING))
        if names := ", ".join(f"“{snapshot}”" for snapshot in needing[:10]):
            return Message(
                "“%(name)s” cannot be deleted while a snapshot needs its objects and images: %(snapshots)s.",
                name=doomed,
                snapshots=names,
            )
    if kinds := joined(
        dict.fromkeys(work_of(job).lower() for job in _jobs_on(doomed) if job.is_changing), ", "
    ):
        return Message(
            "“%(name)s” cannot be deleted while jobs are running on it (%(kinds)s). "
            "Pause them, or let a worker finish them.",
            name=doomed,
            kinds=kinds,
        )
    return ""


def _jobs_on(doomed: Collection | Run) -> list[Job]:
    found = list(jobs_on(doomed))
    if isinstance(doomed, Collection):  # some name it only in their parameters
        found += Job.objects.filter(state=Job.State.RUNNING, params__collection=doomed.pk)
    return found


# Starting


def deletions() -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[DELETE_COLLECTION, DELETE_RUN]).order_by("-pk")


@transaction.atomic
def start_deletion(doomed: Collection | Run, typed: str, by: User | None, here: bool = False) -> Job:
    """`typed` is its name, as the person gave it to confirm. Asking again goes on with the same job."""
    _require_admin(by)
    kind = DELETE_COLLECTION if isinstance(doomed, Collection) else DELETE_RUN
    doomed = type(doomed)._base_manager.select_for_update().get(pk=doomed.pk)
    if doomed.deleted:
        jobs.resume(job := deletions().get(kind=kind, params__id=doomed.pk))
        return job
    if typed.split() != str(doomed).split():
        raise Refused(Message("Nothing was deleted, because the name typed is not “%(name)s”.", name=doomed))
    if reason := why_kept(doomed):
        raise Refused(reason)
    for paused in _jobs_on(doomed):
        jobs.stop(paused, Job.State.CANCELLED)
    params = {"id": doomed.pk, "name": str(doomed)}
    if isinstance(doomed, Collection):
        _keep_others_as_they_are(doomed)
        said = Message("Deleted the collection “%(name)s”.", name=doomed)
    else:
        _keep_scores(doomed)
        said = Message(
            "Deleted the run “%(name)s” of “%(collection)s”.", name=doomed, collection=doomed.collection
        )
    audit.record(audit.Event.DELETION, by, said)
    doomed.deleted, doomed.name = True, f"{str(doomed)[:170]} (deleted, {doomed.pk})"
    doomed.save(update_fields=["deleted", "name"])
    return jobs.start_job(kind, Queue.FILES, params, by, here=here)


def _keep_others_as_they_are(collection: Collection) -> None:
    withholding.outlive(collection)
    erase(_snapshots(collection))  # which never froze
    # A lesson that names no collection holds in all of them.
    lessons = list(_lessons_only_in(collection).values_list("pk", flat=True))
    Lesson.objects.filter(replaces__in=lessons).update(replaces=None)
    erase(Lesson.objects.filter(pk__in=lessons))


def _keep_scores(run: Run) -> None:
    """A score stands by itself, and stays closed to whoever may not see what its run borrowed."""
    for score in run.scores.all():
        score.collections.add(*filter(None, [run.memory_from_id]))
    run.scores.update(run=None)


# The jobs


def _remove_score_files(scores: Rows) -> None:
    shared = Score.objects.exclude(pk__in=scores).values("checksum")
    remove_files(score.path for score in scores.exclude(checksum__in=shared).only("checksum"))


def _remove_uploads(uploads: Rows) -> None:
    for upload in uploads:
        remove(upload.folder)


# Files go before their rows, so that none is forgotten if the job is killed in between.
_PREPARE: Preparations = {
    Export: lambda exports: remove_files(path for one in exports for path in (one.path, one.held_path)),
    Score: _remove_score_files,
    Upload: _remove_uploads,
}


def delete_collection(lease: Lease) -> None:
    if collection := Collection._base_manager.filter(pk=lease.job.params["id"]).first():
        objects = collection.holdings.order_by("pk").values_list("pk", flat=True)
        lease.report(total=F("done") + objects.count())
        with lease.checkpoint():
            # A score that names no collection is open to everyone.
            erase(Score.objects.filter(collections=collection), _PREPARE)
        while ids := list(objects[:OBJECTS_AT_ONCE]):
            with lease.checkpoint(done=F("done") + len(ids)):
                _erase_objects(ids)
                lease.row.update(attempts=1)
        with lease.checkpoint():
            _erase_the_rest(collection)
    free_unused_images(lease)


def _erase_objects(ids: list[int]) -> None:
    list(Object.objects.filter(pk__in=ids).order_by("pk").select_for_update().values_list("pk"))
    submissions = set(Decision.objects.filter(object__in=ids).values_list("submission", flat=True))
    submissions |= set(Submission.objects.filter(opinions__item__object__in=ids).values_list("pk", flat=True))
    dequeue.leave_named_queues(ids)
    erase(Object.objects.filter(pk__in=ids), _PREPARE)
    contents = [link for link in links_to(Submission) if link.model is not Submission]
    erase(unreferenced(Submission.objects.filter(pk__in=submissions), contents))


def _erase_the_rest(collection: Collection) -> None:
    """Its row stays, hidden, if other collections' runs borrowed from it: that keeps them closed."""
    borrowing = Run.objects.filter(memory_from=collection).exclude(collection=collection)
    sources: list[int] = []
    for link in links_to(Collection):
        rows = referring(link, [collection.pk])
        if link.model is Run and link.name == "memory_from":
            continue
        for own in links_to(Source):
            if own.model is link.model:
                sources += rows.values_list(own.name, flat=True)
        erase(rows, _PREPARE)
    citing = [link for link in links_to(Source) if link.remote_field.on_delete is not CASCADE]
    erase(unreferenced(Source.objects.filter(pk__in=sources), citing))
    if not borrowing.exists():
        collection.delete()


def delete_run(lease: Lease) -> None:
    """Its row stays, hidden, if any decision rests on one of its proposals."""
    if not (run := Run.objects.filter(pk=lease.job.params["id"]).first()):
        return
    objects, after = run.proposals.order_by("object_id").values_list("object", flat=True).distinct(), 0
    lease.report(total=objects.count(), done=0)
    while ids := list(objects.filter(object__gt=after)[:OBJECTS_AT_ONCE]):
        with lease.checkpoint(done=F("done") + len(ids)):
            dequeue.drop_undecided(run, ids)
            lease.row.update(attempts=1)
        after = ids[-1]
    with lease.checkpoint():
        for link in links_to(Run):
            if link.model not in (Proposal, Item, Score):
                erase(referring(link, [run.pk]), _PREPARE)
        if not (run.proposals.exists() or Decision.objects.filter(item__run=run).exists()):
            erase(Run.objects.filter(pk=run.pk), _PREPARE)
