from django.conf import settings
from django.db import models

from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vqa.models import Pair


class Glossary(models.Model):
    name = models.CharField(max_length=100, unique=True)
    source = models.TextField(blank=True)  # the file's name
    credit = models.TextField(blank=True)  # its rights holder and licence, where it gives them
    terms = models.JSONField(default=list)  # each the fields of a `finder.Term`
    # An admin's choices, which outlast a new edition. By a term's key: where it is not flagged.
    exceptions = models.JSONField(default=dict)
    added_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    changed = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Occurrence(models.Model):
    """It only makes the queue. What a page shows, or Accept all leaves, is found afresh."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="+")
    term = models.CharField(max_length=200, db_index=True)  # its key
    digest = models.BigIntegerField()  # of the term and the words around it, which is what a person keeps

    class Meta:
        abstract = True


class ClaimOccurrence(Occurrence):
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "digest"], name="term_in_claim_once")]


class PairOccurrence(Occurrence):
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "digest"], name="term_in_pair_once")]
