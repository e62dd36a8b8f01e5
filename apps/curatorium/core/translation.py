"""Text that is English wherever it is stored or printed, and in the reader's language on a page.

Django's lazy strings take whichever language is active, so a refusal or a verdict made in a French request
would be stored, logged and exported in French. A `Message` is translated only when a template shows it.
"""

from collections.abc import Iterable, Mapping
from functools import cache, reduce
from typing import Any, Self

from babel import Locale
from babel.numbers import format_decimal
from django.utils import translation
from django.utils.html import escape

from curatorium.core.locale_formats import FORMATS
from curatorium.terms.dates import YearRange, describe_years

Parameter = str | int | float
_ENGLISH = Locale("en")


class Message(str):
    """`Message("No %(field)s was proposed.", field=label)`, where a parameter may be a message too.

    An `int` has its digits grouped, so give a year or an id as text. An f-string or `+` makes plain English.
    """

    template: str
    many: str = ""  # the plural of the template, chosen by the parameter `count`
    parameters: Mapping[str, Parameter] = {}
    is_lower: bool = False

    def __new__(cls, template: str, /, **parameters: object) -> Self:
        return cls.of(template, "", parameters)

    @classmethod
    def of(cls, template: str, many: str, given: Mapping[str, object], is_lower: bool = False) -> Self:
        parameters = {name: _storable(value) for name, value in given.items()}
        english = many if many and parameters["count"] != 1 else template
        if template in FORMATS:
            english = FORMATS[template](_ENGLISH, **parameters)
        elif parameters:
            english %= {name: f"{one:,}" if type(one) is int else one for name, one in parameters.items()}
        made = str.__new__(cls, english.lower() if is_lower else english)
        made.template, made.many, made.parameters, made.is_lower = template, many, parameters, is_lower
        return made

    def lower(self) -> Self:
        return self.of(self.template, self.many, self.parameters, is_lower=True)

    def __str__(self) -> Self:
        return self

    def __html__(self) -> str:
        return escape(translated(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.template, self.many, self.parameters, self.is_lower)


def _storable(value: object) -> Parameter:
    return value if type(value) in (int, float) else str(value)  # type: ignore[return-value]


def plural(one: str, many: str, count: int, /, **parameters: object) -> Message:
    """`plural("%(count)s object", "%(count)s objects", 3)`."""
    return Message.of(one, many, {"count": int(count), **parameters})


def joined(parts: Iterable[str], by: str = " ") -> str:
    """Whole sentences, or the items of a list, each of which is still translated."""
    kept = [part for part in parts if part]
    if len(kept) < 2 or not any(isinstance(part, Message) for part in kept):
        return kept[0] if len(kept) == 1 else by.join(kept)
    template = by.replace("%", "%%").join(f"%({at})s" for at in range(len(kept)))
    return Message.of(template, "", {str(at): part for at, part in enumerate(kept)})


def either(parts: Iterable[str]) -> str:
    return reduce(lambda one, other: Message("%(one)s or %(other)s", one=one, other=other), parts)


def each_of(parts: Iterable[str]) -> str:
    return reduce(lambda one, other: Message("%(one)s and %(other)s", one=one, other=other), parts)


def capitalised(text: str) -> Message:
    return Message.of("@capitalised", "", {"text": text})


def number(value: float, places: int = 0, signed: bool = False) -> Message:
    return Message.of("@number", "", {"value": float(value), "places": places, "signed": int(signed)})


def in_few_digits(value: float) -> str:
    text = f"{value:g}"
    return text if "e" in text else number(value, len(text.partition(".")[2]))


def percentage(share: float, places: int = 0) -> Message:
    return Message.of("@percentage", "", {"value": float(share), "places": places})


def place_name(name: str) -> Message:
    """A country or region that we worked out. Never the catalogue's own wording, which is shown as it is."""
    if name == "Korea":  # which CLDR knows only as two states
        return Message("Korea")
    return Message.of("@place", "", {"name": name})


def language_name(code: str) -> Message:
    return Message.of("@language", "", {"code": code})


def script_name(english: str) -> Message:
    return Message("%(name)s script", name=Message.of("@script", "", {"name": english}))


def century_name(century: int) -> Message:
    if abs(century) == 1:  # which French, for one, ends in its own way
        return Message("1st century BCE") if century < 0 else Message("1st century")
    nth = Message.of("@ordinal", "", {"value": abs(century)})
    if century < 0:
        # Translators: nth is a bare number in your language, such as 5. Add any ending that it needs.
        return Message("%(nth)s century BCE", nth=nth)
    # Translators: nth is a bare number in your language, such as 18. Add any ending that it needs.
    return Message("%(nth)s century", nth=nth)


def years_in_words(years: YearRange) -> str:
    """`describe_years`, with its eras translated."""
    span, _, era = (english := describe_years(years)).rpartition(" ")
    if years.begin < 0 <= years.end:
        begin, _, end = span.partition(" BCE–")
        return Message("%(begin)s BCE–%(end)s CE", begin=begin, end=end)
    if era == "BCE":
        return Message("%(years)s BCE", years=span)
    return Message("%(years)s CE", years=span) if era == "CE" else english


def locale() -> Locale:
    """Babel's, for the active language."""
    return _locale(translation.get_language() or "en")


@cache
def _locale(code: str) -> Locale:
    return Locale.parse(code, sep="-")


def translated(text: str) -> str:
    """In the active language. Anything but a message, such as what a person typed, stays as it is."""
    if not isinstance(text, Message):
        return text
    if text.template in FORMATS:
        given = {
            name: translated(one) if isinstance(one, str) else one for name, one in text.parameters.items()
        }
        return FORMATS[text.template](locale(), **given)
    if text.many:
        said = translation.ngettext(text.template, text.many, int(text.parameters["count"]))
    else:
        said = translation.gettext(text.template)
    if text.parameters:
        said %= {name: _shown(value) for name, value in text.parameters.items()}
    return said.lower() if text.is_lower else said


def _shown(value: Parameter) -> Parameter:
    if isinstance(value, str):
        return translated(value)
    return format_decimal(value, locale=locale()) if isinstance(value, int) else value


def dump_message(text: Parameter) -> Any:
    """For JSON. Plain text is its own dump."""
    if not isinstance(text, Message):
        return text
    parameters = {name: dump_message(value) for name, value in text.parameters.items()}
    return [text.template, parameters, *([text.many, text.is_lower] if text.many or text.is_lower else [])]


def load_message(dump: Any) -> Any:
    if not isinstance(dump, list):
        return dump
    template, parameters = dump[:2]
    many, is_lower = dump[2:] or ("", False)
    return Message.of(template, many, {name: load_message(one) for name, one in parameters.items()}, is_lower)
