"""The changes that a rule can make to a value: of words, order, case, digits and language.

In a phrase, {1} to {9} stand for any number, in any script's digits.
"""

import re
import unicodedata
from functools import cache, lru_cache

from babel import Locale

from curatorium.terms.makers import parse_makers, vocabulary
from curatorium.terms.makers.spelling import is_given_name, is_school_name
from curatorium.terms.phrases import UNSPACED
from curatorium.terms.places import Place, read_places
from curatorium.terms.places.gazetteer import all_places
from curatorium.terms.text import fold

SLOT = re.compile(r"\{([1-9])\}")
NUMBER = re.compile(r"\d+")
# \w leaves out accents that are written apart, Arabic vowels and Indic vowel signs.
LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0dff])"
_STRAY = re.compile(r"\(\s*\)|^[\s,;]+|[\s,;]+$|\s+(?=[,;)])|(?<=\s)\s+|(?<=,)\s*,")
_LANGUAGES = "en zh zh_Hant fr ja ar de es it pt nl sv pl ru uk el tr fa he hi bn ko th vi id sw"
LANGUAGES = _LANGUAGES.split()
_NO_PERSON = (
    vocabulary.FIRM | vocabulary.BUSINESSES | vocabulary.MASTERS | vocabulary.NOBODY | vocabulary.ROLES
)
_WORKS = re.compile(r"(?:works|factory|manufacture|studios?|pottery|press|kilns?)$")
_NAME_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[.'’-])*")
_PART = re.compile(r"[^,;，、،()（）\s](?:[^,;，、،()（）]*[^,;，、،()（）\s])?")


@lru_cache(maxsize=4096)
def pattern_of(phrase: str) -> re.Pattern[str]:
    """It matches whole words and numbers. A phrase in lower case is also found with a capital."""
    parts, seen = [], set()
    for at, piece in enumerate(SLOT.split(phrase)):
        if at % 2:
            parts.append(f"(?P=n{piece})" if piece in seen else rf"(?<!\d)(?P<n{piece}>\d+)(?!\d)")
            seen.add(piece)
        elif at == 0 and piece[:1].islower():
            parts.append(f"(?i:{re.escape(piece[0])}){re.escape(piece[1:])}")
        else:
            parts.append(re.escape(piece))
    first, last = phrase[:1], phrase[-1:]
    # The "C." of "B.C." is no word of its own.
    start = rf"(?<!{LETTER})(?<!{LETTER}\.)" if re.match(LETTER, first) else r"(?<!\d)" * first.isdecimal()
    ends_a_word = re.match(LETTER, last) or re.search(rf"\.{LETTER}\.$", phrase)
    end = f"(?!{LETTER})" if ends_a_word else r"(?!\d)" * last.isdecimal()
    return re.compile(start + "".join(parts) + end)


def replace_phrase(find: str, write: str, text: str) -> str:
    if not pattern_of(find).search(text):
        return text
    # "Inuit" to "Inuit people" must leave "Inuit people" alone.
    done = [match.span() for match in pattern_of(write).finditer(text)] if len(write) > len(find) else []

    def replacement(match: re.Match[str]) -> str:
        if any(start <= match.start() and match.end() <= end for start, end in done):
            return match[0]
        written = SLOT.sub(lambda slot: match[f"n{slot[1]}"], write)
        keeps_capital = (
            find[0].islower() and match[0][0].isupper() and not write.partition(" ")[0].endswith(".")
        )
        return written[:1].upper() + written[1:] if keeps_capital else written

    replaced = pattern_of(find).sub(replacement, text)
    return replaced if write else _STRAY.sub("", replaced)


def without_numbers(text: str) -> str:
    """The form of a value, whatever date it gives."""
    return NUMBER.sub("0", text)


def order_names(surname_first: bool, text: str) -> str:
    """Each personal name in the statement. Firms stay as they are."""
    for maker in parse_makers(text):
        surname, comma, given = maker.name.partition(", ")
        words = f"{given} {surname}".split()
        if not _is_personal(words) or maker.generation:
            continue
        if comma and not surname_first:
            text = text.replace(maker.name, " ".join(words))
        elif surname_first and not comma and _leads_with_given_name(words):
            cut = -1
            while words[cut - 1][0].isupper() and fold(words[cut - 1]) in vocabulary.PARTICLES:  # "La Farge"
                cut -= 1
            text = text.replace(maker.name, f"{' '.join(words[cut:])}, {' '.join(words[:cut])}")
    return text


def _leads_with_given_name(words: list[str]) -> bool:
    """Many names, such as Qian Xuan, lead with the family's. One that may is left alone."""
    return words[0].endswith(".") or (is_given_name(fold(words[0])) and not is_school_name(fold(words[0])))


def _is_personal(words: list[str]) -> bool:
    return (
        2 <= len(words) <= 5
        and words[0][0].isupper()
        and fold(words[0]) not in vocabulary.PARTICLES
        and all(_NAME_WORD.fullmatch(word) for word in words)
        and all(word[0].isupper() or fold(word) in vocabulary.PARTICLES for word in words)
        and not any(vocabulary.key(word) in _NO_PERSON or _WORKS.search(fold(word)) for word in words)
    )


def order_places(broad_first: bool, text: str) -> str:
    """Turn a list such as "Kyoto, Japan" round, if its ends show it to run the other way."""
    parts = [part.strip() for part in text.split(",")]
    if len(parts) < 2 or not all(parts) or re.search("[();]", text):
        return text
    first, last = (_breadth(part) for part in (parts[0], parts[-1]))
    return ", ".join(reversed(parts)) if (first < last if broad_first else first > last) else text


def _breadth(part: str) -> int:
    return max((2 if one.is_broad else one.country is one for one in read_places(part).places), default=0)


def set_case(case: str, text: str) -> str:
    return {"upper": text.upper(), "lower": text.lower(), "capital": text[:1].upper() + text[1:]}[case]


def set_digits(zero: str, text: str) -> str:
    return re.sub(r"\d", lambda digit: chr(ord(zero) + unicodedata.decimal(digit[0])), text)


def name_places(language: str, text: str) -> str:
    """Countries and world regions under their usual names. A house's own name for one is left as it is."""

    def translated(part: re.Match[str]) -> str:
        place = _places_by_name().get(part[0])
        return (place and place_name(place, language)) or part[0]

    return _PART.sub(translated, text)


def names_a_place_in(language: str, text: str) -> bool:
    places = ((part, _places_by_name().get(part)) for part in _PART.findall(text))
    return any(place and place_name(place, language) == part for part, place in places)


def place_name(place: Place, language: str) -> str:
    return place.name if language == "en" else _territories(language).get(place.code, "")


@cache
def _territories(language: str) -> dict[str, str]:
    return dict(Locale.parse(language).territories)


@cache
def _places_by_name() -> dict[str, Place]:
    coded = [place for place in all_places() if place.code]
    return {place_name(place, language): place for language in reversed(LANGUAGES) for place in coded}
