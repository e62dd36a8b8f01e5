from django.conf import settings
from django.db import models

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Collection
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageJSONField
from curatorium.core.translation import Message
from curatorium.learning.lessons.style.rules import Kind, Rule
from curatorium.review.models import Decision


class Lesson(models.Model):
    """A house rule. What it says never changes, since proposals cite it: an edit makes a successor."""

    class Origin(models.TextChoices):
        PATTERN = "pattern"
        REFLECTION = "reflection"
        CURATOR = "curator"

    field = models.CharField(max_length=20, blank=True)  # empty for every field
    kind = models.CharField(max_length=12)
    find = models.CharField(max_length=200, blank=True)
    write = models.CharField(max_length=200, blank=True)
    origin = models.CharField(max_length=12, choices=Origin.choices)
    model_name = models.TextField(blank=True)  # of the model that reflected
    note = models.TextField(blank=True)
    # Set where its author could not see every collection, or its words come from one that is closed to some.
    only_in = models.ManyToManyField(Collection, related_name="+", blank=True)
    replaces = models.OneToOneField("self", models.PROTECT, null=True, related_name="replaced_by")
    vouched_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    retired_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["field", "kind", "find", "write"],
                condition=~models.Q(origin="curator"),
                name="drawn_once",
            )
        ]

    def __str__(self) -> str:
        return str(self.rule)

    @property
    def rule(self) -> Rule:
        return Rule(Kind(self.kind), self.write, self.find)

    @property
    def is_written(self) -> bool:
        return self.origin == Lesson.Origin.CURATOR

    @property
    def field_label(self) -> str:
        return FIELDS[self.field].label if self.field else Message("Every field")


class Testimony(models.Model):
    """What one decision says about one lesson. It counts for as long as the decision stands."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="testimony", db_index=False)
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")
    says = models.CharField(max_length=12)
    shown = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lesson", "decision"], name="testimony_once")]


class Trial(models.Model):
    """One use of the sandbox. It holds figures, and nothing else reads them."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    report = MessageJSONField(null=True)
