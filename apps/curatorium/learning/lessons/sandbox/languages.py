"""Putting a country or a date plainly in each language, so that all five start from the same facts."""

from dataclasses import dataclass

from django.contrib.humanize.templatetags.humanize import ordinal

from curatorium.catalog.fields import CREATOR, ORIGIN
from curatorium.learning.lessons.style.rewrites import place_name
from curatorium.terms.dates import parse_years
from curatorium.terms.makers import Attribution, parse_makers
from curatorium.terms.places import country_of, read_places

_CLOSE_DATING = 25  # years


@dataclass(frozen=True)
class Language:
    century: str
    year: str
    circa: str
    before_christ: str
    korea: str  # which has no country code to look its name up by


LANGUAGES = {
    "en": Language("{} century", "{}", "circa {}", "{} B.C.", "Korea"),
    "zh": Language("{}世纪", "{}年", "约{}", "公元前{}", "朝鲜半岛"),
    "fr": Language("{} siècle", "{}", "vers {}", "{} av. J.-C.", "Corée"),
    "ja": Language("{}世紀", "{}年", "{}頃", "紀元前{}", "朝鮮半島"),
    "ar": Language("القرن {}", "{}", "حوالي {}", "{} قبل الميلاد", "كوريا"),
}


def plainly(field: str, wording: str, language: str) -> str:
    """Empty where the wording names no one maker, country or date."""
    if field == CREATOR.name:
        makers = parse_makers(wording)
        return makers[0].name if makers and makers[0].attribution is Attribution.OWN else ""
    return _country(wording, language) if field == ORIGIN.name else _date(wording, language)


def _country(wording: str, language: str) -> str:
    country = country_of(wording)
    if country == "Korea":
        return LANGUAGES[language].korea
    places = read_places(country).places if country else ()
    return place_name(places[0], language) if places and places[0].code else ""


def _date(wording: str, language: str) -> str:
    years, forms = parse_years(wording), LANGUAGES[language]
    if years is None:
        return ""
    middle = (years.begin + years.end) // 2
    if years.length > _CLOSE_DATING:
        text = forms.century.format(_ordinal((abs(middle) - 1) // 100 + 1 if middle else 1, language))
    else:
        text = forms.year.format(abs(middle))
    text = forms.before_christ.format(text) if middle < 0 else text
    return forms.circa.format(text) if 1 < years.length <= _CLOSE_DATING else text


def _ordinal(number: int, language: str) -> str:
    if language == "fr":
        return f"{number}{'er' if number == 1 else 'e'}"
    return str(ordinal(number) if language == "en" else number)
