from typing import Any

from curatorium.jobs.kinds import handles
from curatorium.jobs.leases import Lease
from curatorium.jobs.models import Job
from curatorium.judging.actions import draft_failure, record_verdicts
from curatorium.proposals.models import Proposal
from curatorium_workers.verdicts import judge_proposals


def _set_aside(job: Job, items: list[Any], reason: str) -> None:
    record_verdicts([draft_failure(proposal, reason) for proposal in Proposal.objects.filter(pk__in=items)])


@handles("judge", _set_aside)
def judge(lease: Lease) -> None:
    judge_proposals(lease, Proposal.objects.filter(pk__in=lease.items))
