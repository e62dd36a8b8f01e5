"""From the weight behind an answer to the chance that it is right. `bench.memory_fit` fits the curves."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from curatorium.catalog.fields import FIELDS, TITLE, fields_of
from curatorium.learning.memory.voting.broader_terms import Tier

Curves = Mapping[str, Sequence[float]]  # logistic coefficients, by "field/tier"
CURVES_FILE = Path(__file__).with_name("curves.json")
SUREST = 0.95  # neither a likeness nor a model is ever proof


@cache
def shipped_curves() -> Curves:
    return json.loads(CURVES_FILE.read_text(encoding="utf-8"))


def features(support: float, precedents: int) -> tuple[float, ...]:
    # Straight near the ends, where the weights' sum may pass 0 or 1 and must still rank answers.
    within = min(max(support, 0.02), 0.98)
    return 1.0, math.log(within / (1 - within)) + support - within, math.log(max(precedents, 1))


def chance(curves: Curves, field: str, tier: Tier, support: float, precedents: int) -> float:
    """By the precedents alone. A field without a curve takes one of its kind, or else that of titles."""
    keys = (f"{name}/{tier}" for name in (field, *fields_of(FIELDS[field].kind)))
    curve = next(filter(None, map(curves.get, keys)), None) or curves[f"{TITLE.name}/{Tier.MAIN}"]
    odds = sum(a * b for a, b in zip(curve, features(support, precedents), strict=True))
    return min(SUREST, 1 / (1 + math.exp(-odds)))


def when_agreed(one: float, other: float) -> float:
    """Two sources give the same answer, which is wrong only if both are."""
    return min(SUREST, 1 - (1 - one) * (1 - other))


def when_disputed(one: float, rival: float) -> float:
    """Two sources give different answers, so they cannot both be right."""
    return one * (1 - rival) / (1 - one * rival)
