"""Turning a judge model's margin into a verdict, by thresholds fitted to examples whose truth is known."""

import csv
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.judging.cases import Case, Label, Reference

# Margins are clipped to this, so a threshold beyond it is never reached, and both stay finite for JSON.
MARGIN_LIMIT = 50.0
FEWEST_OF_EACH = 10
# The fitted chance of being right that a verdict needs.
CONFIDENCE = 0.6
# Beside the kinds of field, two more sets of thresholds decide `partial`. Both apply to the margin with which
# the reference implies the proposal: BROADER where the wording shows a class, and IMPLIED where it does not.
BROADER = "broader"
IMPLIED = "implied"
# A model that knows artists in one script may be guessing across two, so those names are calibrated apart.
TRANSCRIBED = "transcribed"


@dataclass(frozen=True)
class Thresholds:
    incorrect_below: float
    correct_from: float

    def label(self, margin: float) -> Label:
        if margin >= self.correct_from:
            return Label.CORRECT
        return Label.INCORRECT if margin < self.incorrect_below else Label.UNSURE


ALWAYS_UNSURE = Thresholds(-2 * MARGIN_LIMIT, 2 * MARGIN_LIMIT)


def kind_of(field: str) -> str:
    """The group of fields whose margins are calibrated together."""
    return "name" if field_kind(field) is FieldKind.NAME else "answer" if field == "vqa" else "term"


def shipped_thresholds(model: str) -> dict[str, Thresholds]:
    """Thresholds by kind, for the models that ship calibrated; empty for any other."""
    shipped = json.loads(files(__package__).joinpath("thresholds.json").read_text(encoding="utf-8"))
    return {kind: Thresholds(**pair) for kind, pair in shipped.get(model, {}).items()}


def read_labelled_cases(table: str) -> list[tuple[Case, Label]]:
    """Cases and their labels from CSV text, in which a bar parts the references."""
    return [
        (
            Case(
                row["field"],
                row["proposal"],
                tuple(Reference(wording) for wording in row["references"].split("|")),
                row["question"],
                row["language"],
            ),
            Label(row["label"]),
        )
        for row in csv.DictReader(table.splitlines())
    ]


def calibration_cases() -> list[tuple[Case, Label]]:
    """Model-labelled cases of the sort that the rules leave open, on which any judge model is calibrated."""
    return read_labelled_cases(
        files(__package__).joinpath("calibration_cases.csv").read_text(encoding="utf-8")
    )


def fit_thresholds(examples: Sequence[tuple[float, bool]]) -> Thresholds | None:
    """Thresholds from (margin, truly correct) pairs, or None with too few right or too few wrong.

    A logistic curve gives the chance that a proposal is right at each margin, and the thresholds lie where
    that chance reaches CONFIDENCE either way. Margins that do not tell right from wrong give ALWAYS_UNSURE.
    """
    usable = [(margin, truth) for margin, truth in examples if math.isfinite(margin)]
    right = sum(truth for _, truth in usable)
    wrong = len(usable) - right
    if min(right, wrong) < FEWEST_OF_EACH:
        return None
    mean = sum(margin for margin, _ in usable) / len(usable)
    spread = math.sqrt(sum((margin - mean) ** 2 for margin, _ in usable) / len(usable))
    if spread < 1e-9:
        return ALWAYS_UNSURE
    # Platt's softened targets keep the slope finite when the examples separate perfectly.
    targets = {True: (right + 1) / (right + 2), False: 1 / (wrong + 2)}
    slope, intercept, error = _fit_logistic([((m - mean) / spread, targets[truth]) for m, truth in usable])
    if slope < 2 * error:
        return ALWAYS_UNSURE
    odds = math.log(CONFIDENCE / (1 - CONFIDENCE))
    below, above = (round(mean + spread * (side * odds - intercept) / slope, 4) for side in (-1, 1))
    return Thresholds(below, above)


def _fit_logistic(points: list[tuple[float, float]]) -> tuple[float, float, float]:
    """Slope, intercept and the slope's standard error, by Newton's method with steps of bounded length."""
    slope = intercept = 0.0
    for _ in range(200):
        by_slope = by_intercept = xx = x1 = ones = 0.0
        for x, target in points:
            chance = 0.5 * (1 + math.tanh((slope * x + intercept) / 2))
            weight = chance * (1 - chance) + 1e-9
            by_slope += (target - chance) * x
            by_intercept += target - chance
            xx, x1, ones = xx + weight * x * x, x1 + weight * x, ones + weight
        determinant = xx * ones - x1 * x1
        step = (
            (ones * by_slope - x1 * by_intercept) / determinant,
            (xx * by_intercept - x1 * by_slope) / determinant,
        )
        length = math.hypot(*step)
        slope, intercept = slope + step[0] / max(1, length), intercept + step[1] / max(1, length)
        if length < 1e-6:
            break
    return slope, intercept, math.sqrt(ones / determinant)
