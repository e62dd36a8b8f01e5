"""An item's state follows from the decisions and opinions that stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import F, QuerySet

from curatorium.core.prepared import Prepared, Slot
from curatorium.proposals.models import Proposal
from curatorium.review.house_rules import house_rules
from curatorium.review.models import Decision, Item, Opinion, Stratum
from curatorium.review.queries import proposals_in, standing_decisions, standing_opinions

_COUNTED: dict[str, str] = {Item.State.DONE: "by_people", Item.State.MACHINE: "by_machine"}


@Prepared
def _stored_state(item_id: Slot) -> QuerySet[Item, str]:
    return Item.objects.filter(pk=item_id).values_list("state", flat=True)


@Prepared
def _decisions(item_id: Slot) -> QuerySet[Decision]:
    return standing_decisions().filter(item=item_id).select_related("submission")


@Prepared
def _opinions(item_id: Slot) -> QuerySet[Opinion]:
    return standing_opinions().filter(item=item_id)


def settle_items(items: Iterable[Item]) -> None:
    """Set their states and end their reservations. Call with their objects locked."""
    second_share = house_rules().second_share
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for item in set(items):
        [before], decisions = _stored_state(item.pk), _decisions(item.pk)
        item.state = _state(item, decisions)
        item.second = _second(item, decisions, second_share) if item.state == Item.State.DONE else ""
        item.reserved_by, item.reserved_until, item.reserved_ahead = None, None, False
        item.save(update_fields=["state", "second", "reserved_by", "reserved_until", "reserved_ahead"])
        for state, step in ((before, -1), (item.state, 1)):
            if item.stratum_id and state in _COUNTED:
                counts[item.stratum_id][_COUNTED[state]] += step
    add_to_strata(counts)


def add_to_strata(counts: Mapping[int, Counter[str]]) -> None:
    for pk in sorted(counts):  # in one order, so that two writers never wait for each other
        Stratum.objects.filter(pk=pk).update(**{name: F(name) + step for name, step in counts[pk].items()})


def _state(item: Item, decisions: Sequence[Decision]) -> str:
    offered = {one.field for one in proposals_in(item) if one.status == Proposal.Status.PROPOSED}
    by_people = [one for one in decisions if one.submission.user_id]
    if decisions and offered <= {one.field for one in decisions}:
        return Item.State.DONE if by_people else Item.State.MACHINE
    # After a bulk review of one field, nobody has yet looked at the others.
    return Item.State.PARTLY if any(one.way != Decision.Way.BULK for one in by_people) else Item.State.OPEN


def _second(item: Item, decisions: Sequence[Decision], share: float) -> str:
    if any(one.way == Decision.Way.SETTLING for one in decisions):
        return Item.Second.SETTLED
    if opinions := _opinions(item.pk):
        return Item.Second.DISPUTED if any(one.differs for one in opinions) else Item.Second.AGREED
    # The draw's low digits, which say nothing of whether the item is audited.
    return Item.Second.WANTED if item.draw * 1e6 % 1 < share and not item.from_source else ""
