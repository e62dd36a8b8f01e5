"""Where the catalogue has no reference: whether a proposal is at odds with the object's other fields."""

import re
from collections.abc import Iterator
from itertools import product

from curatorium.catalog.fields import CREATOR, CULTURE, ORIGIN, PERIOD
from curatorium.core.translation import Message, place_name, years_in_words
from curatorium.judging.cases import Case, Reference
from curatorium.judging.rules.findings import quoted
from curatorium.judging.rules.period import datings_of
from curatorium.terms.dates import Dating, YearRange, read_dating
from curatorium.terms.makers import Attribution, Maker, parse_makers
from curatorium.terms.places import Kind, Place, read_places
from curatorium.terms.text import fold

_FIND_SPOT = re.compile(
    r"\b(?:found|find ?-?spot|excavat|discovered|unearthed|collected|acquired|trouve|fundort)|出土"
)
_YOUNGEST_MAKER = 5
# A culture's conventional years are rough, and its objects were made a while before and after.
_CULTURE_SLACK = 200


def find_contradiction(case: Case) -> str | None:
    """A sentence on the first contradiction. With several claims in a field, one that fits is enough."""
    record = {**case.record, case.field: (Reference(case.proposal),)}
    # By field and not by kind: a donor may outlive an object's making, and a find spot be far away.
    checks = (
        (_maker_against_date, CREATOR.name, PERIOD.name),
        (_culture_against_origin, CULTURE.name, ORIGIN.name),
        (_period_against_place, PERIOD.name, CULTURE.name),
        (_period_against_place, PERIOD.name, ORIGIN.name),
        (_culture_against_date, CULTURE.name, PERIOD.name),
    )
    for check, first, second in checks:
        if case.field in (first, second):
            found = [
                check(one, other) for one, other in product(record.get(first, ()), record.get(second, ()))
            ]
            if found and all(found):
                return found[0]
    return None


def _maker_against_date(creator: Reference, period: Reference) -> str | None:
    datings = datings_of(period)
    makers = [
        maker for maker in parse_makers(creator.wording) if maker.attribution is not Attribution.BYSTANDER
    ]
    faults = [
        _outside_life(maker, dating, quoted(period.wording)) for maker, dating in product(makers, datings)
    ]
    return faults[0] if faults and all(faults) else None


def _outside_life(maker: Maker, dating: Dating, date: str) -> str | None:
    years, open_before, open_after = dating.years, dating.open_before, dating.open_after
    # Followers and copyists work on after a master's death, but never before the master's birth.
    if maker.died and maker.attribution.by_named_person and maker.died < years.begin and not open_before:
        return Message(
            "%(name)s died in %(year)s, before the date %(date)s.",
            name=maker.name,
            year=_year(maker.died),
            date=date,
        )
    if maker.born and maker.born + _YOUNGEST_MAKER > years.end and not open_after:
        return Message(
            "%(name)s was born in %(year)s, too late for the date %(date)s.",
            name=maker.name,
            year=_year(maker.born),
            date=date,
        )
    return None


def _year(year: int) -> str:
    return years_in_words(YearRange(year, year))


def _surroundings(place: Place) -> Iterator[Place]:
    """The regions and areas in which the place may lie."""
    return (one for one in place.reach if one.kind in (Kind.REGION, Kind.AREA))


def _far_apart(one: str, other: str) -> bool:
    """Objects travel, so only places with no region or sea in common count."""
    ours = read_places(one, read_places(other).places).places
    theirs = read_places(other, ours).places
    if not ours or not theirs or _FIND_SPOT.search(fold(other)):
        return False
    return not any(
        a.touches(b) or set(_surroundings(a)) & set(_surroundings(b)) for a, b in product(ours, theirs)
    )


def _culture_against_origin(culture: Reference, origin: Reference) -> str | None:
    if not _far_apart(culture.wording, origin.wording):
        return None
    return Message(
        "The culture %(culture)s is far from the origin %(origin)s, unless that is only where"
        " the object was found.",
        culture=quoted(culture.wording),
        origin=quoted(origin.wording),
    )


def _period_against_place(period: Reference, place: Reference) -> str | None:
    dating = read_dating(period.wording)
    if (
        not dating
        or not dating.periods
        or not all(_far_apart(one.place, place.wording) for one in dating.periods)
    ):
        return None
    land = place_name(dating.periods[0].place)
    return Message(
        "%(period)s is a period of another land (%(land)s) than %(place)s.",
        period=quoted(period.wording),
        land=land,
        place=quoted(place.wording),
    )


def _culture_against_date(culture: Reference, period: Reference) -> str | None:
    """Only for former states and archaeological cultures. A living people has no last year."""
    span, datings = read_dating(culture.wording), datings_of(period)
    places = read_places(culture.wording).narrowest
    if not span or not datings or not places or not all(map(_has_ended, places)):
        return None
    if any(span.years.gap_to(dating.years) <= _CULTURE_SLACK for dating in datings):
        return None
    years = years_in_words(span.years)
    return Message(
        "%(culture)s (%(years)s) is far in time from %(period)s.",
        culture=quoted(culture.wording),
        years=years,
        period=quoted(period.wording),
    )


def _has_ended(place: Place) -> bool:
    return place.kind is Kind.HISTORICAL or any(one.name == "Pre-Columbian" for one in place.within)
