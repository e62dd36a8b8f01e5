import random
from datetime import timedelta
from typing import ClassVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.text import Truncator
from django.utils.translation import pgettext_lazy

from curatorium.catalog.models import Collection, Community, Object
from curatorium.core.accounts.roles import Permission
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField
from curatorium.core.translation import Message, plural
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.judging.models import Verdict
from curatorium.terms.languages import UNCODED

USER = settings.AUTH_USER_MODEL


class Action(models.TextChoices):
    ACCEPT = "accept", Message("Accept")
    CORRECT = "correct", pgettext_lazy("verb", "Correct")
    KEEP = "keep", Message("Keep")  # the catalogue stands
    REJECT = "reject", Message("Reject")
    CANNOT_TELL = "cannot_tell", Message("Cannot tell")
    # By Accept all: the catalogue stands, and nobody vouches for it.
    LEAVE = "leave", Message("Left unchecked")


class Stratum(models.Model):
    """The items of one region and language, with running counts so that no page has to count."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    region = models.TextField(blank=True)
    language = models.TextField(blank=True)
    total = models.IntegerField(default=0)
    by_people = models.IntegerField(default=0)
    by_machine = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "region", "language"], name="stratum_once")
        ]


def draw() -> float:
    return random.random()


class Reservable(models.Model):
    """What is handed to one person at a time."""

    RESERVED_FOR: ClassVar[timedelta]

    reserved_by = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+", db_index=False)
    reserved_until = models.DateTimeField(null=True)
    reserved_ahead = models.BooleanField(default=False)  # only preloaded, so it yields to an idle colleague

    class Meta:
        abstract = True


class SecondReviewed(models.Model):
    """What a second person may be asked to review blind."""

    class Second(models.TextChoices):
        WANTED = "wanted"
        AGREED = "agreed"
        DISPUTED = "disputed"
        SETTLED = "settled"

    second = models.CharField(max_length=10, choices=Second.choices, blank=True)

    class Meta:
        abstract = True


class LogEntry(models.Model):
    """What one request saved. Append-only: an undo is an entry that names another."""

    permission: ClassVar[Permission]  # to make one

    user = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+")
    request_key = models.CharField(max_length=200)
    request_digest = models.CharField(max_length=64, blank=True)  # tells a repeat from a key used again
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Item(Reservable, SecondReviewed):
    """One object, with one run's proposals for it, in the queue."""

    RESERVED_FOR = timedelta(minutes=20)

    class State(models.TextChoices):
        OPEN = "open", Message("Waiting for review")
        PARTLY = "partly", Message("Partly reviewed")
        FLAGGED = "flagged", Message("Flagged")
        DONE = "done", Message("Reviewed")
        MACHINE = "machine", Message("Accepted by machine")
        QUIET = "quiet", Message("Nothing new proposed")
        REPLACED = "replaced", Message("Replaced by a later run")

    run = models.ForeignKey(Run, models.PROTECT, related_name="items", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="items")
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="+", db_index=False)
    # It follows the object's region. None for a change in the source, which no model proposed.
    stratum = models.ForeignKey(Stratum, models.PROTECT, null=True, related_name="items", db_index=False)
    # Where it was queued, if it has moved. Its audit stays there, or each wrong origin would leave its slice.
    first_stratum = models.ForeignKey(Stratum, models.PROTECT, null=True, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State.choices, default=State.OPEN)
    fields = models.JSONField(null=True)  # those that are put to the reviewer. None: all that were proposed.
    replaced = models.BooleanField(default=False)  # a later run has taken over some of its fields, or all

    draw = models.FloatField(default=draw)  # its place in a random order, fixed before anyone has seen it
    audit = models.BooleanField(default=False)  # reviewed without the verdict
    from_source = models.BooleanField(default=False)  # offered by an import or a source community
    uncatalogued = models.BooleanField(default=False)
    sureness = models.FloatField(default=1.0)  # of its least sure proposal
    suspicion = models.FloatField(default=0.0)  # that the catalogue is wrong

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "object"], name="item_once")]
        indexes = [
            models.Index(fields=["collection", "state", "id"], name="queue_of_collection"),
            models.Index(fields=["state", "id"], name="queue"),
            models.Index(
                fields=["reserved_by"], condition=Q(reserved_by__isnull=False), name="queue_held_by"
            ),
            models.Index(
                fields=["reserved_until"], condition=Q(reserved_until__isnull=False), name="queue_held"
            ),
            models.Index(fields=["run", "state", "id"], name="queue_of_run"),
            models.Index(fields=["stratum", "state", "id"], name="queue_of_stratum"),
            models.Index(fields=["state", "draw"], name="queue_at_random"),
            models.Index(fields=["state", "sureness", "id"], name="queue_least_sure"),
            models.Index(fields=["state", "-suspicion", "id"], name="queue_suspect"),
            models.Index(fields=["second", "id"], name="queue_second"),
            models.Index(fields=["state", "id"], condition=Q(audit=True), name="queue_audit"),
            models.Index(fields=["state", "id"], condition=Q(from_source=True), name="queue_source"),
            models.Index(fields=["state", "id"], condition=Q(uncatalogued=True), name="queue_uncatalogued"),
        ]

    def asks(self, field: str) -> bool:
        """An audit has every field: a choice among them would bias it, and give the verdicts away."""
        return self.fields is None or self.audit or field in self.fields

    @property
    def hides_verdicts(self) -> bool:
        return self.audit and (self.state != Item.State.DONE or self.second == Item.Second.WANTED)


