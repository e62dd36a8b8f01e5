"""The spans of years that a record implies. Each is a hint, and never a date."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from curatorium.catalog.fields import CULTURE, DESCRIPTION, FIELDS, ORIGIN, STYLE, TITLE
from curatorium.core.translation import Message, years_in_words
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts
from curatorium.terms.dates import YearRange, describe_years
from curatorium.terms.dates.periods import Period
from curatorium.terms.dates.years import hull
from curatorium.terms.makers import Maker
from curatorium.terms.makers.lifespans import life_dates
from curatorium.terms.places import Place, read_places
from curatorium.terms.places.eras import periods_in, years_of

_GROWN_AT, _WORKING_LIFE = 18, 60
_EITHER_SIDE = 10  # years, of a maker's one dated work. More works leave less room.
_NOTE = re.compile(r"\b(\w{2,30}) ?\(([^()]{4,80})\)")


def _span(years: YearRange, reason: str, basis: str, strength: float, *items: Evidence) -> Candidate:
    evidence = items or [Evidence(EvidenceKind.IMPLIED, reason)]
    return Candidate(describe_years(years), evidence, strength, basis, years, is_hint=True, reason=reason)


def _adult_years(born: int | None, died: int | None) -> YearRange:
    begin = born + _GROWN_AT if born else (died or 0) - _WORKING_LIFE
    end = died or min(begin + _WORKING_LIFE, date.today().year)
    return YearRange(min(begin, end), end)


def _lived(name: str, born: int | None, died: int | None) -> str:
    if born and died:
        return Message(
            "%(name)s was born in %(born)s and died in %(died)s.", name=name, born=str(born), died=str(died)
        )
    if born:
        return Message("%(name)s was born in %(born)s.", name=name, born=str(born))
    return Message("%(name)s died in %(died)s.", name=name, died=str(died))


def lives(facts: Facts, makers: Sequence[Maker]) -> Iterator[Candidate]:
    """The maker's, from beside the name or from the description. Failing that, the subject's."""
    found = [(maker.name, maker.born, maker.died) for maker in makers]
    for word, note in _NOTE.findall(" ".join(facts.wordings(DESCRIPTION.name))):
        found += [
            (one.name, *life_dates(note)) for one in makers if word in one.name.replace(",", "").split()
        ]
    for name, born, died in found:
        if born or died:
            yield _span(_adult_years(born, died), _lived(name, born, died), "life", 0.9)
            return
    for _, note in _NOTE.findall(" ".join(facts.wordings(TITLE.name)))[:1]:
        if all(life := life_dates(note)):
            reason = Message(
                "The title names someone or something of the years %(begin)s–%(end)s.",
                begin=str(life[0]),
                end=str(life[1]),
            )
            yield _span(_adult_years(*life), reason, "subject", 0.5)


def working_years(dated: Sequence[tuple[YearRange, Evidence]]) -> Iterator[Candidate]:
    """From the maker's other works, but for any that lie a lifetime from the rest."""
    if not dated:
        return
    middle = sorted((years.begin + years.end) // 2 for years, _ in dated)[len(dated) // 2]
    near = [one for one in dated if one[0].gap_to(YearRange(middle, middle)) <= _WORKING_LIFE]
    years = hull([one for one, _ in near if one.length <= _WORKING_LIFE] or [one for one, _ in near])
    room = int(_EITHER_SIDE / len(near) ** 0.5)
    span = YearRange(years.begin - room, max(min(years.end + room, date.today().year), years.end))
    reason = Message("The maker's other works here date from %(years)s.", years=years_in_words(years))
    yield _span(span, reason, "working years", 0.85 * len(near) / len(dated), *(item for _, item in near[:3]))


def eras(facts: Facts) -> Iterator[Candidate]:
    """Those of a culture, a former state or a style, and of a ruler or a period that the title names."""
    placed = {name: " ; ".join(facts.wordings(name)) for name in (CULTURE.name, STYLE.name, ORIGIN.name)}
    lands = [place for wording in placed.values() for place in read_places(wording).narrowest]
    for name, wording in placed.items():
        spans = [(place.name, years) for place in read_places(wording).places if (years := years_of(place))]
        if not spans and name != ORIGIN.name:  # a town may share a period's name, as Nara does
            spans = [(one.name, one.years) for one in periods_in(wording) if _fits(one, lands)]
        if spans:
            yield _era(spans, name, "era", 0.8)
            break
    named = (one for title in facts.wordings(TITLE.name) for one in periods_in(title))
    if spans := [(one.name, one.years) for one in named if one.place and lands and _fits(one, lands)]:
        yield _era(spans, TITLE.name, "era in the title", 0.55)


def _fits(period: Period, lands: Sequence[Place]) -> bool:
    """“Edo” is no period in Nigeria."""
    return all(land.touches(own) for land in lands for own in read_places(period.place).places)


def _era(spans: Sequence[tuple[str, YearRange]], field: str, basis: str, strength: float) -> Candidate:
    era, years = min(spans, key=lambda span: span[1].length)
    reason = Message(
        "“%(era)s”, in the %(field)s, points to %(years)s.",
        era=era,
        field=FIELDS[field].label.lower(),
        years=years_in_words(years),
    )
    return _span(years, reason, basis, strength)
