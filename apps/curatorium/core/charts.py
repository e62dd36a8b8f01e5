"""Charts of shares, laid out here and drawn by templates/charts/, with the table behind them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.core.statistics import Estimate, Share, in_points
from curatorium.core.translation import percentage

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
        return [(_y(share), percentage(share)) for share in (0, 0.25, 0.5, 0.75, 1)]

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


@dataclass(frozen=True)
class Axis:
    """Places values along a strip, in percent of its width, so that it stretches with the page."""

    start: float
    end: float

    @classmethod
    def up_to(cls, highest: float) -> "Axis":
        return cls(0, next((end for end in (0.2, 0.4, 0.6, 0.8) if highest <= end), 1.0))

    @classmethod
    def about_zero(cls, furthest: float) -> "Axis":
        end = cls.up_to(furthest).end
        return cls(-end, end)

    def at(self, value: float) -> str:
        return f"{100 * min(1, max(0, (value - self.start) / (self.end - self.start))):.1f}%"

    @property
    def ticks(self) -> list[tuple[str, str]]:
        values = [self.start + step * (self.end - self.start) / 4 for step in range(5)]
        if not self.start:
            return [(self.at(value), percentage(value)) for value in values]
        return [(self.at(value), in_points(value, 0) if value else "0") for value in values]

    def strip(
        self, figure: Estimate, line: float | None = None, tick: float | None = None
    ) -> dict[str, object]:
        """For charts/strip.html: a dot in its interval, a line across all rows, and a tick of its own."""
        places = {"dot": figure.value, "low": figure.low, "high": figure.high, "line": line, "tick": tick}
        placed = {name: self.at(value) for name, value in places.items() if value is not None}
        return {**placed, "small": figure.small, "rules": [at for at, _ in self.ticks]}


@dataclass(frozen=True)
class Dot:
    label: str
    figure: Estimate
    url: str = ""
    baseline: float | None = None


@dataclass(frozen=True)
class DotPlot:
    """Shares with their intervals, drawn by templates/charts/dots.html in the table that lists them."""

    title: str
    heading: str  # of the labels
    dots: Sequence[Dot]
    overall: float | None = None

    @property
    def axis(self) -> Axis:
        ends = (max(dot.figure.high, dot.baseline or 0) for dot in self.dots if dot.figure.n)
        return Axis.up_to(max(ends, default=1))

    @property
    def rows(self) -> list[tuple[Dot, dict[str, object]]]:
        axis = self.axis
        return [(dot, axis.strip(dot.figure, self.overall, dot.baseline)) for dot in self.dots]
