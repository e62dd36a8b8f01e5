"""Shares, with how far they can be trusted."""

import math
from dataclasses import dataclass

Z_95 = 1.959964


@dataclass(frozen=True)
class Share:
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
