"""Shares, with how far they can be trusted."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curatorium.core.translation import Message, joined, number

Z_95 = 1.959964
FEWEST_OBJECTS = 20  # below this a figure is marked as small
RESAMPLES = 4000
_MOST_EXACT_STEPS = 50_000_000

_Pooled = tuple[tuple[tuple[float, float], int], ...]
# Made-up objects, each as a share and a weight, without which a sample that is all right or all wrong
# would seem certain. With one answer an object, the first gives Jeffreys' interval.
_Prior = tuple[tuple[float, float], ...]
_SHARE_PRIOR: _Prior = ((0, 0.5), (1, 0.5))
_GAIN_PRIOR: _Prior = ((-1, 0.5), (1, 0.5))


@dataclass(frozen=True)
class Share:
    """Of cases that are independent of each other."""

    hits: int
    n: int

    @property
    def value(self) -> float | None:
        return self.hits / self.n if self.n else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest for small n and near 0 or 1."""
        if not self.n:
            return 0.0, 1.0
        widening = Z_95**2
        centre = self.hits + widening / 2
        spread = Z_95 * math.sqrt(self.hits * (self.n - self.hits) / self.n + widening / 4)
        total = self.n + widening
        return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)

    def estimate(self) -> "Estimate":
        return Estimate(self.value, *self.interval, self.n, self.n, self.n < FEWEST_OBJECTS)


@dataclass(frozen=True)
class Estimate:
    """A share of answers that come in groups, one for each object."""

    value: float | None
    low: float  # of its 95% interval
    high: float
    n: int
    objects: int
    small: bool


@dataclass(frozen=True, eq=False)
class Sample:
    """Each object's right answers and all its answers. In an average both are weighted, and `n` is not."""

    objects: NDArray[np.int64]  # any numbers that tell them apart
    hits: NDArray[np.float64]
    sizes: NDArray[np.float64]
    n: int

    @classmethod
    def of(cls, objects: ArrayLike, right: ArrayLike, weights: ArrayLike | None = None) -> "Sample":
        """From the object of each answer, and whether that answer is right."""
        hits = right if weights is None else np.multiply(right, weights)
        return _added_up(objects, hits, weights, np.size(objects))

    @cached_property
    def value(self) -> float:
        return math.fsum(self.hits.data) / math.fsum(self.sizes.data)

    @cached_property
    def pooled(self) -> _Pooled:
        # As one complex number, a pair sorts many times faster than as a row.
        pairs, counts = np.unique(self.hits + 1j * self.sizes, return_counts=True, equal_nan=False)
        return tuple(
            ((one.real, one.imag), n) for one, n in zip(pairs.tolist(), counts.tolist(), strict=True)
        )

    @property
    def is_small(self) -> bool:
        return len(self.objects) < FEWEST_OBJECTS

    def estimate(self) -> Estimate:
        if not self.n:
            return Estimate(None, 0.0, 1.0, 0, 0, True)
        value, (low, high) = self.value, _interval(self.pooled, _SHARE_PRIOR)
        return Estimate(value, min(low, value), max(high, value), self.n, len(self.objects), self.is_small)


def _added_up(objects: ArrayLike, hits: ArrayLike, sizes: ArrayLike | None, n: int) -> Sample:
    distinct, places = np.unique(np.asarray(objects, np.int64), return_inverse=True)
    hits, sizes = (np.bincount(places, weights).astype(float) for weights in (hits, sizes))
    return Sample(distinct, hits, sizes, n)


def median_of(values: Iterable[float]) -> Estimate:
    """Its interval runs between the ranks that chance could put in the middle. With few, that is them all."""
    if not (n := len(ranked := sorted(values))):
        return Estimate(None, 0.0, 0.0, 0, 0, True)
    cut = max(0, math.floor((n - 1 - Z_95 * math.sqrt(n)) / 2))
    return Estimate(float(np.median(ranked)), ranked[cut], ranked[-1 - cut], n, n, n < FEWEST_OBJECTS)


def average(samples: Iterable[Sample]) -> Sample:
    """One in which each sample that holds anything weighs the same. They may share objects."""
    if not (filled := [(one, math.fsum(one.sizes.data)) for one in samples if one.n]):
        return Sample.of([], [])
    return _added_up(
        np.concatenate([one.objects for one, _ in filled]),
        np.concatenate([one.hits / total for one, total in filled]),
        np.concatenate([one.sizes / total for one, total in filled]),
        sum(one.n for one, _ in filled),
    )


