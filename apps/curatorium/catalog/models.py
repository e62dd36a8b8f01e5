import json
from typing import Any

from django.conf import settings
from django.db import models

from curatorium.core.accounts.models import folded_name
from curatorium.core.message_field import MessageField
from curatorium.core.translation import Message, years_in_words
from curatorium.terms.dates import YearRange
from curatorium.terms.text import storable


class CollectionManager(models.Manager["Collection"]):
    def get_queryset(self) -> models.QuerySet["Collection"]:
        return super().get_queryset().filter(deleted=False)

    def named_like(self, name: str) -> list["Collection"]:
        # Compared here, since SQLite folds only ASCII and PostgreSQL folds by its locale.
        return [one for one in self.order_by("pk") if folded_name(one.name) == folded_name(name)]

    def named(self, name: str) -> "Collection | None":
        """In any letter case. Where stored names differ in that alone, each must be spelt exactly."""
        if exact := self.filter(name=storable(name.strip())).first():
            return exact
        alike = self.named_like(name)
        return alike[0] if len(alike) == 1 else None


class Collection(models.Model):
    name = models.CharField(max_length=200, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="collections", blank=True)
    created = models.DateTimeField(auto_now_add=True)
    deleted = models.BooleanField(default=False, db_default=False)  # see site.operations.managing

    objects = CollectionManager()

    def __str__(self) -> str:
        return self.name


class Image(models.Model):
    """A file, stored once and never altered. Sizes are those of the upright picture."""

    sha256 = models.CharField(max_length=64, unique=True)
    width = models.IntegerField()
    height = models.IntegerField()
    format = models.CharField(max_length=12)
    perceptual_hash = models.CharField(max_length=16)
    colours = models.BinaryField()  # a tiny thumbnail, which tells apart pictures with like outlines
    # Thirds of the perceptual hash. Of two hashes within five bits, one third differs by a bit at most.
    band_0 = models.IntegerField(db_index=True)
    band_1 = models.IntegerField(db_index=True)
    band_2 = models.IntegerField(db_index=True)


