"""The choices that narrow the pairs, as they stand in an address and as people read them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet

from curatorium.catalog.glossaries.finder import Term
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection, open_to
from curatorium.catalog.vqa.models import Bucket, Kind, Pair, Status
from curatorium.catalog.vqa.properties import property_name
from curatorium.catalog.vqa.queries import FACETS, Filter, buckets_open_to
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message, joined, language_name, place_name
from curatorium.review.workbench.models import PairBatch
from curatorium.terms.languages import language_code
from curatorium.terms.places import country_of
from curatorium.terms.text import storable

NONE = "none"  # stands for an empty country or property, since an empty choice means any


@dataclass(frozen=True)
class Scope:
    user: User
    collection: Collection | None
    filter: Filter
    words: str = ""
    reviewer: str = ""
    batch: PairBatch | None = None
    among: QuerySet[Pair] | None = None  # for a caller's own narrowing, which no address holds
    term: str = ""  # the key of a contentious term that nobody has kept, or ANY_TERM

    @classmethod
    def read(cls, user: User, given: Mapping[str, object]) -> "Scope":
        chosen = {name: storable(str(given[name]))[:200] for name in FACETS if given.get(name)}
        if language := chosen.get("language"):
            chosen["language"] = language_code(language) or language
        if (country := chosen.get("country", NONE)) != NONE and country.islower():
            chosen["country"] = country_of(country.replace("_", " ").title()) or country
        collection = find_collection(user, str(given["collection"])) if given.get("collection") else None
        words, reviewer, term = (
            storable(str(given.get(name) or ""))[:1000].strip() for name in ("q", "reviewer", "term")
        )
        batch = None
        if given.get("batch"):
            batch = open_to(user, PairBatch.objects.filter(pk=as_id(given["batch"]) or 0)).first()
            if batch is None:
                raise Refused(Message("There is no such batch."))
        facets = Filter(**{name: "" if value == NONE else value for name, value in chosen.items()})
        return cls(user, collection, facets, words, reviewer, batch, term=Term(term).key or term)

    @property
    def listed(self) -> list[int] | None:
        return self.batch.listed if self.batch else None

    @property
    def is_picked(self) -> bool:
        """Whether its pairs are named one by one, and so are few."""
        return bool(self.reviewer or self.term) or self.listed is not None or self.among is not None

    @property
    def is_plain(self) -> bool:
        """Whether its pairs are all those in its buckets."""
        return not (self.words or self.is_picked)

    @cached_property
    def all_buckets(self) -> QuerySet[Bucket]:
        """Before the filter, and before a batch's status, which its pairs leave as they are decided."""
        buckets = buckets_open_to(self.user)
        if self.batch:
            facets = {name: value for name, value in self.batch.facets.items() if name != "status"}
            buckets = buckets.filter(collection=self.batch.collection_id, **facets)
        return buckets.filter(collection=self.collection) if self.collection else buckets

    @property
    def unfiltered(self) -> QuerySet[Bucket]:
        return self.all_buckets.filter(**self.batch.facets) if self.batch else self.all_buckets

    @property
    def buckets(self) -> QuerySet[Bucket]:
        return self.unfiltered.filter(**self.filter.chosen())

    @property
    def in_any_status(self) -> QuerySet[Bucket]:
        return self.all_buckets.filter(**replace(self.filter, status=None).chosen())

    @property
    def query(self) -> dict[str, str]:
        named = {"collection": self.collection.name} if self.collection else {}
        named |= {name: value or NONE for name, value in self.filter.chosen().items()}
        more = {
            "q": self.words,
            "term": self.term,
            "reviewer": self.reviewer,
            "batch": str(self.batch.pk) if self.batch else "",
        }
        return named | {name: value for name, value in more.items() if value}

    @property
    def description(self) -> str:
        parts = [
            self.collection and self.collection.name,
            self.batch and Message("in the batch “%(batch)s”", batch=self.batch),
            *(value_name(*chosen) for chosen in self.filter.chosen().items()),
            self.words and Message("with “%(words)s”", words=self.words),
            self.term and Message("with a contentious term"),
            self.reviewer and Message("reviewed by %(reviewer)s", reviewer=self.reviewer),
        ]
        return joined((str(part) for part in parts if part), " · ") or Message("All pairs")


def value_name(facet: str, value: str) -> str:
    match facet:
        case "language":
            return language_name(value)
        case "property":
            return property_name(value)
        case "kind" | "status":
            return dict(Kind.choices + Status.choices).get(value, value)
    return place_name(value) if value else Message("No country")
