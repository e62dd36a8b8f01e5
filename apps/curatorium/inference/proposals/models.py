from pathlib import PurePath

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce

from curatorium.catalog.models import Collection, Image, Object
from curatorium.catalog.term_lists import values_in
from curatorium.catalog.vqa.models import Pair
from curatorium.core.encryption import decrypted, encrypted
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField, MessageJSONField
from curatorium.core.translation import Message, joined, number, plural

PANGEA = "neulab/CulturalPangea-7B"
TRIAL_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
JUDGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
NO_MODEL = "none"  # in place of a model's name: the run has the other evidence alone
VQA = "vqa"  # the task of a run that answers pairs, and the field of its proposals

SOURCE_TASK = "source"  # the task of a run that holds an import's offers, and no model's proposals
SUGGESTION_TASK = "suggestions"  # likewise, for what source communities suggest
TASKS_WITHOUT_MODEL = (SOURCE_TASK, SUGGESTION_TASK)
_SHOWN: dict[str, str] = {
    str(one): one
    for one in (
        Message("image"),
        Message("question"),
        Message("record"),
        Message("views"),
        Message("text in them"),
        Message("precedents if it is a large model"),
    )
}


class Profile(models.Model):
    """A model and how to reach it."""

    class Use(models.TextChoices):
        PROPOSING = "proposing", Message("Proposing")
        JUDGING = "judging", Message("Judging")

    name = models.CharField(max_length=100, unique=True)
    use = models.CharField(max_length=12, choices=Use.choices, default=Use.PROPOSING)
    is_default = models.BooleanField(default=False)
    engine = models.JSONField()  # the fields of an EngineSpec, but for the key
    encrypted_key = models.TextField(blank=True, db_column="api_key")
    # Of a server. Prices are for a million tokens, and the cap is for one job.
    price_read = models.FloatField(null=True)
    price_written = models.FloatField(null=True)
    cap = models.FloatField(null=True)
    currency = models.CharField(max_length=10, blank=True)
    support = models.JSONField(default=dict)  # what a worker found that the server takes
    followed = models.BooleanField(default=False)  # work that began at another address may come to this one

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["use"], condition=models.Q(is_default=True), name="one_default")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def api_key(self) -> str:
        if (key := decrypted(self.encrypted_key)) is None:
            raise Refused(
                Message(
                    "The key of “%(profile)s” was stored under another secret key than this host’s. Give "
                    "every host that one, as CURATORIUM_SECRET_KEY, or enter the model’s key again, under"
                    " Models.",
                    profile=self,
                )
            )
        return key

    @api_key.setter
    def api_key(self, key: str) -> None:
        self.encrypted_key = encrypted(key)

    @property
    def is_trial(self) -> bool:
        return self.engine.get("model") == TRIAL_MODEL

    def price_of(self, read: int, written: int) -> float | None:
        if self.price_read is None or self.price_written is None:
            return None
        return (read * self.price_read + written * self.price_written) / 1e6

    def money(self, amount: float) -> str:
        return joined([number(amount, 4 if 0 < amount < 0.1 else 2), self.currency.strip()])


class Confirmation(models.Model):
    """An admin's word that a collection's records may be sent to a host outside the site."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="confirmations")
    host = models.CharField(max_length=1000)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "host"], name="confirmed_once")]


class Usage(models.Model):
    """What one job has used of one profile's server. See `spending`."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="usages")
    profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    tokens_read = models.BigIntegerField(default=0)
    tokens_written = models.BigIntegerField(default=0)
    uncounted = models.BigIntegerField(default=0)  # requests whose tokens the server did not state
    cost = models.FloatField(null=True)  # at the prices of the time
    holds = models.JSONField(default=dict)  # for requests in flight: the amount, and when it lapses
    largest = models.JSONField(default=dict)  # the most tokens that one has read, by its number of images

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "profile"], name="usage_once")]

    def __str__(self) -> str:
        name = self.profile or Message("A deleted profile")
        parts = [
            Message(
                "%(name)s: %(tokens_read)s tokens read and %(tokens_written)s written.",
                name=name,
                tokens_read=self.tokens_read,
                tokens_written=self.tokens_written,
            )
        ]
        if self.uncounted:
            parts.append(
                plural(
                    "The server did not count those of %(count)s request.",
                    "The server did not count those of %(count)s requests.",
                    self.uncounted,
                )
            )
        if self.cost is not None:
            job, money = self.job, (self.profile or Profile()).money
            cost = money(self.cost)
            parts.append(
                Message("Cost: at most %(cost)s.", cost=cost)
                if self.uncounted
                else Message("Cost: %(cost)s.", cost=cost)
            )
            if job.state != Job.State.DONE and job.done and job.total:
                parts.append(
                    Message("Estimate for the whole: %(cost)s.", cost=money(self.cost * job.total / job.done))
                )
            if self.profile and self.profile.cap is not None:
                parts.append(Message("Cap: %(cap)s.", cap=money(self.profile.cap)))
        return joined(parts)