UNFINISHED = (Item.State.OPEN, Item.State.PARTLY, Item.State.FLAGGED)


class Replacement(LogEntry):
    """One decision on some values of a field, for all the objects that have them. A job carries it out."""

    permission = Permission.REVIEW

    class Kind(models.TextChoices):
        REPLACE = "replace"
        LINK = "link"  # to concepts
        NO_MATCH = "no_match"  # no concept fits. It changes no object, and has no job.

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    field = models.CharField(max_length=20)
    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.REPLACE)
    rewordings = models.JSONField(default=list)  # each a review.rewording.Rewording
    as_of = models.BigIntegerField(default=0)  # the newest decision that its author could have seen
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    changed = models.IntegerField(default=0)  # objects, so far
    kept = models.IntegerField(default=0)  # left alone, because their field has changed since

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "request_key"], name="replacement_once")]

    @property
    def author(self) -> str:
        return str(self.user or Message("The command line"))

    @property
    def summary(self) -> str:
        count, (old, new) = len(self.rewordings), (Truncator(one).chars(80) for one in self.rewordings[0][:2])
        if self.kind == Replacement.Kind.NO_MATCH:
            return Message("No match for “%(value)s”", value=old)
        if self.kind == Replacement.Kind.LINK and count > 1:
            return plural("%(count)s value linked", "%(count)s values linked", count)
        if count == 1 and old == new:
            if self.rewordings[0][2]:
                return Message("“%(value)s” linked", value=old)
            return Message("“%(value)s” unlinked", value=old)
        if count == 1:
            return Message("“%(old)s” replaced by “%(new)s”", old=old, new=new)
        if len({one[1] for one in self.rewordings}) > 1:
            return plural("%(count)s value replaced", "%(count)s values replaced", count)
        return plural(
            "%(count)s value merged into “%(new)s”", "%(count)s values merged into “%(new)s”", count, new=new
        )


class Submission(LogEntry):
    """Decisions that are made, and undone, together."""

    permission = Permission.REVIEW

    user = models.ForeignKey(USER, models.PROTECT, null=True, related_name="submissions")
    policy = models.CharField(max_length=100, blank=True)  # in place of a person
    # Of which it is a part, and with which alone it is undone.
    replacement = models.ForeignKey(Replacement, models.PROTECT, null=True, related_name="submissions")
    position = models.BigIntegerField(null=True)  # see feed.py

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "request_key"], name="request_once")]
        indexes = [models.Index(fields=["position", "id"], name="submission_position")]


