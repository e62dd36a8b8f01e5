"""Whether a text is plainly not in its stated language. Names keep their own script, so it is lenient."""

import re
from functools import lru_cache
from pathlib import Path

from curatorium.terms.languages import base_language, script_of

_HAN = "\u3400-\u9fff"
_LETTERS = {
    "Latn": "A-Za-z", "Cyrl": "\u0400-\u052f", "Grek": "\u0370-\u03ff", "Hebr": "\u05d0-\u05f2",
    "Arab": "\u0620-\u06d3", "Deva": "\u0900-\u097f", "Beng": "\u0980-\u09ff", "Taml": "\u0b80-\u0bff",
    "Telu": "\u0c00-\u0c7f", "Sinh": "\u0d80-\u0dff", "Thai": "\u0e00-\u0e7f", "Ethi": "\u1200-\u139f",
    "Kore": "\uac00-\ud7a3", "Jpan": "\u3041-\u30ff", "Hans": _HAN, "Hant": _HAN,
}  # fmt: skip
# Letters of a neighbour that shares the script, which the language itself never writes.
_FOREIGN_LETTERS = {"zh": "\u3041-\u3093", "uk": "ыэ", "bg": "ыэії", "ru": "їє", "ar": "ٹڈڑںے", "fa": "ٹڈڑںے"}
_SENTENCE = 16  # characters, below which an answer may be just a name or a date


def _common_words() -> dict[str, frozenset[str]]:
    lines = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8").splitlines()
    return {code: frozenset(words) for code, *words in (line.split() for line in lines if line[0] != "#")}


COMMON_WORDS = _common_words()
_IN_NAMES = {
    "the",
    "of",
    "and",
    "a",
    "de",
    "del",
    "la",
    "le",
    "les",
    "du",
    "des",
    "der",
    "di",
    "da",
    "van",
    "von",
}
_TELLING = frozenset().union(*COMMON_WORDS.values()) - _IN_NAMES


class _Test:
    def __init__(self, language: str) -> None:
        base, script = base_language(language), script_of(language)
        letters = _LETTERS.get(script)
        self.in_question = re.compile(f"[{letters}]" if letters else "").search
        self.in_answer = re.compile(f"[{letters}{_HAN}]").search if script == "Jpan" else self.in_question
        foreign = _FOREIGN_LETTERS.get(base)
        self.foreign = re.compile(f"[{foreign}]").findall if foreign else None
        own = COMMON_WORDS.get(base, frozenset()) if script == "Latn" else frozenset()
        # English is the usual intruder, so a word that is English too proves nothing.
        self.own = own if base == "en" else own - COMMON_WORDS["en"]
        self.others = [words - own for words in COMMON_WORDS.values()]

    def fails(self, question: str, answer: str) -> bool:
        if not self.in_question(question):
            return any(map(str.isalpha, question))
        if self.foreign and len(self.foreign(question)) > 1 + 2 * (question[0] > "\u3000"):
            return True
        if len(answer) >= _SENTENCE and not self.in_answer(answer):
            return self._is_other(answer, self.own) or _is_foreign_sentence(answer)
        if not (own := self.own):
            return False
        # Splitting is the cost, so the first words have the chance to settle it.
        if own.isdisjoint(question.lower().split(None, 4)) and self._is_other(question, own):
            return True
        return (
            len(answer) >= _SENTENCE and own.isdisjoint(answer.split(None, 6)) and self._is_other(answer, own)
        )

    def _is_other(self, text: str, own: frozenset[str]) -> bool:
        words = (text[:1].lower() + text[1:]).rstrip("?.").split()
        common = _TELLING.intersection(words) if own.isdisjoint(words) else frozenset()
        return len(common) > 1 and any(len(common & other) > 1 for other in self.others)


def _is_foreign_sentence(text: str) -> bool:
    return text[-1] in ".。।።" and sum(letter > "\u036f" for letter in text) > _SENTENCE / 2


_test_for = lru_cache(maxsize=1024)(_Test)


def is_in_wrong_language(language: str, question: str, answer: str = "") -> bool:
    return _test_for(language).fails(question, answer)
