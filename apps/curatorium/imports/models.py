from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from curatorium.catalog.models import Collection, Object, Source
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField
from curatorium.core.storage import stored_path
from curatorium.core.translation import Message
from curatorium.imports.records import place_in_words


class Import(models.Model):
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="imports")
    source = models.OneToOneField(Source, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    fetching = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")  # the latest
    withdrawal = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    path = models.TextField()
    images_path = models.TextField(blank=True)
    column_map = models.JSONField(default=dict)
    limit = models.IntegerField(null=True)

    # What the file turned out to be.
    fingerprint = models.CharField(max_length=64, blank=True)
    format = MessageField(blank=True)
    columns = models.JSONField(default=list)
    mapping = models.JSONField(default=dict)
    unused = models.JSONField(default=list)  # these three are as in `Reading`
    separators = models.JSONField(default=dict)
    dialect = models.JSONField(default=dict)

    finished = models.BooleanField(default=False)
    created = models.IntegerField(default=0)
    updated = models.IntegerField(default=0)
    unchanged = models.IntegerField(default=0)
    rejected = models.IntegerField(default=0)
    warned = models.IntegerField(default=0)
    conflicts = models.IntegerField(default=0)  # fields sent to review

    # What withdrawing it did, in objects.
    removed = models.IntegerField(default=0)
    restored = models.IntegerField(default=0)
    kept = models.IntegerField(default=0)

    def __str__(self) -> str:
        return self.source.name


class Problem(models.Model):
    """Something that the user should know about one record, or about the whole file."""

    class Kind(models.TextChoices):
        REJECTED = "rejected"
        WARNING = "warning"  # the record went in
        FILE = "file"
        UNMATCHED = "unmatched"  # an image file that went to no object
        KEPT = "kept"  # withdrawing the import left this in place

    of = models.ForeignKey(Import, models.CASCADE, related_name="problems", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.WARNING)
    place = models.TextField(blank=True)
    text = MessageField()
    raw = models.TextField(blank=True)  # a rejected record, as JSON

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["of", "kind", "id"], name="problem_of_import")]

    def __str__(self) -> str:
        return (
            Message("%(place)s: %(reason)s", place=self.where, reason=self.text) if self.place else self.text
        )

    @property
    def where(self) -> str:
        is_name = self.kind in (Problem.Kind.UNMATCHED, Problem.Kind.KEPT)  # of a file or an object
        return self.place if is_name else place_in_words(self.place)


class Entry(models.Model):
    """What an import did to one object: enough to reverse it."""

    of = models.ForeignKey(Import, models.CASCADE, related_name="entries", db_index=False)
    object = models.ForeignKey(Object, models.CASCADE, related_name="+")
    created = models.BooleanField(default=False)
    stated = models.TextField(blank=True)  # the keys that the record spoke of, changed or not
    changes = models.JSONField(default=dict)  # by key: see merging.Merge

    class Meta:
        indexes = [models.Index(fields=["of", "id"], name="entry_of_import")]


class WebImage(models.Model):
    """An image that a record gives by its address. It is fetched only when someone asks."""

    class State(models.TextChoices):
        WAITING = "waiting"
        FETCHED = "fetched"
        FAILED = "failed"

    object = models.ForeignKey(Object, models.CASCADE, related_name="web_images")
    # The latest import to give it.
    of = models.ForeignKey(Import, models.CASCADE, related_name="web_images", db_index=False)
    url = models.TextField()
    position = models.IntegerField()
    credit = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State.choices, default=State.WAITING)
    error = MessageField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["of", "state", "id"], name="web_image_of_import")]


class Upload(models.Model):
    """Files that a browser has sent, and the choices made about them so far."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32, unique=True)
    name = MessageField(blank=True)  # empty until all the files are in
    collection = models.TextField(blank=True)
    column_map = models.JSONField(default=dict)
    encoding = models.TextField(blank=True)  # detected, if empty
    touched = models.DateTimeField(default=timezone.now)
    started = models.OneToOneField(Import, models.CASCADE, null=True, related_name="upload")

    @property
    def folder(self) -> Path:
        return stored_path("uploads", self.key)
