from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from django.db import transaction

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.inference.proposals.confirmations import check_may_judge
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL, VQA, Proposal, Run
from curatorium.judging.calibration import Thresholds
from curatorium.judging.cases import Case, Label, Ruling
from curatorium.judging.models import FAILED, Calibration, Judging, Verdict
from curatorium.judging.queries import as_stored, awaiting_verdict, ids_awaiting_verdict
from curatorium.judging.rules import settle
from curatorium.judging.support import weigh_gap
from curatorium.terms.text import storable

PROPOSALS_PER_CHUNK = 40


def start_judging(run: Run, by: User | None) -> Job:
    """Judge whatever has no verdict, or has one on values that the catalogue has since changed."""
    if by:
        by.require(Permission.PROPOSE)
    if run.task in TASKS_WITHOUT_MODEL:
        raise Refused(Message("“%(run)s” holds no model's proposals, so it is not judged.", run=run))
    items = list(ids_awaiting_verdict(run))
    return start_judging_job(run, "judge", items, by)


def start_judging_job(run: Run, kind: str, items: Sequence[int], by: User | None) -> Job:
    check_may_judge(run.collection_id, run.memory_from_id)
    with transaction.atomic():
        for earlier in run.judgings.filter(job__state=Job.State.RUNNING):
            stop(earlier.job, Job.State.CANCELLED)
        job = start_job(kind, Queue.MODELS, {}, by, items=items, chunk_size=PROPOSALS_PER_CHUNK)
        Judging.objects.create(run=run, job=job)
    return job


def draft_verdict(proposal: Proposal, case: Case, ruling: Ruling, model: str) -> Verdict:
    is_gap = ruling.label is Label.NO_REFERENCE and proposal.field != VQA
    support, ruling = weigh_gap(proposal, case, ruling) if is_gap else ("", ruling)
    return Verdict(
        proposal=proposal,
        references=as_stored(case.references),
        label=ruling.label,
        reason=storable(ruling.reason),
        support=support,
        suggestion=ruling.suggestion,
        contradiction=ruling.contradiction,
        judged_by=model if ruling.method == "model" else "",
        margin=ruling.margin,
    )


def verdicts_by_rule(proposals: Iterable[Proposal]) -> list[Verdict]:
    """Unsaved, for those that await one and need no model."""
    rulings = ((proposal, case, settle(case)) for proposal, case in awaiting_verdict(proposals))
    return [draft_verdict(proposal, case, ruling, "") for proposal, case, ruling in rulings if ruling]


def draft_failure(proposal: Proposal, reason: str) -> Verdict:
    return Verdict(proposal=proposal, references=[], label=FAILED, reason=storable(reason))


@transaction.atomic
def record_verdicts(verdicts: Sequence[Verdict]) -> None:
    ids = [verdict.proposal_id for verdict in verdicts]
    Verdict.objects.filter(proposal__in=ids, current=True).update(current=False)
    Verdict.objects.bulk_create(verdicts, ignore_conflicts=True)  # another worker may have just judged it


def record_calibration(model: str, thresholds: Mapping[str, Thresholds], basis: str) -> Calibration:
    stored = {kind: asdict(pair) for kind, pair in thresholds.items()}
    return Calibration.objects.create(model=model, thresholds=stored, basis=basis)
