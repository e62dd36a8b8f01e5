"""Help with typing a correction: the collection's own terms, and how a date is understood."""

import time
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Max

from curatorium.catalog.models import Claim, Collection, Source
from curatorium.terms.dates import describe_years, read_dating
from curatorium.terms.text import fold

_SHOWN = 6
_VOCABULARY = 20_000
_VOCABULARY_SECONDS = 600
_RECENT_CLAIMS = 1000


class Term(NamedTuple):
    wording: str
    authority: str
    folded: str


def terms_like(collection: Collection, field: str, typed: str) -> list[Term]:
    """Those that start with the text come first, and then the commonest."""
    if not (words := fold(typed[:200]).split()):
        return []
    newest = Claim.objects.aggregate(pk=Max("pk"))["pk"] or 0
    recent = Claim.objects.filter(pk__gt=newest - _RECENT_CLAIMS, confirmed=True, current=True, field=field)
    # Given the collection, SQLite would start from all its objects and not from these few claims.
    rows = recent.values_list("wording", "authority", "object__collection")
    stretch = int(time.monotonic() // _VOCABULARY_SECONDS)
    found: dict[str, Term] = {}
    for term in (
        *_vocabulary(collection.pk, collection.created, field, stretch),
        *(Term(wording, authority, fold(wording)) for wording, authority, pk in rows if pk == collection.pk),
    ):
        if all(word in term.folded for word in words):
            found.setdefault(term.wording, term)
    return sorted(found.values(), key=lambda term: not term.folded.startswith(words[0]))[:_SHOWN]


@lru_cache(maxsize=32)
def _vocabulary(collection: int, created: datetime, field: str, stretch: int) -> list[Term]:
    """Counted once in each stretch of time, and not at each keystroke. `created` tells a reused id apart."""
    claims = Claim.objects.filter(object__collection=collection, field=field, current=True)
    counted = claims.exclude(source__kind=Source.Kind.POLICY).values_list("wording")
    rows = counted.annotate(link=Max("authority"), uses=Count("pk")).order_by("-uses", "wording")
    return [Term(wording, link, fold(wording)) for wording, link, _ in rows[:_VOCABULARY]]


def date_as_understood(typed: str) -> str:
    if not typed.strip():
        return ""
    if (dating := read_dating(typed)) is None:
        return "Not understood as a date. It is kept as written, without years."
    named = f" ({', '.join(period.name for period in dating.periods)})" if dating.periods else ""
    return f"Understood as {describe_years(dating.years)}{named}."
