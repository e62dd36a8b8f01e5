"""How an answer fared, from its raw reply alone, so that it can be read again without the model."""

from curatorium.evaluation.benchmarks.models import Answer, Benchmark
from curatorium.evaluation.benchmarks.probe.countries import name_of
from curatorium.evaluation.benchmarks.probe.naming import read_country
from curatorium.evaluation.benchmarks.replies import abstains, read_truth
from curatorium.terms.options import read_option

OUTCOMES = {
    "correct": "Right",
    "incorrect": "Wrong",
    "unreadable": "Unreadable",
    "abstained": "Abstained",
    "failed": "Failed",
}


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
