"""Languages: their codes, names, scripts and direction."""

import re
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global

from curatorium.terms.text import fold

UNDETERMINED = "und"
UNCODED = "mis"
_SYNONYMS = {"iw": "he", "in": "id", "ji": "yi", "jw": "jv", "nb": "no"}
_CHINESE_SCRIPTS = {"simplified": "zh", "traditional": "zh-hant"}  # CulturalGround's `zh` is simplified
_TAG = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{2,8}){0,2})")
# In a column's name, these are not languages: "Title no", "Artist ID", "Place to".
_OTHER_WORDS = {
    "id",
    "no",
    "nr",
    "to",
    "or",
    "as",
    "in",
    "na",
    "os",
    "cat",
    "per",
    "sub",
    "mon",
    "run",
    "est",
    "kg",
    "lb",
}
_RIGHT_TO_LEFT = {"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"}
_ENGLISH_NAMES: dict[str, str] = dict(Locale("en").languages)
_CODES = {name.casefold(): code for code, name in _ENGLISH_NAMES.items()}


@lru_cache(maxsize=1024)
def language_code(text: str) -> str | None:
    """One spelling for each language, from a tag or an English name: `iw`, `HE` and `Hebrew` give `he`."""
    written = text.strip().casefold()
    tag = _TAG.fullmatch(_CODES.get(written, written).lower().replace("_", "-"))
    return _SYNONYMS.get(tag[1], tag[1]) + tag[2] if tag else _in_words(written)


def language_called(text: str, reader: Locale) -> str:
    """The code for what a speaker calls their language, in English or in the reader's. None is refused."""
    for names in (reader.languages, _ENGLISH_NAMES):
        if named := next((code for code, name in names.items() if fold(name) == fold(text) != ""), None):
            return language_code(named) or UNCODED
    code = language_code(text)
    # "Zia" is a people's name for their language, and `zia` the code of another.
    return code if code and (text.islower() or base_language(code) in _ENGLISH_NAMES) else UNCODED


def _in_words(written: str) -> str | None:
    """As data sets write them: `zh_simplified`, `Chinese (Traditional)`, `scottish_gaelic`."""
    words = re.findall(r"[^\W_]+", written)
    scripts = [_CHINESE_SCRIPTS[word] for word in words if word in _CHINESE_SCRIPTS]
    if len(words) == 2 and len(scripts) == 1 and not {"zh", "zho", "chinese"}.isdisjoint(words):
        return scripts[0]
    names = [" ".join(order) for order in (words, words[::-1])]
    return next((language_code(_CODES[name]) for name in names if name in _CODES), None)


@lru_cache(maxsize=1024)
def language_meant(text: str, in_any_language: bool = False) -> str | None:
    """For a word that may well be no language. It takes only one that is known, and is nothing commoner."""
    written = text.strip().casefold()
    if written in _OTHER_WORDS:
        return None
    if len(written) == 3 and written not in _CODES:  # of the many such codes, only those for a shorter one
        written = short if len(short := get_global("language_aliases").get(written, "")) == 2 else ""
    if (code := language_code(written)) and base_language(code) in _ENGLISH_NAMES:
        return code
    return _foreign_names().get(written) if in_any_language else None


def language_typed(text: str) -> str | None:
    """From a code, or from its name in English or a widely used language: `mi`, `Maori`, `Deutsch`."""
    named = (code for name, code in (_foreign_names() | _CODES).items() if fold(name) == fold(text))
    return language_code(text) or next(map(language_code, named), None)


@cache
def _foreign_names() -> dict[str, str]:
    locales = map(
        Locale, ("ar", "cy", "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "zh")
    )
    names = ((name, code) for one in locales for code, name in one.languages.items() if len(code) == 2)
    return {name.casefold(): _SYNONYMS.get(code, code) for name, code in names}


def base_language(code: str) -> str:
    """Without its region or script: `pt` for `pt-br`."""
    return code.partition("-")[0]


def language_name(code: str) -> str:
    base, _, variety = code.partition("-")
    name = _ENGLISH_NAMES.get(base)
    return f"{name} ({variety})" if name and variety else name or code


@lru_cache(maxsize=1024)
def script_of(code: str) -> str:
    """The ISO 15924 code of the script that the tag names, or else the usual one. Empty if not known."""
    base, *subtags = code.split("-")
    if named := next((subtag for subtag in subtags if len(subtag) == 4), ""):
        return named.title()
    likely = get_global("likely_subtags").get(base, "") if base != UNDETERMINED else ""
    return next((part for part in likely.split("_") if len(part) == 4), "")


def direction_of(code: str) -> str:
    """The value of HTML's `dir` for text in this language."""
    script = script_of(code)
    return "rtl" if script in _RIGHT_TO_LEFT else "ltr" if script else "auto"
