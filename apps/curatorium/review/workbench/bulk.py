"""A lead's one action on many pairs: previewed, carried out by a job, and undone by another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from curatorium.catalog.vqa import buckets
from curatorium.catalog.vqa.models import APPROVED, WAITING, Pair, Status
from curatorium.catalog.vqa.queries import pairs_open_to
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.actions import resume, start_job, stop
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.review.contentious.queries import undecided_pairs
from curatorium.review.workbench import decisions, edits, reviews, selection
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import Action, BulkChange, PairDecision, Way
from curatorium.review.workbench.undo import undo

CHANGE_JOB, UNDO_JOB = "change_pairs", "undo_pair_changes"
MOST_PAIRS, MOST_READ, SAMPLE = 5000, 50_000, 20
PREVIEWS_KEPT = timedelta(days=7)
Versions = dict[int, int]  # of one entity's pairs, by id


def preview(scope: Scope, action: str, details: Mapping[str, Any]) -> BulkChange:
    """Note which pairs it would change, as they now are."""
    scope.user.require(Permission.REVIEW)
    details, unfit = dict(details), 0
    unseen: list[Pair] = []
    if action == Action.SEND_BACK:
        if (author := User.objects.named(scope.reviewer)) is None:
            raise Refused(Message("Choose the reviewer whose work is to go back."))
        details["author"] = author.pk
        pairs, unseen = _work_in_force(scope, author)
    else:
        chosen = list(islice(_chosen(scope, action, details), MOST_PAIRS + 1))
        if len(chosen) > MOST_PAIRS:
            raise Refused(
                Message(
                    "That is over %(most)s pairs, the most at one time. Narrow the selection.",
                    most=MOST_PAIRS,
                )
            )
        contentious = undecided_pairs(chosen) if action == Action.ACCEPT else set()
        pairs = [pair for pair in chosen if pair not in contentious and _is_fit(pair, action, details)]
        unfit = len(chosen) - len(pairs)
    by_entity = defaultdict(list)
    for pair in pairs + unseen:
        by_entity[pair.object_id].append((pair.pk, pair.version))
    BulkChange.objects.filter(job=None, created__lt=timezone.now() - PREVIEWS_KEPT).delete()
    return BulkChange.objects.create(
        user=scope.user,
        query=scope.query,
        description=scope.description,
        action=action,
        details=details,
        pairs=list(by_entity.values()),
        previewed={
            "count": len(pairs),
            "approved": sum(pair.is_approved for pair in pairs),
            "sample": [pair.pk for pair in pairs[:: len(pairs) // SAMPLE or 1][:SAMPLE]],
        },
        outcomes={"unfit": unfit},
    )


def _chosen(scope: Scope, action: str, details: Mapping[str, Any]) -> Iterator[Pair]:
    """A disagreement is settled side by side, and a rejection is overturned only when that is asked for."""
    statuses = [*WAITING, *(() if action == Action.ACCEPT else APPROVED)]
    if scope.filter.status == Status.REJECTED and action != Action.REJECT:
        statuses = [Status.REJECTED]
    if action == Action.CORRECT:
        scope = replace(scope, words=f"{scope.words} {details['old']}".strip())
    for read, pair in enumerate(selection.every(scope, scope.buckets.filter(status__in=statuses))):
        if read == MOST_READ:
            raise Refused(
                Message("Over %(most)s pairs have words like those. Narrow the selection.", most=MOST_READ)
            )
        if action != Action.CORRECT or replaced(pair, details) != edits.tidied(pair.wording):
            yield pair


def replaced(pair: Pair, details: Mapping[str, Any]) -> Wording:
    def swap(text: str) -> str:
        return text.replace(details["old"], details["new"])

    question, answer, options, turns = edits.tidied(pair.wording)
    turns = tuple((swap(asked), swap(said)) for asked, said in turns)
    return edits.tidied(Wording.of(swap(question), swap(answer), map(swap, options), turns))


def _is_fit(pair: Pair, action: str, details: Mapping[str, Any]) -> bool:
    if action != Action.CORRECT:
        return action == Action.REJECT or not edits.fault_of(pair)
    old = edits.tidied(pair.wording)
    try:
        edits.check_edit(pair.kind, old, edits.reconciled(pair.kind, old, replaced(pair, details)))
    except Refused:
        return False
    return True


def _work_in_force(scope: Scope, author: User) -> tuple[list[Pair], list[Pair]]:
    """The pairs on which nobody has decided over them: those to show, and those with a pending review."""
    other_round = Q(way=Way.AGREED) & ~Q(round=Coalesce(OuterRef("round"), 0))
    later = decisions.standing_decisions().filter(
        Q(way__in=(Way.PLAIN, Way.SETTLING, Way.LEAD)) | other_round,
        pair=OuterRef("pair"),
        pk__gt=OuterRef("pk"),
    )
    work = selection.work_of(author).filter(~Exists(later) | Q(way=Way.BLIND, stands_at=F("pair__version")))
    pending = reviews.pending().filter(user=author).exclude(pair__status=Status.DISPUTED)
    unseen = set(pending.values_list("pair", flat=True))
    theirs = Pair.objects.filter(pk__in=work.values("pair"))
    pairs = list(selection.every(replace(scope, reviewer="", among=theirs), scope.buckets, at_once=10_000))
    return [one for one in pairs if one.pk not in unseen], [one for one in pairs if one.pk in unseen]


@transaction.atomic
def start(user: User, change: BulkChange) -> None:
    """Asking twice starts it once."""
    change.refresh_from_db(from_queryset=BulkChange.objects.select_for_update())
    if change.user != user:
        raise Refused(Message("This preview is someone else’s. Make your own."))
    if change.job is None:
        change.job = _start(CHANGE_JOB, user, change)
        change.save(update_fields=["job"])


def start_undo(user: User, change: BulkChange) -> None:
    """It stops the action too, if that is still under way."""
    user.require(Permission.REVIEW if change.user == user else Permission.ADMINISTER)
    if change.job is None:
        raise Refused(Message("Nothing has been changed, so there is nothing to undo."))
    stop(change.job, Job.State.CANCELLED)
    with transaction.atomic():
        change.refresh_from_db(from_queryset=BulkChange.objects.select_for_update())
        if change.undo_job is None:
            change.undo_job = _start(UNDO_JOB, user, change)
            change.save(update_fields=["undo_job"])
        else:
            resume(change.undo_job)


def _start(kind: str, user: User, change: BulkChange) -> Job:
    return start_job(kind, Queue.FILES, {"change": change.pk}, user, urgent=True)


def carry_out(lease: Lease) -> None:
    _by_entity(lease, "outcomes", _decide)


def take_back(lease: Lease) -> None:
    _by_entity(lease, "undo_outcomes", _undo)


def _by_entity(
    lease: Lease, counted_in: str, step: Callable[[User, BulkChange, Versions], list[str]]
) -> None:
    """An entity's pairs go together, since deciding one may flag the others. It resumes where it stopped."""
    row, user = BulkChange.objects.filter(pk=lease.job.params["change"]), lease.job.started_by
    assert user
    change, done = row.get(), 0
    outcomes, total = Counter(getattr(change, counted_in)), sum(map(len, change.pairs))
    for pairs in change.pairs:
        if (done := done + len(pairs)) > lease.job.done:
            with lease.checkpoint(done=done, total=total):
                outcomes.update(step(user, change, dict(pairs)))
                row.update(**{counted_in: dict(outcomes)})


