"""Numbers, and the names of places and languages, as CLDR gives them for a locale."""

from collections.abc import Callable
from functools import cache

from babel import Locale
from babel.numbers import format_decimal, format_percent

from curatorium.terms import languages
from curatorium.terms.places.gazetteer import Kind, all_places
from curatorium.terms.text import fold


def _number(locale: Locale, value: float, places: int, signed: int) -> str:
    rounded = f"{value:{'+' * signed},.{places}f}"
    if locale.language == "en":
        return rounded
    digits = "#,##0" + ("." + "0" * places) * bool(places)
    return format_decimal(rounded.replace(",", ""), f"{'+' * signed}{digits};-{digits}", locale)


def _percentage(locale: Locale, value: float, places: int) -> str:
    rounded = f"{value:.{places}%}"
    if locale.language == "en":
        return rounded
    pattern = locale.percent_formats[None].pattern.replace("0", "0" + ("." + "0" * places) * bool(places))
    return format_percent(f"{rounded[:-1]}e-2", pattern, locale)


@cache
def _place_codes() -> dict[str, str]:
    return {fold(one.name): one.code for one in all_places() if one.kind in (Kind.COUNTRY, Kind.REGION)}


def _place(locale: Locale, name: str) -> str:
    if locale.language == "en":
        return name
    return locale.territories.get(_place_codes().get(fold(name.replace("_", " ")), ""), name)


def _language(locale: Locale, code: str) -> str:
    if locale.language != "en" and code.endswith(" script"):  # all that is known of some titles
        codes = {f"{name} script": key for key, name in Locale("en").scripts.items()}
        return locale.scripts.get(codes.get(code, ""), code)
    base, _, variety = code.partition("-")
    if locale.language == "en" or not (name := locale.languages.get(base)):
        return languages.language_name(code)
    return f"{name} ({variety})" if variety else name


def _script(locale: Locale, name: str) -> str:
    codes = {english: code for code, english in Locale("en").scripts.items()}
    return locale.scripts.get(codes.get(name, ""), name)


def _ordinal(locale: Locale, value: int) -> str:
    """CLDR has no endings for these, so outside English the message around it supplies one."""
    if locale.language in ("es", "fr") and value < 40:  # which number their centuries in Roman figures
        return "X" * (value // 10) + ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")[value % 10]
    endings = {"one": "st", "two": "nd", "few": "rd", "other": "th"}
    return f"{value}{endings[locale.ordinal_form(value)]}" if locale.language == "en" else str(value)


# Stored messages name these.
FORMATS: dict[str, Callable[..., str]] = {
    "@number": _number,
    "@percentage": _percentage,
    "@place": _place,
    "@language": _language,
    "@script": _script,
    "@ordinal": _ordinal,
    "@capitalised": lambda locale, text: text[:1].upper() + text[1:],
}
