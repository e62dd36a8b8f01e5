"""Whether two wordings state the same fact. It is what parts a house rule from a correction of fact."""

import re
from collections import Counter
from enum import Enum
from functools import lru_cache

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.terms.dates import read_dating
from curatorium.terms.makers import Attribution, Identity, Maker, identify, parse_makers
from curatorium.terms.makers.vocabulary import QUALIFIERS
from curatorium.terms.phrases import Phrases, words_of
from curatorium.terms.places import read_places
from curatorium.terms.places.outdated import renamed


class Meaning(Enum):
    SAME = "same"
    UNSURE = "unsure"  # our tables do not know the words
    DIFFERENT = "different"


# Correcting "1st" to "5th" must not teach "1th": an ending follows from its number.
_MISFORMED_ORDINAL = re.compile(
    r"(?:(?<!1)[123]th|(?:[^1\D]|11)st|(?:[^2\D]|12)nd|(?:[^3\D]|13)rd|(?:[^1\D]|\d1)er|\b1e)\b"
)
_QUALIFIERS: Phrases[Attribution] = Phrases()
for _phrase, _attribution in QUALIFIERS.items():
    _QUALIFIERS.put(words_of(_phrase), _attribution)


@lru_cache(maxsize=65536)
def compare(field: str, one: str, other: str) -> Meaning:
    if not words_of(other) or (_MISFORMED_ORDINAL.search(other) and not _MISFORMED_ORDINAL.search(one)):
        return Meaning.DIFFERENT
    kind = field_kind(field)
    if kind is FieldKind.DATE:
        return _dates(one, other) or _words(one, other)
    if kind is FieldKind.NAME:
        return _makers(one, other)
    if kind in (FieldKind.PLACE, FieldKind.CULTURE):
        return _places(one, other) if _doubts(one) == _doubts(other) else Meaning.DIFFERENT
    return _words(one, other)


def _doubts(text: str) -> set[Attribution]:
    found = {meaning for _, meaning in _QUALIFIERS.scan(words_of(text)) if meaning}
    return found | ({Attribution.DOUBTED} if re.search("[?？؟]", text) else set())


def _dates(one: str, other: str) -> Meaning | None:
    first, second = read_dating(one), read_dating(other)
    if first is None or second is None:
        return None
    # A century is counted from its year 0 or its year 1.
    if max(abs(a - b) for a, b in zip(first.years, second.years, strict=True)) > (first.years.length > 50):
        return Meaning.DIFFERENT
    if first.is_circa != second.is_circa or _doubts(one) != _doubts(other):
        return Meaning.DIFFERENT
    if first.periods and second.periods and first.periods != second.periods:
        return Meaning.DIFFERENT
    return _remainders(first.unread, second.unread)


def _places(one: str, other: str) -> Meaning:
    first, second = read_places(one), read_places(other)
    if set(map(renamed, first.narrowest)) == set(map(renamed, second.narrowest)):
        same_part = first.bearings == second.bearings
        return _remainders(first.unread, second.unread) if same_part else Meaning.DIFFERENT
    # A place that one side lacks may be there under a name that we do not know.
    for side, facing in ((first, second), (second, first)):
        if set(facing.places) - set(side.places) and not set(side.unread) - set(facing.unread):
            return Meaning.DIFFERENT
    lost, gained = set(first.places) - set(second.places), set(second.places) - set(first.places)
    return Meaning.UNSURE if bool(lost) != bool(gained) else Meaning.DIFFERENT


def _makers(one: str, other: str) -> Meaning:
    first, second = parse_makers(one), parse_makers(other)
    if [maker.attribution for maker in first] != [maker.attribution for maker in second]:
        return Meaning.DIFFERENT
    found = {_maker(*pair) for pair in zip(first, second, strict=True)} or {_words(one, other)}
    return next(one for one in (Meaning.DIFFERENT, Meaning.UNSURE, Meaning.SAME) if one in found)


def _maker(one: Maker, other: Maker) -> Meaning:
    if one.unknown or other.unknown:
        return (
            _places(one.description, other.description) if one.unknown == other.unknown else Meaning.DIFFERENT
        )
    if one.generation == other.generation and sorted(words_of(one.name)) == sorted(words_of(other.name)):
        return Meaning.SAME
    identity = identify(one, other)[0]
    if identity is Identity.DIFFERENT:
        return Meaning.DIFFERENT
    return Meaning.SAME if identity is Identity.SAME else Meaning.UNSURE


def _words(one: str, other: str) -> Meaning:
    """For free text, in which the words that differ may yet be a place or a date."""
    first, second = Counter(words_of(one)), Counter(words_of(other))
    lost, gained = tuple((first - second).elements()), tuple((second - first).elements())
    if _remainders(lost, gained) is Meaning.SAME:
        return Meaning.SAME
    if any(word.isdecimal() for word in lost) and any(word.isdecimal() for word in gained):
        return Meaning.DIFFERENT
    readings = [read_places(" ".join(words)) for words in (lost, gained)]
    if all(reading.places for reading in readings):
        return _places(" ".join(lost), " ".join(gained))
    return Meaning.SAME if _dates(one, other) is Meaning.SAME and _are_dates(lost, gained) else Meaning.UNSURE


def _are_dates(*sides: tuple[str, ...]) -> bool:
    datings = [read_dating(f"500 {' '.join(words)}") for words in sides]
    return all(dating and not dating.unread for dating in datings)


def _remainders(one: tuple[str, ...], other: tuple[str, ...]) -> Meaning:
    """Words that no table knows are the same only if they are spelt alike."""
    same = sorted(one) == sorted(other) or "".join(one) == "".join(other)
    return Meaning.SAME if same else Meaning.UNSURE
