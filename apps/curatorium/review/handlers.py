from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.review.auto_accept import WITHDRAWAL_JOB, apply_policy, policy_submissions
from curatorium.review.decisions import AUTO_ACCEPT_JOB
from curatorium.review.undo import undo


@handles(AUTO_ACCEPT_JOB)
def auto_accept(lease: Lease) -> None:
    apply_policy(lease.checkpoint)


@handles(WITHDRAWAL_JOB)
def withdraw(lease: Lease) -> None:
    assert lease.job.started_by
    done = lease.job.done
    while submission := policy_submissions().first():
        done += submission.decisions.count()
        with lease.checkpoint(done=done):
            undo(lease.job.started_by, submission)
