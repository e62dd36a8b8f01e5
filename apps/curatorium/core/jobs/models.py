from django.conf import settings
from django.db import models
from django.utils import timezone

from curatorium.core.message_field import MessageField
from curatorium.core.translation import Message


class Queue(models.TextChoices):
    FILES = "files", Message("Files")  # imports and exports, which must not wait behind a model
    MODELS = "models", Message("Models")


class Job(models.Model):
    class State(models.TextChoices):
        RUNNING = "running", Message("Running")
        PAUSED = "paused", Message("Paused")
        DONE = "done", Message("Done")
        FAILED = "failed", Message("Failed")
        CANCELLED = "cancelled", Message("Cancelled")

    kind = models.CharField(max_length=40)
    params = models.JSONField(default=dict)
    state = models.CharField(max_length=12, choices=State.choices, default=State.RUNNING)
    total = models.BigIntegerField(null=True)
    done = models.BigIntegerField(default=0)
    # Of the requests or items that a job goes on past. See Lease.count.
    succeeded = models.BigIntegerField(default=0)
    failed = models.BigIntegerField(default=0)
    failure = MessageField(blank=True)  # the latest cause
    error = MessageField(blank=True)
    warning = MessageField(blank=True)
    activity = MessageField(blank=True)  # see core.activity
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    # When work last began and how much was done by then, so that a pause does not spoil the estimate.
    paced_from = models.DateTimeField(null=True)
    paced_done = models.BigIntegerField(default=0)
    # The latest interruption that the job outlived, or is waiting out.
    trouble = MessageField(blank=True)
    trouble_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True, db_index=True)
    delays = models.IntegerField(default=0)  # since it last finished a chunk

    @property
    def is_running(self) -> bool:
        return self.state == Job.State.RUNNING

    @property
    def is_changing(self) -> bool:
        """Whether a page that shows this should look again. A paused job finishes the chunks in hand."""
        if self.state != Job.State.PAUSED:
            return self.is_running
        in_hand = models.Q(chunks__free_at__gt=timezone.now(), chunks__lease__gt="")
        moved_on = ~models.Q(state=self.state, done=self.done)
        return Job.objects.filter(in_hand | moved_on, pk=self.pk).exists()

    @property
    def all_failed(self) -> bool:
        """It ran to its end, and has nothing to show for it."""
        return self.state == Job.State.DONE and not self.succeeded and self.failed >= max(self.done, 1)

    def get_state_display(self) -> str:  # type: ignore[no-redef]
        return str(Job.State(Job.State.FAILED if self.all_failed else self.state).label)

    @property
    def seconds_left(self) -> float | None:
        if not (self.is_running and self.total and self.paced_from and self.done > self.paced_done):
            return None
        each = (timezone.now() - self.paced_from).total_seconds() / (self.done - self.paced_done)
        return each * max(0, self.total - self.done)


class Chunk(models.Model):
    """A piece of a job that is still to do. Finishing it deletes it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    queue = models.CharField(max_length=12, choices=Queue.choices)
    # Lowest first. Each job counts from 0, so a small job never waits for the whole of a large one.
    turn = models.BigIntegerField()
    items = models.JSONField(default=list)
    held = models.BooleanField(default=False)  # its job is not running, or waits out some trouble
    free_at = models.DateTimeField(default=timezone.now)  # when its lease runs out
    lease = models.CharField(max_length=32, blank=True)
    worker = models.CharField(max_length=300, blank=True)
    attempts = models.IntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["queue", "turn"], condition=models.Q(held=False), name="chunk_turn")]


class Worker(models.Model):
    """A worker's last sign of life on one queue."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=12, choices=Queue.choices)
    seen = models.DateTimeField()
    fits_pangea = models.BooleanField(default=False)  # for pages, which may be served where no GPU is

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="worker_once_per_queue")]
