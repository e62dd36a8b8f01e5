"""Whether two words of a name are one word, written differently."""

import re
from collections import defaultdict
from functools import lru_cache

from anyascii import anyascii
from rapidfuzz.distance import OSA

from curatorium.terms.makers.vocabulary import read_data
from curatorium.terms.text import fold

# Letters that languages and clerks write for one sound, in the order in which they are applied.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        ("^mac", "mc"),
        ("t?sch|tch|sh|zh", "S"),
        ("ph", "f"),
        ("c(?=[eiy])", "s"),
        ("ck|kh|ch|c|qu|q", "k"),
        ("x", "ks"),
        ("t?z", "s"),
        ("ij|y|j", "i"),
        ("(?<=[aou])e", ""),
        ("ou", "u"),
        ("w|v", "f"),
        ("dt|d$", "t"),
        ("(?<=.)h", ""),
        (r"(.)\1+", r"\1"),
        ("(?<=...)e$", ""),
    ]
]


def romanise(text: str) -> str:
    return anyascii(fold(text) if text.isascii() else text).lower()


@lru_cache(maxsize=8192)
def sound(word: str) -> str:
    for pattern, replacement in _SOUNDS:
        word = pattern.sub(replacement, word)
    return word


def _given_names() -> dict[str, set[int]]:
    families: dict[str, set[int]] = defaultdict(set)
    for number, line in enumerate(read_data("given_names.txt").splitlines()):
        for form in [] if line.startswith("#") else line.split():
            families[form].add(number)
    return dict(families)


_GIVEN_NAMES = _given_names()


def is_given_name(word: str) -> bool:
    return romanise(word).split("-")[0] in _GIVEN_NAMES


def same_surname(one: str, other: str) -> bool:
    if sound(one) == sound(other):
        return True
    shorter = min(len(one), len(other))
    return shorter >= 6 and OSA.distance(sound(one), sound(other)) <= 1


def same_given_name(one: str, other: str) -> bool:
    if len(one) == 1 or len(other) == 1:
        return one[0] == other[0]
    if one in _GIVEN_NAMES and other in _GIVEN_NAMES:
        return bool(_GIVEN_NAMES[one] & _GIVEN_NAMES[other])
    return same_surname(one, other)
