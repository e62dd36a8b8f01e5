"""Judging the answer to a question about an image, by the kind of answer that the reference is."""

from collections.abc import Sequence

from curatorium.inference.judging.cases import Label, Reference
from curatorium.inference.judging.rules.choices import judge_choice, judge_number, judge_yes_or_no
from curatorium.inference.judging.rules.findings import Finding, best_or_open
from curatorium.inference.judging.rules.period import judge_period
from curatorium.inference.judging.rules.phrasing import judge_phrasing
from curatorium.inference.judging.rules.place import judge_place
from curatorium.terms.dates import read_dating
from curatorium.terms.phrases import words_of
from curatorium.terms.places import read_places

# The readers of dates and places stop at about this length, and what is not read cannot be called correct.
LONGEST_VALUE = 400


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
        _as_place(proposal, wording, echoed)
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
