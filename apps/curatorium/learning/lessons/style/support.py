"""What each decision says about a rule, and whether the rule stands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from rapidfuzz.distance import Levenshtein

from curatorium.learning.lessons.style import rewrites
from curatorium.learning.lessons.style.meaning import Meaning, compare
from curatorium.learning.lessons.style.rewrites import pattern_of, without_numbers
from curatorium.learning.lessons.style.rules import VALUE, Kind, Rule, restyled

ENOUGH_OBJECTS = 3
_RECENT = 12
_MOST_DISSENT = 0.25


@dataclass(frozen=True)
class Example:
    """A wording that a reviewer was shown, and the one that they settled on, which may be the same."""

    key: int
    object: int
    shown: str
    settled: str
    unstyled: str = ""  # what would have been shown without lessons, where they changed it


class Says(StrEnum):
    FOR = "for"  # a correction that makes the rule's change
    FOR_UNSURE = "for_unsure"  # the same, where that may have changed the fact
    UPHELD = "upheld"  # the rule was applied, and its wording was let stand
    AGAINST = "against"  # a reviewer settled on a wording that the rule would change


class State(StrEnum):
    IN_USE = "in_use"
    SUGGESTED = "suggested"  # it may be a correction of fact, so a curator decides
    LAPSED = "lapsed"
    UNSUPPORTED = "unsupported"
    RETIRED = "retired"


@dataclass(frozen=True)
class Observation:
    object: int
    says: Says
    settled: str

    @property
    def supports(self) -> bool:
        return self.says in (Says.FOR, Says.FOR_UNSURE)


def observation_of(rule: Rule, field: str, example: Example, trusted: bool = False) -> Observation | None:
    says = _says(rule, field, example, trusted)
    return Observation(example.object, says, example.settled) if says else None


def _says(rule: Rule, field: str, example: Example, trusted: bool) -> Says | None:
    if restyled(rule, field, example.settled, trusted) != example.settled:
        return Says.AGAINST
    if bears_out(rule, field, example.shown, example.settled, trusted):
        changed = restyled(rule, field, example.shown, trusted)
        return Says.FOR if compare(field, example.shown, changed) is Meaning.SAME else Says.FOR_UNSURE
    return Says.UPHELD if bears_out(rule, field, example.unstyled, example.settled, trusted) else None


def bears_out(rule: Rule, field: str, shown: str, settled: str, trusted: bool = False) -> bool:
    """Whether the correction makes the rule's change. It may put the fact right as well."""
    changed = restyled(rule, field, shown, trusted)
    if changed == shown or settled == shown:
        return False
    if without_numbers(changed) == without_numbers(settled) and rule.kind is not Kind.PHRASE:
        return restyled(rule, field, settled, trusted) == settled
    match rule.kind:
        case Kind.PHRASE if rule.write:
            return bool(pattern_of(rule.write).search(settled)) and gain(shown, changed, settled) > 0
        case Kind.PHRASE:
            return without_numbers(changed) == without_numbers(settled)
        case Kind.LANGUAGE:
            return rewrites.names_a_place_in(rule.write, settled)
        case Kind.NAME_ORDER:
            return rewrites.order_names(rule.write != "surname", settled) != settled
        case Kind.PLACE_ORDER:
            return rewrites.order_places(rule.write != "broad", settled) != settled
        case Kind.FRAME:
            return rule.rewrite(settled) == settled != rule.write.replace(VALUE, "")
        case Kind.CASE:
            return rule.write == "upper" and settled.isupper() and len(settled) > 4
        case Kind.DIGITS:
            return bool(re.search(r"\d", settled)) and rule.rewrite(settled) == settled


def gain(shown: str, changed: str, settled: str) -> int:
    """How many letters nearer a change comes to the reviewer's wording, numbers aside."""
    before, after, goal = map(without_numbers, (shown, changed, settled))
    return Levenshtein.distance(before, goal) - Levenshtein.distance(after, goal)


def state_of(
    rule: Rule, marks: Iterable[Observation], approved: bool = False, written: bool = False
) -> State:
    """`marks` come oldest first. Only the last on each object counts."""
    counted = _last_on_each_object(marks)
    support = [mark for mark in counted if mark.supports]
    if not written:
        # A rule about every value must have been seen on different ones.
        seen = len(support) if rule.kind is Kind.PHRASE else len({mark.settled for mark in support})
        if seen < ENOUGH_OBJECTS:
            return State.UNSUPPORTED
        # What was accepted before anyone made this correction is older practice.
        counted = counted[counted.index(support[0]) :]
    dissent = [mark.says is Says.AGAINST for mark in counted[-_RECENT:]]
    if dissent[-2:] == [True, True] or (sum(dissent) > max(1, _MOST_DISSENT * len(dissent))):
        return State.LAPSED
    sure = sum(mark.says is Says.FOR for mark in support)
    return State.IN_USE if written or approved or 2 * sure > len(support) else State.SUGGESTED


def _last_on_each_object(marks: Iterable[Observation]) -> list[Observation]:
    last: dict[int, Observation] = {}
    for mark in marks:
        last.pop(mark.object, None)
        last[mark.object] = mark
    return list(last.values())
