"""A batch of pairs: what was asked for, and how far it has come."""

from dataclasses import dataclass, field

from django.db import models

from curatorium.catalog.models import Collection, Image, Object, Source
from curatorium.core.jobs.models import Job
from curatorium.core.message_field import MessageField, MessageJSONField

WIKIDATA_OPTION, COMMONS_OPTION = "wikidata_api", "commons_api"
ADDRESSES = {
    WIKIDATA_OPTION: "https://www.wikidata.org/w/api.php",
    COMMONS_OPTION: "https://commons.wikimedia.org/w/api.php",
}


@dataclass(frozen=True)
class Plan:
    languages: list[str]
    limit: int | None = None
    seed: int = 0
    refine: bool = True
    filter: bool = True

    # From a collection's claims.
    words: str = ""
    include_imported: bool = False
    catalogue_language: str = "en"  # of claims that state none

    # From Wikidata: through its API, unless there is a dump.
    wikidata: bool = False
    dump: str = ""
    offline: bool = False  # labels come from the dump too, and no image is fetched
    countries: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    addresses: dict[str, str] = field(default_factory=dict)


class Batch(models.Model):
    """One making of pairs. Lock it to change `tallies` or `dealt`."""

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="pair_batches")
    source = models.ForeignKey(Source, models.PROTECT, related_name="+")
    selecting = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")  # from Wikidata
    making = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    asked = models.JSONField()  # the fields of a Plan
    engines = models.JSONField()  # by stage, the engine's settings and its profile's id
    pool = models.JSONField(default=dict)  # by property, the values that may serve as wrong options
    tallies = MessageJSONField(default=list)  # a StageCounts
    dealt = models.JSONField(default=dict)  # by group, how many balanced choices have been made

    @property
    def plan(self) -> Plan:
        return Plan(**self.asked)

    @property
    def job(self) -> Job:
        job = self.making or self.selecting
        assert job
        return job


class Entity(models.Model):
    """What Wikidata said of an object when a batch selected it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="entities", db_index=False)
    object = models.ForeignKey(Object, models.CASCADE, related_name="+")
    selection = MessageJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "object"], name="entity_selected_once")]


class Mismatch(models.Model):
    """An image that the filter took for something other than its object."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="mismatches")
    object = models.ForeignKey(Object, models.CASCADE, related_name="+")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    model = models.TextField()
    note = MessageField()


class Counted(models.Model):
    """An object that a batch has counted, so that a chunk met twice counts once."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="counted", db_index=False)
    object_id = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "object_id"], name="object_counted_once")]