class ImageText(models.Model):
    """What a machine read in an image. An image without one has not been read."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="text")
    lines = models.JSONField(default=list)  # in reading order, each with `text`, `box` and `score`
    error = MessageField(blank=True)  # why it could not be read


class Opening(models.Func):
    """As much of a text as surely fits in an index. SQLite uses that only if the numbers are written out."""

    LENGTH = 200
    template = f"SUBSTR(%(expressions)s, 1, {LENGTH})"


class Object(models.Model):
    class Cause(models.TextChoices):
        """Why it is withheld, where no curator did it on its page. The first that applies is given."""

        LABEL = "label"
        HOLD = "hold"  # a selection's or a community's: see holds.py
        PHOTOGRAPH = "photograph"  # that a withheld object shows too

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="holdings", db_index=False)
    external_id = models.TextField()
    accession_number = models.TextField(blank=True)
    object_type = models.TextField(blank=True)
    credit_line = models.TextField(blank=True)
    rights = models.TextField(blank=True)
    source_url = models.TextField(blank=True)
    knowledge_labels = models.JSONField(default=list)  # a community's own; never assigned here
    raw = models.TextField(default="{}")  # the source record, as JSON text so that its order is kept
    source_digests = models.JSONField(default=dict)  # by field, of what the source last said
    emptied = models.JSONField(default=list)  # the fields that a person has left empty on purpose
    # Shared by objects with duplicate images. It decides the split: see splits.py.
    split_group = models.CharField(max_length=16)
    withheld = models.BooleanField(default=False)  # see withholding.py
    withheld_reason = MessageField(blank=True)
    withheld_cause = models.CharField(max_length=10, choices=Cause.choices, blank=True)
    released_labels = models.JSONField(default=list)  # the keys of those in spite of which it was released
    version = models.IntegerField(default=1)  # rises with each change, so that a stale save is noticed
    cover = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+", db_index=False)

    # Derived from the current claims by summaries.py, for lists and filters.
    title = models.TextField(blank=True)
    creator = models.TextField(blank=True)
    culture = models.TextField(blank=True)
    date = models.TextField(blank=True)
    country = models.TextField(blank=True)
    region = models.TextField(blank=True)
    year_begin = models.IntegerField(null=True)
    year_end = models.IntegerField(null=True)
    century = models.IntegerField(null=True)
    title_key = models.TextField(null=True)  # noqa: DJ001 (like the years: None sorts last)
    creator_key = models.TextField(null=True)  # noqa: DJ001
    search_text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["external_id", "collection"], name="object_once")]
        indexes = [
            models.Index(fields=["collection", "id"], name="object_in_collection"),
            models.Index(fields=["split_group"], name="object_in_group"),
            models.Index(fields=["title_key", "id"], name="object_by_title"),
            models.Index(fields=["creator_key", "id"], name="object_by_creator"),
            models.Index(fields=["year_begin", "id"], name="object_by_year"),
            # For filters. Without them a rare value means reading every object.
            models.Index(Opening("culture"), "id", name="object_by_culture"),
            models.Index(Opening("object_type"), "id", name="object_by_type"),
            models.Index(fields=["country", "id"], name="object_by_country"),
            models.Index(fields=["region", "id"], name="object_by_region"),
            models.Index(fields=["century", "id"], name="object_by_century"),
            models.Index(fields=["id"], condition=models.Q(withheld=True), name="object_withheld"),
            # Without one on each key to an image, deleting an image reads that whole table.
            models.Index(fields=["cover"], condition=models.Q(cover__isnull=False), name="object_by_cover"),
        ]

    def __str__(self) -> str:
        return self.title or self.accession_number or self.external_id

    @property
    def source_record(self) -> dict[str, Any]:
        return json.loads(self.raw)

    @property
    def source_items(self) -> list[tuple[str, str]]:
        """The source record's filled entries, as text."""
        return [
            (key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for key, value in self.source_record.items()
            if value not in ("", None, [], {})
        ]


class ObjectImage(models.Model):
    """An image, as one view of an object."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="views", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="views")
    position = models.IntegerField()
    name = models.TextField(blank=True)  # as the source named the file
    credit = models.TextField(blank=True)
    licence = models.TextField(blank=True)

    class Meta:
        db_table = "catalog_view"
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["object", "image"], name="view_once")]


class WithheldImage(models.Model):
    """A photograph that an object has shown while withheld, or a duplicate of one."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="+", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["object", "image"], name="withheld_image_once")]


class Source(models.Model):
    """Who or what asserted some claims."""

    class Kind(models.TextChoices):
        IMPORT = "import"
        PERSON = "person"  # typed by them
        ACCEPTED = "accepted"  # a model's words, accepted by a person
        POLICY = "policy"  # a model's words, which no person has seen
        SUGGESTED = "suggested"  # a source community's words, accepted by a person
        AMENDED = "amended"  # the same, reworded

    kind = models.CharField(max_length=10, choices=Kind.choices)
    name = MessageField(blank=True)  # the file, the model or the community
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    @property
    def is_suggested(self) -> bool:
        return self.kind in (Source.Kind.SUGGESTED, Source.Kind.AMENDED)

    @property
    def description(self) -> str:
        if self.kind == Source.Kind.SUGGESTED:
            return Message("Suggested by %(name)s, accepted by %(person)s", name=self.name, person=self.user)
        if self.kind == Source.Kind.AMENDED:
            return Message("Suggested by %(name)s, amended by %(person)s", name=self.name, person=self.user)
        return {
            "import": Message("Imported from %(name)s", name=self.name),
            "person": Message("Entered by %(person)s", person=self.user),
            "accepted": Message(
                "Proposed by %(name)s, accepted by %(person)s", name=self.name, person=self.user
            ),
            "policy": Message("Proposed by %(name)s, accepted by machine", name=self.name),
        }[self.kind]


class Claim(models.Model):
    """One statement about one field. What it says never changes; only its standing does."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="claims")
    field = models.CharField(max_length=20)
    wording = models.TextField()  # whole, with its qualifier
    language = models.TextField(blank=True)
    qualifier = models.TextField(blank=True)
    role = models.TextField(blank=True)
    authority = models.TextField(blank=True)
    citation = models.TextField(blank=True)  # the evidence that a curator gives for it
    year_begin = models.IntegerField(null=True)  # BCE is negative
    year_end = models.IntegerField(null=True)
    source = models.ForeignKey(Source, models.PROTECT, related_name="claims", db_index=False)
    supersedes = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    # The claim whose source and standing it has, where a replacement has put that in other words.
    rewords = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    current = models.BooleanField(default=True)
    confirmed = models.BooleanField(default=False)  # a person wrote it, accepted it or let it stand
    retracted = models.BooleanField(default=False)  # imported, and not what its source now says
    position = models.IntegerField(default=0)  # among the field's current claims

    class Meta:
        ordering = ["position", "pk"]
        indexes = [
            models.Index(
                fields=["supersedes"], condition=models.Q(supersedes__isnull=False), name="claim_successor"
            ),
            models.Index(
                fields=["rewords"], condition=models.Q(rewords__isnull=False), name="claim_reworded"
            ),
        ]

    @property
    def years(self) -> str:
        """How the date was understood, where that is not plain from its wording."""
        if self.year_begin is None or self.year_end is None:
            return ""
        read = years_in_words(YearRange(self.year_begin, self.year_end))
        return "" if read == self.wording else read

    @property
    def in_source(self) -> bool:
        """Whether the imports say it now, whatever reviewers have decided."""
        return not self.retracted and self.source.kind == Source.Kind.IMPORT

    @property
    def machine_made(self) -> bool:
        return not self.confirmed and self.source.kind == Source.Kind.POLICY

    @property
    def is_credited(self) -> bool:
        """To a community. The credit is its citation, which a replacement takes from any other words."""
        return self.source.is_suggested and bool(self.citation)

    @property
    def source_description(self) -> str:
        is_reworded = self.source.is_suggested and not self.is_credited
        return Message("Reworded by a replacement") if is_reworded else self.source.description


class Community(models.Model):
    """A source community. Its reviewers see its objects and nothing else."""

    name = models.CharField(max_length=200, unique=True)  # as it is credited

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """It counts only while the person has the role of community reviewer."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="membership")
    community = models.ForeignKey(Community, models.CASCADE, related_name="memberships")


class CommunityObject(models.Model):
    community = models.ForeignKey(Community, models.CASCADE, related_name="entries", db_index=False)
    object = models.ForeignKey(Object, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["community", "object"], name="community_object_once")]


