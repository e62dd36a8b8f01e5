"""How an answer fared, from its raw reply alone, so that it can be read again without the model."""

import re

from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.models import Answer, Benchmark
from curatorium.evaluation.benchmarks.probe.countries import name_of
from curatorium.evaluation.benchmarks.probe.naming import read_country
from curatorium.inference.proposals.answers import cannot_tell
from curatorium.judging.rules.choices import yes_or_no
from curatorium.judging.rules.wording import stock_phrase
from curatorium.terms.options import LEAD_IN_WORDS, has_letter, plain, read_option
from curatorium.terms.phrases import words_of

TRUTH = ("false", "true")  # MaRVL's options, in its order
_LABELLED = re.compile(r":|(?<=\b[abAB])[.)]")
OUTCOMES = {
    "correct": Message("Right"),
    "incorrect": Message("Wrong"),
    "unreadable": Message("Unreadable"),
    "abstained": Message("Abstained"),
    "failed": Message("Failed"),
}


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


def mark(answer: Answer, benchmark: str) -> Answer:
    """Set `said` and `outcome`, unsaved."""
    answer.said = "" if answer.error else _said(answer, benchmark)
    if answer.error:
        answer.outcome = "failed"
    elif answer.said:
        answer.outcome = "correct" if answer.said == answer.expected else "incorrect"
    else:
        answer.outcome = "abstained" if abstains(answer.reply) else "unreadable"
    return answer


def _said(answer: Answer, benchmark: str) -> str:
    if not answer.options:
        return _country(answer)
    if benchmark == Benchmark.MARVL:
        at = read_truth(answer.reply)
    else:
        at = read_option(answer.reply, answer.options, answer.prompt.partition("\n")[0])
    return "" if at is None else answer.meanings[at]


def _country(answer: Answer) -> str:
    code = read_country(answer.reply, answer.language, answer.truncated)
    return name_of(code) if code else ""
