"""The ways in which objects can be narrowed down, each with its counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.lookups import In

from curatorium.catalog.fields import BUILT_IN, FIELDS, OBJECT_TYPE, added_fields, in_order
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Claim, Collection, Object, Opening
from curatorium.catalog.queries import is_machine_made, lacking
from curatorium.catalog.vocabularies.thesaurus import thesaurus_of
from curatorium.core.translation import Message, century_name, place_name
from curatorium.review.contentious.queries import ANY_TERM, waiting_in_claims
from curatorium.review.queries import (
    REVIEW_STATES,
    count_review_states,
    count_verdicts,
    with_review_state,
    with_verdict,
)

Objects = QuerySet[Object]
MOST_VALUES = 200
NOT_RECORDED = "-"


@dataclass(frozen=True)
class Column:
    """A facet whose values are those of a column."""

    name: str
    label: str
    column: str
    lacking: str = Message("Not recorded")

    def narrow(self, objects: Objects, values: Sequence[str]) -> Objects:
        return objects.filter(
            **{f"{self.column}__in": ["" if one == NOT_RECORDED else one for one in values]}
        )

    def counts(self, objects: Objects) -> dict[str, int]:
        return self.commonest(objects.values_list(self.column).annotate(n=Count("*")))

    def commonest(self, tallies: Iterable[tuple[Any, int]]) -> dict[str, int]:
        """A value may come in several tallies."""
        counts = Counter[Any]()
        for value, n in tallies:
            counts[value] += n
        ranked = sorted(counts, key=lambda value: (-counts[value], value is not None, value))
        return {str(value or NOT_RECORDED): counts[value] for value in ranked[:MOST_VALUES]}

    def wording(self, value: str) -> str:
        return self.lacking if value == NOT_RECORDED else value


class LongColumn(Column):
    """Its values come from the source at any length, so only their openings are indexed.

    The column is named as its field, whose vocabulary pools synonyms and adds their broader concepts.
    """

    def narrow(self, objects: Objects, values: Sequence[str]) -> Objects:
        if thesaurus := thesaurus_of(self.column):
            values = thesaurus.under(
                values, Object.objects.values_list(Opening(self.column), flat=True).distinct()
            )
        openings = ["" if one == NOT_RECORDED else one[: Opening.LENGTH] for one in values]
        objects = objects.filter(In(Opening(self.column), openings))
        return (
            super().narrow(objects, values) if any(len(one) >= Opening.LENGTH for one in values) else objects
        )

    def counts(self, objects: Objects) -> dict[str, int]:
        tallies = dict(objects.values_list(Opening(self.column)).annotate(n=Count("*")))
        is_cut = any(len(opening) == Opening.LENGTH for opening in tallies)
        return super().counts(objects) if is_cut else self.commonest(tallies.items())

    def commonest(self, tallies: Iterable[tuple[Any, int]]) -> dict[str, int]:
        if thesaurus := thesaurus_of(self.column):
            listed = list(tallies)
            headings = thesaurus.headings(value for value, _ in listed)
            tallies = ((heading, n) for value, n in listed for heading in headings[value])
        return super().commonest(tallies)


class Places(Column):
    def wording(self, value: str) -> str:
        return self.lacking if value == NOT_RECORDED else place_name(value)


class Collections(Column):
    def narrow(self, objects: Objects, values: Sequence[str]) -> Objects:
        # Looked up first, or the database could not tell where a collection's objects begin.
        return objects.filter(collection__in=list(filter(None, map(Collection.objects.named, values))))


class Century(Column):
    def narrow(self, objects: Objects, values: Sequence[str]) -> Objects:
        numbers = [number for number in map(_century, values) if number]
        return objects.filter(
            Q(century__in=numbers) | Q(century=None) if NOT_RECORDED in values else Q(century__in=numbers)
        )

    def wording(self, value: str) -> str:
        number = _century(value)
        return century_name(number) if number else self.lacking


def _century(text: str) -> int | None:
    digits = text.removeprefix("-")
    return int(text) if digits.isascii() and digits.isdigit() and len(digits) < 8 else None


@dataclass(frozen=True)
class State:
    """A facet with a fixed list of values, of which an object may have several."""

    name: str
    label: str
    wordings: Mapping[str, str]
    having: Callable[[Objects, str], Objects]
    counted: Callable[[Objects, Iterable[str]], dict[str, int]]

    def narrow(self, objects: Objects, values: Sequence[str]) -> Objects:
        return reduce(or_, (self.having(objects, value) for value in values))

    def counts(self, objects: Objects) -> dict[str, int]:
        return {value: n for value, n in self.counted(objects, self.wordings).items() if n}

    def wording(self, value: str) -> str:
        return self.wordings.get(value, value)


class Missing(State):
    """It is not counted here: a collection's page has the counts, and links to them."""

    def wording(self, value: str) -> str:
        return FIELDS[value].label if value in FIELDS else value


