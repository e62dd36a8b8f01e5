"""Countries by ISO code: their names in any language, and the wrong ones that may be offered beside each."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from babel import Locale

from curatorium.terms.datafiles import read_table
from curatorium.terms.phrases import words_of
from curatorium.terms.places import country_code


@dataclass(frozen=True)
class Country:
    neighbours: list[str]  # by land, and the nearest others where those are under three
    never_beside: list[str]  # states that hold or claim it, and so would not be plainly wrong


@cache
def countries() -> dict[str, Country]:
    """Territories too, as in Country211."""
    rows = read_table("neighbours", Path(__file__).parent, ["code", "neighbours"], ["never_beside"])
    return {row["code"]: Country(row.several("neighbours"), row.several("never_beside")) for row in rows}


def name_of(code: str, language: str = "en") -> str:
    return Locale.parse(language).territories.get(code, code)


@cache
def wrong_countries(code: str) -> list[str]:
    """Only those that are somebody's neighbour, so that both kinds of option come from one list."""
    table = countries()
    offered = {neighbour for country in table.values() for neighbour in country.neighbours}
    return sorted(
        other
        for other in offered - {code, *table[code].never_beside}
        if code not in table[other].never_beside
    )


@cache
def _codes() -> dict[tuple[str, ...], str]:
    return {tuple(words_of(name_of(code))): code for code in countries()}


def code_of(place: str) -> str | None:
    """A territory's own name gives its own code, even where the gazetteer puts it within a state."""
    code = _codes().get(tuple(words_of(place))) or country_code(place)
    return code if code in countries() else None
