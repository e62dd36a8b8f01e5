"""What a column's name means, in many languages. The words are in mappings/synonyms.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from curatorium.catalog.fields import BUILT_IN, added_fields
from curatorium.catalog.fields import name_key as column_key
from curatorium.terms.languages import language_meant
from curatorium.terms.text import fold

UNKNOWN = "unknown"
_WRAPPERS = re.compile(
    r"^((data|fields|metadata|attributes|properties|_source|reference|content|json|doc)[.:]\s*)+(?=.)",
    re.IGNORECASE,
)
_TAINACAN_TYPE = re.compile(r"\|(text|textarea|taxonomy|numeric|selectbox|relationship|core_\w+)\b.*")
_WRAPPING_LIST = re.compile(r"^[\w:]+\[(?=[^\]]+\][./]\w+$)")  # of "metadata[Subjects].value"
_INNER_TEXT = re.compile(r"[./](name|label|title|term|value|text|content)$")
_NUMBERED = re.compile(r"[\s_.#(]*\d{1,2}\)?$")
_BRACKETED = re.compile(r"(.+?)\s*[(\[（]([^()\[\]（）]+)[)\]）]")
_SUFFIXED = re.compile(
    r"(.+?)(?:[\s_.@:/-]+|(?<=[a-z])(?=[A-Z]))([A-Za-z]{2}[-_](?:[A-Z]{2}|Han[st]|Latn)|[A-Za-z]+)"
)
_WORD = re.compile(r"[^\W\d\x00-\u2e7f]+|[^\W\d_\u2e80-\U0003ffff]+")
_CAMEL_CASE = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SECOND_WORDING = re.compile(r"[/|(（]|\s[-–]\s")
_IN_ONE_SCRIPT = re.compile(r"[A-Za-z][\x00-\u024f]+|[^\x00-\u024f][^A-Za-z]*")
_LINKS = ("s", "", "e", "n", "es", "en", "i", "si", "и", "ы")  # endings, and the joints of compounds
_ARTICLE = re.compile("^(و?ال|و|ו?ה|ו)")  # Arabic and Hebrew join "the" and "and" to the word
_AFTER_A_DATE = {"da": "from", "do": "to", "a": "to", "al": "to"}  # elsewhere they mean "of"
_LONGEST_PHRASE, _LONGEST_NAME = 5, 200


class Certainty(IntEnum):
    SURE = 0
    OTHERWISE = 1
    MAYBE = 2
    UNSURE = 3  # the name has a word that is not known


@dataclass(frozen=True)
class Meaning:
    senses: frozenset[str]
    target: str = ""
    certainty: Certainty = Certainty.UNSURE
    pattern: int = 0  # its place among the target's patterns
    word: int = 0  # and that of its main word among those of the same sense

    @property
    def is_sure(self) -> bool:
        """Whether the name is enough, without a look at the cells."""
        return self.certainty < Certainty.MAYBE

    @property
    def rank(self) -> int:
        """The surest is the lowest."""
        return (self.certainty * 100 + self.pattern) * 1000 + self.word


@dataclass(frozen=True)
class _Pattern:
    target: str
    certainty: Certainty
    place: int
    needed: list[set[str]]  # one sense of each
    allowed: set[str]


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("mappings/synonyms.toml").read_text(encoding="utf-8"))


@cache
def _words() -> dict[str, tuple[str, int]]:
    """Each word's sense, and its place in that sense's list."""
    lists = [*_data()["words"].items()]
    lists += [(one.name, f"{one.name}, {one.synonyms or one.label}") for one in BUILT_IN.values()]
    words: dict[str, tuple[str, int]] = {}
    for sense, listed in lists:
        for place, word in enumerate(listed.split(",")):
            words.setdefault(column_key(word), (sense, place))
    return {word.removeprefix("ال"): known for word, known in words.items()} | words


@cache
def _patterns() -> list[_Pattern]:
    by_target = {name: {"sure": [f"{name} object? name? display?"]} for name in BUILT_IN} | _data()
    return [
        _Pattern(
            target,
            certainty,
            place,
            [set(term.split("|")) for term in text.split() if not term.endswith("?")],
            set(re.findall(r"\w+", text)),
        )
        for certainty in Certainty
        for target, lists in by_target.items()
        for place, text in enumerate(lists.get(certainty.name.lower(), ()))
    ]


def _sense_of(word: str) -> str:
    return _words().get(word, ("",))[0]


def words_in(name: str) -> list[str]:
    return _WORD.findall(fold(_CAMEL_CASE.sub(" ", name[:_LONGEST_NAME]).replace("#", " no ")))


@lru_cache(maxsize=8192)
def _parts_of(word: str) -> tuple[tuple[str, int], ...]:
    """The senses in a compound such as "Herstellungsort" or "制作年度", or none unless all of it is known."""
    shortest = 1 if word[0] >= "\u2e80" else 3
    for end in range(min(len(word), 24), shortest - 1, -1):
        if known := _words().get(word[:end]):
            for link in _LINKS if end > 3 else ("",):
                rest = word[end + len(link) :]
                if not word.startswith(link, end):
                    continue
                if not rest:
                    return (known,)
                if more := (_words()[rest],) if rest in ("id", "nr", "no", "ar") else _parts_of(rest):
                    return (known, *more)
    return ()


def _senses_in(words: list[str], common: frozenset[str]) -> Iterator[tuple[str, int]]:
    at = 0
    while at < len(words):
        ends = range(min(at + _LONGEST_PHRASE, len(words)), at, -1)
        end = next((end for end in ends if "".join(words[at:end]) in _words()), at + 1)
        word, at = "".join(words[at:end]), end
        word = word if word in _words() else _ARTICLE.sub("", word) or word
        if known := (_words()[word],) if word in _words() else _parts_of(word):
            yield from known
        elif word not in common and not (len(word) <= 2 and word.isascii()):  # such as a language's code
            yield UNKNOWN, 0
            shortest = 2 if word[0] >= "\u2e80" else 4
            endings = (word[start:] for start in range(1, len(word) - shortest + 1))
            yield from [_words()[ending] for ending in endings if ending in _words()][:1]


@lru_cache(maxsize=8192)
def meaning_of(name: str, common: frozenset[str] = frozenset()) -> Meaning:
    """`common` words begin most of a table's columns, and so say nothing of this one."""
    name = _TAINACAN_TYPE.sub("", _WRAPPERS.sub("", name))
    words = words_in(name)
    if words[1:] and _sense_of(words[-2]) in ("date", "year"):
        words[-1] = _AFTER_A_DATE.get(words[-1], words[-1])
    # EMu starts each name with three letters of its group, as in MedMedium.
    words = [word for word, after in pairwise([*words, ""]) if len(word) != 3 or not after.startswith(word)]
    while words[1:] and words[0] in common:
        del words[0]
    found = dict(reversed(list(_senses_in(words, common))))
    if "origin" in found and "making" in map(_sense_of, words):
        found["making"] = 0  # within a phrase, such as "place of production"
    senses = frozenset(found) - {"filler"}
    known = senses - {UNKNOWN}
    if ("from", "making") in pairwise(map(_sense_of, words)):
        known -= {"from"}  # "datum van vervaardiging" is no beginning
    for pattern in _patterns():
        if known <= pattern.allowed and all(known & either for either in pattern.needed):
            is_clear = UNKNOWN not in senses or "making" in known or _is_bilingual(name, pattern.target)
            certainty = pattern.certainty if is_clear else Certainty.UNSURE
            word = min(found[sense] for sense in known & pattern.needed[0])
            return Meaning(senses, pattern.target, certainty, pattern.place, word)
    if name.lower().endswith(".title"):  # as some systems call the name of a person or a place
        return meaning_of(f"{name[:-5]}name", common)
    return Meaning(senses)