class AskedOfModel(models.Model):
    """Which model some work was put to. It is a copy, since the profile may change or go."""

    profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    engine = models.JSONField(default=dict)  # empty until a worker has chosen the default that fits it
    revision = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def model_name(self) -> str:
        return PurePath(self.engine.get("model", "")).name or Message("the default model")

    @property
    def is_trial(self) -> bool:
        return self.engine.get("model") == TRIAL_MODEL

    @property
    def is_left_behind(self) -> bool:
        """Its profile serves the same model at another address, and no admin has yet said to go there."""
        if self.profile is None or self.profile.followed:
            return False
        old, new = (engine.get("base_url") for engine in (self.engine, self.profile.engine))
        return bool(old and new and old != new) and self.engine["model"] == self.profile.engine["model"]

    def follow_profile(self) -> None:
        """For work that has said nothing yet: it takes up whatever has been mended in its profile."""
        self.engine, self.revision = self.profile.engine if self.profile else self.engine, ""
        self.save(update_fields=["engine", "revision"])


class Run(AskedOfModel):
    """One model's pass over some objects, with enough to repeat it."""

    class Evidence(models.TextChoices):
        ALL = "all", Message("The record, every view and the text read in them")
        IMAGE = "image", Message("The first image only")

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="runs")
    name = models.CharField(max_length=200, blank=True)  # of a run made by another system
    digest = models.CharField(max_length=64, blank=True)  # of the file that such a run came in
    task = models.CharField(max_length=12, default="metadata")
    prompts = models.JSONField(default=dict)  # by field, with their decoding
    saw = models.JSONField(default=list)  # what the model was shown of each object
    evidence = models.CharField(max_length=5, choices=Evidence.choices, default=Evidence.IMAGE)
    selection = MessageJSONField(default=dict)
    memory = models.BooleanField(default=False)
    memory_from = models.ForeignKey(Collection, models.PROTECT, null=True, related_name="+")
    deleted = models.BooleanField(default=False, db_default=False)  # and kept for the decisions made on it
    judge_at_once = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "name"], condition=~models.Q(name=""), name="run_once"
            )
        ]

    def __str__(self) -> str:
        return self.name or Message("Run %(number)s", number=str(self.pk))

    @property
    def shown(self) -> str:
        """`saw`, in words."""
        return joined((_SHOWN.get(one, one) for one in self.saw), ", ")

    @property
    def has_model(self) -> bool:
        return self.engine.get("model") != NO_MODEL

    @property
    def model_name(self) -> str:
        return self.name or (super().model_name if self.has_model else Message("the catalogue’s evidence"))


class Proposal(models.Model):
    """What a run said about one field or pair. It never changes, and is no part of the catalogue."""

    class Status(models.TextChoices):
        PROPOSED = "proposed", Message("Proposed")
        ABSTAINED = "abstained", Message("Abstained")
        FAILED = "failed", Message("Failed")
        WITHDRAWN = "withdrawn"  # a change in the source that the source has taken back

    run = models.ForeignKey(Run, models.PROTECT, related_name="proposals", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="proposals")
    field = models.CharField(max_length=20)
    pair = models.ForeignKey(Pair, models.PROTECT, null=True, related_name="proposals", db_index=False)
    # What the model was shown. See queries.image_replaced.
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+", db_index=False)
    status = models.CharField(max_length=10, choices=Status.choices)
    value = models.TextField(blank=True)  # what reviewers see; empty unless proposed
    best_guess = models.TextField(blank=True)  # before any broadening or abstention
    alternatives = models.JSONField(default=list)  # other values, best first
    confidence = models.FloatField(null=True)
    raw_output = models.TextField(blank=True)
    note = MessageField(blank=True)  # why it abstained or failed
    evidence = MessageJSONField(default=dict)  # see evidence.stored_evidence and queries.evidence_shown

    class Meta:
        constraints = [
            models.UniqueConstraint("run", "object", "field", Coalesce("pair", 0), name="proposal_once")
        ]
        indexes = [
            models.Index(fields=["pair"], condition=models.Q(pair__isnull=False), name="pair_answers"),
            models.Index(fields=["image"], condition=models.Q(image__isnull=False), name="proposal_by_image"),
        ]

    @property
    def concepts(self) -> list[dict[str, str]]:
        """Of its value, or of each term that it lists: the `uri`, `vocabulary` and `broader` terms."""
        known = self.evidence.get("concepts")
        return [known[one] for one in values_in(self.field, self.value) if one in known] if known else []

    @property
    def authority(self) -> str:
        return self.authority_of(self.value)

    def authority_of(self, wording: str) -> str:
        """The identifier of its value, or of an alternative."""
        return self.evidence.get("concepts", {}).get(wording, {}).get("uri", "")


class Question(AskedOfModel):
    """Something that a person asked about an object. The answer is no part of the catalogue."""

    object = models.ForeignKey(Object, models.CASCADE, related_name="questions")
    # What the model was shown. See queries.image_replaced.
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+", db_index=False)
    text = models.TextField()
    answer = models.TextField(blank=True)
    truncated = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")  # who asked, when, and any failure


class Tryout(AskedOfModel):
    """The latest time that an admin tried a profile."""

    object = models.ForeignKey(Object, models.CASCADE, null=True, related_name="+")  # a judge needs none
    replies = MessageJSONField(default=list)  # each with `asked`, `said`, `note` and `failed`
    seconds = models.FloatField(null=True)  # without loading the model
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")


class CachedReply(models.Model):
    """A model's reply to one exact request."""

    key = models.CharField(max_length=64, primary_key=True)
    reply = models.JSONField()
