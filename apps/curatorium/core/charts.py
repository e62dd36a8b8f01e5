"""Charts of shares, laid out here and drawn by templates/charts/lines.html, with the table behind them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.core.statistics import Share

_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 408, 10, 200
_MOST_TICKS = 11
# Lines differ by dash and marker as well as colour. Each is a path about the point.
_MARKERS = (
    "m-3 -3h6v6h-6z",
    "m0 -4l4 7h-8z",
    "m0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z",
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0",
)


@dataclass(frozen=True)
class Series:
    label: str
    shares: Sequence[Share]  # one for each step. One of nothing leaves a gap.


@dataclass(frozen=True)
class Line:
    label: str
    style: int
    marker: str
    path: str
    markers: str
    band: str  # the 95% interval


@dataclass(frozen=True)
class LineChart:
    """Shares from 0 to 100% over evenly spaced steps."""

    title: str
    step_name: str
    steps: Sequence[object]
    series: Sequence[Series]

    view_box = "0 0 420 238"
    left, right, bottom = _LEFT, _RIGHT, _BOTTOM

    @property
    def lines(self) -> list[Line]:
        return [self._line(at % len(_MARKERS), one) for at, one in enumerate(self.series)]

    @property
    def x_ticks(self) -> list[tuple[str, object]]:
        every = math.ceil(len(self.steps) / _MOST_TICKS)
        return [(self._x(at), step) for at, step in enumerate(self.steps) if at % every == 0]

    @property
    def y_ticks(self) -> list[tuple[str, str]]:
        return [(_y(share), f"{share:.0%}") for share in (0, 0.25, 0.5, 0.75, 1)]

    @property
    def rows(self) -> list[tuple[object, list[Share]]]:
        return [(step, [one.shares[at] for one in self.series]) for at, step in enumerate(self.steps)]

    def _x(self, at: int) -> str:
        along = at / (len(self.steps) - 1) if len(self.steps) > 1 else 0.5
        return f"{_LEFT + along * (_RIGHT - _LEFT):.1f}"

    def _line(self, style: int, series: Series) -> Line:
        stretches: list[list[tuple[str, Share]]] = [[]]
        for at, share in enumerate(series.shares):
            if share.n:
                stretches[-1].append((self._x(at), share))
            else:
                stretches.append([])
        path = markers = band = ""
        for stretch in filter(None, stretches):
            points = [f"{x} {_y(share.hits / share.n)}" for x, share in stretch]
            lows, highs = ([f"{x} {_y(share.interval[end])}" for x, share in stretch] for end in (0, 1))
            path += "M" + "L".join(points)
            markers += "".join(f"M{point}{_MARKERS[style]}" for point in points)
            band += "M" + "L".join([*lows, *reversed(highs)]) + "Z"
        return Line(series.label, style, _MARKERS[style], path, markers, band)


def _y(share: float) -> str:
    return f"{_BOTTOM - share * (_BOTTOM - _TOP):.1f}"
