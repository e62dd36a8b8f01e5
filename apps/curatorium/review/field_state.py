"""What a field holds follows from the decisions that stand and from what its source now says.

An undo, a re-import and a withdrawal each change one of those and then come here, so they agree in any order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from curatorium.catalog.claims import (
    Change,
    Draft,
    Past,
    mark_emptied,
    replace_in_fields,
    save_summary,
    wordings,
)
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.catalog.vqa.models import Pair
from curatorium.review.models import Decision
from curatorium.review.queries import not_undone
from curatorium.review.rewording import Rewording, Rules, as_replaced, reworded

Key = tuple[int, str]  # an object's id, and a field


@dataclass
class FieldState:
    claims: dict[int, Claim] = field(default_factory=dict)  # all that the field has ever had, by id
    decisions: list[Decision] = field(default_factory=list)  # those that stand, oldest first
    replacements: list[Decision] = field(default_factory=list)  # likewise, and not among those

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
    def is_edited(self) -> bool:
        """Whether people have had a say in what it holds, none of which is a machine's unchecked word."""
        return bool(self.reviews or self.replacements) and not any(one.machine_made for one in self.current)

    @property
    def due(self) -> list[Claim]:
        """What was last said, in the words of the replacements made since. Some may be unsaved."""
        return reworded(self._said, rules, self.claims.values()) if (rules := self._rules) else self._said

    @property
    def as_replaced(self) -> list[tuple[Claim, Draft]]:
        """What was last said, each with what those replacements make of it."""
        return [(claim, as_replaced(claim, self._rules)) for claim in self._said]

    @property
    def _rules(self) -> list[Rules]:
        last = max((one.pk for one in self.reviews), default=0)
        return [rules_in(one) for one in self.replacements if not one.pk or one.pk > last]

    @property
    def _said(self) -> list[Claim]:
        """The last word of a person, or else the source's, or else that of auto-accept."""
        by_machine = [one for one in self.decisions if not one.submission.user_id and one.result["added"]]
        if deciding := self.reviews or ([] if self.in_source else by_machine):
            return [self.claims[pk] for pk in deciding[-1].result["standing"]]
        return self.in_source


def rules_in(replacement: Decision) -> Rules:
    return {wording: Rewording(*rule) for wording, rule in replacement.result["rewordings"].items()}


def field_states(object_ids: Collection[int]) -> defaultdict[Key, FieldState]:
    states: defaultdict[Key, FieldState] = defaultdict(FieldState)
    for claim in Claim.objects.filter(object__in=object_ids).select_related("source__user").order_by("pk"):
        states[claim.object_id, claim.field].claims[claim.pk] = claim
    decisions = Decision.objects.filter(not_undone(), object__in=object_ids).select_related(
        "submission__user"
    )
    for decision in decisions.order_by("pk"):
        state = states[decision.object_id, decision.field]
        (state.replacements if decision.way == Decision.Way.REPLACE else state.decisions).append(decision)
    return states


def restate(
    objects: Mapping[int, Object], states: defaultdict[Key, FieldState], fields: Iterable[Key]
) -> dict[Key, Change]:
    """Make these fields hold what is due. The objects are locked, and `states` has all their fields."""
    moves = {}
    for pk, name in sorted(fields):
        _confirm_as_vouched(state := states[pk, name])
        moves[pk, name] = state.current, (due := state.due)
        mark_emptied(objects[pk], name, bool(state.reviews) and not due)
    changes = dict(zip(moves, replace_in_fields(list(moves.values())), strict=True))
    altered: dict[int, list[str]] = {pk: [] for pk, _ in moves}
    for key, (was, now) in moves.items():
        for claim in was:
            claim.current = claim in now
        states[key].claims |= {claim.pk: claim for claim in now}
        is_link = wordings(was) == wordings(now) and any(one.rewords_id for one in was + now)
        if changes[key].alters and not is_link:
            altered[key[0]].append(key[1])
    _summarise([objects[pk] for pk in altered], states)
    for pk in sorted(set(Pair.objects.filter(object__in=altered).values_list("object", flat=True))):
        fact_changed(objects[pk], altered[pk])
    return changes


def _confirm_as_vouched(state: FieldState) -> None:
    vouched = {pk for one in state.reviews for pk in one.result["vouched"]}
    for claim in state.claims.values():  # oldest first
        if claim.rewords_id in vouched:
            vouched.add(claim.pk)
        if claim.confirmed != (claim.pk in vouched):
            claim.confirmed = not claim.confirmed
            claim.save(update_fields=["confirmed"])


def _summarise(objects: Iterable[Object], states: Mapping[Key, FieldState]) -> None:
    by_object = defaultdict[int, dict[str, FieldState]](dict)
    for (pk, name), state in states.items():
        if state.claims:
            by_object[pk][name] = state
    for obj in objects:
        own = by_object[obj.pk]
        rules = [rules_in(one) for state in own.values() for one in state.replacements]
        former = {
            old for each in rules for said, rule in each.items() for old in {said, rule.old} - {rule.new}
        }
        save_summary(obj, [one for state in own.values() for one in state.current], Past(own, sorted(former)))
