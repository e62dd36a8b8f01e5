"""Scores of a run that answered pairs. The reference is each pair's answer as it now stands."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from curatorium.accounts.models import User
from curatorium.core.statistics import Share
from curatorium.proposals.models import VQA, Proposal, Run
from curatorium.scoring.metrics import SCORED, Mark, Scores
from curatorium.vqa.models import APPROVED, Status
from curatorium.vqa.queries import works_in
from curatorium.workbench.comparing import Answer, answers_in

SLICES = ("languages", "countries", "kinds", "properties", "references")


@dataclass
class PairReport:
    run: Run
    overall: Scores = field(default_factory=Scores)
    outcomes: dict[str, defaultdict[str, Counter[str]]] = field(
        default_factory=lambda: {name: defaultdict(Counter) for name in SLICES}
    )

    def accuracies(self, slice: str) -> dict[str, Share]:
        """Lowest first."""
        shares = {
            value: Share(counts["correct"], sum(counts[outcome] for outcome in SCORED))
            for value, counts in sorted(self.outcomes[slice].items())
        }
        return dict(sorted((one for one in shares.items() if one[1].n), key=lambda one: one[1].value or 0))

    def as_json(self) -> dict[str, Any]:
        slices = {
            name: {
                value: {"accuracy": share.value, "n": share.n, "interval": share.interval}
                for value, share in self.accuracies(name).items()
            }
            for name in SLICES
        }
        return {
            "run": str(self.run.pk),
            "model": self.run.model_name,
            **self.overall.as_json([VQA]),
            **slices,
        }


def report_on_pairs(run: Run, user: User | None = None) -> PairReport:
    report = PairReport(run)
    answers = (
        one for one in answers_in(run.proposals.order_by("object")) if works_in(user, one.pair.language)
    )
    for _, of_object in groupby(answers, lambda answer: answer.pair.object_id):
        marks = []
        for answer in of_object:
            pair, outcome = answer.pair, _outcome(answer)
            reference = "reviewed" if pair.status in APPROVED else "unreviewed"
            values = (pair.language, pair.shelf.country, pair.kind, pair.property, reference)
            for name, value in zip(SLICES, values, strict=True):
                report.outcomes[name][value][outcome] += 1
            marks.append(Mark(VQA, outcome))
        report.overall.add_object(marks)
    return report


def _outcome(answer: Answer) -> str:
    if answer.proposal.status == Proposal.Status.FAILED:
        return "failed"
    if answer.pair.status == Status.REJECTED or answer.is_outdated:
        return "no_reference"
    if answer.proposal.status == Proposal.Status.ABSTAINED:
        return "abstained"
    return verdict.label if (verdict := answer.verdict) else "unjudged"
