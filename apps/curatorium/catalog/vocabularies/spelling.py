"""The labels that a text may be a misspelling of."""

import re
from bisect import bisect_left
from collections import defaultdict
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from curatorium.catalog.vocabularies.models import Key, Vocabulary
from curatorium.terms.places import read_places

_NEAREST = 12
_NUMBERS = re.compile(r"\d+|\b[ivx]+\b")


class Near(NamedTuple):
    slips: int  # letters added, dropped, changed or swapped
    key: str


class Labels:
    """One edition's labels, held in memory, since no index of either database finds a misspelling."""

    def __init__(self, keys: list[str]) -> None:
        self._sorted = sorted(keys)
        self._by_length = defaultdict(list)
        for key in self._sorted:
            self._by_length[len(key)].append(key)

    def near(self, text: str) -> list[Near]:
        """Within one slip more than could be clear, so that a close rival is seen."""
        most = most_slips(text) + 1
        found = (
            Near(int(slips), key)
            for length in range(len(text) - most, len(text) + most + 1)
            for key, slips, _ in process.extract(
                text, self._by_length.get(length, ()), scorer=OSA.distance, score_cutoff=most, limit=_NEAREST
            )
        )
        return sorted(found)[:_NEAREST] if len(text) > 2 else []

    def continuing(self, text: str) -> list[str]:
        """Those that add words to it."""
        at = bisect_left(self._sorted, f"{text} ")
        return [key for key in self._sorted[at : at + 3] if key.startswith(f"{text} ")]


def labels_of(vocabulary: Vocabulary) -> Labels:
    return _labels(vocabulary.pk, vocabulary.loaded)


@lru_cache(maxsize=4)
def _labels(vocabulary: int, loaded: datetime | None) -> Labels:
    keys = Key.objects.filter(vocabulary=vocabulary, kind=Key.NAME).values_list("key", flat=True)
    return Labels(list({bytes(key).decode() for key in keys.iterator(10_000)}))


def most_slips(text: str) -> int:
    """In a short word, one letter makes another word."""
    return 0 if len(text) < 5 else 1 if len(text) < 14 else 2


def are_different_places(text: str, other: str) -> bool:
    """As the built-in tables know both, so that Iran is not even offered for Iraq."""
    if (own := read_places(text)).unread or not own.places:
        return False
    theirs = read_places(other)
    return bool(theirs.places) and not theirs.unread and set(own.places).isdisjoint(theirs.places)


def is_misspelling(text: str, name: str, near: Near) -> bool:
    """Not where the difference has a meaning: "Ramses II" and "III", or "Gambia" and "Zambia".

    `name` is the text without its qualifier, which makes a short name no longer.
    """
    if near.slips > most_slips(name) or _NUMBERS.findall(text) != _NUMBERS.findall(near.key):
        return False
    if text.replace(" ", "") == near.key.replace(" ", ""):
        return True
    own, other = text.split(), near.key.split()
    pairs = zip(own, other, strict=True) if len(own) == len(other) else ()
    if any(one != two and (min(len(one), len(two)) < 2 or OSA.distance(one, two) > 1) for one, two in pairs):
        return False
    # A changed first letter is seldom a slip, and often another name.
    if near.slips == 1 and len(text) == len(near.key) and text[1:] == near.key[1:] and len(name) < 8:
        return False
    meant = read_places(text)
    return bool(meant.unread) or set(meant.places) == set(read_places(near.key).places)
