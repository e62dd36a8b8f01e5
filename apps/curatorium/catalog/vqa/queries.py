"""Finding and counting pairs through their shelves, at a cost that does not grow with the pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import NamedTuple, TypeVar

from django.db.models import (
    BigIntegerField,
    Case,
    Count,
    F,
    Min,
    Model,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
    When,
)

from curatorium.catalog.models import Collection, Object
from curatorium.catalog.queries import hidden_from, open_to
from curatorium.catalog.vqa.models import WAITING, EntityCount, Pair, Shelf
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Role
from curatorium.terms.languages import base_language, language_code

AnyModel = TypeVar("AnyModel", bound=Model)
FEW_PAIRS = 5000


def languages_of(user: User | None) -> list[str] | None:
    """None for all of them."""
    if user is None or user.role != Role.ANNOTATOR or not user.languages:
        return None
    return [language_code(str(written)) or str(written) for written in user.languages]


def works_in(user: User | None, language: str) -> bool:
    own = languages_of(user)
    return own is None or language in own or base_language(language) in own


def in_languages_of(user: User | None, rows: QuerySet[AnyModel]) -> QuerySet[AnyModel]:
    if (own := languages_of(user)) is None:
        return rows
    varieties = [("language__startswith", f"{code}-") for code in own]
    return rows.filter(Q.create([("language__in", own), *varieties], Q.OR))


def pairs_open_to(user: User | None, undone_too: bool = False) -> QuerySet[Pair]:
    pairs = Pair._base_manager.all() if undone_too else Pair.objects.all()
    return in_languages_of(user, open_to(user, pairs, "shelf__collection"))


def shelves_open_to(user: User | None, any_language: bool = False) -> QuerySet[Shelf]:
    """Count their pairs by `shown`, never by `size`."""
    shelves = open_to(user, Shelf.objects.filter(size__gt=0))
    return _less_hidden(user, shelves if any_language else in_languages_of(user, shelves))


def _hidden_pairs(user: User | None) -> QuerySet[Pair]:
    return Pair.objects.filter(object__in=hidden_from(user).values("pk"))


def _less_hidden(user: User | None, shelves: QuerySet[Shelf]) -> QuerySet[Shelf]:
    """With `shown`, the size less the pairs of objects that are withheld from this person."""
    by_count = defaultdict(list)
    for shelf, count in _hidden_pairs(user).values_list("shelf").annotate(Count("pk")):
        by_count[count].append(shelf)
    smaller = (When(pk__in=ids, then=F("size") - count) for count, ids in by_count.items())
    return shelves.annotate(shown=Case(*smaller, default="size", output_field=BigIntegerField())).filter(
        shown__gt=0
    )


def count_waiting(shelves: QuerySet[Shelf]) -> int:
    return shelves.filter(status__in=WAITING).aggregate(pairs=Sum("shown"))["pairs"] or 0


def count_entities(user: User | None, collection: Collection | None, country: str | None) -> int:
    chosen = {
        name: one for name, one in (("collection", collection), ("country", country)) if one is not None
    }
    total = open_to(user, EntityCount.objects.filter(**chosen)).aggregate(entities=Sum("size"))["entities"]
    firsts = _hidden_pairs(user).values("object").annotate(first=Min("pk")).values("first")
    hidden = open_to(user, Shelf.objects.filter(pairs__in=firsts, **chosen))
    return (total or 0) - hidden.count()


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
        counts[facet] = Counter(dict(shelves.filter(**others).values_list(facet).annotate(Sum("shown"))))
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


def worst_first(
    shelves: QuerySet[Shelf], after: Cursor | None, size: int, user: User | None = None
) -> list[Pair]:
    """Up to `size` pairs, in at most five queries. Each has its `shelf` and `object` at hand."""
    pairs = Pair.objects.exclude(object__in=hidden_from(user).values("pk"))
    pairs = pairs.select_related("shelf", "object").defer("object__raw", "object__search_text")
    shelves = _less_hidden(user, shelves)
    found: list[Pair] = []
    if after:
        same = pairs.filter(shelf=after.shelf, shelf__in=shelves.filter(pk=after.shelf), pk__gt=after.pair)
        found += same.order_by("pk")[:size]
        later = Q(priority__lt=after.priority) | Q(priority=after.priority, pk__gt=after.shelf)
        shelves = shelves.filter(later)
    whole, room = [], size - len(found)
    last = None
    for pk, held in shelves.order_by("-priority", "pk").values_list("pk", F("shown"))[:room]:
        if held >= room:
            last = pk
            break
        whole.append(pk)
        room -= held
    found += pairs.filter(shelf__in=whole).order_by("-shelf__priority", "shelf", "pk")
    if last:
        found += pairs.filter(shelf=last).order_by("pk")[:room]
    return found


def entities_on(user: User | None, shelves: QuerySet[Shelf], after: int | None, size: int) -> list[int]:
    """The ids of the next objects with a pair on these shelves, which should hold few pairs."""
    shelved = Pair.objects.filter(shelf__in=list(shelves.values_list("pk", flat=True)))
    shelved = shelved.exclude(object__in=hidden_from(user).values("pk"))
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
