"""The simulated reviewer, who knows the catalogue and the house's norms, and never states a rule."""

import re
from dataclasses import dataclass
from enum import StrEnum

from curatorium.catalog.fields import CREATOR, ORIGIN, PERIOD
from curatorium.learning.lessons.sandbox.languages import plainly
from curatorium.learning.lessons.sandbox.norms import HOUSES
from curatorium.learning.lessons.sandbox.subjects import Subject
from curatorium.terms.dates import parse_years
from curatorium.terms.phrases import words_of
from curatorium.terms.places import country_of

TURNS = 4
OWN_LANGUAGE = "Dates and countries in the house's language"
_ENGLISH_DATE = re.compile(r"cent|\bB?CE\b|\d(?:st|nd|rd|th|s)\b")


class Reaction(StrEnum):
    ACCEPTS = "Yes, that will do."
    REWORDS = "That is right, but not how we put it."
    OBJECTS = "No, I don't think so."


@dataclass(frozen=True)
class Exchange:
    turns: list[tuple[str, Reaction]]
    settled: str  # what goes into the catalogue, if anything


@dataclass(frozen=True)
class Reviewer:
    language: str

    def meet(self, subject: Subject, field: str, offers: list[str]) -> Exchange:
        """Hear one offer a turn, and if none will do, type the value."""
        turns = []
        settled = self._in_house_style(
            subject, field, plainly(field, subject.facts.get(field, ""), self.language)
        )
        for offer in offers[:TURNS]:
            if self.is_right(subject, field, offer) is False:
                turns.append((offer, Reaction.OBJECTS))
            elif self.fits(subject, field, offer):
                return Exchange([*turns, (offer, Reaction.ACCEPTS)], offer)
            else:
                plain = offer if self._in_own_language(field, offer) else plainly(field, offer, self.language)
                return Exchange(
                    [*turns, (offer, Reaction.REWORDS)], self._in_house_style(subject, field, plain)
                )
        return Exchange(turns, settled)

    def is_right(self, subject: Subject, field: str, value: str) -> bool | None:
        """The same maker, country or century as the catalogue's. None where that gives none."""
        known = _fact(field, subject.facts.get(field, ""))
        return None if known is None else _fact(field, value) == known

    def norms_kept(self, subject: Subject, field: str, value: str) -> dict[str, bool]:
        """For each norm that bears on the value, whether it is true or false."""
        norms = (
            norm for norm in HOUSES[self.language] if norm.field == field and norm.bears_on(value, subject)
        )
        kept = {norm.name: not norm.is_broken(value, subject) for norm in norms}
        if field != CREATOR.name and self.language != "en":
            kept[OWN_LANGUAGE] = self._in_own_language(field, value)
        return kept

    def fits(self, subject: Subject, field: str, value: str) -> bool:
        return all(self.norms_kept(subject, field, value).values())

    def _in_own_language(self, field: str, value: str) -> bool:
        if field == CREATOR.name or self.language == "en":
            return True
        if self.language != "fr":
            return not re.search("[A-Za-z]", value)
        return (
            not _ENGLISH_DATE.search(value) if field == PERIOD.name else plainly(field, value, "fr") in value
        )

    def _in_house_style(self, subject: Subject, field: str, value: str) -> str:
        for norm in HOUSES[self.language] if value else ():
            value = norm.restyle(value, subject) if norm.field == field else value
        return value


def _fact(field: str, wording: str) -> object:
    if field == PERIOD.name:
        years = parse_years(wording)
        return sum(years) // 200 if years else None
    if field == ORIGIN.name:
        return country_of(wording)
    name = plainly(field, wording.removeprefix("Possibly "), "en")
    return frozenset(words_of(name)) or None
