"""An item's state follows from the decisions and opinions that stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from curatorium.core import plain_writes
from curatorium.core.prepared import Prepared, Slot
from curatorium.proposals.models import Proposal
from curatorium.review.house_rules import house_rules
from curatorium.review.models import Decision, Item, Opinion, Stratum
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.review.reserving import RELEASED

Decided = tuple[str, str, int | None]  # a field, the way in which it was decided, and by whom
_COUNTED: dict[str, str] = {Item.State.DONE: "by_people", Item.State.MACHINE: "by_machine"}


@Prepared
def _stored_state(item_id: Slot) -> QuerySet[Item, tuple[str, bool]]:
    """With whether anyone has given a second opinion, as is seldom so."""
    seconded = Exists(Opinion.objects.filter(item=OuterRef("pk")))
    return Item.objects.filter(pk=item_id).values_list("state", seconded)


@Prepared
def _decisions(item_id: Slot) -> QuerySet[Decision, Decided]:
    return standing_decisions().filter(item=item_id).values_list("field", "way", "submission__user")


@Prepared
def _proposed_fields(run_id: Slot, object_id: Slot) -> QuerySet[Proposal, str]:
    proposed = Proposal.objects.filter(run=run_id, object=object_id, status=Proposal.Status.PROPOSED)
    return proposed.values_list("field", flat=True)


@Prepared
def _opinions(item_id: Slot) -> QuerySet[Opinion]:
    return standing_opinions().filter(item=item_id)


def settle_items(items: Iterable[Item]) -> None:
    """Set their states and end their reservations. Call with their objects locked."""
    second_share = house_rules().second_share
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for item in set(items):
        [(before, is_seconded)], decisions = _stored_state(item.pk), _decisions(item.pk)
        opinions = _opinions(item.pk) if is_seconded else []
        item.state = _state(item, decisions)
        item.second = (
            _second(item, decisions, opinions, second_share) if item.state == Item.State.DONE else ""
        )
        for name, value in RELEASED.items():
            setattr(item, name, value)
        plain_writes.save(item, "state", "second", *RELEASED)
        for state, step in ((before, -1), (item.state, 1)):
            if item.stratum_id and state in _COUNTED:
                counts[item.stratum_id][_COUNTED[state]] += step
    add_to_strata(counts)


def add_to_strata(counts: Mapping[int, Counter[str]]) -> None:
    for pk in sorted(counts):  # in one order, so that two writers never wait for each other
        plain_writes.add(Stratum, pk, **counts[pk])


def _state(item: Item, decisions: Sequence[Decided]) -> str:
    offered = set(_proposed_fields(item.run_id, item.object_id))
    by_people = {way for _, way, user in decisions if user}
    if decisions and offered <= {field for field, _, _ in decisions}:
        return Item.State.DONE if by_people else Item.State.MACHINE
    # After a bulk review of one field, nobody has yet looked at the others.
    return Item.State.PARTLY if by_people - {Decision.Way.BULK} else Item.State.OPEN


def _second(item: Item, decisions: Sequence[Decided], opinions: Sequence[Opinion], share: float) -> str:
    if any(way == Decision.Way.SETTLING for _, way, _ in decisions):
        return Item.Second.SETTLED
    if opinions:
        return Item.Second.DISPUTED if any(one.differs for one in opinions) else Item.Second.AGREED
    # The draw's low digits, which say nothing of whether the item is audited.
    return Item.Second.WANTED if item.draw * 1e6 % 1 < share and not item.from_source else ""
