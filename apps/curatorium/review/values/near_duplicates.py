"""Which values may be the same one, written differently. A person decides whether they are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA

from curatorium.catalog.vocabularies.keys import plain

_SHORTEST, _LONGEST = 5, 24  # of a word in which one letter may be a slip: "Iran" is no slip for "Iraq"
# Numbers, in their order, and marks of doubt must be the same.
_EXACT = re.compile(r"\d+|[?？]|(?<![\w.])-(?=\d)|\b[IVX]+\b")
_NUMERAL = re.compile(r"[ivxlc]+e?")


@lru_cache(maxsize=4)
def near_duplicates(values: tuple[str, ...]) -> list[list[str]]:
    """Every value, in groups. Given the commonest first, each group starts with its commonest.

    A value joins a group by being near its first, so that no chain of slips leads far away.
    """
    words = [plain(value).split() for value in values]
    slips = _slips({word for own in words for word in own})
    groups: list[list[str]] = []
    found: dict[tuple[str, str], list[str]] = {}
    for value, own in zip(values, words, strict=True):
        exact = " ".join(_EXACT.findall(value))
        near = (found.get((exact, key)) for one in (own, *_respelt(own, slips)) for key in _keys(one))
        if group := next(filter(None, near), None):
            group.append(value)
        else:
            groups.append(group := [value])
            found.update({(exact, key): group for key in _keys(own)})
    return groups


def _keys(words: Sequence[str]) -> tuple[str, str]:
    """Whatever their order, and wherever they are parted."""
    return " ".join(sorted(words)), "".join(words)


def _respelt(words: list[str], slips: dict[str, list[str]]) -> Iterator[list[str]]:
    for at, word in enumerate(words):
        for other in slips.get(word, ()):
            yield [*words[:at], other, *words[at + 1 :]]


def _slips(words: set[str]) -> dict[str, list[str]]:
    """For each word, the others that differ in one letter, though not the first, or in a plural's s."""
    pairs = {(word, f"{word}s") for word in words if len(word) > 2 and f"{word}s" in words}
    for alike in _sharing_all_but_a_letter(filter(_may_slip, words)):
        pairs.update((a, b) for a in alike for b in alike if a < b and OSA.distance(a, b) == 1)
    slips = defaultdict(list)
    for one, other in sorted(pairs):
        slips[one].append(other)
        slips[other].append(one)
    return slips


def _may_slip(word: str) -> bool:
    # In Chinese, Japanese and Korean, one character makes another word.
    is_spelt = word.isalpha() and max(word) < "\u1100"
    return _SHORTEST <= len(word) <= _LONGEST and is_spelt and not _NUMERAL.fullmatch(word)


def _sharing_all_but_a_letter(words: Iterable[str]) -> Iterator[list[str]]:
    by_rest = defaultdict(list)
    for word in words:
        for rest in {word[:at] + word[at + 1 :] for at in range(1, len(word) + 1)}:
            by_rest[rest].append(word)
    return (alike for alike in by_rest.values() if len(alike) > 1)
