from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import Q

from curatorium.catalog.models import Collection
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Pair, PairRevision, Status
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.roles import Permission
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField
from curatorium.core.translation import Message
from curatorium.review.models import LogEntry, Reservable


class Action(models.TextChoices):
    ACCEPT = "accept", Message("accepted")
    CORRECT = "correct", Message("corrected")
    REJECT = "reject", Message("rejected")
    ADD = "add", Message("added")
    UNDO = "undo", Message("undid a decision on")
    SEND_BACK = "send_back", Message("sent back")


class Way(models.TextChoices):
    PLAIN = "plain"  # the one review that the pair needed
    BLIND = "blind"  # one of several, which changes nothing in the pair
    AGREED = "agreed"  # the last of several that agree, which carries them out
    SETTLING = "settling"  # by a lead, between reviews that differ
    LEAD = "lead"  # by a lead, whatever reviews the pair needs
    IMPORTED = "imported"  # the one review that the pair needed, made in another tool
    CHECK = "check"  # on a settled pair, which it leaves as it is


NOT_APPLIED = (Way.BLIND, Way.CHECK)


class Reason(models.TextChoices):
    WRONG_FACT = "wrong_fact", Message("The fact is wrong")
    WRONG_IMAGE = "wrong_image", Message("The image does not show it")
    LANGUAGE = "language", Message("Wrong language, or badly written")
    GIVEN_AWAY = "given_away", Message("It can be answered without the image")
    DUPLICATE = "duplicate", Message("A duplicate")
    HARMFUL = "harmful", Message("Offensive or culturally sensitive")
    OTHER = "other", Message("Something else")


class PairDecision(LogEntry):
    """What a person did with a pair."""

    permission = Permission.ANNOTATE

    pair = models.ForeignKey(Pair, models.PROTECT, related_name="decisions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="pair_decisions")
    action = models.CharField(max_length=10, choices=Action.choices)
    reason = models.CharField(max_length=12, choices=Reason.choices, blank=True)
    note = MessageField(blank=True)
    revision = models.OneToOneField(PairRevision, models.PROTECT, null=True, related_name="+")

    way = models.CharField(max_length=10, choices=Way.choices, default=Way.PLAIN)
    wording = models.JSONField(null=True)  # the text that it leaves or would leave, unless it is PLAIN
    round = models.IntegerField(null=True)  # shared by the reviews that are compared, and their settlement
    # The pair's version, for as long as this is a pending review or the settlement in force.
    stands_at = models.IntegerField(null=True)
    is_right = models.BooleanField(null=True)  # of a check

    # Enough to reverse it.
    status_before = models.TextField(blank=True)
    flags_before = models.SmallIntegerField(default=0)
    stood_before = models.JSONField(default=list)  # the ids of the decisions with the pair's version then
    flagged = models.JSONField(default=list)  # as vqa.facts.flag_for_fact returns them

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "request_key"], name="pair_request_once")]
        indexes = [
            models.Index(fields=["way", "user"], condition=Q(stands_at__isnull=False), name="pair_standing")
        ]

    @property
    def outcome(self) -> Wording | None:
        """None for a rejection."""
        return Wording.of(**self.wording) if self.wording else None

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


class PairSkip(models.Model):
    """A waiting pair that is not to be given to this person."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    by_lead = models.BooleanField(default=False)  # their work on it was sent back

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "pair"], name="pair_skipped_once")]


class PairComment(models.Model):
    """For a lead to read. It is no decision."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    request_key = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)
    closed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")


class ReviewPolicy(models.Model):
    """How a collection's pairs are reviewed."""

    MOST_REVIEWS, MOST_CHECKS = 3, 0.5

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")
    reviews = models.SmallIntegerField(default=1)
    share = models.FloatField(default=1.0)  # of the pairs that need that many. The rest need one.
    check_share = models.FloatField(default=0.0)  # of the pairs served


class Check(models.Model):
    """A settled pair, as it was given to someone who had not seen it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    settlement = models.ForeignKey(PairDecision, models.CASCADE, related_name="+")
    after = models.BigIntegerField()  # the id of their decision before it
    is_open = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "after"], name="check_once")]


class PairBatch(models.Model):
    """Waiting pairs that some people are given first: those that pass its filters, or else those it lists."""

    MOST_LISTED = 5000

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    description = MessageField()  # of the selection that it was made from
    facets = models.JSONField(default=dict)
    listed = models.JSONField(null=True)  # the pairs' ids
    after = models.BigIntegerField()  # the id of the last decision before it
    people = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="pair_batches")
    is_open = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.name


class BulkChange(models.Model):
    """One action of a lead's on many pairs. It is a preview until it has a job."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    query = models.JSONField()  # the selection, as in an address
    description = MessageField()
    action = models.CharField(max_length=10, choices=Action.choices)
    details = models.JSONField()  # what the action needs, such as a reason
    pairs = models.JSONField()  # for each entity, its pairs' ids and versions as previewed
    previewed = models.JSONField()  # the number of pairs that were shown, and the ids of a few
    # How many pairs met each outcome, in the action and in its undo.
    outcomes = models.JSONField(default=dict)
    undo_outcomes = models.JSONField(default=dict)
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    undo_job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
