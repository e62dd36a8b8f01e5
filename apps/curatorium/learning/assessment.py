"""“How well would this work here?”: a trial on a sample, before a large run. It proposes nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from curatorium.catalog.fields import FIELDS, FieldKind
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import active_fields
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.statistics import FEWEST_OBJECTS, Share
from curatorium.core.translation import Message
from curatorium.learning.scope import Scope
from curatorium.learning.trial import gaps_in, try_on_gaps, try_on_known

ASSESS = "assess"  # the kind of job. Its params come to hold its counts.
SAMPLE = 300


def start_assessment(
    collection: Collection, by: User | None, lender: Collection | None = None, size: int = SAMPLE
) -> Job:
    if by:
        by.require(Permission.PROPOSE)
    fields = [one.name for one in active_fields() if one.kind is not FieldKind.TEXT]
    params = {"collection": collection.pk, "lender": lender and lender.pk, "size": size, "fields": fields}
    return start_job(ASSESS, Queue.MODELS, params, by)


def assessments_of(collection: Collection) -> QuerySet[Job]:
    return Job.objects.filter(kind=ASSESS, params__collection=collection.pk).order_by("pk")


def count_field(scope: Scope, field: str, size: int) -> dict[str, Counter[str]]:
    """By region. Real gaps are tried as well as masked values, since their records are often barer."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for region, gaps in gaps_in(scope, field).values_list("region").annotate(Count("pk")):
        counts[region]["gaps"] = gaps
    for region, is_filled in try_on_gaps(scope, field, size):
        counts[region].update(gaps_tried=1, gaps_filled=int(is_filled))
    for one in try_on_known(scope, [field], size):
        counts[one.region].update(masked=1, answered=int(bool(one.value)), right=int(one.right))
    return counts


@dataclass(frozen=True)
class Prospect:
    """For one field, in one region or in all."""

    name: str
    counts: Counter[str]

    @property
    def answered(self) -> Share:
        return Share(self.counts["answered"], self.counts["masked"])

    @property
    def right(self) -> Share:
        return Share(self.counts["right"], self.counts["answered"])

    @property
    def is_small(self) -> bool:
        return 0 < self.right.n < FEWEST_OBJECTS

    @property
    def would_fill(self) -> tuple[int, int, int] | None:
        """The estimate and its interval, in gaps. Only those that were not tried are uncertain."""
        tried = Share(self.counts["gaps_filled"], self.counts["gaps_tried"])
        if tried.value is None:
            return None
        rest = self.counts["gaps"] - tried.n
        estimate, low, high = (tried.hits + round(share * rest) for share in (tried.value, *tried.interval))
        return estimate, low, high

    def as_json(self) -> dict[str, Any]:
        fill, *interval = self.would_fill or [None]
        shares = {"answered": self.answered, "right": self.right}
        return {
            "gaps": self.counts["gaps"],
            "would_fill": {"value": fill, "interval": interval or None, "n": self.counts["gaps_tried"]},
            **{
                name: {"value": one.value, "interval": one.interval, "n": one.n}
                for name, one in shares.items()
            },
        }


def prospects_in(job: Job) -> dict[str, tuple[Prospect, list[Prospect]]]:
    """By field: the whole, and its regions."""
    found = {}
    for field in filter(job.params.get("counts", {}).__contains__, job.params["fields"]):
        regions = [
            Prospect(region or Message("No region recorded"), Counter(counts))
            for region, counts in sorted(
                job.params["counts"][field].items(), key=lambda one: (not one[0], one[0])
            )
        ]
        found[field] = Prospect(FIELDS[field].label, sum((one.counts for one in regions), Counter())), regions
    return found
