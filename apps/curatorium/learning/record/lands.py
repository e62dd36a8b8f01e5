"""The origin that a culture, a period or a maker implies, and the culture that an origin does."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from curatorium.catalog.fields import CREATOR, CULTURE, FIELDS, ORIGIN, PERIOD
from curatorium.core.translation import Message, place_name
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts
from curatorium.learning.record.makers import is_somebody
from curatorium.learning.record.stated import said_of
from curatorium.learning.record.wordings import is_doubted
from curatorium.terms.dates import read_dating
from curatorium.terms.makers import parse_makers
from curatorium.terms.marking import gettext_noop
from curatorium.terms.mentions import Topic
from curatorium.terms.places import Kind, Place, is_demonym, read_places
from curatorium.terms.places.eras import cultures_in, years_of

Worded = Callable[[str], str]  # gives the catalogue's wording of a place or culture, or nothing
_NATIONS_FROM = 1400  # an older object is seldom of the culture that its country now has
_POINTS_TO = gettext_noop("The %(field)s, “%(wording)s”, points to %(place)s.")
_FIRM = re.compile(r"(?i)factory|manufa[ck]tur|works\b|pottery|foundry")
_CRAFTSMAN = re.compile(r"([^,;()]{3,40}?) (?:artist|artisan|carver|weaver|potter|maker)(?:s|\(s\))?")


class Clue(NamedTuple):
    """A place that one of the object's other values names or implies."""

    place: Place
    field: str
    wording: str
    basis: str
    strength: float

    @property
    def is_doubted(self) -> bool:
        return any(
            is_doubted(part) and self.place in read_places(part).places for part in self.wording.split(",")
        )

    def candidate(self, value: str, says: str, place: str, share: float = 1.0, basis: str = "") -> Candidate:
        label = FIELDS[self.field].label.lower()
        reason = Message.of(
            says, "", {"field": label, "wording": self.wording[:80], "place": place_name(place)}
        )
        # Doubt about a town is no doubt about its country.
        if self.is_doubted and self.place in read_places(value).places:
            value = f"probably {value}"
        strength = self.strength * share * (0.85 if self.is_doubted else 1)
        return Candidate(
            value, [Evidence(EvidenceKind.IMPLIED, reason)], strength, basis or self.basis, reason=reason
        )


def origins(facts: Facts, worded: Worded) -> Iterator[Candidate]:
    for clue in _clues(facts, CULTURE.name):
        place, country = clue.place, clue.place.country
        if country:
            written = f"{place.name}, {country.name}" if place.kind is Kind.PLACE else country.name
            yield clue.candidate(worded(written) or written, _POINTS_TO, written)
            continue
        if place.kind is Kind.HISTORICAL and not years_of(place) and worded(place.name):  # as Tibet is
            yield clue.candidate(worded(place.name), _POINTS_TO, place.name)
        lands = [one for one in place.overlaps if one.kind is Kind.COUNTRY]
        for rank, land in enumerate(lands[:3], 1):  # its heartland is listed first
            says = gettext_noop("The %(field)s, “%(wording)s”, lay partly in %(place)s.")
            yield clue.candidate(
                worded(land.name) or land.name, says, land.name, 0.5 / rank**2, "one of its lands"
            )
        if region := place.region:
            yield replace(clue.candidate(region.name, _POINTS_TO, region.name, basis="region"), is_hint=True)


def cultures(facts: Facts, worded: Worded) -> Iterator[Candidate]:
    dates = [one.years for one in facts.record.get(PERIOD.name, ()) if one.years]
    years = min(dates, key=lambda one: one.length, default=None)
    for wording in facts.wordings(CREATOR.name)[:1]:  # "Fang-Betsi artist"
        if (said := _CRAFTSMAN.fullmatch(wording)) and (places := read_places(said[1]).narrowest):
            clue = Clue(places[0], CREATOR.name, wording, "named culture", 0.85)
            yield clue.candidate(
                worded(said[1]) or said[1], gettext_noop("The %(field)s, “%(wording)s”, names a people."), ""
            )
            return
    for clue in _clues(facts, ORIGIN.name):
        place, country = clue.place, clue.place.country
        people = _people_of(place)
        if place.kind is Kind.CULTURE or (place.kind is Kind.HISTORICAL and worded(people)):
            yield clue.candidate(worded(people) or people, _POINTS_TO, place.name, basis="named culture")
        elif country:
            is_sure = clue.basis != "homeland" or (years is not None and years.end >= _NATIONS_FROM)
            people = _people_of(country)
            # A catalogue that gives countries as cultures does so where it gives no origin.
            value = worded(people if ORIGIN.name in facts.record else country.name)
            if value := value or (people if is_sure and people != country.name else ""):
                yield clue.candidate(value, _POINTS_TO, country.name, 0.7 if is_sure else 0.35)
            then = cultures_in(country, years) if years and clue.basis == "homeland" else []
            then = [one for one in then if one.kind is Kind.CULTURE or worded(one.name)]
            for one in then:
                says = gettext_noop("The %(field)s, “%(wording)s”, lay in the %(place)s world at that date.")
                yield clue.candidate(
                    worded(one.name) or one.name, says, one.name, 0.55 / len(then), "place and date"
                )


def _people_of(place: Place) -> str:
    is_land = place.kind is not Kind.CULTURE and not years_of(place)
    return next((one for one in place.also[:1] if is_land and is_demonym(one, place)), place.name)


def _clues(facts: Facts, field: str) -> Iterator[Clue]:
    """From that field, from a named period and from what is said of the maker."""
    said = [(field, wording, wording, "homeland", 0.8) for wording in facts.wordings(field)[:1]]
    said += [(name, wording, land, "period", 0.8) for name, wording, land in _periods(facts)]
    for wording in facts.wordings(CREATOR.name)[:1]:
        for maker in parse_makers(wording)[:1]:
            is_named = is_somebody(maker)
            told = (
                wording
                if _FIRM.search(wording)
                else maker.description
                if is_named or maker.unknown
                else maker.name
            )
            if maker.attribution.by_named_person:  # a named maker may have worked abroad
                said.append((CREATOR.name, wording, told, "nationality", 0.55 if is_named else 0.75))
    for name, wording, naming, basis, strength in said:
        places = [place for place in read_places(naming).narrowest if not place.is_broad]
        yield from (Clue(place, name, wording, basis, strength / len(places)) for place in places)


def _periods(facts: Facts) -> Iterator[tuple[str, str, str]]:
    """The field and the words that name each, and its land or culture."""
    named = [(PERIOD.name, wording) for wording in facts.wordings(PERIOD.name)]
    named += [(one.evidence.field, one.mention.wording) for one in said_of(facts, Topic.DATE)]
    for name, wording in named:
        for period in dating.periods if name and (dating := read_dating(wording)) else ():
            own = [place for place in read_places(period.name).places if years_of(place) == period.years]
            is_culture = own and own[0].kind is Kind.CULTURE
            yield (
                name,
                wording,
                period.name
                if is_culture
                else period.place or " ".join(period.only_in[:1] * (len(period.only_in) == 1)),
            )
