"""Drawing the fewest rules that account for repeated corrections in one field."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from curatorium.learning.lessons.style.candidates import candidates, size_of
from curatorium.learning.lessons.style.rules import Kind, Rule, apply_rules, restyled
from curatorium.learning.lessons.style.standing import (
    ENOUGH_OBJECTS,
    Example,
    Mark,
    State,
    bears_out,
    gain,
    mark_of,
    state_of,
)

_CONSISTENT = 0.75


def marks_on(rule: Rule, field: str, examples: Iterable[Example]) -> list[Mark]:
    return [mark for example in examples if (mark := mark_of(rule, field, example))]


def draw(field: str, examples: Sequence[Example], known: Sequence[Rule] = ()) -> list[Rule]:
    """New rules. `examples` come oldest first, and what the `known` rules account for is not drawn again."""
    sources: defaultdict[Rule, list[Example]] = defaultdict(list)
    for example in examples:
        for rule in candidates(field, example.shown, example.settled):
            sources[rule].append(example)

    def is_repeated(rule: Rule) -> bool:
        """Two corrections that give rise to a rule are enough to look for a third that bears it out."""
        fitting = (one for one in sources[rule] if bears_out(rule, field, one.shown, one.settled))
        return len(sources[rule]) > 1 and len(list(islice(fitting, 2))) == 2

    return keep(field, examples, filter(is_repeated, sources), known)


def keep(
    field: str, examples: Sequence[Example], offered: Iterable[Rule], known: Sequence[Rule]
) -> list[Rule]:
    """Those rules that the corrections bear out, whoever thought of them."""
    corrections = [example for example in examples if example.shown != example.settled]
    support = {
        rule: [one for one in corrections if bears_out(rule, field, one.shown, one.settled)]
        for rule in set(offered) - set(known)
    }

    def merit(rule: Rule) -> tuple[bool, int, int, int, int, Rule]:
        is_phrase = rule.kind is Kind.PHRASE
        gains = (gain(one.shown, restyled(rule, field, one.shown), one.settled) for one in support[rule])
        worth = sum(gains) if is_phrase else len(support[rule])
        return is_phrase, -worth, size_of(rule), -len(rule.find), list(Kind).index(rule.kind), rule

    kept = list(known)
    for rule in sorted((rule for rule in support if len(support[rule]) >= ENOUGH_OBJECTS), key=merit):
        still_needed = {one.object for one in support[rule] if _is_needed(rule, field, one, kept)}
        if len(still_needed) < ENOUGH_OBJECTS:
            continue
        touched = [one.shown for one in corrections if rule.rewrite(one.shown) != one.shown]
        # A rule that mostly changes facts is right by accident, like "BCE" after every number.
        if 2 * sum(restyled(rule, field, shown) == shown for shown in touched) > len(touched):
            continue
        state = state_of(rule, marks_on(rule, field, examples))
        # A "Vase" that is corrected now to "Bowl" and now to "Jar" is a wrong answer, and no disliked word.
        is_consistent = len(support[rule]) >= _CONSISTENT * len(touched)
        if state is State.IN_USE or (state is State.SUGGESTED and is_consistent):
            kept.append(rule)
    return kept[len(known) :]


def _is_needed(rule: Rule, field: str, correction: Example, kept: Sequence[Rule]) -> bool:
    fitting = [one for one in kept if bears_out(one, field, correction.shown, correction.settled)]
    return bears_out(rule, field, apply_rules(fitting, field, correction.shown)[0], correction.settled)
