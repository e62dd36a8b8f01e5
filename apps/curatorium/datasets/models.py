from pathlib import Path

from django.db import models

from curatorium.catalog.models import Collection
from curatorium.core.storage import stored_path
from curatorium.jobs.models import Job
from curatorium.proposals.models import Run


class Export(models.Model):
    """An export made in the background, to be downloaded."""

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="+")
    format = models.CharField(max_length=20)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    within = models.TextField(blank=True)  # a browsing.selecting.Selected
    include_imported = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    rows = models.BigIntegerField(null=True)
    suffix = models.CharField(max_length=10, blank=True)

    @property
    def path(self) -> Path:
        return stored_path("exports", f"{self.pk}{self.suffix}")