class Withholding(models.Model):
    """Objects that were withheld together, and can be released together. No user means a command."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    community = models.ForeignKey(Community, models.PROTECT, null=True, related_name="+")
    reason = MessageField()  # like `Object.withheld_reason`, to which the database copies it
    selection = MessageField(blank=True)  # in words
    size = models.IntegerField()
    digest = models.CharField(max_length=64)  # of its objects' ids, which tells a repeat
    job = models.OneToOneField("jobs.Job", models.PROTECT, null=True, related_name="+")  # or its undo's
    created = models.DateTimeField(auto_now_add=True)
    undone = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    undone_reason = models.TextField(blank=True)


class Hold(models.Model):
    """A withholding, as it applies to one object."""

    withholding = models.ForeignKey(Withholding, models.PROTECT, related_name="holds", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="holds")
    lifted = models.DateTimeField(null=True)
    lifted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    lifted_reason = models.TextField(blank=True)  # given where an admin overrules a community

    class Meta:
        constraints = [models.UniqueConstraint(fields=["withholding", "object"], name="hold_once")]


class Note(models.Model):
    """A comment on an object, or the reason why it was withheld or released."""

    class Kind(models.TextChoices):
        COMMENT = "comment"
        WITHHELD = "withheld"
        RELEASED = "released"

    object = models.ForeignKey(Object, models.PROTECT, related_name="notes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    # A comment that is between this community and the curators.
    community = models.ForeignKey(Community, models.PROTECT, null=True, related_name="+")
    text = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
