"""Drawing the fewest rules that account for repeated corrections, by aligning the two wordings of each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations_with_replacement, islice

from rapidfuzz.distance import Postfix, Prefix

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.learning.lessons.style.rewrites import LETTER, NUMBER, SLOT, without_numbers
from curatorium.learning.lessons.style.rules import (
    LONGEST_VALUE,
    VALUE,
    Kind,
    Rule,
    apply_rules,
    fixed_rules,
    restyled,
)
from curatorium.learning.lessons.style.support import (
    ENOUGH_OBJECTS,
    Example,
    Observation,
    State,
    bears_out,
    gain,
    observation_of,
    state_of,
)
from curatorium.terms.phrases import UNSPACED

LONGEST_PHRASE = 80
_MOST_CHANGES = 4  # more than this is a rewriting
_TOKEN = re.compile(rf"\d+|{LETTER}+(?:[.'’]{LETTER}+)*\.?|[{UNSPACED}]+|\s+|.", re.DOTALL)
_ONLY_FOR = {
    Kind.NAME_ORDER: (FieldKind.NAME,),
    Kind.PLACE_ORDER: (FieldKind.PLACE,),
    Kind.LANGUAGE: (FieldKind.PLACE, FieldKind.CULTURE),
}
Span = tuple[int, int, int, int]  # tokens from and to, in the wording shown and in the one settled on
_CONSISTENT = 0.75


@lru_cache(maxsize=16384)
def candidates(field: str, shown: str, settled: str) -> frozenset[Rule]:
    if shown == settled or max(len(shown), len(settled)) > LONGEST_VALUE:
        return frozenset()
    found = {rule for rule in fixed_rules() if field_kind(field) in _ONLY_FOR.get(rule.kind, list(FieldKind))}
    if not re.search("[{}]", shown + settled):  # braces would be read as slots
        found.update(_phrases(shown, settled))
        if settled.count(shown) == 1:
            found.add(Rule(Kind.FRAME, settled.replace(shown, VALUE)))
    return frozenset(found)


def size_of(rule: Rule) -> int:
    return len(_TOKEN.findall(SLOT.sub("0", rule.find)))


def _phrases(shown: str, settled: str) -> Iterator[Rule]:
    old, new = _TOKEN.findall(shown), _TOKEN.findall(settled)
    changes = _changes(old, new)
    for first, last in combinations_with_replacement(changes, 2) if len(changes) <= _MOST_CHANGES else ():
        for a, b, c, d in _widened((first[0], last[1], first[2], last[3]), old, new):
            find, write = "".join(old[a:b]), "".join(new[c:d])
            if write.strip() and (find != find.strip() or write != write.strip()):
                continue
            for pair in _variants(find.strip(), write.strip()):
                if SLOT.sub("", pair[0] + pair[1]) and 0 < len(pair[0]) <= LONGEST_PHRASE >= len(pair[1]):
                    yield Rule(Kind.PHRASE, pair[1], pair[0])


def _changes(old: list[str], new: list[str]) -> list[Span]:
    """Any number matches any other, and changes with only a space between them are one."""
    masked = [[without_numbers(token) for token in tokens] for tokens in (old, new)]
    changes: list[Span] = []
    for tag, a, b, c, d in SequenceMatcher(None, masked[0], masked[1], autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if changes and not "".join(old[changes[-1][1] : a]).strip():
            a, _, c, _ = changes.pop()
        changes.append((a, b, c, d))
    return changes


def _widened(span: Span, old: list[str], new: list[str]) -> Iterator[Span]:
    """With any number that it touches, and then with as much more as an insertion needs to find its place."""
    a, b, c, d = span

    def shared(one: int, other: int) -> str:
        inside = 0 <= one < len(old) and 0 <= other < len(new)
        return old[one] if inside and without_numbers(old[one]) == without_numbers(new[other]) else ""

    if shared(a - 1, c - 1).isdecimal():
        a, c = a - 1, c - 1
    if shared(b, d).isdecimal():
        b, d = b + 1, d + 1
    yield a, b, c, d
    for more in (1, 2):
        if all(shared(a - step, c - step) for step in range(1, more + 1)):
            yield a - more, b, c - more, d
        if all(shared(b + step, d + step) for step in range(more)):
            yield a, b + more, c, d + more


def _variants(find: str, write: str) -> Iterator[tuple[str, str]]:
    found, written = NUMBER.findall(find), NUMBER.findall(write)
    if found and len(found) == len(written) <= 9:
        is_reordered = sorted(found) == sorted(written) and len(set(found)) == len(found)
        order = [found.index(one) for one in written] if is_reordered else list(range(len(found)))
        yield _slotted(find, list(range(len(found)))), _slotted(write, order)
        return
    yield find, write
    if find[:1].isupper() and write[:1].isupper() and find[1:].islower() and write[1:].islower():
        yield find.lower(), write.lower()  # a common word, which may have begun the value
    if re.fullmatch(f"[{UNSPACED}]+", find + write):  # no spaces show where the word ends
        start = Prefix.similarity(find, write)
        end = Postfix.similarity(find[start:], write[start:])
        if len(find) - start - end >= 2:
            yield find[start : len(find) - end], write[start : len(write) - end]


def _slotted(text: str, order: list[int]) -> str:
    slots = iter(order)
    return NUMBER.sub(lambda _: f"{{{next(slots) + 1}}}", text)


def observations_on(rule: Rule, field: str, examples: Iterable[Example]) -> list[Observation]:
    return [mark for example in examples if (mark := observation_of(rule, field, example))]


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
        state = state_of(rule, observations_on(rule, field, examples))
        # A "Vase" that is corrected now to "Bowl" and now to "Jar" is a wrong answer, and no disliked word.
        is_consistent = len(support[rule]) >= _CONSISTENT * len(touched)
        if state is State.IN_USE or (state is State.SUGGESTED and is_consistent):
            kept.append(rule)
    return kept[len(known) :]


def _is_needed(rule: Rule, field: str, correction: Example, kept: Sequence[Rule]) -> bool:
    fitting = [one for one in kept if bears_out(one, field, correction.shown, correction.settled)]
    return bears_out(rule, field, apply_rules(fitting, field, correction.shown)[0], correction.settled)
