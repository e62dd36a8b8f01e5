"""Changing what the catalogue says. Callers lock the object first, and call `save_changed` afterwards."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curatorium.catalog.fields import (
    CREATOR,
    CULTURE,
    FIELDS,
    OBJECT_TYPE,
    ORIGIN,
    PERIOD,
    TITLE,
    FieldKind,
    field_kind,
)
from curatorium.catalog.glossaries.occurrences import follow_claims
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.value_languages import in_one_language
from curatorium.terms.dates import YearRange, is_misread_in, parse_years
from curatorium.terms.makers import parse_makers
from curatorium.terms.places import country_of, region_of
from curatorium.terms.text import fold, searchable

READ_KINDS = (FieldKind.DATE, FieldKind.NAME)  # those to which `draft` may add something
# Left in titles by museums' web systems. The claim keeps them; headings and lists do without.
_ESCAPED_ITALICS = re.compile("&lt;/?(?:i|em)&gt;")
_BARE_YEARS = re.compile(r"\d+( BCE)?(–\d+( B?CE)?)?")
_NOT_SORTED = bytes(code for code in range(128) if not chr(code).isalnum())

# The rest follow from the object's images and are set in the database, where an instance may be out of date.
_OWN_COLUMNS = [
    one.name
    for one in Object._meta.concrete_fields
    if not one.name.startswith(("id", "split_group", "withheld", "released"))
]


@dataclass(frozen=True)
class Change:
    """What one decision did to one field, by the ids of claims."""

    added: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # those not confirmed before
    standing: list[int] = field(default_factory=list)  # the field's current claims afterwards, in order
    vouched: list[int] = field(default_factory=list)  # those that the person stands behind
    emptied: bool = False  # the person stands behind the field's being empty
    reordered: bool = False
    rewordings: dict[str, Any] = field(default_factory=dict)  # a replacement's: see review.rewording

    @property
    def before(self) -> set[int]:
        return set(self.standing).difference(self.added).union(self.retired)

    @property
    def alters(self) -> bool:
        return bool(self.added or self.retired or self.reordered)


class Draft(NamedTuple):
    """What a claim says. Making one of these costs a twentieth of a Claim."""

    field: str
    wording: str
    language: str = ""
    qualifier: str = ""
    role: str = ""
    authority: str = ""
    year_begin: int | None = None
    year_end: int | None = None
    citation: str = ""

    @property
    def machine_made(self) -> bool:
        return False


def draft(field: str, wording: str, **details: Any) -> Draft:
    """With the years and qualifier that its wording implies, where none are given."""
    said, kind = Draft(field, wording, **details), field_kind(field)
    if kind is FieldKind.DATE and None in (said.year_begin, said.year_end):
        known = said.year_end if said.year_begin is None else said.year_begin
        begin, end = parse_years(wording) or (known, known)
        return said._replace(year_begin=begin, year_end=end)
    if kind is FieldKind.NAME and not said.qualifier and len(makers := parse_makers(wording)) == 1:
        return said._replace(qualifier=makers[0].qualifier)
    return said


def draft_claim(obj: Object, field: str, wording: str, source: Source, **details: Any) -> Claim:
    by_person = source.kind not in (Source.Kind.IMPORT, Source.Kind.POLICY)
    return Claim(object=obj, source=source, confirmed=by_person, **draft(field, wording, **details)._asdict())


def wordings(claims: Iterable[Claim | Draft]) -> list[str]:
    return [claim.wording for claim in claims]


def repeats(said: Sequence[Any], held: Sequence[Any]) -> bool:
    """Whether a source's values, or claims, say the same as these, as far as a table can.

    A cell may join or part values, and some tables give a date by its years alone.
    """
    if "; ".join(wordings(said)) == "; ".join(wordings(held)):
        return True
    spans = {(one.year_begin, one.year_end) for one in (*said, *held)}
    is_bare = len(said) == len(held) == 1 and _BARE_YEARS.fullmatch(said[0].wording)
    return bool(is_bare) and len(spans) == 1 and (None, None) not in spans


def replace_claims(current: Sequence[Claim], wanted: Sequence[Claim]) -> Change:
    """Make a field hold just these, in this order. They may be unsaved, current or retired."""
    return replace_in_fields([(current, wanted)])[0]


def replace_in_fields(fields: Sequence[tuple[Sequence[Claim], Sequence[Claim]]]) -> list[Change]:
    """`replace_claims` for several fields, in the same few writes."""
    moved, unsaved, retired = [], [], []
    for current, wanted in fields:
        old = [claim for claim in current if claim not in wanted]
        retired += old
        for at, claim in enumerate(claim for claim in wanted if not claim.pk):
            claim.supersedes = old[min(at, len(old) - 1)] if old else None
            unsaved.append(claim)
        for at, claim in enumerate(wanted):
            if claim.pk and (claim.position, claim.current) != (at, True):
                moved.append(claim)
            claim.position, claim.current = at, True
    if retired:
        Claim.objects.filter(pk__in=[claim.pk for claim in retired]).update(current=False)
    Claim.objects.bulk_update(moved, ["position", "current"])
    Claim.objects.bulk_create(unsaved)
    follow_claims([claim for current, wanted in fields for claim in wanted if claim not in current])
    return [
        Change(
            added=[claim.pk for claim in wanted if claim not in current],
            retired=[claim.pk for claim in current if claim not in wanted],
            standing=[claim.pk for claim in wanted],
            reordered=set(current) == set(wanted) and list(current) != list(wanted),
        )
        for current, wanted in fields
    ]


def confirm(claims: Iterable[Claim]) -> set[int]:
    """A person stands behind these. Returns the ids of those that nobody did before."""
    fresh = [claim for claim in claims if not claim.confirmed]
    for claim in fresh:
        claim.confirmed = True
    if ids := {claim.pk for claim in fresh}:
        Claim.objects.filter(pk__in=ids).update(confirmed=True)
    return ids


def mark_emptied(obj: Object, field: str, emptied: bool) -> None:
    if emptied != (field in obj.emptied):
        obj.emptied = sorted({*obj.emptied} ^ {field})
        obj.save(update_fields=["emptied"])


def source_claims(obj: Object, field: str) -> list[Claim]:
    """What the imports now say of the field, whether or not the catalogue does."""
    said = obj.claims.filter(field=field, retracted=False, source__kind=Source.Kind.IMPORT)
    return list(said.order_by("pk"))


def is_reviewed(obj: Object, field: str, current: Iterable[Claim]) -> bool:
    """Whether a person has said what the field is to hold, so that no import may change it."""
    return field in obj.emptied or any(claim.confirmed for claim in current)


def summarise(obj: Object, current: Iterable[Claim | Draft]) -> None:
    """Set the columns, unsaved. A list cannot mark a value, so machine-made ones are only searched."""
    searched, stated, dated, makers = [], defaultdict(list), [], []
    for claim in current:
        searched.append(claim.wording)
        if not claim.machine_made:
            stated[claim.field].append(claim.wording)
            if claim.field == CREATOR.name:
                makers.append(claim)
            elif claim.field == PERIOD.name and claim.year_begin is not None and claim.year_end is not None:
                dated.append((claim.wording, YearRange(claim.year_begin, claim.year_end)))
    if OBJECT_TYPE in stated or OBJECT_TYPE in obj.emptied:
        obj.object_type = _first(stated[OBJECT_TYPE])
    searched[:0] = obj.external_id, obj.accession_number, obj.object_type
    obj.title = _ESCAPED_ITALICS.sub("", _first(stated[TITLE.name]))
    obj.culture, obj.date = _first(stated[CULTURE.name]), _first(stated[PERIOD.name])
    obj.creator = "; ".join(stated[CREATOR.name] if len(makers) < 2 else wordings(in_one_language(makers)))
    places = stated[ORIGIN.name] + stated[CULTURE.name]
    obj.country, obj.region = _first(map(country_of, places)), _first(map(region_of, places))
    years = (one for wording, one in dated if not is_misread_in(wording, one, obj.country, obj.region))
    obj.year_begin, obj.year_end = next(years, (None, None))
    obj.century = _century(obj.year_begin, obj.year_end)
    obj.title_key, obj.creator_key = sort_key(obj.title), sort_key(obj.creator)
    obj.search_text = "\n".join([_searchable(searched), *obj.search_text.split("\n")[1:]])


def search_also(obj: Object, texts: Iterable[str]) -> None:
    """Set the second line of the search column, unsaved. It is for words that are in no claim."""
    _set_search_line(obj, 1, texts)


def _set_search_line(obj: Object, at: int, texts: Iterable[str]) -> None:
    lines = [*obj.search_text.split("\n"), "", ""]
    lines[at] = _searchable(texts)
    obj.search_text = "\n".join(lines).rstrip("\n")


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
    if OBJECT_TYPE in FIELDS and obj.claims.filter(field=OBJECT_TYPE).exists():
        obj.object_type = ""  # in case the last of them has gone
    summarise(obj, obj.claims.filter(current=True).select_related("source"))
    obj.version += 1
    obj.save(update_fields=_OWN_COLUMNS)


class Past(NamedTuple):
    """What a summary takes from an object's history, for a caller that has read all of it."""

    fields: Container[str]  # those that have ever had a claim
    former_terms: Iterable[str]  # replaced wordings, by which it is still found


def save_summary(obj: Object, current: Iterable[Claim], past: Past | None = None) -> None:
    """`save_changed` where only the claims have changed, and all the current ones are at hand."""
    before = dict(vars(obj))
    if past:
        _set_search_line(obj, 2, past.former_terms)
        if OBJECT_TYPE in past.fields:
            obj.object_type = ""  # in case the last of them has gone
    summarise(obj, sorted(current, key=lambda claim: (claim.position, claim.pk)))
    obj.version += 1
    obj.save(update_fields=[name for name, was in before.items() if vars(obj)[name] != was])
