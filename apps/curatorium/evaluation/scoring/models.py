import gzip
import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models

from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageJSONField
from curatorium.core.storage import fetched, stored_path
from curatorium.core.translation import Message, load_message
from curatorium.datasets.models import Snapshot
from curatorium.evaluation.scoring.marks import Mark, Provenance
from curatorium.inference.proposals.models import Run


class Score(models.Model):
    """A model's marks on one benchmark, and the figures drawn from them. It never changes."""

    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="scores")
    collections = models.ManyToManyField(Collection, related_name="+")  # all must be open to a reader
    languages = models.JSONField(default=list)  # of its pairs; likewise
    provenance = MessageJSONField()  # the fields of a Provenance
    summary = models.JSONField()  # see summary.summarise
    headlines = models.JSONField()  # as much of the summary as a leaderboard shows
    # Equal where the items, their references, the setting and the judge are: only such scores are ranked.
    contest = models.CharField(max_length=64, db_index=True)
    digest = models.CharField(max_length=64, unique=True)  # of the provenance and the marks
    checksum = models.CharField(max_length=64)  # of its file
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    unkept_marks: list[Mark] | None = None  # of a score that is only being looked at
    hidden: frozenset[int] = frozenset()  # the objects whose marks its reader may not see

    def __str__(self) -> str:
        return (
            Message("Score %(number)s", number=str(self.pk))
            if self.pk
            else Message("%(run)s as it stands", run=self.about.run)
        )

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise Refused(Message("%(score)s cannot be changed. Score the run again.", score=self))
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return f"/scores/kept/{self.pk}/" if self.pk else f"/scores/{self.run_id}/"

    @cached_property
    def about(self) -> Provenance:
        names = (one["name"] for one in self.headlines["dimensions"])  # in order
        headings = {name: self.provenance["dimensions"][name] for name in names}
        return Provenance(**self.provenance | {"dimensions": headings})

    @property
    def key(self) -> str:
        """For queries.find_score."""
        return str(self.pk or f"run-{self.run_id}")

    @property
    def headline(self) -> dict[str, Any]:
        return self.headlines["overall"][self.headlines["headline"]]

    @property
    def spread(self) -> dict[str, Any] | None:
        """Over the first dimension that has any, with its `name` and `heading`."""
        for one in self.headlines["dimensions"]:
            if one["spread"]:
                return one["spread"] | {"name": one["name"], "heading": self.about.dimensions[one["name"]]}
        return None

    @property
    def path(self) -> Path:
        return stored_path("scores", f"{self.checksum}.jsonl.gz")

    def marks(self) -> Iterator[Mark]:
        return (mark for mark in self._all_marks() if mark.object_id not in self.hidden)

    def _all_marks(self) -> Iterator[Mark]:
        if self.unkept_marks is not None:
            yield from self.unkept_marks
            return
        if not (fetched(self.path).is_file() and sha256_of(self.path) == self.checksum):
            raise Refused(
                Message(
                    "%(score)s is damaged: the file of its answers is missing or has been changed.",
                    score=self,
                )
            )
        with gzip.open(self.path) as file:
            reasons: dict[str, str] = {}
            for row in map(json.loads, file):
                if isinstance(row, list):  # the messages among the reasons that follow
                    reasons = {one: one for one in map(load_message, row)}
                else:
                    row["reason"] = reasons.get(row["reason"], row["reason"])
                    yield Mark(**row)


class Scoring(models.Model):
    """A run that is being judged and scored in the background."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, null=True, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    score = models.ForeignKey(Score, models.PROTECT, null=True, related_name="+")
