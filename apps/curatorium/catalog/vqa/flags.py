"""What may be wrong with a pair, and how soon a person should look."""

from enum import IntFlag
from functools import cache

from curatorium.core.translation import Message


class Flag(IntFlag):
    FACT_CHANGED = 1
    OPTION_MISSING = 2
    WRONG_LANGUAGE = 4
    GIVEN_AWAY = 8
    MODEL_DISAGREES = 16
    DUPLICATE = 32
    REPEATED_OPTION = 64
    BROKEN_TEXT = 128
    BY_CATALOGUE = 256  # beside FACT_CHANGED, which undoing a decision on a pair then leaves in place
    SENT_BACK = 512
    CONTRADICTS = 1024  # it came, or was approved, after a correction that it does not follow
    CONTRADICTED = 2048  # it is that correction


# A model's disagreement weighs little: on these subjects it is wrong far more often than the pair is.
_WEIGHTS_AND_WORDS = {
    Flag.FACT_CHANGED: (10, Message("The fact behind it was corrected")),
    Flag.CONTRADICTS: (
        10,
        Message("It may repeat a mistake that was corrected, or contradict the correction"),
    ),
    Flag.CONTRADICTED: (9, Message("Someone approved another pair that contradicts this correction")),
    Flag.OPTION_MISSING: (8, Message("The right option is missing")),
    Flag.WRONG_LANGUAGE: (6, Message("Wrong language or script")),
    Flag.BROKEN_TEXT: (6, Message("Garbled text or an unfilled template")),
    Flag.SENT_BACK: (5, Message("A lead sent it back for review")),
    Flag.GIVEN_AWAY: (4, Message("The question gives the answer away")),
    Flag.REPEATED_OPTION: (4, Message("Two options are the same")),
    Flag.DUPLICATE: (2, Message("The same question is asked of this image already")),
    Flag.MODEL_DISAGREES: (1, Message("The model answered otherwise")),
}


@cache
def priority_of(flags: int) -> int:
    return sum(weight for flag, (weight, _) in _WEIGHTS_AND_WORDS.items() if flags & flag)


def describe(flags: int) -> list[str]:
    """Worst first."""
    return [words for flag, (_, words) in _WEIGHTS_AND_WORDS.items() if flags & flag]
