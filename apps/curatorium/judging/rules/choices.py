"""Judging the answer to a question, by its reference: an option, yes or no, a number, a place or a date."""

import re
from collections.abc import Sequence

from curatorium.catalog.vqa.wording import split_label, split_options
from curatorium.core.translation import Message, years_in_words
from curatorium.judging.cases import Label, Reference
from curatorium.judging.rules.findings import Finding, best_or_open, quoted, with_and
from curatorium.judging.rules.free_text import judge_phrasing
from curatorium.judging.rules.period import judge_period
from curatorium.judging.rules.place import judge_place
from curatorium.judging.rules.wording import NUMBERS, YES_OR_NO, alternatives, asks_when, weighty_words
from curatorium.terms.dates import read_dating
from curatorium.terms.options import LETTERS, chosen_options, read_option, without_tags
from curatorium.terms.phrases import ascii_digits, words_of
from curatorium.terms.places import read_places
from curatorium.terms.text import fold

_MOST_OPTIONS = 8
_PAUSE = re.compile(r"[,.;:!。、،।–—](?! ?\d)| - ")  # "No. 5" denies nothing
_SCALING = {"more", "less", "fewer", "over", "under", "least", "most", "hundred", "thousand", "million", "万"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_AGENT = re.compile(r"(?<=\d) by\b")  # "built in 1602 by a shogun" is not "by 1602"
# The readers of dates and places stop at about this length, and what is not read cannot be called correct.
LONGEST_VALUE = 400


def judge_choice(proposal: str, wording: str, question: str) -> Finding | None:
    stem, options = split_options(question)
    labels = _labels(question[len(stem) :], len(options))
    if not options:
        if re.match(r"\w\. +\w", wording):  # "A. Dürer" is a name
            return None
        options, labels = ("",) * _MOST_OPTIONS, LETTERS
    if (right := read_option(wording, options, stem, labels)) is None:
        return None
    if not (chosen := chosen_options(proposal, options, stem, labels)):
        return None
    if chosen == {right}:
        return Finding(
            Label.CORRECT, Message("It chooses the right option, %(option)s.", option=labels[right]), wording
        )
    listed = with_and(labels[at] for at in sorted(chosen))
    return Finding(
        Label.INCORRECT,
        Message(
            "It chooses %(chosen)s, but the right option is %(option)s.", chosen=listed, option=labels[right]
        ),
        wording,
    )


def _labels(listing: str, count: int) -> str:
    """What numbers the options: the letters of any alphabet, or figures."""
    labels = ""
    for label in re.findall(r"(?<!\w)(\w)[)）．、：.:]", listing):
        if split_label(label)[0] == len(labels):
            labels += label.upper()
    return labels + LETTERS[len(labels) : count]


def yes_or_no(text: str) -> set[str]:
    """What the text says of a statement: nothing, one of "yes" and "no", or both."""
    text = without_tags(text)
    clauses = [words_of(clause) for clause in _PAUSE.split(fold(text))]
    said = [
        YES_OR_NO.get(words) or YES_OR_NO.get(weighty_words(" ".join(words))) for words in clauses if words
    ]
    if said and said[0]:
        return {one for one in said if one}
    pieces = [meaning for _, meaning in YES_OR_NO.scan(words_of(text))]
    both = {meaning for meaning in pieces if meaning}
    return both if len(both) == 2 and len(pieces) <= 4 else set()


def judge_yes_or_no(proposal: str, wording: str) -> Finding | None:
    expected, given = yes_or_no(wording), yes_or_no(proposal)
    if len(expected) != 1 or not given:
        return None
    if given == expected:
        return Finding(
            Label.CORRECT,
            Message("It answers as the reference does: %(wording)s.", wording=quoted(wording)),
            wording,
        )
    if len(given) > 1:
        reason = Message("It answers both yes and no; the reference is %(wording)s.", wording=quoted(wording))
    else:
        reason = Message(
            "It gives the opposite answer; the reference is %(wording)s.", wording=quoted(wording)
        )
    return Finding(Label.INCORRECT, reason, wording)


def _quantities(text: str) -> tuple[list[str], list[str]]:
    """The numbers in a text, in figures, and its other words."""
    plain = ascii_digits(fold(text))
    numbers = [re.sub(r"[.,](?=\d{3}\b)", "", found).replace(",", ".") for found in _NUMBER.findall(plain)]
    pieces = list(NUMBERS.scan(weighty_words(_NUMBER.sub(" ", plain))))
    return numbers + [value for _, value in pieces if value], [
        piece[0] for piece, value in pieces if not value
    ]


def judge_number(proposal: str, wording: str, echoed: set[str]) -> Finding | None:
    """For references that are a number. Another unit, or a long sentence, is left to the model."""
    (expected, their_words), (given, our_words) = _quantities(wording), _quantities(proposal)
    units = set(their_words) - echoed
    others = set(our_words) - echoed - units - {"there", "or"}
    if len(expected) != 1 or not given or len(units) > 1:
        return None
    in_figures = len(_NUMBER.findall(proposal)) == len(given)
    if len(given) > 1 and not in_figures and len(alternatives(proposal)) == 1:
        return None  # one number in several words: "二十"
    if others and (units or not in_figures or len(given) > 1 or len(others) > 3 or others & _SCALING):
        return None
    if set(given) == set(expected):
        return Finding(
            Label.CORRECT,
            Message("It gives the same number as %(wording)s.", wording=quoted(wording)),
            wording,
        )
    return Finding(
        Label.INCORRECT,
        Message(
            "It gives %(given)s, but the reference is %(wording)s.",
            given=with_and(given[:5]),
            wording=quoted(wording),
        ),
        wording,
    )


def judge_answer(proposal: str, references: Sequence[Reference], question: str) -> Finding | None:
    return best_or_open([_compare(proposal, reference.wording, question) for reference in references])


def _compare(proposal: str, wording: str, question: str) -> Finding | None:
    echoed = set(words_of(question))
    if closed := judge_choice(proposal, wording, question) or judge_yes_or_no(proposal, wording):
        return closed
    # Among options that the question lists, repeating its words is the whole answer.
    offers_choice = set(words_of(wording)) <= echoed
    worded = judge_phrasing(proposal, [wording], "vqa", () if offers_choice else echoed)
    if len(proposal) > LONGEST_VALUE or (worded and worded.label is Label.CORRECT):
        return worded
    return (
        (_as_year(proposal, wording) if asks_when(question) else None)
        or _as_place(proposal, wording, echoed)
        or _as_date(proposal, wording, echoed)
        or judge_number(proposal, wording, echoed)
        or worded
    )


def _as_place(proposal: str, wording: str, echoed: set[str]) -> Finding | None:
    known, proposed = read_places(wording), read_places(proposal)
    if not known.places or not proposed.places or set(known.unread) - echoed:
        return None
    # In a sentence, a second place need not be a hedge, nor a lone one the answer: "a Paris fashion".
    if set(proposed.unread) - echoed and (
        len(proposed.narrowest) > 1 or proposed.narrowest != known.narrowest
    ):
        return None
    if any(set(words_of(place.name)) <= echoed for place in proposed.narrowest) and proposed.unread:
        return None
    return judge_place(proposal, [wording], None, echoed)


def _as_year(proposal: str, wording: str) -> Finding | None:
    """Asked when, a sentence that holds one year says that year, whatever its other words."""
    known, proposed = (read_dating(_AGENT.sub("", text)) for text in (wording, proposal))
    if not (known and proposed and (known.unread or proposed.unread)):
        return None
    for one in (known, proposed):
        if one.years.length > 1 or one.dates[1:] or one.asides or one.open_before or one.open_after:
            return None
    ours, theirs = years_in_words(proposed.years), quoted(wording)
    if known.years == proposed.years:
        return Finding(
            Label.CORRECT,
            Message("It gives the same year, %(year)s, as %(wording)s.", year=ours, wording=theirs),
            wording,
        )
    return Finding(
        Label.INCORRECT,
        Message("It gives %(given)s, but the reference is %(wording)s.", given=ours, wording=theirs),
        wording,
    )


def _as_date(proposal: str, wording: str, echoed: set[str]) -> Finding | None:
    known, proposed = read_dating(wording), read_dating(proposal)
    if not known or not proposed or set(known.unread) - echoed:
        return None
    if wording.strip(" .").isdecimal() and (known.years.end < 1000 or echoed & {"many", "much"}):
        return None  # a count
    if (known.periods or proposed.periods) and known.periods != proposed.periods:
        return None  # "Baroque" may be a style, and "Ming" a ware
    if set(proposed.unread) - echoed and len(proposed.dates) > 1:
        return None
    finding = judge_period(proposal, [Reference(wording)], exactly=True)
    if finding and known.years.length == proposed.years.length == 1 and known.years != proposed.years:
        return finding._replace(label=Label.INCORRECT)  # asked for a year, there is no near miss
    return finding
