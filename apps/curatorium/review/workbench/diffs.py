"""What changed between two texts of a pair, word by word."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest

from curatorium.catalog.vqa.wording import Wording
from curatorium.core.translation import Message

# Han and kana have no spaces, so they go by character. Other words stay whole, which keeps Arabic joined.
_PIECE = re.compile(r"[\u3001-\u9fff]|\s+|[.,;:!?،؟()]|[^\s\u3001-\u9fff.,;:!?،؟()]+")
MOST_PIECES = 3000
Span = tuple[str, str]  # "same", "del" or "ins", and the text


def spans(old: str, new: str) -> list[Span]:
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    if len(before) + len(after) > MOST_PIECES:
        return [span for span in (("del", old), ("ins", new)) if span[1]]
    found = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        gone, come = "".join(before[start:end]), "".join(after[new_start:new_end])
        found += [("same", gone)] if change == "equal" else [("del", gone), ("ins", come)]
    return [span for span in found if span[1]]


def differences(old: Wording, new: Wording) -> list[tuple[str, list[Span]]]:
    """For each part that changed, its name and its spans."""
    parts = [
        (Message("Question"), old.question, new.question),
        (Message("Options"), "\n".join(old.options), "\n".join(new.options)),
        (Message("Answer"), old.answer, new.answer),
    ]
    for number, (was, now) in enumerate(zip_longest(old.turns, new.turns, fillvalue=("", "")), 2):
        parts += [
            (Message("Question %(number)s", number=number), was[0], now[0]),
            (Message("Answer %(number)s", number=number), was[1], now[1]),
        ]
    return [(name, spans(was, now)) for name, was, now in parts if was != now]
