"""A run's score on a snapshot's test split, against the values as they were frozen."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

from django.db.models import Q

from curatorium.catalog.fields import FIELDS
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.datasets.snapshots.reading import read_rows
from curatorium.ingest.offers import SOURCE_TASK
from curatorium.jobs.actions import start_job
from curatorium.jobs.models import Job, Queue
from curatorium.judging.actions import PROPOSALS_PER_CHUNK
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import as_stored
from curatorium.judging.rules import settle
from curatorium.proposals.models import VQA, Proposal, Run
from curatorium.scoring.metrics import Mark, Scores
from curatorium.scoring.pairs import SLICES, PairReport
from curatorium.scoring.queries import UNPLACED, Report
from curatorium.terms.text import fold

JUDGE_FROZEN = "judge frozen"


@dataclass
class FrozenReport:
    snapshot: Snapshot
    report: Report | PairReport
    unanswered: int = 0  # test rows for which the run has no proposal
    waiting: list[list[Any]] = field(default_factory=list)  # a proposal's id and its case, for the judge

    @property
    def overall(self) -> Scores:
        return self.report.overall

    def as_json(self) -> dict[str, Any]:
        about = {
            "snapshot": self.snapshot.name,
            "digest": self.snapshot.digest,
            "unanswered": self.unanswered,
        }
        return self.report.as_json() | about


def report_on_snapshot(run: Run, snapshot: Snapshot) -> FrozenReport:
    if run.task == SOURCE_TASK:
        raise Refused(f"“{run}” holds changes in the source, and no model's proposals, so it is not scored.")
    report = PairReport(run) if run.task == VQA else Report(run, [], Scores(), {})
    frozen, regions = FrozenReport(snapshot, report), defaultdict[str, Scores](Scores)
    for _, group in groupby(_marked(frozen, run), lambda marked: marked[0].object_id):
        rows, marks = zip(*group, strict=True)
        report.overall.add_object(marks)
        regions[rows[0].region or UNPLACED].add_object(marks)
    if not report.overall.outcomes:
        raise Refused(f"{run} has answered nothing in the test split of “{snapshot}”.")
    if isinstance(report, Report):
        report.fields.extend(
            one for one in FIELDS.values() if one.standard or one.name in report.overall.outcomes
        )
        report.regions.update(sorted(regions.items(), key=lambda one: (one[0] == UNPLACED, one[0])))
    return frozen


def _marked(frozen: FrozenReport, run: Run) -> Iterator[tuple[Row, Mark]]:
    tests = (row for row in read_rows(frozen.snapshot, "test") if bool(row.pair_id) == (run.task == VQA))
    for rows in batches(tests, 500):
        wanted = Q(object__in={row.object_id for row in rows})
        proposals = {(p.object_id, p.field, p.pair_id): p for p in run.proposals.filter(wanted)}
        verdicts = defaultdict(list)
        for verdict in (
            Verdict.objects.filter(proposal__in=run.proposals.filter(wanted))
            .exclude(label=FAILED)
            .order_by("pk")
        ):
            verdicts[verdict.proposal_id].append(verdict)
        for row in rows:
            if not (proposal := proposals.get((row.object_id, row.field or VQA, row.pair_id))):
                frozen.unanswered += 1
                continue
            case = _case(row, proposal)
            outcome = _outcome(proposal, case, verdicts[proposal.pk])
            if outcome == "unjudged":
                frozen.waiting.append([proposal.pk, asdict(case)])
            if isinstance(frozen.report, PairReport):
                _slice(frozen.report, row, outcome)
            yield row, Mark(proposal.field, outcome)


def _case(row: Row, proposal: Proposal) -> Case:
    references = tuple(Reference(*one) for one in row.references)
    if not row.pair_id:
        return Case(row.field, proposal.value, references)
    # An answer to a question that was reworded in between has nothing to be held against.
    question = proposal.evidence["question"]
    return Case(VQA, proposal.value, references * (fold(question) == fold(row.asked)), question, row.language)


def _outcome(proposal: Proposal, case: Case, verdicts: list[Verdict]) -> str:
    if proposal.status == Proposal.Status.FAILED:
        return "failed"
    if not case.references:
        return Label.NO_REFERENCE
    if proposal.status == Proposal.Status.ABSTAINED:
        return "abstained"
    # The earliest that fits, so that judging again later does not move the score.
    fitting = (one for one in verdicts if one.references == as_stored(case.references))
    ruling = next(fitting, None) or settle(case)
    return ruling.label if ruling else "unjudged"


def _slice(report: PairReport, row: Row, outcome: str) -> None:
    values = (row.language, row.country, row.kind, row.subject, "reviewed" if row.reviewers else "unreviewed")
    for name, value in zip(SLICES, values, strict=True):
        report.outcomes[name][value][outcome] += 1


def judge_waiting_cases(frozen: FrozenReport) -> Job:
    return start_job(
        JUDGE_FROZEN, Queue.MODELS, {}, None, items=frozen.waiting, chunk_size=PROPOSALS_PER_CHUNK
    )
