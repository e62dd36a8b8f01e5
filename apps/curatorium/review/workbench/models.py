from django.conf import settings
from django.db import models

from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Pair, PairRevision, Status


class Action(models.TextChoices):
    ACCEPT = "accept", "accepted"
    CORRECT = "correct", "corrected"
    REJECT = "reject", "rejected"
    ADD = "add", "added"
    UNDO = "undo", "undid a decision on"


class Reason(models.TextChoices):
    WRONG_FACT = "wrong_fact", "The fact is wrong"
    WRONG_IMAGE = "wrong_image", "The image does not show it"
    LANGUAGE = "language", "Wrong language, or badly written"
    GIVEN_AWAY = "given_away", "It can be answered without the image"
    DUPLICATE = "duplicate", "A duplicate"
    HARMFUL = "harmful", "Offensive or culturally sensitive"
    OTHER = "other", "Something else"


class PairDecision(models.Model):
    """What a person did with a pair. Append-only: an undo is another."""

    pair = models.ForeignKey(Pair, models.PROTECT, related_name="decisions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="pair_decisions")
    action = models.CharField(max_length=10, choices=Action.choices)
    reason = models.CharField(max_length=12, choices=Reason.choices, blank=True)
    note = models.TextField(blank=True)
    revision = models.OneToOneField(PairRevision, models.PROTECT, null=True, related_name="+")
    request_key = models.CharField(max_length=200)
    request_digest = models.CharField(max_length=64, blank=True)  # tells a repeat from a key used again
    created = models.DateTimeField(auto_now_add=True)

    # Enough to reverse it.
    status_before = models.TextField(blank=True)
    flags_before = models.SmallIntegerField(default=0)
    flagged = models.JSONField(default=list)  # as vqa.facts.flag_for_fact returns them
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "request_key"], name="pair_request_once")]

    @property
    def newly_flagged(self) -> int:
        """How many pairs it sent back to review."""
        return sum(
            not (status == Status.REJECTED or flags & Flag.FACT_CHANGED) for *_, status, flags in self.flagged
        )


class PairReservation(models.Model):
    """A pair that a person has open, perhaps in one of several tabs. Nobody else is given it for a while."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    pair = models.OneToOneField(Pair, models.CASCADE, related_name="+")
    until = models.DateTimeField()
