"""How a command waits for a job: with a progress bar, and doing the work itself if no worker will."""

import time
from contextlib import suppress

from tqdm import tqdm

from curatorium.jobs import actions
from curatorium.jobs.leases import beating, free_chunks_of, take
from curatorium.jobs.models import Job
from curatorium.jobs.queries import lacks_worker
from curatorium.jobs.working import work


def wait_for(job: Job, label: str, here: bool = False) -> None:
    """Return once the job is no longer running. Ctrl-C pauses it."""
    with tqdm(desc=label, total=job.total, unit="") as bar:

        def show() -> Job:
            now = Job.objects.get(pk=job.pk)
            bar.total = now.total
            bar.set_postfix_str(now.warning.rpartition("\n")[2][:90], refresh=False)
            bar.update(now.done - bar.n)
            return now

        def show_meanwhile() -> None:
            with suppress(Job.DoesNotExist):  # made in a transaction that this thread cannot see into
                show()

        try:
            with beating(show_meanwhile):
                while (now := show()).is_running:
                    lease = take(free_chunks_of(job)) if here or lacks_worker(now) else None
                    if lease:
                        work(lease)
                    else:
                        time.sleep(0.1)
        except KeyboardInterrupt:
            actions.stop(job, Job.State.PAUSED)
            raise
    job.refresh_from_db()
