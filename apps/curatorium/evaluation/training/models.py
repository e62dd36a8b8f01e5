from pathlib import Path

from django.db import models

from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageJSONField
from curatorium.core.storage import stored_name, stored_path
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.evaluation.training.plans import Plan
from curatorium.inference.proposals.models import AskedOfModel, Profile


class Training(AskedOfModel):
    """One fine-tuning. The model that it was asked of is its base."""

    class Stage(models.TextChoices):
        LEARNING = "learning", Message("Learning")
        SAVING = "saving", Message("Saving")
        SCORING = "scoring", Message("Scoring")
        DONE = "done", Message("Done")

    name = models.CharField(max_length=100, unique=True)  # the result's too
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    benchmarks = models.ManyToManyField(Snapshot, related_name="+")  # scored beside its own
    settings = models.JSONField()  # the fields of a Plan
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    stage = models.CharField(max_length=10, choices=Stage.choices, default=Stage.LEARNING)
    result = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    scores = MessageJSONField(default=list)  # see comparing.summarise

    def __str__(self) -> str:
        return self.name

    @property
    def plan(self) -> Plan:
        return Plan(**self.settings)

    @property
    def folder(self) -> Path:
        return stored_path("trainings", str(self.pk))

    @property
    def work_folder(self) -> Path:
        """Examples and the checkpoint, which are deleted once the model is saved."""
        return self.folder / "work"

    @property
    def model_folder(self) -> Path:
        """Pages call a model by its folder's name."""
        return self.folder / f"tuned-{self.pk}"

    @property
    def model(self) -> str:
        """How profiles and runs name the result, whichever host or home they are read in."""
        return stored_name(self.model_folder)

    @property
    def held_path(self) -> Path:
        return self.folder / "objects.bin"


class Step(models.Model):
    """Losses are in nats for each answer token."""

    training = models.ForeignKey(Training, models.CASCADE, related_name="steps", db_index=False)
    number = models.IntegerField()  # 0 is before any learning
    loss = models.FloatField(null=True)
    validation_loss = models.FloatField(null=True)
    left_out = models.IntegerField(default=0)  # answers whose image was unreadable, or that were too long

    class Meta:
        constraints = [models.UniqueConstraint(fields=["training", "number"], name="step_once")]


class Answer(models.Model):
    """What the base and the tuned model said to one test row. No part of the catalogue or of review."""

    training = models.ForeignKey(Training, models.CASCADE, related_name="answers", db_index=False)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+", db_index=False)
    tuned = models.BooleanField()
    position = models.IntegerField()  # among the snapshot's test rows
    collection = models.CharField(max_length=200)
    external_id = models.TextField()
    field = models.CharField(max_length=20)
    region = models.TextField(blank=True)
    language = models.TextField(blank=True)
    value = models.TextField(blank=True)
    outcome = models.CharField(max_length=12)  # as in scoring.marks

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["training", "snapshot", "position", "tuned"], name="answer_once")
        ]
