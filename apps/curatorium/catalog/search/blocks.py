"""Searching one block of ids before the rest, so that a page costs the same in a catalogue of any size.

The trigram index gives matches in no order. Unaided, PostgreSQL either fetches them all or reads objects in
order until the page is full, and for a word that a few objects in a thousand hold both are slow.
"""

from collections.abc import Iterator

from django.db import connection
from django.db.models import Field, Func, QuerySet, Subquery
from django.db.models.lookups import Exact

from curatorium.catalog.models import Object
from curatorium.catalog.search.index import BLOCK


def _block_of(pk: str | Subquery) -> Func:
    return Func(pk, template=BLOCK.format("%(expressions)s"), output_field=Field())


def nearest_first(found: QuerySet[Object], ahead: QuerySet[Object] | None) -> Iterator[QuerySet[Object]]:
    """The matches in the first block, then all. If more than a page is in the first, that page is right.

    `ahead` holds all that the page could show without the words, in its order of ids. None skips the first.
    """
    if ahead is not None and connection.vendor == "postgresql":
        yield found.filter(Exact(_block_of("pk"), _block_of(Subquery(ahead.values("pk")[:1]))))
    yield found
