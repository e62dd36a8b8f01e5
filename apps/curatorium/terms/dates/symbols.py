"""Turning a date text into symbols that are the same in every language."""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale
from rapidfuzz.distance import OSA

from curatorium.terms.dates.notation import normalise, roman_value
from curatorium.terms.dates.periods import all_periods
from curatorium.terms.phrases import WORD, Phrases, words_of

_TOKEN = re.compile(rf"{WORD}|[-/,;:()\[\]=]")
_ROMAN_ORDINAL = re.compile("x{0,3}(?:ix|iv|v?i{0,3})")
_LONGEST_NUMBER = 7


class Kind(Enum):
    NUMBER = auto()  # its value is the digits as written
    ORDINAL = auto()
    PERIOD = auto()
    UNIT = auto()
    CALENDAR = auto()
    PART = auto()
    FRACTION = auto()
    CIRCA = auto()
    BEFORE = auto()
    AFTER = auto()
    THROUGH = auto()
    OR = auto()
    NEW_CLAUSE = auto()
    STYLE = auto()
    AFTERWARDS = auto()
    PROTOTYPE = auto()
    MONTH = auto()
    FILLER = auto()
    UNREAD = auto()


class Symbol(NamedTuple):
    kind: Kind
    value: Any = None


@cache
def vocabulary() -> Phrases[Symbol]:
    lists = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    phrases: Phrases[Symbol] = Phrases()
    for language in ("en", "fr", "de", "es", "it"):
        for width in ("wide", "abbreviated"):
            phrases.put_all(",".join(Locale(language).months["format"][width].values()), Symbol(Kind.MONTH))
    for kind in Kind:
        phrases.put_all(lists.get(kind.name.lower(), ""), Symbol(kind))
    for kind, table in ((Kind.UNIT, "units"), (Kind.CALENDAR, "calendars")):
        for name, listed in lists[table].items():
            phrases.put_all(listed, Symbol(kind, name))
    for kind, table in ((Kind.FRACTION, "fractions"), (Kind.ORDINAL, "ordinals")):
        for number, listed in lists[table].items():
            phrases.put_all(listed, Symbol(kind, int(number)))
    for part in lists["parts"]:
        phrases.put_all(part["words"], Symbol(Kind.PART, tuple(part["shares"])))
    for words, period in all_periods().items():
        if not _is_numbered_dynasty(words):
            phrases.put(words, Symbol(Kind.PERIOD, period))
            phrases.put(words_of(normalise(" ".join(words))), Symbol(Kind.PERIOD, period))
    return phrases


def _is_numbered_dynasty(words: tuple[str, ...]) -> bool:
    """These are read by the grammar, which also knows "18th–19th Dynasty"."""
    return len(words) == 2 and words[0] == "dynasty" and words[1].isdecimal()


def symbols_of(text: str) -> list[Symbol]:
    phrases = vocabulary()
    tokens = _TOKEN.findall(normalise(text))
    words = [token for token in tokens if token != "-"]
    # Phrases are found with the dashes out, so that "Neo-Assyrian" is one. Those between phrases go back in.
    dashed = {index - count for count, index in enumerate(i for i, t in enumerate(tokens) if t == "-")}
    symbols: list[Symbol] = []
    position = 0
    for piece, meaning in phrases.scan(words):
        if position in dashed:
            symbols.append(Symbol(Kind.THROUGH, "-"))
        if piece == ("nth",) and symbols and symbols[-1].kind is Kind.NUMBER:
            symbols[-1] = Symbol(Kind.ORDINAL, int(symbols[-1].value))
        else:
            symbols.append(meaning or _unlisted(piece[0]))
        position += len(piece)
    return symbols


def _unlisted(token: str) -> Symbol:
    if token.isascii() and token.isdecimal() and len(token) <= _LONGEST_NUMBER:
        return Symbol(Kind.NUMBER, token)
    if token in "/=":
        return Symbol(Kind.THROUGH, "/")
    if token in ",;:()[]":
        return Symbol(Kind.NEW_CLAUSE, token)
    if _ROMAN_ORDINAL.fullmatch(token):
        return Symbol(Kind.ORDINAL, roman_value(token))
    for unit in ("century", "centuries", "millennium"):
        if token[0] == unit[0] and OSA.distance(token, unit, score_cutoff=1) <= 1:
            return Symbol(Kind.UNIT, unit.replace("ies", "y"))
    return Symbol(Kind.UNREAD, token)
