"""What a place or culture text names."""

from babel import Locale

from curatorium.terms.text import fold

_REGIONS = {
    "East Asia": "CN JP KR KP MN TW",
    "South Asia": "IN PK BD NP LK",
    "Southeast Asia": "TH KH VN ID MM",
    "West Asia": "IR IQ SY TR",
    "North Africa": "EG MA TN",
    "Europe": "FR DE IT ES GB NL GR RU AT",
    "North America": "US CA",
    "South America": "PE BR CO EC CL",
}


def country_of(text: str) -> str | None:
    """The English name of the one country that the text names."""
    parts = [part.strip() for part in fold(text).split(",")]
    names = Locale("en").territories
    return next((name for code, name in names.items() if code.isalpha() and fold(name) in parts), None)


def region_of(text: str) -> str | None:
    country, names = country_of(text), Locale("en").territories
    return next((name for name, codes in _REGIONS.items() if country in map(names.get, codes.split())), None)
