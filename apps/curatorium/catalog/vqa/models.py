"""Question and answer pairs. They come in tens of millions, so Pair has few indexes."""

import builtins

from django.conf import settings
from django.db import models

from curatorium.catalog.models import Claim, Collection, Image, Object, Source
from curatorium.catalog.vqa.flags import describe, priority_of
from curatorium.catalog.vqa.turn_markup import IMAGE_TOKEN
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.message_field import MessageJSONField
from curatorium.core.translation import Message, language_name
from curatorium.terms.languages import direction_of


class Kind(models.TextChoices):
    OPEN = "open", Message("Open-ended")
    CHOICE = "mcq", Message("Multiple choice")
    TRUE_FALSE = "tf", Message("True or false")


class Status(models.TextChoices):
    FLAGGED = "flagged", Message("Flagged")
    UNREVIEWED = "unreviewed", Message("Unreviewed")
    DISPUTED = "disputed", Message("Disputed")  # its reviews differ, and a lead is to settle them
    ACCEPTED = "accepted", Message("Accepted")
    CORRECTED = "corrected", Message("Corrected")
    REJECTED = "rejected", Message("Rejected")


WAITING = (Status.FLAGGED, Status.UNREVIEWED)
APPROVED = (Status.ACCEPTED, Status.CORRECTED)
UNDONE = "undone"  # in place of a status, once adding the pair is undone: only its decisions still name it


class Bucket(models.Model):
    """The pairs that are alike in everything that pages filter and sort by, and how many they are."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="buckets", db_index=False)
    country = models.TextField(blank=True)
    language = models.TextField()
    kind = models.TextField(choices=Kind.choices)
    property = models.TextField(blank=True)
    status = models.TextField(choices=Status.choices)
    priority = models.SmallIntegerField()
    size = models.BigIntegerField(default=0)

    class Meta:
        db_table = "vqa_shelf"
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "country", "language", "kind", "property", "status", "priority"],
                name="shelf_once",
            )
        ]
        indexes = [models.Index(fields=["-priority", "id"], name="shelf_worst_first")]


class PairManager(models.Manager["Pair"]):
    def get_queryset(self) -> models.QuerySet["Pair"]:
        return super().get_queryset().exclude(status=UNDONE)


class Pair(models.Model):
    """Holds the current text. Write through `buckets`, which keeps the buckets' sizes true."""

    object = models.ForeignKey(Object, models.PROTECT, related_name="pairs", db_index=False)
    bucket = models.ForeignKey(
        Bucket, models.PROTECT, related_name="pairs", db_index=False, db_column="shelf_id"
    )
    # A file, a person, or (POLICY) a model.
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+", db_index=False)
    image_name = models.TextField(blank=True)  # "country/file", whether or not that image has arrived
    language = models.TextField()  # as terms.languages.language_code spells it
    kind = models.TextField(choices=Kind.choices, default=Kind.OPEN)
    property = models.TextField(blank=True)  # Wikidata's, or a field's name; empty asks what the thing is
    question = models.TextField()
    options = models.JSONField(null=True)  # their texts, without letters
    answer = models.TextField()
    turns = models.JSONField(null=True)  # further [question, answer] turns
    status = models.TextField(choices=Status.choices, default=Status.UNREVIEWED)
    flags = models.SmallIntegerField(default=0)
    version = models.IntegerField(default=1)  # rises with each change, so that a stale save is noticed

    # Hashes of the question and of the whole, as the pair arrived: see identity.py.
    asked = models.IntegerField()
    digest = models.BigIntegerField()
    published = models.JSONField(null=True)  # how the source's record departs from the usual form

    # Of a pair that was made here.
    claim = models.ForeignKey(Claim, models.SET_NULL, null=True, related_name="+", db_index=False)
    field = models.TextField(blank=True)
    stages = MessageJSONField(null=True)  # a list, each with at least `stage` and `note`

    objects = PairManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["object", "asked", "digest"], name="pair_once")]
        indexes = [
            models.Index(fields=["bucket", "id"], name="pair_on_shelf"),
            # Without it, deleting a claim would read every pair.
            models.Index(fields=["claim"], condition=models.Q(claim__isnull=False), name="pair_of_claim"),
            models.Index(fields=["image"], condition=models.Q(image__isnull=False), name="pair_by_image"),
        ]

    @builtins.property
    def wording(self) -> Wording:
        return Wording.of(self.question, self.answer, self.options, self.turns)

    @builtins.property
    def is_approved(self) -> bool:
        return self.status in APPROVED

    @builtins.property
    def lacks_image(self) -> bool:
        """It asks about an image that is not here. A pair of text alone lacks nothing."""
        if self.image_id:
            return False
        return bool(self.image_name or self.stages) or IMAGE_TOKEN in str(
            (self.published or {}).get("around")
        )

    @builtins.property
    def priority(self) -> int:
        return priority_of(self.flags) if self.status == Status.FLAGGED else 0

    @builtins.property
    def faults(self) -> list[str]:
        return describe(self.flags) if self.status == Status.FLAGGED else []

    @builtins.property
    def language_name(self) -> str:
        return language_name(self.language)

    @builtins.property
    def direction(self) -> str:
        return direction_of(self.language)


class PairRevision(models.Model):
    """One change to a pair's text. An undo is another. The first one's `before` is the text as it arrived."""

    pair = models.ForeignKey(Pair, models.PROTECT, related_name="revisions")
    # The pair's, so that an import finds its entities' corrections without reading their pairs.
    object = models.ForeignKey(Object, models.PROTECT, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    before = models.JSONField()  # the fields of a Wording
    after = models.JSONField()
    fact = models.JSONField(null=True)  # the statement before and after, while it stands as a new fact
    version = models.IntegerField(default=0)  # the pair's, from this change on
    created = models.DateTimeField(auto_now_add=True)


class PairWords(models.Model):
    """The distinct words of some of an entity's pairs, and its name. Each pair's are all in one row.

    An import adds rows and never rewrites one, however an entity's pairs are spread over its files.
    """

    object = models.ForeignKey(Object, models.CASCADE, related_name="+")
    search_text = models.TextField()


class Repeat(models.Model):
    """Pairs that an import held and found here already. One row for a whole batch keeps importing quick."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    # Both are None where the import kept no such record, so that only its file can say.
    added_by = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    pairs = models.JSONField(null=True)  # their ids


class NamedImage(models.Model):
    """The name by which pairs, present or to come, know an image."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="+", db_index=False)
    name = models.TextField()
    image = models.ForeignKey(Image, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["object", "name"], name="image_named_once")]


class EntityCount(models.Model):
    """How many of a collection's objects have pairs, by the country of their first."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    country = models.TextField(blank=True)
    size = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "country"], name="entities_counted_once")
        ]
