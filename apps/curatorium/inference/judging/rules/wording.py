"""The word lists in wording.toml, in the form in which they are looked up."""

import tomllib
from pathlib import Path

from curatorium.terms.phrases import Phrases, words_of

_LISTS = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))


def _table(meanings: dict[str, str]) -> Phrases[str]:
    phrases: Phrases[str] = Phrases()
    for meaning, listed in meanings.items():
        phrases.put_all(listed, meaning)
    return phrases


def _lists(*names: str) -> Phrases[str]:
    return _table({name: _LISTS[name] for name in names})


STOCK_PHRASES = _lists("unknown", "not_recorded", "untitled")
YES_OR_NO = _lists("yes", "no")
NUMBERS = _table(_LISTS["numbers"])
_SLIGHT = _lists("slight")
_SLIGHT_OR_JOINING = _lists("slight", "joining")


def stock_phrase(text: str) -> str | None:
    """Which of "unknown", "not_recorded" and "untitled" the whole text says, in whatever language."""
    return STOCK_PHRASES.get(words_of(text))


def weighty_words(text: str, *, is_list: bool = False) -> list[str]:
    words = words_of(text)
    slight = _SLIGHT_OR_JOINING if is_list else _SLIGHT
    # A last single letter is a label, and no article: "Composition A".
    label = [words.pop()] if words and len(words[-1]) == 1 and words[-1].isascii() else []
    return [piece[0] for piece, meaning in slight.scan(words) if not meaning] + label or words
