"""What a field holds follows from the decisions that stand and from what its source now says.

An undo, a re-import and a withdrawal each change one of those and then come here, so they agree in any order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from curatorium.catalog.claims import Change, mark_emptied, replace_claims, save_changed
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.review.models import Decision
from curatorium.review.queries import standing_decisions

Key = tuple[int, str]  # an object's id, and a field


@dataclass
class FieldState:
    claims: dict[int, Claim] = field(default_factory=dict)  # all that the field has ever had, by id
    decisions: list[Decision] = field(default_factory=list)  # those that stand, oldest first

    @property
    def current(self) -> list[Claim]:
        return sorted((one for one in self.claims.values() if one.current), key=lambda one: one.position)

    @property
    def in_source(self) -> list[Claim]:
        return [claim for claim in self.claims.values() if claim.in_source]

    @property
    def reviews(self) -> list[Decision]:
        """Those in which a person said what the field is to hold."""
        return [one for one in self.decisions if one.result["vouched"] or one.result["emptied"]]

    @property
    def due(self) -> list[Claim]:
        """The last word of a person, or else the source's, or else that of auto-accept."""
        by_machine = [one for one in self.decisions if not one.submission.user_id and one.result["added"]]
        if deciding := self.reviews or ([] if self.in_source else by_machine):
            return [self.claims[pk] for pk in deciding[-1].result["standing"]]
        return self.in_source


def field_states(object_ids: Collection[int]) -> defaultdict[Key, FieldState]:
    states: defaultdict[Key, FieldState] = defaultdict(FieldState)
    for claim in Claim.objects.filter(object__in=object_ids).select_related("source__user").order_by("pk"):
        states[claim.object_id, claim.field].claims[claim.pk] = claim
    decisions = standing_decisions().filter(object__in=object_ids).select_related("submission__user")
    for decision in decisions.order_by("pk"):
        states[decision.object_id, decision.field].decisions.append(decision)
    return states


def restate(obj: Object, states: Iterable[tuple[str, FieldState]]) -> None:
    """Make these fields hold what is due. Call with the object locked."""
    changed = [name for name, state in states if _restate(obj, name, state).alters]
    save_changed(obj)
    fact_changed(obj, changed)


def _restate(obj: Object, name: str, state: FieldState) -> Change:
    vouched = {pk for one in state.reviews for pk in one.result["vouched"]}
    _set_confirmed([one for one in state.claims.values() if one.confirmed != (one.pk in vouched)])
    mark_emptied(obj, name, bool(state.reviews) and not state.due)
    return replace_claims(state.current, state.due)


def _set_confirmed(wrong: Sequence[Claim]) -> None:
    for claim in wrong:
        claim.confirmed = not claim.confirmed
        claim.save(update_fields=["confirmed"])
