"""Selecting facts from a collection's own claims."""

import re
from collections.abc import Sequence
from itertools import starmap

from curatorium.catalog.fields import FieldKind, field_kind, fields_of
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import ClaimsByField
from curatorium.catalog.vqa.language_check import is_in_wrong_language
from curatorium.core.translation import Message
from curatorium.imports.readers.makers import qualifies
from curatorium.judging.rules.wording import stock_phrase
from curatorium.pairmaking.dates import Span
from curatorium.pairmaking.facts import ANY_LANGUAGE, Fact, Selection, Value
from curatorium.pairmaking.models import Plan
from curatorium.terms.dates import YearRange, read_dating
from curatorium.terms.doubt import is_doubt, is_undecided
from curatorium.terms.languages import language_code
from curatorium.terms.makers import Attribution, parse_makers
from curatorium.terms.makers.notes import is_note
from curatorium.terms.places import country_code, country_of, read_places
from curatorium.terms.text import fold

LONGEST_VALUE = 150
DOUBTFUL = Message("Doubted, qualified or disputed")
UNKNOWN = Message("Said to be unknown")
ANOTHER_VALUE = Message("Another value of the same field is asked about")
VAGUE_DATE = Message("The date is open-ended, very broad or not understood")
_OF_A_PART = re.compile(r"[a-z ]+[,:] ")  # "hilt, Scottish"
_NOT_WHERE_MADE = re.compile(r"found|find|excavat|collected|acquired|purchased|market|made for|used|depict")


class Unusable(Exception):
    """Why a claim cannot be stated as a fact."""


def select_facts(obj: Object, claims: ClaimsByField, fields: Sequence[str], plan: Plan) -> Selection:
    """At most one fact for each field."""
    selection = Selection(kind=obj.object_type)
    for name in fields:
        usable: list[tuple[Claim, Value]] = []
        held = [claim for claim in claims[name] if not claim.machine_made]
        for claim in claims[name]:
            try:
                _check_standing(claim, held, plan)
                usable.append((claim, value_of(claim, plan.catalogue_language)))
            except Unusable as reason:
                selection.dropped.append((str(reason), claim.wording))
        if field_kind(name) is FieldKind.TEXT:  # a source may give its forms in several scripts, unlabelled
            usable.sort(key=lambda one: any(starmap(is_in_wrong_language, one[1].labels.items())))
        if field_kind(name) in (FieldKind.PLACE, FieldKind.DATE) and disagree([value for _, value in usable]):
            selection.dropped += [(DOUBTFUL, claim.wording) for claim, _ in usable]
        elif usable:
            selection.dropped += [(ANOTHER_VALUE, c.wording) for c, _ in usable[1:]]
            selection.facts.append(_fact(usable, claims))
    return selection


def _check_standing(claim: Claim, held: Sequence[Claim], plan: Plan) -> None:
    if claim.machine_made:
        raise Unusable(Message("Made by a model, and seen by no person"))
    if not (claim.confirmed or plan.include_imported):
        raise Unusable(Message("Not reviewed"))
    # Beside "Attributed to Rubens", a bare "Van Dyck" is one view of two.
    if field_kind(claim.field) is not FieldKind.TEXT and any(map(_is_doubted, held)):
        raise Unusable(DOUBTFUL)


def _is_doubted(claim: Claim) -> bool:
    if field_kind(claim.field) is FieldKind.NAME:
        makers = parse_makers(claim.wording)
        return any(
            one.attribution is Attribution.DOUBTED or one.alternative or is_doubt(one.name) for one in makers
        )
    return is_undecided(f"{claim.qualifier} {claim.wording}")


def disagree(values: Sequence[Value]) -> bool:
    spans = [value.span.years for value in values if value.span]
    countries = {value.country for value in values}
    return len(countries) > 1 or any(one.gap_to(other) for one in spans for other in spans)


def _fact(usable: Sequence[tuple[Claim, Value]], claims: ClaimsByField) -> Fact:
    claim, value = usable[0]
    name, kind = claim.field, field_kind(claim.field)
    places = fields_of(FieldKind.PLACE) + fields_of(FieldKind.CULTURE)
    related = [one for field in (places if name in places else [name]) for one in claims[field]]
    others = [Value(one.wording, {ANY_LANGUAGE: one.wording}) for one in related]
    others += [Value("years", date=["year", *years]) for one in related for years in _years(one)]
    standing = Message("Reviewed") if claim.confirmed else Message("Not reviewed")
    cited = Message(
        "“%(wording)s”. %(source)s. %(standing)s.",
        wording=claim.wording,
        source=claim.source_description,
        standing=standing,
    )
    is_single = kind in (FieldKind.PLACE, FieldKind.DATE, FieldKind.TEXT)
    several = not is_single and len({one.wording for one in claims[name]}) > 1
    if kind is FieldKind.TEXT:  # a title in each language is still one title
        value.labels = {key: text for _, one in reversed(usable) for key, text in one.labels.items()}
    return Fact(name, value, cited, name, claim.pk, several, others)


