from django.conf import settings
from django.db import models

from curatorium.catalog.models import Collection, Object
from curatorium.judging.models import Verdict
from curatorium.proposals.models import Proposal, Run


class Action(models.TextChoices):
    ACCEPT = "accept"
    CORRECT = "correct"
    KEEP = "keep"  # the catalogue stands
    REJECT = "reject"
    CANNOT_TELL = "cannot_tell", "Cannot tell"


class Item(models.Model):
    """One object, with one run's proposals for it, in the queue."""

    class State(models.TextChoices):
        OPEN = "open"
        PARTLY = "partly"  # a reviewer left some proposals undecided
        DONE = "done"

    run = models.ForeignKey(Run, models.PROTECT, related_name="items", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="items")
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State.choices, default=State.OPEN)
    reserved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reserved_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "object"], name="item_once")]
        indexes = [
            models.Index(fields=["collection", "state", "id"], name="queue_of_collection"),
            models.Index(fields=["state", "id"], name="queue"),
        ]


class Submission(models.Model):
    """Decisions that are made, and undone, together. An undo is a submission that names another."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="submissions")
    policy = models.CharField(max_length=100, blank=True)  # in place of a person
    request_key = models.CharField(max_length=200)
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "request_key"], name="request_once")]


class Decision(models.Model):
    """Never changed or deleted. It stands until its submission is undone."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="decisions")
    object = models.ForeignKey(Object, models.PROTECT, related_name="decisions")
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="decisions")
    proposal = models.ForeignKey(Proposal, models.PROTECT, null=True, related_name="decisions")
    verdict = models.ForeignKey(Verdict, models.PROTECT, null=True, related_name="decisions")  # at the time
    field = models.CharField(max_length=20)
    action = models.CharField(max_length=12, choices=Action.choices)
    value = models.TextField(blank=True)
    result = models.JSONField()  # a catalog.claims.Change
