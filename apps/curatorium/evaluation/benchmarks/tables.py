"""A run's slices against its settings, as the page lays them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from urllib.parse import urlencode

from curatorium.evaluation.benchmarks.reports import Result
from curatorium.evaluation.scoring.layout import SHADES
from curatorium.evaluation.scoring.summary import Figure
from curatorium.evaluation.scoring.wording import slice_name

_FILTERS = {"country": "country", "language": "language", "topic": "kind"}  # by dimension


@dataclass(frozen=True)
class Cell:
    figure: Figure | None
    query: str  # opens its answers

    @property
    def shade(self) -> int:
        return min(SHADES, 1 + int(SHADES * self.figure["value"])) if self.figure else 0


@dataclass(frozen=True)
class Table:
    heading: str
    rows: list[tuple[str, list[Cell]]]  # the weakest first


def tables_of(results: Sequence[Result]) -> list[Table]:
    dimensions = results[0].score.about.dimensions if results else {}
    return [_table(results, name, heading) for name, heading in dimensions.items() if name in _FILTERS]


def _table(results: Sequence[Result], name: str, heading: str) -> Table:
    columns = {one.found["setting"]: one.accuracies(name) for one in results}
    rows = []
    for value in {value for column in columns.values() for value in column if value}:
        cells = [
            Cell(column.get(value), urlencode({"setting": setting, _FILTERS[name]: value}))
            for setting, column in columns.items()
        ]
        rows.append((slice_name(name, value), cells))
    rows.sort(key=lambda row: (fmean(cell.figure["value"] for cell in row[1] if cell.figure), row[0]))
    return Table(heading, rows)
