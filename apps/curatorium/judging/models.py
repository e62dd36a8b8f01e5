from django.db import models

from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Proposal, Run

FAILED = "failed"  # stands in place of a label when the judge's model gave no reply


class Support(models.TextChoices):
    """How far a proposal's evidence bears it out, where the catalogue has no value."""

    STATED = "stated", Message("Supported")
    INDIRECT = "indirect", Message("Some support")
    NONE = "none", Message("Unsupported")


class Verdict(models.Model):
    """What the judge made of a proposal. Judging again adds a verdict, and only clears `current` here."""

    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="verdicts")
    references = models.JSONField()  # all that it was judged against
    label = models.CharField(max_length=12)
    reason = MessageField()
    suggestion = models.TextField(blank=True)
    contradiction = models.BooleanField(default=False)
    support = models.CharField(max_length=10, choices=Support.choices, blank=True)
    judged_by = models.TextField(blank=True)  # the model's name; empty for a rule
    margin = models.FloatField(null=True)
    current = models.BooleanField(default=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["proposal"], condition=models.Q(current=True), name="one_verdict")
        ]


class Judging(models.Model):
    """A job that judges a run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="judgings")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")


class Calibration(models.Model):
    """A judge model's thresholds. The latest for each model is in force."""

    model = models.TextField()
    thresholds = models.JSONField()
    basis = MessageField()  # what they were fitted to
    created = models.DateTimeField(auto_now_add=True)
