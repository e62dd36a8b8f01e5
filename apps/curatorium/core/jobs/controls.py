"""Pause, resume, cancel and retry, for anything that has a job: a run, an import, a training."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from django.db import transaction

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message

Owner = TypeVar("Owner")


class JobControls(Generic[Owner]):
    """What `by` can do to the job of `owner`. A command passes None, and may do everything.

    A subclass says what is particular to its kind of job. `{% progress %}` shows the buttons.
    """

    permission: ClassVar[Permission] = Permission.PROPOSE
    # The methods that `apply` will call. A subclass may list others of its own.
    allowed: ClassVar[Sequence[str]] = ("pause", "resume")
    parameter: ClassVar[str] = "action"  # the buttons' name in the form
    resume_label: ClassVar[str] = Message("Resume")
    retry_queue: ClassVar[Queue] = Queue.MODELS

    def __init__(self, owner: Owner, by: User | None) -> None:
        self.owner, self.by = owner, by

    @property
    def job(self) -> Job | None:
        return self.owner.job  # type: ignore[attr-defined]

    def before_restart(self) -> None:
        """Called before a failed job is resumed, and before failures are retried."""

    def take_failures(self) -> Sequence[Any]:
        """Delete the record of the failures that can be retried, and give their items."""
        return []

    def chunk_size(self, count: int) -> int:
        """How many of `count` retried items go into a chunk."""
        return 8

    def apply(self, action: str) -> None:
        if action not in self.allowed:
            raise Refused(Message("It can only be told to %(actions)s.", actions=", ".join(self.allowed)))
        getattr(self, action)()

    def locked_job(self) -> Job:
        """The job as it stands now, kept so until the transaction ends."""
        if self.by:
            self.by.require(self.permission)
        if (job := self.job) is None:
            raise Refused(
                Message("“%(name)s” was read from a file, so there is nothing to run here.", name=self.owner)
            )
        job.refresh_from_db(from_queryset=Job.objects.select_for_update())
        return job

    @transaction.atomic
    def pause(self) -> None:
        """The items that a worker has in hand are finished first."""
        actions.stop(self.locked_job(), Job.State.PAUSED)

    @transaction.atomic
    def cancel(self) -> None:
        actions.stop(self.locked_job(), Job.State.CANCELLED)

    @transaction.atomic
    def resume(self) -> None:
        if (job := self.locked_job()).state == Job.State.FAILED:
            self.before_restart()
        actions.resume(job)

    @transaction.atomic
    def retry(self) -> None:
        """Do again whatever failed. What succeeded stays as it is."""
        if (job := self.locked_job()).state != Job.State.DONE:
            raise Refused(
                Message(
                    "%(name)s is %(state)s. Its failures can be retried once it has run to its end.",
                    name=self.owner,
                    state=Job.State(job.state).label.lower(),
                )
            )
        if not (items := self.take_failures()):
            raise Refused(Message("%(name)s has no failure that can be retried.", name=self.owner))
        self.before_restart()
        actions.add_items(job, self.retry_queue, items, self.chunk_size(len(items)), again=True)

    def buttons(self) -> dict[str, str]:
        """The label of each action that applies now."""
        if (job := self.job) is None or (self.by and self.permission not in self.by.may):
            return {}
        is_done = job.state == Job.State.DONE
        labels = {
            "pause": job.is_running and Message("Pause"),
            "resume": not job.is_running and not is_done and self.resume_label,
            "cancel": job.state in (Job.State.RUNNING, Job.State.PAUSED) and Message("Cancel the rest"),
            "retry": is_done and job.failed > 0 and Message("Retry the failures"),
        }
        return {action: label for action, label in labels.items() if label and action in self.allowed}
