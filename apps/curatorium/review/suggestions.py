"""Help with typing a correction: concepts, the collection's own terms, and how a date is understood."""

import time
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils.translation import get_language

from curatorium.catalog.models import Claim, Collection, Object, Source
from curatorium.catalog.vocabularies import services
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.catalog.vocabularies.queries import vocabularies_of
from curatorium.catalog.vocabularies.suggestions import Suggestion, suggest
from curatorium.core.translation import Message, joined, years_in_words
from curatorium.terms.dates import read_dating
from curatorium.terms.text import fold

_SHOWN = 6
_VOCABULARY = 20_000
_VOCABULARY_SECONDS = 600
_RECENT_CLAIMS = 1000


class Term(NamedTuple):
    wording: str
    authority: str
    folded: str


def terms_here(collection: Collection, field: str, typed: str) -> list[dict[str, str]]:
    """Concepts come first, since they bring their identifiers."""
    concepts = [*map(_offered, suggest(vocabularies_of(field), typed, language=get_language()))]
    offered = {one["wording"] for one in concepts}
    own = [
        {"wording": term.wording, "authority": term.authority, "hint": "", "language": ""}
        for term in terms_like(collection, field, typed)
        if term.wording not in offered
    ]
    return concepts + own[: max(_SHOWN - len(concepts), 2)]


def _offered(one: Suggestion) -> dict[str, str]:
    concept = one.concept
    return {
        "wording": concept.label,
        "authority": concept.uri,
        "hint": one.hint,
        "language": concept.language,
    }


def services_for(obj: QuerySet[Object], field: str, typed: str) -> list[Vocabulary]:
    """Those that may be told what is typed: none, unless it is about an object that is not withheld."""
    found = [one for one in vocabularies_of(field) if one.service]
    return found if found and len(typed.strip()) > 1 and obj.filter(withheld=False).exists() else []


def terms_outside(obj: QuerySet[Object], field: str, typed: str) -> tuple[list[dict[str, str]], str]:
    """With why any look-up failed."""
    answers = [services.complete(one, typed) for one in services_for(obj, field, typed)]
    found = Suggestion.of([concept for answer in answers for concept in answer.concepts[:_SHOWN]])
    return [*map(_offered, found)], joined(answer.failure for answer in answers)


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
    links = {"link": Max("authority"), "rival": Min("authority", filter=~Q(authority=""), default="")}
    rows = counted.annotate(**links, uses=Count("pk")).order_by("-uses", "wording")[:_VOCABULARY]
    # Namesakes share a wording, which then brings neither's identifier.
    return [Term(wording, link * (link == rival), fold(wording)) for wording, link, rival, _ in rows]


def date_as_understood(typed: str) -> str:
    if not typed.strip():
        return ""
    if (dating := read_dating(typed)) is None:
        return Message("Not understood as a date. It is kept as written, without years.")
    named = f" ({', '.join(period.name for period in dating.periods)})" if dating.periods else ""
    return Message("Understood as %(years)s%(periods)s.", years=years_in_words(dating.years), periods=named)
