"""Finding listed terms in running text: whole words in any case, with plain inflections."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Generic, NamedTuple

from curatorium.terms.phrases import WORD, Meaning, Phrases
from curatorium.terms.text import fold

_TOKEN = re.compile(rf"{WORD}|[,;:.!?|/()、。،]")
_SHORTEST_INFLECTED = 4  # the forms of a shorter word are too often other words
_ROMANCE = [("(?<=[aeiou])$", "s"), ("(?<=[^aeiousx])$", "s es"), ("o$", "a as")]
# For folded words. Each pattern that matches is replaced by each of the endings.
_ENDINGS = {
    "en": [
        ("(?<=[^sxzhy])$|(?<=[^cs]h)$|(?<=[aeiou]y)$", "s"),
        ("(?<=[sxzo])$|(?<=[cs]h)$", "es"),
        ("(?<=[^aeiou])y$", "ies"),
        ("man$", "men"),
        ("(?<=ar)f$", "ves"),
    ],
    "nl": [
        ("(?<=[aeiou])$|(?<=e[lmnr])$", "s"),
        ("(?<=[^aeiou]{2})$|(?<=ie[^aeioufs])$|(?<=ee)$", "en"),
        (r"([aeou])\1([^aeioufs])$", r"\1\2en"),
        (r"([aeou])\1f$", r"\1ven"),
        ("(?<=[^aeiou][aiou])([^aeiou])$", r"\1\1en"),
        ("(?<=isch)$|(?<=[lrm]s)$", "e"),
        ("ief$", "ieve ieven"),
        ("eel$", "ele"),
    ],
    "de": [("(?<=e)$", "n"), ("(?<=er)$", "n s in innen"), ("(?<=isch)$", "e em en er es"), ("(?<=o)$", "s")],
    "fr": [("(?<=[^sxu])$", "s"), ("(?<=au)$", "x")],
    "es": _ROMANCE,
    "pt": _ROMANCE,
    "ru": [
        ("(?<=[бвдзлмнпрстф])$", "а у ом е ы ов ам ами ах"),
        ("(?<=[гкх])$", "а у ом е и ов ам ами ах"),
    ],
    "ar": [("^(?!ال)", "ال وال بال لل")],
}


class Spot(NamedTuple, Generic[Meaning]):
    start: int
    end: int
    meaning: Meaning


@cache
def _fold_letter(letter: str) -> str:
    if unicodedata.category(letter) == "Cf":  # a soft hyphen parts no words, but a zero-width space does
        return " " * (letter == "\u200b")
    return " " if letter.isspace() else fold(letter)


def _folded(text: str) -> str:
    """Letter by letter, so that a place in it can be traced back."""
    return text.lower() if text.isascii() else "".join(map(_fold_letter, text))


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def tokens_in(text: str) -> list[str]:
    return _TOKEN.findall(_folded(composed(text)))


def forms_of(term: str, language: str) -> Iterator[tuple[str, ...]]:
    """The tokens of the term, and of its inflections. Without a language it is taken for English."""
    *first, last = tokens = tuple(tokens_in(term)) or ("",)
    yield tokens
    if len(last) >= _SHORTEST_INFLECTED or first:
        for pattern, endings in _ENDINGS.get(language.partition("-")[0] or "en", ()):
            if re.search(pattern, last):
                yield from ((*first, re.sub(pattern, ending, last, count=1)) for ending in endings.split())


def spot(phrases: Phrases[Meaning], text: str) -> list[Spot[Meaning]]:
    """The longest phrase at each point, and where it stands in the `composed` text."""
    text = composed(text)
    folded = _folded(text)
    if not phrases.may_be_in(_TOKEN.findall(folded)):
        return []
    tokens, at, found = list(_TOKEN.finditer(folded)), 0, []
    ends = (
        range(1, len(text) + 1) if text.isascii() else [*accumulate(len(_fold_letter(one)) for one in text)]
    )
    for piece, meaning in phrases.scan([token[0] for token in tokens]):
        if meaning:
            start, end = tokens[at].start(), tokens[at + len(piece) - 1].end()
            found.append(Spot(bisect_right(ends, start), bisect_right(ends, end), meaning))
        at += len(piece)
    return found
