"""How much each look-alike and the model count, and the chance that an answer is right.

`bench.memory_fit` fits the curves.
"""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curatorium.catalog.broader_terms import Hierarchy, Term, Tier, Value, hierarchies_of
from curatorium.catalog.fields import FIELDS, TITLE, fields_of

Vectors = NDArray[np.float32]

NEIGHBOURS = 128
_SHARPNESS = 2.0
_RIDGE = 0.1
# The cosine distance between unrelated objects, assumed until a few precedents show the real one.
_USUAL_DISTANCE, _USUAL_DISTANCE_COUNTS_AS = 0.35, 3
Curves = Mapping[str, Sequence[float]]  # logistic coefficients, by "field/tier"
CURVES_FILE = Path(__file__).with_name("curves.json")
SUREST = 0.95  # neither a likeness nor a model is ever proof
Breadth = tuple[Tier, int]


def kernel_weights(query: Vectors, neighbours: Vectors) -> NDArray[np.float64]:
    """Kernel ridge regression's weights for unit vectors, which may be negative and need not sum to 1.

    Unlike a vote by similarity, ten shards of one pot count little more than one, and a query that is
    far from everything gets little weight at all.
    """
    count = len(neighbours)
    between = 1 - (neighbours @ neighbours.T).astype(np.float64)
    seen = np.median(between[np.triu_indices(count, 1)]) if count > 1 else 0.0
    usual = np.average([seen, _USUAL_DISTANCE], weights=[max(count - 1, 0), _USUAL_DISTANCE_COUNTS_AS])
    kernel = np.exp(-_SHARPNESS * between / usual) + _RIDGE * np.eye(count)
    return np.linalg.solve(kernel, np.exp(-_SHARPNESS * (1 - neighbours @ query) / usual)).astype(np.float64)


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


@dataclass(frozen=True)
class ModelAnswer:
    wording: str
    hierarchy: Hierarchy
    trust: Mapping[Breadth, float]

    def chance(self, term: Term) -> float:
        """By the model alone, of a term in its hierarchy."""
        main = self.trust[_breadth(self.hierarchy.main)]
        return max(main, self.trust[_breadth(term)]) if term.tier is Tier.BROAD else main


class TrackRecord:
    """One model's, in one field. It starts as if `prior` had been the share right in `counts_as` answers."""

    def __init__(self, field: str, prior: float, counts_as: float) -> None:
        self._field, self._prior, self._counts_as = field, prior, counts_as
        self._marks: defaultdict[Breadth, list[bool]] = defaultdict(list)

    def add(self, wording: str, catalogued: Sequence[Hierarchy]) -> None:
        truth = {term for hierarchy in catalogued for term in hierarchy.terms}
        said = self._hierarchy(wording)
        for term in (said.main, *said.broader) if truth else ():
            self._marks[_breadth(term)].append(term in truth)

    def answer(self, wording: str) -> ModelAnswer:
        said = self._hierarchy(wording)
        return ModelAnswer(wording, said, {_breadth(r): self._trust(r) for r in (said.main, *said.broader)})

    def _trust(self, term: Term) -> float:
        prior = when_agreed(self._prior, self._prior) if term.tier is Tier.BROAD else self._prior
        marks = self._marks[_breadth(term)]
        return min(SUREST, (sum(marks) + prior * self._counts_as) / (len(marks) + self._counts_as))

    def _hierarchy(self, wording: str) -> Hierarchy:
        unread = Hierarchy(Term(Tier.MAIN, wording, wording))  # such as "Kongo artist", which names nobody
        read = next(iter(hierarchies_of(self._field, {self._field: [Value(wording)]})), unread)
        return Hierarchy(read.main, (), read.broader)


def _breadth(term: Term) -> Breadth:
    return term.tier, term.width
