import time

from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease, free_chunks_of, take
from curatorium.core.jobs.models import Job
from curatorium.core.jobs.working import work
from curatorium.evaluation.scoring.actions import SCORE_RUN
from curatorium.evaluation.scoring.models import Scoring
from curatorium.evaluation.scoring.runs import score_run


@handles(SCORE_RUN)
def score(lease: Lease) -> None:
    def help_with(judging: Job) -> None:
        """This may be the only worker, so it cannot just wait."""
        while (now := Job.objects.get(pk=judging.pk)).is_running:
            lease.report(done=now.done, total=now.total)
            if chunk := take(free_chunks_of(judging)):
                work(chunk)
            else:
                time.sleep(0.5)

    record = Scoring.objects.get(job=lease.job)
    record.score = score_run(record.run, record.snapshot, lease.job.started_by, help_with)
    with lease.checkpoint():
        record.save(update_fields=["score"])