def gap(samples: Sequence[Sample]) -> Estimate:
    """The best share less the worst.

    Chance alone parts equal samples, and the more so the more there are. The gap is off by no more than
    the range of their errors, so the interval reaches as far as that range does in 95% of resamples.
    """
    values = [sample.value for sample in samples]
    errors = [
        _resampled(sample.pooled, _SHARE_PRIOR, seed) - value
        for seed, (sample, value) in enumerate(zip(samples, values, strict=True))
    ]
    width, reach = max(values) - min(values), float(np.quantile(np.ptp(errors, axis=0), 0.95))
    return Estimate(
        width,
        max(0.0, width - reach),
        min(1.0, width + reach),
        sum(sample.n for sample in samples),
        len(np.unique(np.concatenate([sample.objects for sample in samples]))),
        any(sample.is_small for sample in samples),
    )


def _resampled(pooled: _Pooled, prior: _Prior, seed: int = 0) -> NDArray[np.float64]:
    """Rubin's Bayesian bootstrap: each resample gives every object a random weight.

    The weights of like objects add up to one gamma variate, so a million objects cost no more than ten.
    """
    table = np.array([(hits, size, count) for (hits, size), count in pooled], float)
    _, sizes, counts = table.T
    typical = (counts * sizes**2).sum() / (counts * sizes).sum()
    table = np.vstack([table, [(share * typical, typical, weight) for share, weight in prior]])
    random, totals = np.random.default_rng(seed), np.zeros((RESAMPLES, 2))
    for start in range(0, len(table), 256):
        part = table[start : start + 256]
        totals += random.standard_gamma(part[:, 2], (RESAMPLES, len(part))) @ part[:, :2]
    return totals[:, 0] / totals[:, 1]


@lru_cache(maxsize=20_000)
def _interval(pooled: _Pooled, prior: _Prior) -> tuple[float, float]:
    low, high = np.quantile(_resampled(pooled, prior), [0.025, 0.975])
    return float(low), float(high)


@dataclass(frozen=True)
class Change:
    """How much two models differ on the same questions."""

    label: str
    n: int
    right_before: int
    right_after: int
    low: float  # of the 95% interval of the difference
    high: float
    objects: int
    p: float

    @property
    def before(self) -> Share:
        return Share(self.right_before, self.n)

    @property
    def after(self) -> Share:
        return Share(self.right_after, self.n)

    @property
    def difference(self) -> float:
        return (self.right_after - self.right_before) / self.n

    @property
    def small(self) -> bool:
        return self.objects < FEWEST_OBJECTS

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.difference, self.low, self.high, self.n, self.objects, self.small)

    @property
    def finding(self) -> str:
        if self.p >= 0.05 or self.low <= 0 <= self.high:
            return Message("no clear change")
        return Message("better") if self.low > 0 else Message("worse")

    @property
    def points(self) -> str:
        return in_points(self.difference)

    @property
    def range(self) -> str:
        return Message("%(low)s to %(high)s", low=in_points(self.low), high=in_points(self.high))


def in_points(difference: float, places: int = 1) -> str:
    """Of two shares, with its sign."""
    return joined(["−" if difference < 0 else "+", number(abs(100 * difference), places)], by="")


def change_in(label: str, objects: Iterable[tuple[int, int, int]]) -> Change:
    """Each object gives its number of answers, and how many were right before and after."""
    objects = list(objects)
    n, before, after = (sum(column) for column in zip(*objects, strict=True))
    gains = [(now - was, size) for size, was, now in objects]
    value, (low, high) = (after - before) / n, _interval(tuple(sorted(Counter(gains).items())), _GAIN_PRIOR)
    p = _swap_test([gain for gain, _ in gains if gain])
    return Change(label, n, before, after, min(low, value), max(high, value), len(objects), p)


def _swap_test(gains: Sequence[int]) -> float:
    """The chance of so large a difference, were each object's two sets of answers swapped at random.

    With one answer an object this is McNemar's exact test.
    """
    sizes, seen = [abs(gain) for gain in gains], abs(sum(gains))
    if len(sizes) * sum(sizes) > _MOST_EXACT_STEPS:
        return math.erfc(seen / math.sqrt(2 * sum(size**2 for size in sizes)))
    chances = np.zeros(sum(sizes) + 1)  # of each total that the objects which gained may have
    chances[0] = 1.0
    for size in sizes:
        chances = (chances + np.roll(chances, size)) / 2
    differences = 2 * np.arange(len(chances)) - sum(sizes)
    return min(1.0, float(chances[abs(differences) >= seen].sum()))


def allowing_for_many(changes: Sequence[Change]) -> list[Change]:
    """With Holm's p-values, since one slice in twenty would otherwise differ by chance."""
    adjusted, highest = list(changes), 0.0
    for rank, at in enumerate(sorted(range(len(changes)), key=lambda at: changes[at].p)):
        highest = max(highest, min(1.0, changes[at].p * (len(changes) - rank)))
        adjusted[at] = replace(changes[at], p=highest)
    return adjusted
