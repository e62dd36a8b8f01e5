"""The choices that narrow the pairs, as they stand in an address and as people read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.catalog.vqa.models import Bucket, Kind, Status
from curatorium.catalog.vqa.properties import property_name
from curatorium.catalog.vqa.queries import FACETS, Filter, buckets_open_to
from curatorium.core.accounts.models import User
from curatorium.terms.languages import language_code, language_name
from curatorium.terms.places import country_of
from curatorium.terms.text import storable

NONE = "none"  # stands for an empty country or property, since an empty choice means any


@dataclass(frozen=True)
class Scope:
    user: User
    collection: Collection | None
    filter: Filter

    @classmethod
    def read(cls, user: User, given: Mapping[str, object]) -> "Scope":
        chosen = {name: storable(str(given[name]))[:200] for name in FACETS if given.get(name)}
        if language := chosen.get("language"):
            chosen["language"] = language_code(language) or language
        if (country := chosen.get("country", NONE)) != NONE and country.islower():
            chosen["country"] = country_of(country.replace("_", " ").title()) or country
        collection = find_collection(user, str(given["collection"])) if given.get("collection") else None
        return cls(user, collection, Filter(**{name: "" if v == NONE else v for name, v in chosen.items()}))

    @cached_property
    def all_buckets(self) -> QuerySet[Bucket]:
        buckets = buckets_open_to(self.user)
        return buckets.filter(collection=self.collection) if self.collection else buckets

    @property
    def buckets(self) -> QuerySet[Bucket]:
        return self.all_buckets.filter(**self.filter.chosen())

    @property
    def query(self) -> dict[str, str]:
        named = {"collection": self.collection.name} if self.collection else {}
        return named | {name: value or NONE for name, value in self.filter.chosen().items()}


def value_name(facet: str, value: str) -> str:
    match facet:
        case "language":
            return language_name(value)
        case "property":
            return property_name(value)
        case "kind" | "status":
            return dict(Kind.choices + Status.choices).get(value, value)
    return value or "No country"
