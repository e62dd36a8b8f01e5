from django.db import models

from curatorium.catalog.models import Collection, Source
from curatorium.jobs.models import Job


class Import(models.Model):
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="imports")
    source = models.OneToOneField(Source, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    path = models.TextField()
    images_path = models.TextField(blank=True)
    column_map = models.JSONField(default=dict)
    limit = models.IntegerField(null=True)
    created = models.IntegerField(default=0)
    updated = models.IntegerField(default=0)
    unchanged = models.IntegerField(default=0)
    rejected = models.IntegerField(default=0)


class Problem(models.Model):
    """A rejected record, or a warning about one that went in."""

    of = models.ForeignKey(Import, models.CASCADE, related_name="problems")
    place = models.TextField(blank=True)
    text = models.TextField()
    rejected = models.BooleanField(default=False)
    raw = models.TextField(blank=True)  # a rejected record, as JSON

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text
