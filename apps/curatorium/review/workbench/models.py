from datetime import timedelta

from django.conf import settings
from django.db import models

from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Pair, PairRevision, Status
from curatorium.core.accounts.roles import Permission
from curatorium.review.models import LogEntry, Reservable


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


class PairDecision(LogEntry):
    """What a person did with a pair."""

    permission = Permission.ANNOTATE

    pair = models.ForeignKey(Pair, models.PROTECT, related_name="decisions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="pair_decisions")
    action = models.CharField(max_length=10, choices=Action.choices)
    reason = models.CharField(max_length=12, choices=Reason.choices, blank=True)
    note = models.TextField(blank=True)
    revision = models.OneToOneField(PairRevision, models.PROTECT, null=True, related_name="+")

    # Enough to reverse it.
    status_before = models.TextField(blank=True)
    flags_before = models.SmallIntegerField(default=0)
    flagged = models.JSONField(default=list)  # as vqa.facts.flag_for_fact returns them

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "request_key"], name="pair_request_once")]

    @property
    def newly_flagged(self) -> int:
        """How many pairs it sent back to review."""
        return sum(
            not (status == Status.REJECTED or flags & Flag.FACT_CHANGED) for *_, status, flags in self.flagged
        )


class PairReservation(Reservable):
    """A pair that a person has open, perhaps in one of several tabs. Nobody else is given it for a while."""

    RESERVED_FOR = timedelta(minutes=15)

    pair = models.OneToOneField(Pair, models.CASCADE, related_name="+")
