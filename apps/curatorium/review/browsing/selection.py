"""A selection of objects, as the query of a URL states it. Browsing, runs, queues and exports share it."""

import re
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.http import QueryDict

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import collections_of, objects_of
from curatorium.catalog.search.queries import matching
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined
from curatorium.review.browsing.facets import Objects, facets_named
from curatorium.terms.dates import YearRange, parse_years
from curatorium.terms.text import storable

_TEXTS = {"q": Message("Words"), "from": Message("From"), "to": Message("To")}
_BARE_YEAR = re.compile(r"[-−]?[0-9]{1,7}")
_MOST_CHOSEN = 30


@dataclass(frozen=True)
class Term:
    """One thing that narrows a selection."""

    name: str
    value: str
    wording: str


class Selected:
    def __init__(self, given: QueryDict | str) -> None:
        given = QueryDict(given) if isinstance(given, str) else given
        self.query = QueryDict(mutable=True)
        self.facets = facets_named(given)
        for name in [*_TEXTS, *(facet.name for facet in self.facets)]:
            if values := [storable(one) for one in dict.fromkeys(given.getlist(name)) if one.strip()]:
                self.query.setlist(name, values[-1:] if name in _TEXTS else values[:_MOST_CHOSEN])

    def __str__(self) -> str:
        return self.query.urlencode()

    @property
    def words(self) -> str:
        return self.query.get("q", "")

    def of(self, objects: Objects, but_for: str = "") -> Objects:
        """Values of one facet add up, and different facets narrow each other."""
        return matching(self.filtered(objects, but_for), self.words)

    def filtered(self, objects: Objects, but_for: str = "") -> Objects:
        """As `of`, without the words."""
        if earliest := self._years("from"):
            objects = objects.filter(year_end__gte=earliest.begin)
        if latest := self._years("to"):
            objects = objects.filter(year_begin__lte=latest.end)
        if earliest and latest and earliest.begin > latest.end:
            raise Refused(
                Message(
                    "“%(begin)s” is later than “%(end)s”.", begin=self.query["from"], end=self.query["to"]
                )
            )
        for facet in self.facets:
            if facet.name != but_for and (values := self.query.getlist(facet.name)):
                objects = facet.narrow(objects, values)
        return objects

    def collections_of(self, user: User) -> QuerySet[Collection]:
        """Those that hold some of the selection. A run or an export is of one collection."""
        holding = Exists(self.of(objects_of(user).filter(collection=OuterRef("pk"))))
        return collections_of(user).filter(holding) if self.query else collections_of(user)

    def _years(self, name: str) -> YearRange | None:
        if not (text := self.query.get(name, "").strip()):
            return None
        if _BARE_YEAR.fullmatch(text):
            year = int(text.replace("−", "-"))
            return YearRange(year, year)
        if years := parse_years(text):
            return years
        raise Refused(
            Message(
                "“%(text)s” is not understood as a date. Try 1650, 500 BCE or 18th century.", text=text[:80]
            )
        )

    @property
    def terms(self) -> list[Term]:
        typed = [(name, label, self.query.get(name, "")) for name, label in _TEXTS.items()]
        return [
            Term(name, value, Message("%(label)s: %(value)s", label=label, value=value))
            for name, label, value in typed
            if value
        ] + [
            Term(
                facet.name,
                value,
                Message("%(label)s: %(value)s", label=facet.label, value=facet.wording(value)),
            )
            for facet in self.facets
            for value in self.query.getlist(facet.name)
        ]

    @property
    def description(self) -> str:
        return joined((term.wording for term in self.terms), "; ")
