"""What a rule finds, and how findings about several references or several answers add up."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from curatorium.core.translation import Message
from curatorium.judging.cases import Label

WORST_FIRST = [Label.INCORRECT, Label.UNSURE, Label.PARTIAL, Label.CORRECT]
_LONGEST_QUOTATION = 120


class Finding(NamedTuple):
    label: Label
    reason: str
    reference: str


def quoted(text: str) -> str:
    plain = " ".join(text.split())
    return f"“{plain[:_LONGEST_QUOTATION]}…”" if len(plain) > _LONGEST_QUOTATION else f"“{plain}”"


def with_and(items: Iterable[str]) -> str:
    return reduce(
        lambda first, second: Message("%(first)s and %(second)s", first=first, second=second), items
    )


def _rank(finding: Finding) -> int:
    return WORST_FIRST.index(finding.label)


def best(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=_rank)


def best_or_open(findings: Sequence[Finding | None]) -> Finding | None:
    """Any one reference will do, so one that the rules cannot read keeps a wrong answer open."""
    settled = [finding for finding in findings if finding]
    if not settled or (None in findings and best(settled).label is Label.INCORRECT):
        return None
    return best(settled)


def weigh_answers(findings: Sequence[Finding]) -> Finding:
    """The finding on a proposal that gives several answers: each of them must be right."""
    top = best(findings)
    wrong = sum(finding.label is Label.INCORRECT for finding in findings)
    if wrong in (0, len(findings)):
        return min(findings, key=_rank)
    if wrong == 1:
        reason = Message(
            "It hedges: one of its %(count)s answers does not fit %(wording)s.",
            count=len(findings),
            wording=quoted(top.reference),
        )
        return Finding(Label.PARTIAL, reason, top.reference)
    reason = Message(
        "It hedges across %(count)s answers, and %(wrong)s do not fit %(wording)s.",
        count=len(findings),
        wrong=wrong,
        wording=quoted(top.reference),
    )
    return Finding(Label.INCORRECT, reason, top.reference)
