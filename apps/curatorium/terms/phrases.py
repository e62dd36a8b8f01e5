"""Finding known phrases in running text, in scripts with and without spaces."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from curatorium.terms.text import fold

Meaning = TypeVar("Meaning")

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul join words or particles, so each character is a token.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0970-\u0dff"  # \w leaves out their vowel signs
WORD = rf"\d+|[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[{_INDIC}])+"
_TOKEN = re.compile(rf"{WORD}|[,;|/()?]")
_MARKS = str.maketrans("、،؛؟[]\n", ",,;?();")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")


def ascii_digits(text: str) -> str:
    return (
        text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    )


def tokens_of(text: str) -> list[str]:
    """Folded words, numbers, and the marks that separate statements."""
    return _TOKEN.findall(ascii_digits(fold(text.translate(_MARKS))))


def words_of(text: str) -> list[str]:
    return [token for token in tokens_of(text) if token not in ",;|/()?"]


class Phrases(Generic[Meaning]):
    """Phrases and what each means."""

    def __init__(self) -> None:
        self._meanings: dict[tuple[str, ...], Meaning] = {}
        self._longest: dict[str, int] = {}

    def get(self, tokens: Sequence[str]) -> Meaning | None:
        return self._meanings.get(tuple(tokens))

    def put(self, tokens: Sequence[str], meaning: Meaning) -> None:
        if tokens:
            self._meanings[tuple(tokens)] = meaning
            self._longest[tokens[0]] = max(len(tokens), self._longest.get(tokens[0], 0))

    def put_all(self, listed: str, meaning: Meaning) -> None:
        """Give one meaning to each phrase of a comma-separated list."""
        for phrase in listed.split(","):
            self.put(words_of(phrase), meaning)

    def may_be_in(self, tokens: Sequence[str]) -> bool:
        return not self._longest.keys().isdisjoint(tokens)

    def scan(self, tokens: Sequence[str]) -> Iterator[tuple[tuple[str, ...], Meaning | None]]:
        """The text in pieces: the longest known phrase at each point, or else one token and None."""
        start = 0
        while start < len(tokens):
            piece: tuple[str, ...] = (tokens[start],)
            for end in range(min(len(tokens), start + self._longest.get(tokens[start], 0)), start + 1, -1):
                if tuple(tokens[start:end]) in self._meanings:
                    piece = tuple(tokens[start:end])
                    break
            yield piece, self._meanings.get(piece)
            start += len(piece)
