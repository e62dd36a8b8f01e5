"""The loss curve, laid out here and drawn by templates/training/curve.html."""

import math
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Avg, F, Max

from curatorium.core.charts import LineChart
from curatorium.core.translation import Message, in_few_digits
from curatorium.evaluation.training.models import Training

MOST_POINTS = 60
_TOP, _RULES = 10, 4


@dataclass(frozen=True)
class Point:
    step: int
    loss: float | None  # the mean of the steps since the point before
    validation_loss: float | None


@dataclass(frozen=True)
class Curve:
    points: list[Point]

    view_box, left, right, bottom = LineChart.view_box, LineChart.left, LineChart.right, LineChart.bottom

    @property
    def lines(self) -> list[dict[str, object]]:
        lines = []
        for label, name, style in (
            (Message("Training"), "loss", 3),
            (Message("Validation"), "validation_loss", 1),
        ):
            losses = ((point.step, getattr(point, name)) for point in self.points)
            if places := [f"{self._x(step)} {self._y(loss)}" for step, loss in losses if loss is not None]:
                # A line of one point would not show.
                marked = places if name == "validation_loss" else places[-1:]
                markers = "".join(f"M{place}m-2.5 -2.5h5v5h-5z" for place in marked)
                lines.append(
                    {"label": label, "style": style, "path": "M" + "L".join(places), "markers": markers}
                )
        return lines

    @property
    def x_ticks(self) -> list[tuple[str, int]]:
        last = self.points[-1].step
        return [(self._x(step), step) for step in range(0, last + 1, math.ceil(_round_up(max(1, last) / 6)))]

    @property
    def y_ticks(self) -> list[tuple[str, str]]:
        return [(self._y(at * self._rule), in_few_digits(at * self._rule)) for at in range(_RULES + 1)]

    @cached_property
    def _rule(self) -> float:
        highest = max(loss or 0 for point in self.points for loss in (point.loss, point.validation_loss))
        return _round_up((highest or 1) / _RULES)

    def _x(self, step: int) -> str:
        return f"{self.left + step / max(1, self.points[-1].step) * (self.right - self.left):.1f}"

    def _y(self, loss: float) -> str:
        return f"{self.bottom - loss / (self._rule * _RULES) * (self.bottom - _TOP):.1f}"


def _round_up(value: float) -> float:
    unit = 10 ** math.floor(math.log10(value))
    return next(unit * times for times in (1, 1.5, 2, 3, 5, 10) if unit * times >= value)


def curve_of(training: Training) -> Curve | None:
    last = training.steps.aggregate(last=Max("number"))["last"]
    if not last:
        return None
    width = math.ceil(last / MOST_POINTS)
    stretches = training.steps.values(stretch=(F("number") + width - 1) / width).order_by("stretch")
    found = stretches.annotate(end=Max("number"), mean=Avg("loss"), checked=Avg("validation_loss"))
    points = [Point(one["end"], one["mean"], one["checked"]) for one in found]
    return Curve([point for point in points if point.step or point.validation_loss is not None])