def _is_bilingual(name: str, target: str) -> bool:
    """Whether the unknown words stand apart, or in another script, as a translation does."""
    parts = _SECOND_WORDING.split(name)
    parts = parts if parts[1:] else _IN_ONE_SCRIPT.findall(name)
    return len(parts) > 1 and any(one.is_sure and one.target == target for one in map(meaning_of, parts))


def target_named(name: str) -> str:
    """The target that a column's name or a free-text label means, or "". "Image 2" is an image."""
    meaning = meaning_of(name)
    return own_field_named(name) or (meaning.target if meaning.is_sure else "")


def own_field_named(name: str) -> str:
    """The museum's own field that has this name or label, or "". "Subjects 2" and "Subjects (fr)" count."""
    if not (fields := added_fields()):
        return ""
    return next(
        (one.name for key in _forms_of(name[:_LONGEST_NAME]) for one in fields if key in one.keys), ""
    )


@lru_cache(maxsize=8192)
def _forms_of(name: str) -> list[str]:
    """Its keys, from the whole name to the least of it."""
    forms = [name, _TAINACAN_TYPE.sub("", _WRAPPERS.sub("", _WRAPPING_LIST.sub("", name)))]
    forms.append(_INNER_TEXT.sub("", forms[-1]))
    forms.append(_NUMBERED.sub("", forms[-1]))
    return [*map(column_key, (*forms, split_language(forms[-1])[0]))]


@lru_cache(maxsize=8192)
def split_language(name: str) -> tuple[str, str]:
    """A column's name, and apart from it the language that it states: "title_fr", "Title (French)"."""
    found = _BRACKETED.fullmatch(name := name[:_LONGEST_NAME]) or _SUFFIXED.fullmatch(name)
    if found and (code := language_meant(found[2], in_any_language=found.re is _BRACKETED)):
        return found[1], code
    return name, ""


def name_rank(name: str) -> int:
    """How surely a name means its target. The surest is the lowest."""
    return meaning_of(name).rank
