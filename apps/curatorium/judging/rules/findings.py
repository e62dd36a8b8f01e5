"""What a rule finds, and how findings about several references or several answers add up."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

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
        reason = f"It hedges: one of its {len(findings)} answers does not fit {quoted(top.reference)}."
        return Finding(Label.PARTIAL, reason, top.reference)
    reason = f"It hedges across {len(findings)} answers, and {wrong} do not fit {quoted(top.reference)}."
    return Finding(Label.INCORRECT, reason, top.reference)
