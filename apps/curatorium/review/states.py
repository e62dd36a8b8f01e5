"""An item's state follows from the decisions and opinions that stand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import image_replaced
from curatorium.review.models import Action, Decision, Item, Opinion
from curatorium.review.policy import house_rules
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.review.reservations import RELEASED
from curatorium.review.strata import COUNTED, Counts, add_to_strata, follow_regions


class Decided(NamedTuple):
    pk: int
    field: str
    action: str
    way: str
    user: int | None


def _decisions(item_id: int) -> QuerySet[Decision, Any]:
    decisions = standing_decisions().filter(item=item_id).order_by("pk")
    return decisions.values_list("pk", "field", "action", "way", "submission__user")


def _proposed_fields(run_id: int, object_id: int) -> QuerySet[Proposal, str]:
    proposed = Proposal.objects.filter(run=run_id, object=object_id, status=Proposal.Status.PROPOSED)
    return proposed.exclude(image_replaced()).values_list("field", flat=True)


def _opinions(item_id: int) -> list[Opinion]:
    return list(standing_opinions().filter(item=item_id).select_related("first"))


def settle_items(items: Iterable[Item], relocated: Collection[int] = ()) -> None:
    """Set their states and end their reservations. Call with their objects locked.

    `relocated` has the ids of any objects whose origin or culture has just changed.
    """
    second_share = house_rules().second_share
    counts: Counts = defaultdict(Counter)
    if relocated:
        follow_regions(relocated, counts)
    for item in set(items):
        [(before, item.stratum_id, is_seconded)] = Item.objects.filter(pk=item.pk).values_list(
            "state", "stratum", Exists(Opinion.objects.filter(item=OuterRef("pk")))
        )
        decisions = list(map(Decided._make, _decisions(item.pk)))
        opinions = _opinions(item.pk) if is_seconded else []
        offered = set(_proposed_fields(item.run_id, item.object_id))
        item.state, item.second = _state(offered, decisions), ""
        if item.state == Item.State.DONE:
            item.second = _second(item, offered, decisions, opinions, second_share)
        for name, value in RELEASED.items():
            setattr(item, name, value)
        item.save(update_fields=["state", "second", *RELEASED])
        for state, step in ((before, -1), (item.state, 1)):
            if item.stratum_id and state in COUNTED:
                counts[item.stratum_id][COUNTED[state]] += step
    add_to_strata(counts)


def _state(offered: set[str], decisions: Sequence[Decided]) -> str:
    by_people = {one.way for one in decisions if one.user}
    if decisions and offered <= {one.field for one in decisions}:
        return Item.State.DONE if by_people else Item.State.MACHINE
    # After a bulk review of one field, nobody has yet looked at the others.
    return Item.State.PARTLY if by_people - {Decision.Way.BULK} else Item.State.OPEN


def awaiting_second(item: Item) -> set[str]:
    """The fields on which a second reviewer has yet to give a view."""
    decisions = list(map(Decided._make, _decisions(item.pk)))
    return _unseconded(set(_proposed_fields(item.run_id, item.object_id)), decisions, _opinions(item.pk))


def _unseconded(offered: set[str], decisions: Sequence[Decided], opinions: Sequence[Opinion]) -> set[str]:
    """A view counts for the decision that it was compared with, and not for a later one."""
    latest = {one.field: one for one in decisions}
    compared = {one.first_id for one in opinions}
    return {
        field
        for field, one in latest.items()
        if one.user and one.pk not in compared and (field in offered or one.action != Action.LEAVE)
    } - _settled(decisions)


def _settled(decisions: Sequence[Decided]) -> set[str]:
    return {one.field for one in decisions if one.way == Decision.Way.SETTLING}


def _second(
    item: Item, offered: set[str], decisions: Sequence[Decided], opinions: Sequence[Opinion], share: float
) -> str:
    settled = _settled(decisions)
    if any(one.differs and one.first.field not in settled for one in opinions):
        return Item.Second.DISPUTED
    is_partial = bool(opinions and _unseconded(offered, decisions, opinions))
    if is_partial and share:
        return Item.Second.WANTED
    if settled:
        return Item.Second.SETTLED
    if opinions:
        return "" if is_partial else Item.Second.AGREED
    # The draw's low digits, which say nothing of whether the item is audited.
    return Item.Second.WANTED if item.draw * 1e6 % 1 < share and not item.from_source else ""
