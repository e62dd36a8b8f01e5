"""The simulated reviewer, who knows the catalogue and the norms of five imagined houses, and states no rule.

The learner never reads the norms, and shares no code with them. Each is a convention that some catalogues
follow. Those marked `beyond` cannot be said as any one lesson.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from curatorium.catalog.fields import CREATOR, ORIGIN, PERIOD
from curatorium.core.translation import Message
from curatorium.learning.lessons.sandbox.languages import plainly
from curatorium.learning.lessons.sandbox.subjects import Subject
from curatorium.terms.dates import parse_years
from curatorium.terms.phrases import words_of
from curatorium.terms.places import country_of

_ANCIENT_BEFORE = 500
_ROMAN = ((100, "C"), (90, "XC"), (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"))
_GIVEN_THEN_SURNAME = (
    r"^(Possibly |)(?!Possibly )((?:[A-Z][\w.'-]* )(?:[\w.'-]+ ){0,2})([A-Z][\w'-]*[^\W\dA-Z])$"
)
TURNS = 4
OWN_LANGUAGE = Message("Dates and countries in the house's language")
_ENGLISH_DATE = re.compile(r"cent|\bB?CE\b|\d(?:st|nd|rd|th|s)\b")


@dataclass(frozen=True)
class Norm:
    name: str
    field: str
    restyle: Callable[[str, Subject], str]  # leaves alone what keeps the norm
    kept: str  # a pattern that shows a value to keep it
    beyond: bool = False

    def is_broken(self, value: str, subject: Subject) -> bool:
        return self.restyle(value, subject) != value

    def bears_on(self, value: str, subject: Subject) -> bool:
        return self.is_broken(value, subject) or bool(re.search(self.kept, value))


def _swap(
    name: str,
    field: str,
    find: str,
    write: str | Callable[[re.Match[str]], str],
    kept: str,
    beyond: bool = False,
) -> Norm:
    return Norm(name, field, lambda value, _: re.sub(find, write, value), kept, beyond)


def _term(field: str, avoided: str, preferred: str) -> Norm:
    find = re.escape(avoided) + (
        f"(?!{re.escape(preferred.removeprefix(avoided))})" if avoided in preferred else ""
    )
    return _swap(
        Message("“%(preferred)s” for “%(avoided)s”", preferred=preferred, avoided=avoided),
        field,
        find,
        preferred,
        f"(?<![a-z]){re.escape(preferred)}",
    )


def _digits(name: str, digits: str) -> Norm:
    return _swap(name, PERIOD.name, "[0-9]", lambda digit: digits[int(digit[0])], f"[{digits}]")


def _present_day(mark: str) -> Norm:
    def restyle(value: str, subject: Subject) -> str:
        is_ancient = subject.year is not None and subject.year < _ANCIENT_BEFORE
        return (mark if is_ancient else "") + value.removeprefix(mark)

    return Norm(
        Message("“%(mark)s” before an ancient object's country, and no other's", mark=mark.strip()),
        ORIGIN.name,
        restyle,
        f"^{mark}",
        True,
    )


def _roman(number: int) -> str:
    numeral = ""
    for worth, letters in _ROMAN:
        count, number = divmod(number, worth)
        numeral += letters * count
    return numeral


def _han(number: int) -> str:
    tens, units = divmod(number, 10)
    names = ["", *"一二三四五六七八九"]
    return (names[tens] * (tens > 1) + "十") * (tens > 0) + names[units]


_SURNAME_FIRST = _swap(
    Message("Surname first"),
    CREATOR.name,
    _GIVEN_THEN_SURNAME,
    lambda name: f"{name[1]}{name[3]}, {name[2].strip()}",
    ", ",
)
_SURNAME_IN_CAPITALS = _swap(
    Message("Surname first, in capitals"),
    CREATOR.name,
    _GIVEN_THEN_SURNAME.replace("(?!Possibly )", r"(?!Possibly |\S*[A-Z]{2})"),
    lambda name: f"{name[1]}{name[3].upper()} {name[2].strip()}",
    r"\b[A-Z]{2,}\S* ",
    beyond=True,
)

HOUSES: dict[str, tuple[Norm, ...]] = {
    "en": (
        _term(PERIOD.name, "century", "cent."),
        _term(PERIOD.name, "B.C.", "BCE"),
        _term(PERIOD.name, "circa", "ca."),
        _term(ORIGIN.name, "United States", "USA"),
        _present_day("present-day "),
        _SURNAME_FIRST,
    ),
    "zh": (
        _swap(
            Message("Centuries in Chinese numerals"),
            PERIOD.name,
            r"(?<!\d)\d\d?(?=世纪)",
            lambda n: _han(int(n[0])),
            r"\D世纪",
            True,
        ),
        _term(PERIOD.name, "公元前", "前"),
        _swap(Message("“制” after the country"), ORIGIN.name, "(?<!制)$", "制", "制$"),
        _present_day("今"),
        _SURNAME_FIRST,
    ),
    "fr": (
        _swap(
            Message("Centuries in Roman numerals"),
            PERIOD.name,
            r"\d+(?=er? siècle)",
            lambda n: _roman(int(n[0])),
            "[IVXL]er? ",
            True,
        ),
        _term(PERIOD.name, "av. J.-C.", "avant notre ère"),
        _term(PERIOD.name, "vers", "v."),
        _term(ORIGIN.name, "États-Unis", "États-Unis d’Amérique"),
        _present_day("auj. "),
        _SURNAME_IN_CAPITALS,
    ),
    "ja": (
        _digits(Message("Full-width digits"), "０１２３４５６７８９"),
        _term(PERIOD.name, "紀元前", "前"),
        _term(PERIOD.name, "頃", "ごろ"),
        _term(ORIGIN.name, "アメリカ合衆国", "米国"),
        _present_day("現在の"),
        _SURNAME_FIRST,
    ),
    "ar": (
        _digits(Message("Arabic-Indic digits"), "٠١٢٣٤٥٦٧٨٩"),
        _term(PERIOD.name, "قبل الميلاد", "ق.م."),
        _term(PERIOD.name, "حوالي", "نحو"),
        _term(ORIGIN.name, "الولايات المتحدة", "الولايات المتحدة الأمريكية"),
        _present_day("ما يعرف اليوم باسم "),
        _SURNAME_FIRST,
    ),
}


class Reaction(StrEnum):
    ACCEPTS = Message("Yes, that will do.")
    REWORDS = Message("That is right, but not how we put it.")
    OBJECTS = Message("No, I don't think so.")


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
