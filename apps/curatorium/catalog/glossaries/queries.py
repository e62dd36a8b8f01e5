"""Reading the glossaries."""

import time
from functools import lru_cache

from curatorium.catalog.glossaries.finder import Finder, Term
from curatorium.catalog.glossaries.models import Glossary

_none_until = 0.0


def current_finder(fresh: bool = False) -> Finder | None:
    """None without a glossary. Unless `fresh`, that is believed for a second, which spares queries."""
    global _none_until
    if not fresh and time.monotonic() < _none_until:
        return None
    editions = tuple(Glossary.objects.values_list("pk", "changed"))
    _none_until = 0 if editions else max(_none_until, time.monotonic() + 1)
    return _finder(editions) if editions else None


@lru_cache(maxsize=1)
def _finder(editions: tuple[object, ...]) -> Finder:
    return Finder(term for glossary in Glossary.objects.all() for term in terms_of(glossary))


def terms_of(glossary: Glossary) -> list[Term]:
    terms = []
    for stored in glossary.terms:
        not_in = glossary.exceptions.get(Term(**stored).key, stored["not_in"])
        terms.append(Term(**stored | {"not_in": not_in, "glossary": glossary.name}))
    return terms


def terms_in(text: str, field: str, language: str = "") -> list[Term]:
    finder = current_finder()
    return [finder.term(key, language) for key in finder.keys_in(text, field, language)] if finder else []
