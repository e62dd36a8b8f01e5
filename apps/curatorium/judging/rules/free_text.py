"""Judging titles, materials and other free text by their words. What takes understanding is left open."""

import re
from collections.abc import Collection, Sequence

from rapidfuzz.distance import OSA

from curatorium.catalog import term_lists
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.core.translation import Message
from curatorium.judging.cases import Label
from curatorium.judging.rules.findings import Finding, best, quoted
from curatorium.judging.rules.wording import alternatives, listed_items, weighty_words

_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_SHORTEST_MISSPELT = 7
_LONGEST_ITEM = 3


def judge_phrasing(
    proposal: str, wordings: Sequence[str], field: str, echoed: Collection[str] = ()
) -> Finding | None:
    """`echoed` are words that mean nothing in the proposal, since it merely repeats them from a question."""
    if wordings[1:] and term_lists.is_list(field):  # it may give them all
        wordings = [*wordings, "; ".join(wordings)]
    findings = [_compare(proposal, wording, field, echoed) for wording in wordings]
    settled = [finding for finding in findings if finding]
    return best(settled) if settled else None


def same_words(one: Sequence[str], other: Sequence[str]) -> bool:
    return len(one) == len(other) > 0 and all(map(_same_word, one, other))


def _same_word(one: str, other: str) -> bool:
    if one == other:
        return True
    if not (one + other).isalpha() or min(len(one), len(other)) < 4:
        return False
    if one.removesuffix("s") == other.removesuffix("s"):
        return True
    # A letter added, lost or swapped with the next is a slip. A changed one makes "painter" of "printer".
    slipped = len(one) != len(other) or sorted(one) == sorted(other)
    return slipped and max(len(one), len(other)) >= _SHORTEST_MISSPELT and OSA.distance(one, other) == 1


def _compare(proposal: str, wording: str, field: str, echoed: Collection[str]) -> Finding | None:
    is_text = field_kind(field) is FieldKind.TEXT
    is_list = not is_text and field != "vqa"

    def words(text: str) -> list[str]:
        found = weighty_words(text, is_list=is_list)
        return sorted(found) if is_list else found

    theirs = words(wording)
    # A catalogue often adds a gloss in brackets: "Wine Jar (Guan)".
    forms = [theirs, words(_BRACKETED.sub(" ", wording))]
    forms += [found for gloss in _BRACKETED.findall(wording) if len(found := words(gloss)) > 1 and is_text]

    def matches(text: str) -> bool:
        ours = [word for word in words(text) if word not in echoed or word in theirs]
        return any(same_words(ours, form) for form in forms)

    if matches(proposal):
        return Finding(
            Label.CORRECT, Message("It says the same as %(wording)s.", wording=quoted(wording)), wording
        )
    offered = alternatives(proposal)
    items = listed_items(proposal)
    if len(offered) == 1 and len(items) > 2 and all(len(item.split()) <= _LONGEST_ITEM for item in items):
        offered = items
    if len(offered) > 1 and any(map(matches, offered)):
        lenient = len(offered) == 2 or (is_list and offered is items)
        reason = Message(
            "It gives %(count)s answers, of which one is %(wording)s.",
            count=len(offered),
            wording=quoted(wording),
        )
        return Finding(Label.PARTIAL if lenient else Label.INCORRECT, reason, wording)
    ours = words(proposal)
    if field != "vqa" and ours and set(ours) < set(theirs) and _is_worded_part(ours, theirs):
        return Finding(
            Label.PARTIAL, Message("It gives only part of %(wording)s.", wording=quoted(wording)), wording
        )
    return None


def _is_worded_part(ours: list[str], theirs: list[str]) -> bool:
    """Whether the proposal leaves out at least half. Less may be a mere subtitle, which takes judgement."""
    return len(ours) * 2 <= len(theirs) + 1 and max(map(len, ours)) > 2
