"""Finding and counting pairs through their shelves, at a cost that does not grow with the pairs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import NamedTuple, TypeVar

from django.db.models import Model, OuterRef, Q, QuerySet, Subquery, Sum

from curatorium.accounts.models import User
from curatorium.accounts.roles import Role
from curatorium.catalog.models import Object
from curatorium.catalog.queries import open_to
from curatorium.terms.languages import base_language, language_code
from curatorium.vqa.models import Pair, Shelf

Row = TypeVar("Row", bound=Model)
FEW_PAIRS = 5000


def languages_of(user: User | None) -> list[str] | None:
    """None for all of them."""
    if user is None or user.role != Role.ANNOTATOR or not user.languages:
        return None
    return [language_code(str(written)) or str(written) for written in user.languages]


def works_in(user: User | None, language: str) -> bool:
    own = languages_of(user)
    return own is None or language in own or base_language(language) in own


def in_languages_of(user: User | None, rows: QuerySet[Row]) -> QuerySet[Row]:
    if (own := languages_of(user)) is None:
        return rows
    varieties = [("language__startswith", f"{code}-") for code in own]
    return rows.filter(Q.create([("language__in", own), *varieties], Q.OR))


def pairs_open_to(user: User | None) -> QuerySet[Pair]:
    return in_languages_of(user, open_to(user, Pair.objects.all(), "shelf__collection"))


def shelves_open_to(user: User | None) -> QuerySet[Shelf]:
    return in_languages_of(user, open_to(user, Shelf.objects.filter(size__gt=0)))


@dataclass(frozen=True)
class Filter:
    """None lets anything through. An empty country or property means those that have none."""

    country: str | None = None
    language: str | None = None
    kind: str | None = None
    property: str | None = None
    status: str | None = None

    def chosen(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value is not None}


FACETS = tuple(field.name for field in fields(Filter))


def facet_counts(shelves: QuerySet[Shelf], chosen: Filter) -> dict[str, Counter[str]]:
    """For each facet, how many pairs each of its values would give with the other choices kept."""
    counts = {}
    for facet in FACETS:
        others = {name: value for name, value in chosen.chosen().items() if name != facet}
        counts[facet] = Counter(dict(shelves.filter(**others).values_list(facet).annotate(Sum("size"))))
    return counts


class Cursor(NamedTuple):
    """The last pair seen."""

    priority: int
    shelf: int
    pair: int

    def __str__(self) -> str:
        return ".".join(map(str, self))

    @classmethod
    def at(cls, pair: Pair) -> "Cursor":
        return cls(pair.shelf.priority, pair.shelf_id, pair.pk)

    @classmethod
    def read(cls, text: str) -> "Cursor | None":
        parts = text.split(".")
        valid = len(parts) == 3 and all(part.isdecimal() and len(part) < 18 for part in parts)
        return cls(*map(int, parts)) if valid else None


def worst_first(shelves: QuerySet[Shelf], after: Cursor | None, size: int) -> list[Pair]:
    """Up to `size` pairs, in at most four queries. Each has its `shelf` and `object` at hand."""
    pairs = Pair.objects.select_related("shelf", "object").defer("object__raw", "object__search_text")
    found: list[Pair] = []
    if after:
        same = pairs.filter(shelf=after.shelf, shelf__in=shelves.filter(pk=after.shelf), pk__gt=after.pair)
        found += same.order_by("pk")[:size]
        later = Q(priority__lt=after.priority) | Q(priority=after.priority, pk__gt=after.shelf)
        shelves = shelves.filter(later)
    whole, room = [], size - len(found)
    last = None
    for pk, held in shelves.order_by("-priority", "pk").values_list("pk", "size")[:room]:
        if held >= room:
            last = pk
            break
        whole.append(pk)
        room -= held
    found += pairs.filter(shelf__in=whole).order_by("-shelf__priority", "shelf", "pk")
    if last:
        found += pairs.filter(shelf=last).order_by("pk")[:room]
    return found


def entities_on(shelves: QuerySet[Shelf], after: int | None, size: int) -> list[int]:
    """The ids of the next objects with a pair on these shelves, which should hold few pairs."""
    shelved = Pair.objects.filter(shelf__in=list(shelves.values_list("pk", flat=True)))
    return sorted(pk for pk in set(shelved.values_list("object", flat=True)) if pk > (after or 0))[:size]


def having_pairs(user: User | None, objects: QuerySet[Object], chosen: Filter) -> QuerySet[Object]:
    """For a filter that many pairs pass, so that a page of objects is soon found."""
    wanted = chosen.chosen()
    if "country" in wanted:
        objects = objects.filter(country=wanted.pop("country"))
    pairs = in_languages_of(user, Pair.objects.filter(object=OuterRef("pk"), **wanted))
    # Not EXISTS, which the planner may turn into a join that reads every pair.
    return objects.alias(first_pair=Subquery(pairs.values("object")[:1])).filter(first_pair__isnull=False)


def pairs_by_object(user: User | None, objects: Iterable[Object]) -> dict[int, Counter[str]]:
    """How many pairs each of a few objects has, by status."""
    counts: dict[int, Counter[str]] = {obj.pk: Counter() for obj in objects}
    pairs = in_languages_of(user, Pair.objects.filter(object__in=list(counts)))
    for pk, status in pairs.values_list("object", "status"):
        counts[pk][status] += 1
    return counts
