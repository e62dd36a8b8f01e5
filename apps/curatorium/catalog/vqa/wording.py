"""The text of a pair, apart from where it is kept."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

LETTERS = ascii_uppercase
# Runs of labels that number options, in the scripts that do not borrow A, B, C.
_LABELS = (
    "ABCDEFGH", "abcdefgh", "12345678", "ＡＢＣＤＥＦ", "АБВГДЕ", "абвгде", "ΑΒΓΔΕ", "أبجده", "אבגדה",
    "กขคงจ", "कखगघ", "কখগঘ", "가나다라마", "アイウエオ", "甲乙丙丁", "ሀለሐመ", "١٢٣٤٥", "۱۲۳۴۵",
)  # fmt: skip
_ANY_LABEL = f"[{''.join(_LABELS)}]"
_MARK = re.compile(
    rf"(?:[(（]({_ANY_LABEL})[)）]|(?<![^\s:：?？؟。,;，、])({_ANY_LABEL})(?:[)）．、：]|[.:](?!\S)))\s*"
)
_LEADING = re.compile(rf"\W*?({_ANY_LABEL})(?:[)）．、：]|[.:](?!\S)|\W*$)\s*")
_SECOND_MARK = re.compile(f"[{''.join(labels[1] for labels in _LABELS)}][)）．、：.:]")
_POSITION = {label: at for labels in _LABELS for at, label in enumerate(labels)}


class Wording(NamedTuple):
    question: str
    answer: str
    options: tuple[str, ...] = ()
    turns: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(
        cls,
        question: str,
        answer: str,
        options: Iterable[str] | None = None,
        turns: Iterable[Sequence[str]] | None = None,
    ) -> "Wording":
        """From what a row or JSON holds."""
        return cls(question, answer, tuple(options or ()), tuple((one[0], one[1]) for one in turns or ()))

    def as_columns(self) -> dict[str, Any]:
        turns = [list(turn) for turn in self.turns]
        return {**self._asdict(), "options": list(self.options) or None, "turns": turns or None}

    @property
    def lists_options(self) -> bool:
        """Whether the question does. It may hold a list of something else, such as numbered statements."""
        listed = split_options(self.question)[1] if self.options else ()
        if not listed or all(split_label(option) == (at, "") for at, option in enumerate(self.options)):
            return bool(listed)
        wanted = [_letters_in(option) for option in self.options]
        in_order = all(option in _letters_in(one) for option, one in zip(wanted, listed, strict=False))
        return in_order and all(option in _letters_in(self.question) for option in wanted)

    @property
    def stem(self) -> str:
        """The question without its options."""
        return split_options(self.question)[0] if self.lists_options else self.question

    @property
    def prompt(self) -> str:
        """The question, with its options unless it lists them itself."""
        if not self.options or self.lists_options:
            return self.question
        return "\n".join([self.question, *(f"{a}. {b}" for a, b in zip(LETTERS, self.options, strict=False))])

    def relabelled(self, position: int) -> str:
        """The answer, with this option's label in place of the one that it starts or ends with."""
        labels = [mark[1] or mark[2] for mark in _marks(self.question)] if self.lists_options else LETTERS
        answer = self.answer
        found = _LEADING.match(answer) or _LEADING.match(answer, answer.rfind(" ") + 1)
        if not found or position >= len(labels):
            return answer
        return answer[: found.start(1)] + labels[position] + answer[found.end(1) :]


def _letters_in(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _marks(text: str) -> list[re.Match[str]]:
    """The longest run of labels in a text."""
    if not _SECOND_MARK.search(text):  # far quicker, and every imported question comes here
        return []
    best: list[re.Match[str]] = []
    run: list[re.Match[str]] = []
    labels = ""
    for mark in _MARK.finditer(text):
        label = mark[1] or mark[2]
        if run and label == labels[len(run) : len(run) + 1]:
            run.append(mark)
        elif _POSITION[label] == 0 and len(run) < 2:
            run, labels = [mark], next(one for one in _LABELS if one[0] == label)
        if len(run) > len(best):
            best = run
    return best


def split_options(text: str) -> tuple[str, tuple[str, ...]]:
    """What comes before the options that a text lists, and those options. There must be two in a row."""
    if len(best := _marks(text)) < 2:
        return text, ()
    ends = [mark.start() for mark in best[1:]] + [len(text)]
    options = (text[mark.end() : end].partition("\n")[0] for mark, end in zip(best, ends, strict=True))
    return text[: best[0].start()].rstrip(), tuple(option.strip(" \t\r,;，、") for option in options)


def split_label(text: str) -> tuple[int | None, str]:
    """The position that a leading label such as "B)" names, and the rest of the text."""
    found = _LEADING.match(text)
    return (_POSITION[found[1]], text[found.end() :]) if found else (None, text)
