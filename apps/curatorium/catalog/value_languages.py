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
    return [one for one in values if not _translates(one, values, {values[0].language})]


def _translates(value: Said, values: Sequence[Said], languages: set[str]) -> bool:
    """Two makers with an identifier each are two, in whichever languages they are named."""
    linked = [one.authority for one in values if one.language in languages]
    is_another = value.authority and linked and all(linked) and value.authority not in linked
    return value.language not in languages and not is_another


def untouched_by(new: Sequence[Said], held: Sequence[AnySaid]) -> list[AnySaid]:
    """The values in the languages of which the new ones say nothing."""
    if not (new and held):
        return []
    languages = {one.language or _language_meant(one.wording, held) for one in new}
    return [one for one in held if _translates(one, held, languages)]


def _language_meant(wording: str, held: Sequence[Said]) -> str:
    """That of the values for which a wording without a language stands. A model writes English."""
    if repeated := [one.language for one in held if one.wording == wording]:
        return repeated[0]
    if len({one.language for one in held}) == 1:
        return held[0].language
    alike = [one.language for one in held if _script(one.wording) == _script(wording)]
    return min(alike, key=lambda code: (base_language(code) != "en", code != ""), default="")


def _script(text: str) -> str:
    name = next(
        (unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()), "LATIN"
    )
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name