def _years(claim: Claim) -> list[YearRange]:
    """All the years that a date or a named period allows."""
    dating = read_dating(claim.wording) if field_kind(claim.field) is FieldKind.DATE else None
    read = [dating.years, *dating.asides] if dating else []
    if claim.year_begin is None or claim.year_end is None:
        return read
    return [*read, YearRange(claim.year_begin, claim.year_end)]


def value_of(claim: Claim, catalogue_language: str) -> Value:
    wording = _tidied(claim.wording)
    if stock_phrase(wording) or not any(map(str.isalnum, wording)):
        raise Unusable(UNKNOWN)
    if re.fullmatch(r"Q[0-9]+", wording):
        raise Unusable(Message("An id stands in for its name"))
    if (kind := field_kind(claim.field)) is FieldKind.NAME:
        return _maker(claim)
    if kind is FieldKind.PLACE:
        return _country(claim)
    if kind is FieldKind.DATE:
        return date_value(wording, claim.year_begin, claim.year_end)
    if kind is FieldKind.CULTURE and _OF_A_PART.match(wording) and not wording.islower():
        raise Unusable(Message("Said of one part of the object"))
    language = language_code(claim.language) or catalogue_language
    if len(wording := _one_form(wording, language, kind)) > LONGEST_VALUE:
        raise Unusable(Message("Too long for an answer"))
    if re.search(r"\?\?|\w\?\w|\ufffd", wording):
        raise Unusable(Message("Some of its letters were lost"))
    return Value(fold(wording), {language: wording})


def _tidied(wording: str) -> str:
    """Excel leaves a line break in a cell as "_x000D_"."""
    return " ".join(re.sub("_x000[9AD]_", " ", wording).split())


def _one_form(wording: str, language: str, kind: FieldKind | None) -> str:
    """Between bars stand a title's forms in several scripts, or else the items of a list."""
    forms = [form for part in wording.split("|") if (form := part.strip())]
    if kind is not FieldKind.TEXT:
        return ", ".join(forms)
    title = next((one for one in forms if not is_in_wrong_language(language, one)), forms[0])
    # It will stand inside a template's own quotation marks.
    return re.sub(r'["“]([^"“”]+)["”]', r"‘\1’", title)


def _maker(claim: Claim) -> Value:
    makers = parse_makers(claim.wording)
    if not makers or any(one.unknown or not one.name for one in makers):
        raise Unusable(UNKNOWN)
    if qualifies(claim.qualifier) or any(one.attribution is not Attribution.OWN for one in makers):
        raise Unusable(DOUBTFUL)
    name = _tidied(claim.wording)
    # A lone name is given without its role and life dates. Anything more intricate stays as it is written.
    if len(makers) == 1 and makers[0].generation is None and makers[0].name in name:
        name = makers[0].name
    if is_note(name):
        raise Unusable(Message("A note about the maker, not a name"))
    if len(name) > LONGEST_VALUE:
        raise Unusable(Message("Too long for an answer"))
    return Value(fold(name), {ANY_LANGUAGE: name})


def _country(claim: Claim) -> Value:
    if _NOT_WHERE_MADE.search(fold(claim.role)) or _NOT_WHERE_MADE.match(fold(claim.wording)):
        raise Unusable(Message("Says where it was found or used, not where it is from"))
    country, reading = country_of(claim.wording), read_places(claim.wording)
    if country is None or not (code := country_code(claim.wording)):
        raise Unusable(Message("Names no one present-day country"))
    # A town alone may be a namesake of the one that is listed.
    if reading.unread and not any(place.name == country for place in reading.places):
        raise Unusable(Message("Names no one present-day country"))
    return Value(code, {"en": country}, country=code)


def date_value(wording: str, begin: int | None, end: int | None) -> Value:
    dating = read_dating(wording)
    if dating and dating.periods and not any(map(str.isdigit, wording.partition("(")[0])):
        raise Unusable(Message("A named period, not a date"))
    if not dating or dating.open_before or dating.open_after or len(dating.dates) > 1:
        raise Unusable(VAGUE_DATE)
    if begin is not None and end is not None and dating.years.gap_to(YearRange(begin, end)):
        raise Unusable(Message("The date’s wording and its years disagree"))
    if (span := Span.holding(dating.years)) is None:
        raise Unusable(VAGUE_DATE)
    return Value(" ".join(map(str, span)), date=list(span))
