"""A field may hold its values in several languages. These say the same, and are not rival values."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from curatorium.terms.languages import base_language


class Said(Protocol):
    @property
    def wording(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def authority(self) -> str: ...


AnySaid = TypeVar("AnySaid", bound=Said)


def reader_first(values: Iterable[AnySaid], reader: str) -> list[AnySaid]:
    """Those in the reader's language, then the rest in their own order."""
    base = base_language(reader)
    return sorted(values, key=lambda one: (one.language != reader, base_language(one.language) != base))


def in_one_language(values: Sequence[AnySaid]) -> list[AnySaid]:
    """Without the translations of the first language's values."""
    first = [one for one in values if one.language == values[0].language]
    return [one for one in values if one in first or _is_another(one, first)]


def _is_another(value: Said, others: Sequence[Said]) -> bool:
    """Two makers with an identifier each are two, in whichever languages they are named."""
    linked = [one.authority for one in others]
    return bool(value.authority and linked and all(linked) and value.authority not in linked)


def untouched_by(new: Sequence[Said], held: Sequence[AnySaid]) -> list[AnySaid]:
    """The values in the languages of which the new ones say nothing."""
    if not (new and held):
        return []
    meant, said = {one.language or _meant_by(one, held) for one in new}, {one.wording for one in new}
    replaced = [one for one in held if _language(one) in meant or (one.wording in said and not one.language)]
    return [one for one in held if one not in replaced and not _is_another(one, replaced)]


def has_languages(values: Sequence[Said]) -> bool:
    return len(set(map(_language, values))) > 1


def _language(value: Said) -> str:
    """Where the source did not say, the script is the best sign of it."""
    return value.language or _script(value.wording)


def _meant_by(value: Said, held: Sequence[Said]) -> str:
    """The language of the values for which one without a language stands. A model writes English."""
    alike = [one for one in held if one.wording == value.wording or not has_languages(held)]
    alike = alike or [one for one in held if _script(one.wording) == _script(value.wording)] or [value]
    return _language(min(alike, key=lambda one: (base_language(one.language) != "en", bool(one.language))))


def _script(text: str) -> str:
    name = next(
        (unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()), "LATIN"
    )
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name