class Decision(models.Model):
    """Never changed or deleted. It stands until its submission is undone."""

    class Way(models.TextChoices):
        PLAIN = "plain"
        AUDIT = "audit"  # in the random sample, without sight of the verdict
        BULK = "bulk"
        SETTLING = "settling"  # by a third person, between two who disagreed
        REPLACE = "replace"  # part of a replacement, for which nobody looked at the object

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="decisions")
    object = models.ForeignKey(Object, models.PROTECT, related_name="decisions")
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="decisions")
    proposal = models.ForeignKey(Proposal, models.PROTECT, null=True, related_name="decisions")
    verdict = models.ForeignKey(Verdict, models.PROTECT, null=True, related_name="decisions")  # at the time
    field = models.CharField(max_length=20)
    action = models.CharField(max_length=12, choices=Action.choices)
    value = models.TextField(blank=True)
    reply = models.TextField(blank=True, db_default="", default="")  # to a community, on its suggestion
    result = models.JSONField()  # a catalog.claims.Change
    way = models.CharField(max_length=10, choices=Way.choices, default=Way.PLAIN)
    proposal_right = models.BooleanField(null=True)  # None unless a person said so of a model's proposal

    class Meta:
        indexes = [models.Index(fields=["way", "id"], name="decision_way")]


class Suggestion(models.Model):
    """What a community reviewer says of a field. Its wording is the proposal's, and its item has no other."""

    object = models.ForeignKey(Object, models.PROTECT, related_name="suggestions")
    proposal = models.OneToOneField(Proposal, models.PROTECT, related_name="suggestion")
    item = models.OneToOneField(Item, models.PROTECT, related_name="suggestion")
    community = models.ForeignKey(Community, models.PROTECT, related_name="+")
    user = models.ForeignKey(USER, models.PROTECT, related_name="+")
    language = models.TextField()  # a code
    language_name = models.TextField()  # as they gave it
    reason = models.TextField()
    replaces = models.TextField(blank=True)  # the wording that it corrects. Without one, it adds a value.
    created = models.DateTimeField(auto_now_add=True)

    @property
    def credit(self) -> str:
        """A language that has no code would otherwise be lost on the way to the catalogue."""
        return self.community.name + f" ({self.language_name})" * (self.language == UNCODED)


class Opinion(models.Model):
    """A second reviewer's blind view of a field. It changes nothing in the catalogue."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="opinions")
    item = models.ForeignKey(Item, models.PROTECT, related_name="opinions")
    first = models.ForeignKey(Decision, models.PROTECT, related_name="opinions")
    action = models.CharField(max_length=12, choices=Action.choices)
    statements = models.JSONField()  # what they would leave in the field
    # What each would leave, as a category that can be compared. Empty for "cannot tell".
    first_view = models.TextField(blank=True)
    second_view = models.TextField(blank=True)

    @property
    def differs(self) -> bool:
        return bool(self.first_view and self.second_view) and self.first_view != self.second_view


class Skip(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="skips", db_index=False)
    user = models.ForeignKey(USER, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="skip_once")]


class Flag(models.Model):
    """A request that a colleague look at an item. It is open while the item is flagged."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="flags")
    by = models.ForeignKey(USER, models.PROTECT, related_name="+")
    to = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+")  # None: anyone
    note = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)


class NamedQueue(models.Model):
    """Objects that someone has set apart for review."""

    name = MessageField()
    made_by = models.ForeignKey(USER, models.PROTECT, related_name="+")
    size = models.IntegerField(default=0)

    @property
    def key(self) -> str:
        return str(self.pk)


class Member(models.Model):
    queue = models.ForeignKey(NamedQueue, models.CASCADE, related_name="members", db_index=False)
    object = models.ForeignKey(Object, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "object"], name="member_once")]


class Assignment(models.Model):
    """A queue that is served to this person before any other."""

    user = models.ForeignKey(USER, models.CASCADE, related_name="assignments", db_index=False)
    queue = models.CharField(max_length=20)  # its key

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "queue"], name="assignment_once")]
