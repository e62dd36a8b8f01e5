"""A score's figures, arranged for its pages and for the report that is downloaded."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from curatorium.catalog.vqa.models import Kind
from curatorium.core.charts import Dot, DotPlot
from curatorium.core.statistics import FEWEST_OBJECTS, Estimate
from curatorium.core.translation import Message
from curatorium.evaluation.scoring.cells import Cell
from curatorium.evaluation.scoring.labels import (
    OUTCOMES,
    conditions_of,
    evidence_setting,
    measure_name,
    memory_setting,
    slice_name,
    subject_of,
)
from curatorium.evaluation.scoring.marks import NOT_SCORED
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.summary import Figure, figure_in

SHADES = 8
MOST_DOTS = 24  # on the score's own page; each dimension's has them all
_WHOLES = {
    "exact_match": Message("every scored field right"),
    "partial_match": Message("at least one right"),
    "ctx": Message("all four but the title right"),
    "acc": Message("all five right"),
}

Group = dict[str, Any]


@dataclass(frozen=True)
class Shown:
    label: str
    figure: Figure
    url: str = ""
    note: str = ""
    shade: int = 0


@dataclass(frozen=True)
class HeatRow:
    label: str
    cells: list[Shown]
    failed: Shown | None = None
    cell: Cell | None = None  # that can be reviewed


@dataclass
class Report:
    score: Score
    linked: bool = True  # to the site, which the downloaded report does without

    fewest_objects = FEWEST_OBJECTS

    def __post_init__(self) -> None:
        self.about, self.summary = self.score.about, self.score.headlines
        self.overall, self.fields = self.summary["overall"], self.summary["fields"]
        self.subject, self.memory = subject_of(self.about), memory_setting(self.about)
        self.evidence, self.conditions = evidence_setting(self.about), conditions_of(self.about)
        self.measure = measure_name(self.summary["headline"])

    def url(self, by: str = "", value: str = "", measure: str = "", outcome: str = "") -> str:
        return Cell(self.score, by, value, measure, outcome).url if self.linked else ""

    @property
    def headline(self) -> Shown:
        label = Message("Mean of the five fields") if self.fields else self.measure
        return Shown(label, self.score.headline, self.url())

    @property
    def wholes(self) -> list[Shown]:
        return [
            Shown(measure_name(name), self.overall[name], self.url(measure=name), note)
            for name, note in (_WHOLES.items() if self.fields else ())
        ]

    @cached_property
    def sections(self) -> list["Section"]:
        """A dimension that is recorded for nothing has none."""
        known = (
            one for one in self.score.summary["dimensions"] if any(part["value"] for part in one["slices"])
        )
        return [Section(self, one) for one in known]

    @property
    def chief(self) -> "Section | None":
        return next((one for one in self.sections if one.dimension["spread"]), None)

    @property
    def heated(self) -> "Section | None":
        return self.sections[0] if self.fields and self.sections else None

    @property
    def outcome_names(self) -> list[tuple[str, bool]]:
        """Each with whether it begins those that are not scored."""
        return [(name, key == NOT_SCORED[0]) for key, name in OUTCOMES.items()]

    @property
    def outcome_rows(self) -> Iterator[dict[str, Any]]:
        groups = [(name, self.overall["fields"][name]) for name in self.fields] + [("", self.overall)]
        for name, group in groups:
            measure = name or "accuracy"
            yield {
                "key": name or "all",
                "label": measure_name(name) or Message("All answers"),
                "accuracy": Shown("", group["accuracy"], self.url(measure=measure)),
                "baseline": group["baseline"] if name or not self.fields else None,
                "guess": self.about.baselines.get(name, "") if name else "",
                "counts": [
                    (group["outcomes"][key], self.url(measure=name, outcome=key), key == NOT_SCORED[0])
                    for key in OUTCOMES
                ],
            }

    @property
    def review(self) -> dict[str, Shown]:
        summary = self.summary
        return {
            "audit": Shown("", summary["audit"], self.url(outcome="audit")),
            "people": Shown("", {"n": summary["decided_by_people"]}, self.url(outcome="by_person")),
            "own": Shown("", {"n": summary["own_references"]}, self.url(outcome="own_reference")),
        }

    @property
    def prompts(self) -> list[tuple[str, str]]:
        kinds = dict(Kind.choices)  # a run on pairs has a prompt for each
        return [
            (
                kinds.get(name) or measure_name(name),
                text if isinstance(text, str) else json.dumps(text, ensure_ascii=False),
            )
            for name, text in self.about.prompts.items()
        ]


@dataclass
class Section:
    """One dimension: its spread, its dot plot and its heat map."""

    report: Report
    dimension: Group

    def __post_init__(self) -> None:
        self.name = self.dimension["name"]
        self.heading = self.report.about.dimensions[self.name]
        self.spread, self.slices = self.dimension["spread"], self.dimension["slices"]
        self.headline = self.report.summary["headline"]

    @property
    def url(self) -> str:
        return f"{self.report.score.get_absolute_url()}slices/?by={self.name}" if self.report.linked else ""

    @property
    def worst(self) -> Shown:
        return self._extreme("worst")

    @property
    def worst_small(self) -> Shown | None:
        return self._extreme("worst_small") if self.spread.get("worst_small") else None

    @property
    def best(self) -> Shown:
        return self._extreme("best")

    @property
    def worst_cell(self) -> Cell | None:
        return self._cell(self.spread["worst"]["slice"])

    @property
    def is_cut(self) -> bool:
        return len(self.slices) > MOST_DOTS

    @property
    def largest_plot(self) -> DotPlot:
        return self._plot(sorted(self.slices, key=lambda one: -one[self.headline]["objects"])[:MOST_DOTS])

    @property
    def whole_plot(self) -> DotPlot:
        return self._plot(self.slices)

    @cached_property
    def columns(self) -> list[str]:
        if not self.report.fields:
            return ["accuracy"]
        return [*self.report.fields, "mean", "exact_match", "partial_match", "ctx", "acc"]

    @property
    def column_names(self) -> list[str]:
        return list(map(measure_name, self.columns))

    @cached_property
    def darkest(self) -> float:
        """Shades are spread over the shares that occur, or a weak model's map would be blank."""
        groups = [*self.slices, self.report.overall]
        figures = [figure_in(group, name) for group in groups for name in self._shaded]
        values = [one["value"] for one in figures if not one["small"]] or [1.0]
        return max(0.1, math.ceil(round(10 * max(values), 6)) / 10)

    @property
    def rows(self) -> list[HeatRow]:
        return [
            self._row(slice_name(self.name, one["value"]), one, self.name, one["value"])
            for one in self._ordered(self.slices)
        ]

    @property
    def total(self) -> HeatRow:
        return self._row(Message("All"), self.report.overall, "", "")

    @property
    def _shaded(self) -> list[str]:
        return [*self.report.fields, self.headline]

    def _cell(self, value: str) -> Cell | None:
        return Cell(self.report.score, self.name, value) if self.report.linked else None

    def _extreme(self, end: str) -> Shown:
        figure = self.spread[end]
        return Shown(
            slice_name(self.name, figure["slice"]), figure, self.report.url(self.name, figure["slice"])
        )

    def _ordered(self, slices: Sequence[Group]) -> list[Group]:
        """Centuries in their order, and anything else from the weakest, with small slices after the rest."""

        def place(one: Group) -> tuple[float, ...]:
            figure = one[self.headline]
            if self.name == "century" and one["value"].removeprefix("-").isdecimal():
                return (0, int(one["value"]))
            return (not one["value"], figure["small"], figure["value"] or 0, -figure["n"])

        return sorted(slices, key=place)

    def _row(self, label: str, group: Group, by: str, value: str) -> HeatRow:
        cells = []
        for name in self.columns:
            figure = figure_in(group, name)
            is_shaded = figure["n"] and name in self._shaded
            shade = 1 + min(SHADES - 1, int(SHADES * figure["value"] / self.darkest)) if is_shaded else 0
            cells.append(
                Shown(name, figure, self.report.url(by, value, name) if figure["n"] else "", "", shade)
            )
        failed = Shown("", {"n": group["outcomes"]["failed"]}, self.report.url(by, value, outcome="failed"))
        return HeatRow(label, cells, failed, self._cell(value) if by else None)

    def _plot(self, slices: Sequence[Group]) -> DotPlot:
        dots = [
            Dot(
                slice_name(self.name, one["value"]),
                Estimate(**one[self.headline]),
                self.report.url(self.name, one["value"]),
                one["baseline"]["value"],
            )
            for one in self._ordered(slices)
        ]
        title = Message(
            "%(measure)s by %(heading)s", measure=self.report.measure, heading=self.heading.lower()
        )
        return DotPlot(title, self.heading, dots, self.report.score.headline["value"])
