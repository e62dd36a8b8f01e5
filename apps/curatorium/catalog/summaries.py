"""The columns of an object that are derived from its claims."""

import re
from collections.abc import Callable, Iterable

from curatorium.catalog.models import Claim, Object, Source
from curatorium.terms.places import country_of, region_of
from curatorium.terms.text import fold, searchable

# Left in titles by museums' web systems. The claim keeps them; headings and lists do without.
_ESCAPED_ITALICS = re.compile("&lt;/?(?:i|em)&gt;")


def summarise(obj: Object, current: Iterable[Claim]) -> None:
    """Set the columns, unsaved. A list cannot mark a value, so machine-made ones are only searched."""
    claims = list(current)
    stated = [claim for claim in claims if claim.confirmed or claim.source.kind != Source.Kind.POLICY]

    def wordings(field: str) -> list[str]:
        return [claim.wording for claim in stated if claim.field == field]

    def first(look_up: Callable[[str], str | None]) -> str:
        return next(filter(None, map(look_up, wordings("origin") + wordings("culture"))), "")

    obj.title, obj.culture, obj.date = (next(iter(wordings(f)), "") for f in ("title", "culture", "period"))
    obj.title = _ESCAPED_ITALICS.sub("", obj.title)
    obj.creator = "; ".join(wordings("creator"))
    obj.country, obj.region = first(country_of), first(region_of)
    dated = next((claim for claim in stated if claim.year_begin is not None), None)
    obj.year_begin, obj.year_end = (dated.year_begin, dated.year_end) if dated else (None, None)
    obj.century = _century(obj.year_begin, obj.year_end)
    obj.title_key, obj.creator_key = sort_key(obj.title), sort_key(obj.creator)
    names = [obj.external_id, obj.accession_number, obj.object_type]
    obj.search_text = searchable(" ".join(names + [claim.wording for claim in claims]))


def _century(begin: int | None, end: int | None) -> int | None:
    """The one that holds the middle year: 18 for 1700 to 1799, and -5 for 500 to 401 BCE."""
    if begin is None or end is None:
        return None
    hundreds = (begin + end) // 200
    return hundreds + 1 if hundreds >= 0 else hundreds


def sort_key(text: str) -> str | None:
    return "".join(filter(str.isalnum, fold(text[:80])))[:40] or None


def save_changed(obj: Object) -> None:
    """Call with the object locked, after any change to its claims."""
    summarise(obj, obj.claims.filter(current=True).select_related("source"))
    obj.version += 1
    obj.save()
