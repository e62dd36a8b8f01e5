from django.db import models

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair
from curatorium.review.models import Decision
from curatorium.review.workbench.models import PairDecision


class KeptInField(models.Model):
    """A person was shown a term in a value, and let it stay. It counts while their decision stands."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")
    object = models.ForeignKey(Object, models.CASCADE, related_name="+", db_index=False)
    digest = models.BigIntegerField()  # an occurrence's, so another wording is flagged anew

    class Meta:
        indexes = [models.Index(fields=["object", "digest"], name="term_kept_in_field")]


class KeptInPair(models.Model):
    decision = models.ForeignKey(PairDecision, models.CASCADE, related_name="+")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+")
    digest = models.BigIntegerField()
