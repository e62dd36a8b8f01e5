"""Sharing waiting pairs out in batches, and how far each has got."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from statistics import fmean

from django.db.models import Count, Max, QuerySet

from curatorium.catalog.queries import is_open_to
from curatorium.catalog.vqa import buckets
from curatorium.catalog.vqa.models import WAITING, Status
from curatorium.catalog.vqa.queries import Filter, count_pairs, works_in
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.review.workbench import reviews, selection
from curatorium.review.workbench.decisions import standing_decisions
from curatorium.review.workbench.filters import Scope, value_name
from curatorium.review.workbench.models import Action, PairBatch, PairDecision, PairReservation, Way

PACED_BY, FEWEST_PACED_BY = 500, 5  # decisions


def make_batch(scope: Scope, name: str, people: Sequence[User], most: int | None = None) -> PairBatch:
    """It lists its pairs only where filters cannot describe them. Asking twice makes one."""
    scope.user.require(Permission.REVIEW)
    waiting = scope.buckets.filter(status__in=WAITING)
    collections = set(
        selection.counted(replace(scope, words=""), waiting).values_list("collection", flat=True)
    )
    if len(collections) > 1:
        raise Refused(Message("A batch lies in one collection. Choose one first."))
    if not collections:
        raise Refused(
            Message("None of these pairs waits for review. To have work reviewed again, send it back first.")
        )
    batch = PairBatch(collection_id=collections.pop(), name=name, made_by=scope.user)
    batch.description, others = scope.description, PairBatch.objects.filter(collection=batch.collection_id)
    _check_people(batch, scope.filter.language, people)
    if most or scope.batch or not scope.is_plain:
        lists = others.filter(is_open=True).exclude(name=name).values_list("listed", flat=True)
        taken = {pk for ids in lists for pk in ids or ()}
        free = (pair.pk for pair in selection.every(scope, waiting) if pair.pk not in taken)
        batch.listed = list(islice(free, most or PairBatch.MOST_LISTED))
        if not batch.listed:
            raise Refused(Message("None of these pairs waits for review outside another batch."))
    batch.facets = {key: value for key, value in scope.filter.chosen().items() if key != "status"}
    if batch.listed is None:
        batch.facets = scope.filter.chosen()
    with buckets.locked(batch.collection_id):
        if same := others.filter(is_open=True, name=name).first():
            if (same.made_by, same.description, {*same.people.all()}) != (
                scope.user,
                batch.description,
                {*people},
            ):
                raise Refused(Message("There is a batch called “%(name)s” already.", name=name))
            return same
        batch.after = PairDecision.objects.aggregate(last=Max("pk"))["last"] or 0
        batch.save()
        batch.people.set(people)
    return batch


def assign(lead: User, batch: PairBatch, people: Sequence[User]) -> None:
    lead.require(Permission.REVIEW)
    _check_people(batch, batch.facets.get("language"), people)
    batch.people.set(people)


def _check_people(batch: PairBatch, language: str | None, people: Sequence[User]) -> None:
    for person in people:
        if Permission.ANNOTATE not in person.may or not is_open_to(person, batch.collection_id):
            raise Refused(
                Message(
                    "%(person)s may not review pairs in “%(collection)s”.",
                    person=person,
                    collection=batch.collection,
                )
            )
        if language and not works_in(person, language):
            raise Refused(
                Message(
                    "%(language)s is not one of %(person)s’s languages.",
                    language=value_name("language", language),
                    person=person,
                )
            )


@dataclass(frozen=True)
class Progress:
    done: int
    disputed: int
    left: int
    seconds_left: float | None  # of work, by everyone together
    people: int

    @property
    def total(self) -> int:
        return self.done + self.disputed + self.left

    @property
    def seconds_each(self) -> float | None:
        return self.seconds_left / self.people if self.seconds_left and self.people > 1 else None


def progress_of(user: User, batch: PairBatch) -> Progress:
    """A pair is left until its last review is in, so this tells nothing of pending ones."""
    scope = Scope(user, None, Filter(), batch=batch)
    waiting = scope.buckets.filter(status__in=WAITING)
    left = count_pairs(waiting, user) if scope.is_plain else selection.pairs_in(scope, waiting).count()
    made = standing_decisions().filter(
        pk__gt=batch.after,
        status_before__in=[batch.facets["status"]] if "status" in batch.facets else WAITING,
        pair__in=selection.pairs_in(scope, scope.all_buckets).values("pk"),
    )
    made = made.exclude(way=Way.CHECK).exclude(action=Action.SEND_BACK)
    by_status = dict(made.values_list("pair__status").annotate(Count("pair", distinct=True)))
    disputed = by_status.pop(Status.DISPUTED, 0)
    done = sum(count for status, count in by_status.items() if status not in WAITING)
    policy, pace = reviews.policy_of(batch.collection_id), _seconds_a_review(made.exclude(way=Way.LEAD))
    seconds = pace and pace * left * (1 + (policy.reviews - 1) * policy.share)
    return Progress(done, disputed, left, seconds, len(batch.people.all()))


def _seconds_a_review(made: QuerySet[PairDecision]) -> float | None:
    """From the time between each person's latest decisions. One longer than a pair is held was a break."""
    latest = sorted(made.order_by("-pk").values_list("user", "created")[:PACED_BY])
    gaps = [now - then for (one, then), (other, now) in pairwise(latest) if one == other]
    worked = [gap.total_seconds() for gap in gaps if gap < PairReservation.RESERVED_FOR]
    return fmean(worked) if len(worked) >= FEWEST_PACED_BY else None
