from django.db import connection
from django.db.models import QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from curatorium.catalog.models import Object
from curatorium.catalog.search.index import SQLITE_HAS_TRIGRAMS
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
