from pathlib import Path

from django.db import models

from curatorium.catalog.models import Collection, Object
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageJSONField
from curatorium.core.storage import stored_path
from curatorium.inference.proposals.models import Run


class Snapshot(models.Model):
    """Training rows as they stood at one moment. Once it has a digest, nothing in it changes."""

    name = models.CharField(max_length=100, unique=True)
    recipe = models.JSONField()  # the fields of a Recipe
    collections = models.ManyToManyField(Collection, related_name="+")
    # Of a copy that was made to leave out since-withheld objects.
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    taken = models.DateTimeField(null=True)
    summary = MessageJSONField(default=dict)  # see snapshots.balance
    checksums = models.JSONField(default=dict)  # of its files, by name
    digest = models.CharField(max_length=64, blank=True)  # of its rows

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return stored_path("snapshots", f"{self.pk}-{self.digest[:16]}")

    @property
    def held_path(self) -> Path:
        return self.folder / "objects.bin"


class Preview(models.Model):
    """What a recipe would hold. Each person has only their latest."""

    recipe = models.JSONField()
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    summary = MessageJSONField(null=True)


class Comparison(models.Model):
    """How the rows of two snapshots differ. Neither changes, so it is worked out once."""

    old = models.ForeignKey(Snapshot, models.CASCADE, related_name="+")
    new = models.ForeignKey(Snapshot, models.CASCADE, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    result = MessageJSONField(null=True)


class Export(models.Model):
    """An export of a collection or of a snapshot, made in the background, to be downloaded."""

    collection = models.ForeignKey(Collection, models.PROTECT, null=True, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="exports")
    format = models.CharField(max_length=20)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    within = models.TextField(blank=True)  # a browsing.selection.Selected
    include_imported = models.BooleanField(default=False)
    repeat = models.BooleanField(default=False)  # see Selection
    notes = MessageJSONField(default=list)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    rows = models.BigIntegerField(null=True)
    suffix = models.CharField(max_length=10, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)

    @property
    def path(self) -> Path:
        return stored_path("exports", f"{self.pk}{self.suffix}")

    @property
    def held_path(self) -> Path:
        return stored_path("exports", f"{self.pk}-objects.bin")


class HandedChange(models.Model):
    """A field as a hand-over gave it to the source. It is never changed."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="+")
    field = models.CharField(max_length=20)
    old = models.JSONField()  # what the source said then. Both are lists of the fields of a Statement.
    new = models.JSONField()
    takes_back = models.BooleanField()  # an earlier one, which has been undone
    created = models.DateTimeField(auto_now_add=True)
