"""The columns of an object that are derived from its claims."""

import re
from collections import defaultdict
from collections.abc import Iterable

from curatorium.catalog.claims import Draft
from curatorium.catalog.fields import CREATOR, CULTURE, ORIGIN, PERIOD, TITLE
from curatorium.catalog.models import Claim, Object
from curatorium.terms.dates import YearRange, is_misread_in
from curatorium.terms.places import country_of, region_of
from curatorium.terms.text import fold, searchable

# Left in titles by museums' web systems. The claim keeps them; headings and lists do without.
_ESCAPED_ITALICS = re.compile("&lt;/?(?:i|em)&gt;")
_NOT_SORTED = bytes(code for code in range(128) if not chr(code).isalnum())

# The rest follow from the object's images and are set in the database, where an instance may be out of date.
_OWN_COLUMNS = [
    one.name
    for one in Object._meta.concrete_fields
    if not one.name.startswith(("id", "split_group", "withheld", "released"))
]


def summarise(obj: Object, current: Iterable[Claim | Draft]) -> None:
    """Set the columns, unsaved. A list cannot mark a value, so machine-made ones are only searched."""
    searched, stated = [obj.external_id, obj.accession_number, obj.object_type], defaultdict(list)
    dated = []
    for claim in current:
        searched.append(claim.wording)
        if not claim.machine_made:
            stated[claim.field].append(claim.wording)
            if claim.field == PERIOD.name and claim.year_begin is not None and claim.year_end is not None:
                dated.append((claim.wording, YearRange(claim.year_begin, claim.year_end)))
    obj.title = _ESCAPED_ITALICS.sub("", _first(stated[TITLE.name]))
    obj.culture, obj.date = _first(stated[CULTURE.name]), _first(stated[PERIOD.name])
    obj.creator = "; ".join(stated[CREATOR.name])
    places = stated[ORIGIN.name] + stated[CULTURE.name]
    obj.country, obj.region = _first(map(country_of, places)), _first(map(region_of, places))
    years = (one for wording, one in dated if not is_misread_in(wording, one, obj.country, obj.region))
    obj.year_begin, obj.year_end = next(years, (None, None))
    obj.century = _century(obj.year_begin, obj.year_end)
    obj.title_key, obj.creator_key = sort_key(obj.title), sort_key(obj.creator)
    obj.search_text = _searchable(searched)


def _first(texts: Iterable[str | None]) -> str:
    return next(filter(None, texts), "")


def _century(begin: int | None, end: int | None) -> int | None:
    """The one that holds the middle year: 18 for 1700 to 1799, and -5 for 500 to 401 BCE."""
    if begin is None or end is None:
        return None
    hundreds = (begin + end) // 200
    return hundreds + 1 if hundreds >= 0 else hundreds


def _searchable(texts: Iterable[str]) -> str:
    """As `searchable` of them all together, where one accent would slow the folding of the whole."""
    return " ".join(
        " ".join([text.lower() if text.isascii() else searchable(text) for text in texts]).split()
    )


def sort_key(text: str) -> str | None:
    if (folded := fold(text[:80])).isascii():  # as most are, and far quicker
        return folded.encode().translate(None, _NOT_SORTED)[:40].decode() or None
    return "".join(filter(str.isalnum, folded))[:40] or None


def save_changed(obj: Object) -> None:
    """Call with the object locked, after any change to its claims."""
    summarise(obj, obj.claims.filter(current=True).select_related("source"))
    obj.version += 1
    obj.save(update_fields=_OWN_COLUMNS)


def save_summary(obj: Object, current: Iterable[Claim]) -> None:
    """`save_changed` where only the claims have changed, and all the current ones are at hand."""
    before = dict(vars(obj))
    summarise(obj, sorted(current, key=lambda claim: (claim.position, claim.pk)))
    obj.version += 1
    obj.save(update_fields=[name for name, was in before.items() if vars(obj)[name] != was])
