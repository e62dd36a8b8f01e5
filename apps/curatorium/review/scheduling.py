"""Setting auto-accept going when there may be something new for it."""

from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Chunk, Queue
from curatorium.review.policy import house_rules

POLICY_JOB = "auto_accept"


def wake_policy() -> None:
    if house_rules().required_precision is None:
        return
    if not Chunk.objects.filter(job__kind=POLICY_JOB, held=False, lease="").exists():
        start_job(POLICY_JOB, Queue.FILES, {}, None)
