from django.db import models

from curatorium.catalog.models import Collection, Object
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import AskedOfModel


class Benchmark(models.TextChoices):
    PROBE = "probe", Message("Country probe")
    CVQA = "cvqa", "CVQA"
    MARVL = "marvl", "MaRVL"


class Intake(models.Model):
    """An import of a benchmark's published files, under the number that the API gives it."""

    record = models.OneToOneField("ingest.Import", models.CASCADE, related_name="+")

    @property
    def problems(self) -> list[str]:
        """The first of them."""
        return list(map(str, self.record.problems.exclude(kind="kept").defer("raw")[:200]))


class Question(models.Model):
    """One of a published benchmark's. It is no pair, so that no snapshot can ever train on it."""

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="+", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="+")  # its picture
    benchmark = models.CharField(max_length=10, choices=Benchmark.choices)
    key = models.TextField()  # as published
    language = models.TextField(blank=True)
    country = models.TextField(blank=True)
    kind = models.TextField(blank=True)
    wordings = models.JSONField()  # by setting, each with its `prompt` and `options`
    right = models.SmallIntegerField()  # the option's position

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="benchmark_question_once")]


class BenchmarkRun(AskedOfModel):
    """One model's pass over a benchmark, in one or more settings."""

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="+")
    benchmark = models.CharField(max_length=10, choices=Benchmark.choices)
    name = models.CharField(max_length=200, blank=True)  # of a run that was read from logs
    settings = models.JSONField()  # their names, in order
    prompts = models.JSONField()  # by setting, each with its `template` and `max_tokens`
    seed = models.IntegerField(default=0)
    left_out = models.JSONField(default=dict)  # how many objects were not asked about, by reason
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    scoring = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")  # the latest
    findings = models.JSONField(default=list)  # by setting, as last scored: see findings.py
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return Message("%(benchmark)s, run %(number)s", benchmark=self.title, number=str(self.pk))

    def get_absolute_url(self) -> str:
        return f"/benchmarks/{self.pk}/"

    @property
    def title(self) -> str:
        return self.get_benchmark_display()

    @property
    def is_probe(self) -> bool:
        return self.benchmark == Benchmark.PROBE

    @property
    def model_name(self) -> str:
        return self.name or super().model_name

    @property
    def running_job(self) -> Job | None:
        return next((job for job in (self.job, self.scoring) if job and job.is_running), None)

    @property
    def current_job(self) -> Job:
        """The asking until it is done, and then the scoring."""
        is_asking = self.job and self.job.state != Job.State.DONE
        job = self.job if is_asking else self.scoring or self.job
        assert job
        return job


class Answer(models.Model):
    """A question as it was put, and the raw reply. Only `said` and `outcome` change, on scoring again."""

    run = models.ForeignKey(BenchmarkRun, models.CASCADE, related_name="answers", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="+")
    setting = models.CharField(max_length=40)
    key = models.TextField()
    language = models.TextField(blank=True)
    country = models.TextField(blank=True)
    kind = models.TextField(blank=True)
    prompt = models.TextField()
    options = models.JSONField(default=list)  # none for an open-ended question
    meanings = models.JSONField(default=list)  # what `said` and `expected` call each option
    expected = models.TextField()
    hint = models.TextField(blank=True)  # the wrong country that the prompt suggested
    reply = models.TextField(blank=True)
    truncated = models.BooleanField(default=False)
    error = MessageField(blank=True)
    said = models.TextField(blank=True)  # how the reply was read
    outcome = models.CharField(max_length=12)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "object", "setting", "key"], name="benchmark_answer_once")
        ]
        indexes = [models.Index(fields=["run", "setting", "id"], name="benchmark_answer_order")]

    @property
    def twist(self) -> str:
        """The last part of its setting's name."""
        return self.setting.rpartition("+")[2]