def _withheld(objects: Objects, value: str) -> Objects:
    withheld = Object.objects.filter(withheld=True).values("pk")  # from their own small index
    return objects.filter(pk__in=withheld) if value == "yes" else objects.none()


def _count_withheld(objects: Objects, values: Iterable[str]) -> dict[str, int]:
    return {value: _withheld(objects, value).count() for value in values}


@dataclass(frozen=True)
class OwnField:
    """One of the museum's own, in which an object may have several values. A machine's do not count."""

    name: str
    label: str

    @property
    def _claims(self) -> QuerySet[Claim]:
        return Claim.objects.filter(field=self.name, current=True).exclude(is_machine_made())

    def narrow(self, objects: Objects, values: Sequence[str]) -> Objects:
        if thesaurus := thesaurus_of(self.name):
            values = thesaurus.under(
                values, self._claims.order_by().values_list("wording", flat=True).distinct()
            )
        wanted = Q(pk__in=self._claims.filter(wording__in=values).values("object"))
        empty = ~Exists(self._claims.filter(object=OuterRef("pk")))
        return objects.filter(wanted | empty if NOT_RECORDED in values else wanted)

    def counts(self, objects: Objects) -> dict[str, int]:
        claims = self._claims.filter(object__in=objects.values("pk"))
        if thesaurus := thesaurus_of(self.name):
            # Two of an object's values may come under one heading.
            rows, holders = list(claims.order_by().values_list("wording", "object")), defaultdict(set)
            headings = thesaurus.headings(wording for wording, _ in rows)
            for wording, pk in rows:
                for heading in headings[wording]:
                    holders[heading].add(pk)
            counts = dict(
                Counter({one: len(holders[one]) for one in sorted(holders)}).most_common(MOST_VALUES)
            )
        else:
            tallies = claims.values_list("wording").annotate(n=Count("object", distinct=True))
            counts = dict(tallies.order_by("-n", "wording")[:MOST_VALUES])
        lacking = self.narrow(objects, [NOT_RECORDED]).count() if counts else 0
        ranked = Counter({**counts, NOT_RECORDED: lacking}).most_common()
        return {value: n for value, n in ranked if n}

    def wording(self, value: str) -> str:
        return Message("Not recorded") if value == NOT_RECORDED else value


def _with_term(objects: Objects, key: str) -> Objects:
    return objects.filter(pk__in=waiting_in_claims(key).values("object"))


def _count_terms(objects: Objects, values: Iterable[str]) -> dict[str, int]:
    if not current_finder():
        return {}
    found = waiting_in_claims()
    found = found.filter(object__in=objects.values("pk")) if objects.query.has_filters() else found
    tallies = found.values_list("term").annotate(n=Count("object", distinct=True)).order_by("-n", "term")
    return {ANY_TERM: found.values("object").distinct().count(), **dict(tallies[:MOST_VALUES])}


Facet = Column | State | OwnField
_VERDICTS = {
    "correct": Message("Correct"),
    "partial": Message("Partly right"),
    "incorrect": Message("Incorrect"),
    "unsure": Message("Unsure"),
    "no_reference": Message("No catalogue value"),
    "failed": Message("Judge failed"),
}
FACETS: tuple[Facet, ...] = (
    Collections("collection", Message("Collection"), "collection__name"),
    Places("region", Message("Region"), "region", Message("No single region")),
    Places("country", Message("Country"), "country", Message("No single country")),
    LongColumn("culture", Message("Culture"), "culture"),
    Century("century", Message("Period"), "century", Message("Not dated")),
    LongColumn("type", Message("Type"), "object_type"),
    State("review", Message("Review"), REVIEW_STATES, with_review_state, count_review_states),
    State("verdict", Message("Verdict on a proposal"), _VERDICTS, with_verdict, count_verdicts),
    Missing("missing", Message("Not recorded"), {}, lacking, lambda *_: {}),
    State(
        "contentious", Message("Contentious term"), {ANY_TERM: Message("Any term")}, _with_term, _count_terms
    ),
    State("withheld", Message("Access"), {"yes": Message("Withheld")}, _withheld, _count_withheld),
)


def facets_named(names: Iterable[str]) -> list[Facet]:
    """The usual ones, and those of the museum's own fields that are named, even if retired since."""
    own = in_order(name for name in names if name in FIELDS and name not in BUILT_IN)
    return [*FACETS, *(OwnField(one.name, one.label) for one in own)]


def offered_facets() -> list[Facet]:
    """The object's type has one already."""
    own = [
        OwnField(one.name, one.label) for one in added_fields() if one.standard and one.name != OBJECT_TYPE
    ]
    return [
        *(one for one in FACETS if isinstance(one, Column)),
        *own,
        *(one for one in FACETS if isinstance(one, State)),
    ]
