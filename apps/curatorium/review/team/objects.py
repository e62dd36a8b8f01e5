"""Curators' decisions on objects, one for each field, and their second reviews."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, F, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce

from curatorium.catalog.models import Claim
from curatorium.core.accounts.models import User
from curatorium.review.models import Action, Decision, Item, Opinion
from curatorium.review.queries import not_undone, standing_decisions, standing_opinions
from curatorium.review.team.tally import LATEST, Saved, Tallies, Tally, compared, seconds_taken
from curatorium.terms.text import fold

_IN_BULK = Q(way=Decision.Way.BULK)
AWAITS_SECOND = Q(item__second=Item.Second.WANTED)


def _described(rows: QuerySet[Any]) -> QuerySet[Any]:
    held = Coalesce("item__stratum__language", Value(""), output_field=TextField())
    return rows.filter(submission__user__isnull=False).annotate(person=F("submission__user"), language=held)


def tallies(collections: Sequence[int], only: User | None) -> Tallies:
    decisions = _described(Decision.objects.filter(object__collection__in=collections))
    decisions = decisions.exclude(action=Action.LEAVE).exclude(way=Decision.Way.REPLACE)
    opinions = _described(Opinion.objects.filter(item__collection__in=collections))
    if only:
        decisions, opinions = decisions.filter(person=only.pk), opinions.filter(person=only.pk)
    found: Tallies = defaultdict(Tally)
    # What awaits a second review stays out of the share corrected, which could give it away.
    correctable = ~_IN_BULK & ~Q(way=Decision.Way.SETTLING) & ~AWAITS_SECOND
    _count(found, decisions.filter(not_undone()), correctable, in_bulk=Count("pk", filter=_IN_BULK))
    _count(found, opinions.filter(not_undone()), ~AWAITS_SECOND)
    for person in {person for person, _ in found}:
        _time(found, person, [decisions.exclude(_IN_BULK), opinions])
        _compare(found, person, collections)
    return found


def _count(found: Tallies, rows: QuerySet[Any], correctable: Q, **more: Count) -> None:
    counted = {
        "decisions": Count("pk"),
        "correctable": Count("pk", filter=correctable),
        "corrected": Count("pk", filter=correctable & Q(action=Action.CORRECT)),
        **more,
    }
    for row in rows.values("person", "language").annotate(**counted):
        found[row["person"], row["language"]].counts.update({name: row[name] for name in counted})


def _time(found: Tallies, person: int, kinds: Iterable[QuerySet[Any]]) -> None:
    """An object's fields are saved together, and share its time."""
    fields: Counter[tuple[Saved, str]] = Counter()
    for rows in kinds:
        own = rows.filter(person=person).annotate(is_undone=~not_undone()).order_by("-pk")
        latest = own.values_list("submission", "submission__created", "is_undone", "language")[:LATEST]
        fields.update((Saved(*row[:3]), row[3]) for row in latest)
    taken = seconds_taken({saved for saved, _ in fields})
    for (saved, language), count in fields.items():
        if saved.pk in taken:
            found[person, language].seconds.append(taken[saved.pk] / count)


def _compare(found: Tallies, person: int, collections: Sequence[int]) -> None:
    opinions = _described(standing_opinions().filter(item__collection__in=collections))
    opinions = opinions.filter(Q(person=person) | Q(first__submission__user=person))
    opinions = opinions.exclude(first_view="").exclude(second_view="").exclude(first__way=Decision.Way.BULK)
    opinions = opinions.exclude(AWAITS_SECOND).select_related("first__submission")
    latest = list(opinions.order_by("-pk")[:LATEST])
    outcomes = _outcomes([one for one in latest if one.differs])
    for one in latest:
        views = {one.first.submission.user_id: one.first_view, one.person: one.second_view}
        if review := dict(compared(one.pk, views, outcomes.get(one.pk))).get(person):
            found[person, one.language].reviews.append(review)


def _outcomes(disputes: Sequence[Opinion]) -> dict[int, str]:
    """The view that a third person took in each, if they have settled it."""
    settling = standing_decisions().filter(way=Decision.Way.SETTLING, item__in={d.item_id for d in disputes})
    rulings = {(one.item_id, one.field): one for one in settling.order_by("pk")}
    decided = [*rulings.values(), *(one.first for one in disputes)]
    claims = Claim.objects.only("wording").in_bulk({pk for one in decided for pk in one.result["standing"]})

    def left_by(decision: Decision) -> set[str]:
        return {fold(claims[pk].wording) for pk in decision.result["standing"] if pk in claims}

    outcomes = {}
    for one in disputes:
        if ruling := rulings.get((one.item_id, one.first.field)):
            second = {fold(said["wording"]) for said in one.statements}
            sides = ((left_by(one.first), one.first_view), (second, one.second_view))
            outcomes[one.pk] = next((view for left, view in sides if left == left_by(ruling)), "another")
    return outcomes
