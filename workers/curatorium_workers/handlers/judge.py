from typing import Any

from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.judging.actions import draft_failure, record_verdicts
from curatorium.review.enqueue import after_judging
from curatorium_workers.asking import asks_about, chunk_of_proposals
from curatorium_workers.verdicts import judge_proposals


def fail_verdicts(job: Job, items: list[Any], reason: str) -> None:
    record_verdicts([draft_failure(proposal, reason) for proposal in Proposal.objects.filter(pk__in=items)])


@handles("judge", fail_verdicts)
@asks_about(chunk_of_proposals)
def judge(lease: Lease) -> None:
    proposals = Proposal.objects.filter(pk__in=lease.items)
    judge_proposals(lease, proposals)
    with lease.checkpoint():
        for run in Run.objects.filter(pk__in=proposals.values("run")):
            after_judging(run, proposals.values_list("object", flat=True))