def _key(change: BulkChange, pair_id: int) -> str:
    return f"bulk.{change.pk}.{pair_id}"


def _decide(user: User, change: BulkChange, versions: Versions) -> list[str]:
    pairs = pairs_open_to(user).filter(pk__in=list(versions)).select_related("bucket").order_by("pk")
    if (first := pairs.first()) is None:
        return ["changed"] * len(versions)
    with buckets.locked(first.bucket.collection_id):
        as_seen = [pair for pair in pairs if pair.version == versions[pair.pk]]
        return ["changed"] * (len(versions) - len(as_seen)) + [
            _decide_one(user, change, one) for one in as_seen
        ]


def _decide_one(user: User, change: BulkChange, pair: Pair) -> str:
    details, key = change.details, _key(change, pair.pk)
    if change.action == Action.SEND_BACK:
        decisions.send_back(user, pair, key, User.objects.get(pk=details["author"]))
        return "done"
    parts = replaced(pair, details)._asdict() if change.action == Action.CORRECT else None
    fact_changed = False if details.get("reworded") else None
    ruling = decisions.Ruling(change.action, parts, details.get("reason", ""), details["note"], fact_changed)
    pair.refresh_from_db(fields=["version"])
    try:
        decisions.decide(user, pair, pair.version, key, ruling, as_lead=True)
    except Refused:
        return "unfit"
    return "done"


def _undo(user: User, change: BulkChange, versions: Versions) -> list[str]:
    keys, outcomes = [_key(change, pk) for pk in versions], []
    for decision in PairDecision.objects.filter(user=change.user_id, request_key__in=keys).order_by("-pk"):
        try:
            undo(user, decision)
            outcomes.append("done")
        except (Stale, PermissionDenied):
            outcomes.append("changed")
    return outcomes
