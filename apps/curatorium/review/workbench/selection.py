"""Listing and counting the pairs of a scope, which a search, a reviewer or a batch may narrow."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import OuterRef, Q, QuerySet, Subquery

from curatorium.catalog.queries import hidden_from
from curatorium.catalog.vqa import queries, search
from curatorium.catalog.vqa.models import WAITING, Bucket, Pair, Status
from curatorium.catalog.vqa.queries import Cursor
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message
from curatorium.review import decision_core
from curatorium.review.contentious.queries import waiting_in_pairs
from curatorium.review.workbench import reviews
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import Action, PairDecision, Way

AT_ONCE = 1000
_CONCLUDED = ~Q(way=Way.BLIND) | Q(stands_at=None)


def work_of(person: User | None) -> QuerySet[PairDecision]:
    """Their reviews that stand, the pending ones too."""
    own = decision_core.standing(PairDecision).filter(user=person.pk if person else 0)
    return own.exclude(way=Way.CHECK).exclude(action=Action.SEND_BACK)


def _work_shown(user: User, person: User | None) -> QuerySet[PairDecision]:
    """Never a pending review, unless a lead is to settle it, nor what `user` may yet review blind."""
    is_disputed, work = Q(pair__status=Status.DISPUTED), work_of(person)
    if reviews.is_lead(user):
        return work.filter(_CONCLUDED | is_disputed)
    work = work.filter(_CONCLUDED)
    return work if person == user else work.exclude(is_disputed | Q(pair__status__in=WAITING))


def reviewers(scope: Scope) -> list[str]:
    """A lead is offered everyone with work to show, and others themselves."""
    people = User.objects.all() if reviews.is_lead(scope.user) else User.objects.filter(pk=scope.user.pk)
    work = PairDecision.objects.filter(_CONCLUDED, user=OuterRef("pk")).exclude(way=Way.CHECK)
    people = people.alias(first=Subquery(work.values("user")[:1])).filter(first__isnull=False)
    return sorted({*people.values_list("username", flat=True), scope.reviewer} - {""}, key=str.casefold)


def pairs_in(
    scope: Scope, buckets: QuerySet[Bucket], without: QuerySet[Pair] | None = None
) -> QuerySet[Pair]:
    """Whatever their words."""
    pairs = Pair.objects.filter(bucket__in=buckets.values("pk"))
    pairs = pairs.exclude(object__in=hidden_from(scope.user).values("pk"))
    if scope.reviewer:
        work = _work_shown(scope.user, User.objects.named(scope.reviewer))
        pairs = pairs.filter(pk__in=work.values("pair"))
    if scope.term:
        pairs = pairs.filter(pk__in=waiting_in_pairs(scope.term).values("pair"))
    if scope.listed is not None:
        pairs = pairs.filter(pk__in=scope.listed)
    if scope.among is not None:
        pairs = pairs.filter(pk__in=scope.among.values("pk"))
    return pairs if without is None else pairs.exclude(pk__in=without.values("pk"))


def page(
    scope: Scope, buckets: QuerySet[Bucket], cursor: str, size: int, without: QuerySet[Pair] | None = None
) -> tuple[list[Pair], str | None]:
    """Worst first, or in a search by entity, and the next page's cursor. A search's page may fall short."""
    if scope.is_plain:
        found = queries.worst_first(buckets, Cursor.read(cursor), size + 1, scope.user, without)
    elif scope.words:
        return _searched(scope, buckets, pairs_in(scope, buckets, without), cursor, size)
    else:
        found = queries.worst_among(pairs_in(scope, buckets, without), Cursor.read(cursor), size + 1)
    return found[:size], str(Cursor.at(found[size - 1])) if found[size:] else None


def _searched(
    scope: Scope, buckets: QuerySet[Bucket], pairs: QuerySet[Pair], cursor: str, size: int
) -> tuple[list[Pair], str | None]:
    entity, _, pair = cursor.partition(".")
    are_few = scope.is_picked or queries.count_pairs(buckets, scope.user) <= queries.FEW_PAIRS
    ids, more = search.find(pairs, scope.words, (as_id(entity) or 0, as_id(pair) or 0), size, are_few)
    found = queries.for_listing(Pair.objects.filter(pk__in=ids)).order_by("object", "pk")
    return list(found), f"{more[0]}.{more[1]}" if more else None


def every(
    scope: Scope, buckets: QuerySet[Bucket], without: QuerySet[Pair] | None = None, at_once: int = AT_ONCE
) -> Iterator[Pair]:
    cursor: str | None = ""
    while cursor is not None:
        found, cursor = page(scope, buckets, cursor, at_once, without)
        yield from found


def counted(scope: Scope, buckets: QuerySet[Bucket]) -> QuerySet[Bucket]:
    """With `shown` as the number of each one's pairs that are in the scope."""
    if scope.is_plain:
        return buckets
    if not scope.words:
        return queries.holding(buckets, pairs_in(scope, buckets))
    ids = [pair.pk for pair in islice(every(scope, buckets), queries.FEW_PAIRS + 1)]
    if len(ids) > queries.FEW_PAIRS:
        raise Refused(
            Message(
                "A search is counted up to %(most)s pairs, and this one finds more.", most=queries.FEW_PAIRS
            )
        )
    return queries.holding(buckets, Pair.objects.filter(pk__in=ids))
