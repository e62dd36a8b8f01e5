"""Reads a model's raw reply as a value with a confidence, or as an abstention with a reason."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.terms.text import fold


@dataclass(frozen=True)
class Answer:
    value: str | None  # None is an abstention
    confidence: float | None
    reason: str = ""  # why it is one


def read_answer(field: str, text: str, token_logprobs: Sequence[float] | None, truncated: bool) -> Answer:
    value = text.strip().strip('."')
    if fold(value) in ("", "unknown"):
        return Answer(None, None, "The model said that it cannot tell.")
    if truncated:
        return Answer(None, None, "The reply ran on, and was cut off.")
    return Answer(value, math.exp(sum(token_logprobs)) if token_logprobs else None)
