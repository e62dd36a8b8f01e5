"""Finding objects by their words, a page at a cost that does not grow with the catalogue."""

from collections.abc import Iterator

from django.db import connection
from django.db.models import Field, Func, QuerySet, Subquery, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import StrIndex
from django.db.models.lookups import Exact, GreaterThan

from curatorium.catalog.models import Object
from curatorium.catalog.search.index import BLOCK, SQLITE_HAS_TRIGRAMS
from curatorium.terms.text import fold, searchable, storable

MOST_WORDS = 24
_AROUND_WORDS = "\"'‘’“”„«»「」『』《》()[],;:.!?、。،؟"


def matching(objects: QuerySet[Object], text: str) -> QuerySet[Object]:
    """Those that hold every word of the text, whole or inside another, whatever its case and accents."""
    typed = fold(storable(text[:1000])).split()[:MOST_WORDS]
    words = [searchable(word.strip(_AROUND_WORDS)) for word in typed]
    words = list(filter(None, words)) or list(map(searchable, typed))
    if connection.vendor == "postgresql":
        for word in words:
            objects = objects.filter(search_text__contains=word)
        return objects
    indexed = [word for word in words if SQLITE_HAS_TRIGRAMS and len(word) >= 3]
    for word in set(words) - set(indexed):  # not LIKE, which is blind to the capitals that spell CJK
        objects = objects.filter(GreaterThan(StrIndex("search_text", Value(word)), 0))
    if not indexed:
        return objects
    phrases = " ".join('"{}"'.format(word.replace('"', '""')) for word in indexed)
    return objects.filter(
        pk__in=RawSQL("SELECT rowid FROM search_index WHERE search_index MATCH %s", [phrases])
    )


def _block_of(pk: str | Subquery) -> Func:
    return Func(pk, template=BLOCK.format("%(expressions)s"), output_field=Field())


def nearest_first(found: QuerySet[Object], ahead: QuerySet[Object] | None) -> Iterator[QuerySet[Object]]:
    """The matches in the first block, then all. If more than a page is in the first, that page is right.

    `ahead` holds all that the page could show without the words, in its order of ids. None skips the first.

    The trigram index gives matches in no order. Unaided, PostgreSQL either fetches them all or reads objects
    in order until the page is full, and for a word that a few objects in a thousand hold both are slow.
    """
    if ahead is not None and connection.vendor == "postgresql":
        yield found.filter(Exact(_block_of("pk"), _block_of(Subquery(ahead.values("pk")[:1]))))
    yield found
