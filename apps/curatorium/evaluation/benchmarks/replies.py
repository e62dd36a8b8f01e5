"""Reading a reply to a true-or-false question, and one that declines to answer."""

import re

from curatorium.inference.judging.rules.choices import yes_or_no
from curatorium.inference.judging.rules.wording import stock_phrase
from curatorium.inference.proposals.answers import cannot_tell
from curatorium.terms.options import LEAD_IN_WORDS, has_letter, plain, read_option
from curatorium.terms.phrases import words_of

TRUTH = ("false", "true")  # MaRVL's options, in its order
_LABELLED = re.compile(r":|(?<=\b[abAB])[.)]")


def abstains(reply: str) -> bool:
    text = plain(reply)
    return cannot_tell(text) or stock_phrase(text) == "unknown"


def read_truth(reply: str) -> int | None:
    """The position in TRUTH. Yes and no count too, in many languages."""
    text = plain(reply)
    label, rest = _LABELLED.split(text, maxsplit=1) if _LABELLED.search(text) else ("", text)
    said = yes_or_no(rest if set(words_of(label)) <= LEAD_IN_WORDS | {"b"} else text)
    meant = {int(one == "yes") for one in said}
    if (option := read_option(text, TRUTH, "statement text hypothesis")) is not None:
        return option if meant <= {option} else None
    return meant.pop() if len(meant) == 1 and not has_letter(text, TRUTH) and not abstains(text) else None
