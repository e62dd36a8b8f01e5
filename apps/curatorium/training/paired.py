"""How much two models differ on the same questions, and how far that can be trusted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from curatorium.core.statistics import Z_95, Share

# Agresti and Min's made-up observations, as a gain and its weight. They keep small samples honest.
_PRIOR = ((1, 0.5), (-1, 0.5), (0, 1.0))


@dataclass(frozen=True)
class Change:
    label: str
    n: int
    right_before: int
    right_after: int
    low: float  # of the 95% interval of the difference
    high: float

    @property
    def before(self) -> Share:
        return Share(self.right_before, self.n)

    @property
    def after(self) -> Share:
        return Share(self.right_after, self.n)

    @property
    def finding(self) -> str:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "no clear change"

    @property
    def points(self) -> str:
        return f"{100 * (self.right_after - self.right_before) / self.n:+.1f}".replace("-", "−")

    @property
    def range(self) -> str:
        return f"{100 * self.low:+.1f} to {100 * self.high:+.1f}".replace("-", "−")


def change_in(label: str, objects: Iterable[tuple[int, int, int]]) -> Change:
    """Each object gives its number of answers, and how many were right before and after.

    An object's answers tend to be right or wrong together, so the variance is taken over objects.
    """
    objects = list(objects)
    n, before, after = (sum(column) for column in zip(*objects, strict=True))
    weight = n + sum(weight for _, weight in _PRIOR)
    centre = (after - before) / weight
    squares = sum((now - was - centre * answers) ** 2 for answers, was, now in objects)
    squares += sum(weight * (gain - centre) ** 2 for gain, weight in _PRIOR)
    spread = Z_95 * math.sqrt(squares) / weight
    return Change(label, n, before, after, max(-1.0, centre - spread), min(1.0, centre + spread))
