"""Making text safe to store, and comparable across case and accents."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowels. Thai and Indic marks are letters, and stay.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
_WIDE = re.compile("[\u2e80-\U0003ffff]+")


def _replacing(table: dict[str, str]) -> Callable[[str], str]:
    """As `str.translate`, which looks up every character and so is slow where few change."""
    return partial(re.compile(f"[{''.join(table)}]").sub, lambda found: table[found[0]])


_with_plain_marks = _replacing(
    dict.fromkeys("‘’ʻʼʾʿ", "'")
    | dict.fromkeys("‐‑–—", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f", "")
)
_without_strokes = _replacing({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases and UTF-8 refuse, with U+FFFD."""
    # Sound text comes back as it is, so that a message that can be translated stays one.
    return _UNSTORABLE.sub("\ufffd", text) if _UNSTORABLE.search(text) else text


def fold(text: str) -> str:
    """The form in which texts are compared and searched. Never shown or stored as a value."""
    if text.isascii():
        return " ".join(text.lower().split())
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    if not bare.isascii():
        bare = _without_strokes(unicodedata.normalize("NFC", bare))
    return " ".join(bare.split())


def visible(text: str) -> str:
    """Folded, and without the invisible characters that could split a word."""
    lines = "; ".join(text.strip().splitlines())
    return fold("".join(character for character in lines if unicodedata.category(character) != "Cf"))


def folded_pattern(*alternatives: str) -> re.Pattern[str]:
    """A pattern for folded text, which may itself be written with accents."""
    return re.compile(re.sub(r"[^\x00-\x7f]+", lambda letters: fold(letters[0]), "|".join(alternatives)))


def searchable(text: str) -> str:
    """Folded text for a trigram index, in which one Chinese, Japanese or Korean character can be found.

    Each of those is spelt as five capitals. Folded text has no others, and only the first is a Z, so a
    search matches here exactly where it would match the characters themselves.
    """
    if (folded := fold(text)).isascii():
        return folded
    return _WIDE.sub(lambda wide: "".join(map(_in_capitals, wide[0])), _with_plain_marks(folded))


@cache
def _in_capitals(character: str) -> str:
    return "Z" + "".join(chr(ord("A") + ord(character) // 25**place % 25) for place in range(4))
