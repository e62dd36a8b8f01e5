"""Asking a language model for the rule behind corrections that no pattern accounts for."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from curatorium.learning.lessons.style.induction import LONGEST_PHRASE, keep
from curatorium.learning.lessons.style.rules import LONGEST_VALUE, Kind, Rule, apply_rules
from curatorium.learning.lessons.style.support import ENOUGH_OBJECTS, Example
from curatorium.terms.phrases import words_of
from curatorium.terms.text import storable

ANSWER_START = 'Each time, the reviewer replaced "'
_MOST_QUESTIONS, _CORRECTIONS_SHOWN = 12, 6
_REPLY = re.compile(r'([^"“”{}\n]+)["”]\s*(?:with|by|->|→)\s*["“]([^"“”{}\n]+)["”]')
Ask = Callable[[list[str]], list[str]]


def reflect(field: str, examples: Sequence[Example], known: Sequence[Rule], ask: Ask) -> list[Rule]:
    """Whatever the model says is held to the same test as a pattern."""
    questions = [_question(field, group) for group in _groups(field, examples, known)]
    offered = [rule for reply in (ask(questions) if questions else []) for rule in read_rules(reply)]
    return keep(field, examples, offered, known)


def read_rules(reply: str) -> list[Rule]:
    """The readings of what follows ANSWER_START. A closing full stop may be the sentence's."""
    match = _REPLY.match(storable(reply))
    if match is None or max(map(len, match.groups())) > LONGEST_PHRASE:
        return []
    find, write = (words.strip() for words in match.groups())
    readings = dict.fromkeys([write, write.rstrip(".,")])
    return [Rule(Kind.PHRASE, one, find) for one in readings if find and one and one != find]


def _groups(field: str, examples: Sequence[Example], known: Sequence[Rule]) -> list[tuple[Example, ...]]:
    """Corrections that took out the same word and put in the same word, commonest first."""
    by_change: defaultdict[tuple[str, str], dict[int, Example]] = defaultdict(dict)
    for one in examples:
        if max(len(one.shown), len(one.settled)) <= LONGEST_VALUE:
            old, new = set(words_of(apply_rules(known, field, one.shown)[0])), set(words_of(one.settled))
            for change in ((lost, gained) for lost in sorted(old - new) for gained in sorted(new - old)):
                by_change[change][one.object] = one
    repeated = sorted(
        (seen for seen in by_change.values() if len(seen) >= ENOUGH_OBJECTS), key=len, reverse=True
    )
    return list(dict.fromkeys(tuple(seen.values())[-_CORRECTIONS_SHOWN:] for seen in repeated))[
        :_MOST_QUESTIONS
    ]


def _question(field: str, group: Sequence[Example]) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    lines = "\n".join(f"{quoted(one.shown)} was corrected to {quoted(one.settled)}" for one in group)
    return (
        f"A museum's reviewer corrected the {field} of several objects:\n{lines}\n"
        "One change of wording is common to all of them. Which word or phrase was replaced, and with what?"
    )
