"""A run's results: as JSON, as text, and as the page's tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any
from urllib.parse import urlencode

from curatorium.core.statistics import Change
from curatorium.core.translation import Message, joined, number
from curatorium.evaluation.benchmarks.findings import label_of
from curatorium.evaluation.benchmarks.models import BenchmarkRun, Intake
from curatorium.evaluation.scoring.labels import slice_name
from curatorium.evaluation.scoring.layout import SHADES
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.summary import Figure

Document = dict[str, Any]
_FILTERS = {"country": "country", "language": "language", "topic": "kind"}  # by dimension


@dataclass(frozen=True)
class Result:
    """Of one setting."""

    found: Document  # see findings.py
    label: str
    score: Score
    plainer: "Result | None" = None

    @property
    def overall(self) -> Document:
        return self.score.summary["overall"]

    @property
    def chief(self) -> Document:
        """The dimension that matters most: countries for the probe, and else languages."""
        first = self.score.summary["dimensions"][0]
        return first | {"heading": self.score.about.dimensions[first["name"]]}

    @property
    def worst(self) -> str:
        return slice_name(self.chief["name"], self.chief["spread"]["worst"]["slice"])

    @property
    def worst_small(self) -> str:
        """Empty unless a slice that is too small to rank does worse still."""
        small = self.chief["spread"].get("worst_small")
        return slice_name(self.chief["name"], small["slice"]) if small else ""

    def accuracies(self, dimension: str) -> dict[str, Figure]:
        [slices] = (one["slices"] for one in self.score.summary["dimensions"] if one["name"] == dimension)
        return {one["value"]: one["accuracy"] for one in slices if one["accuracy"]["n"]}

    @property
    def change(self) -> Change | None:
        return Change(**self.found["change"]) if self.found["change"] else None

    @property
    def letters(self) -> list[tuple[str, int]]:
        return sorted(self.found["letters"].items())


def results_of(run: BenchmarkRun) -> list[Result]:
    scores = Score.objects.in_bulk([one["score"] for one in run.findings])
    alone = {
        one["setting"]: Result(one, label_of(run, one["setting"]), scores[one["score"]])
        for one in run.findings
    }
    return [replace(one, plainer=alone.get(one.found["against"])) for one in alone.values()]


def left_out_of(run: BenchmarkRun) -> str:
    reasons = {
        "withheld": Message("withheld"),
        "without an image": Message("without an image"),
        "not from one present-day country": Message("not from one present-day country"),
        "beyond the limit": Message("beyond the limit"),
    }
    return joined(
        (joined([number(count), reasons.get(key, key)]) for key, count in run.left_out.items()), ", "
    )


def progress_of(run: BenchmarkRun) -> Document:
    job, asking = run.current_job, run.job
    return {
        "run": run.pk,
        "benchmark": run.benchmark,
        "collection": run.collection.name,
        "model": run.model_name,
        "revision": run.revision,
        "seed": run.seed,
        "state": job.state,
        "done": asking.done if asking else None,
        "total": asking.total if asking else None,
        "error": job.error,
        "left_out": run.left_out,
    }


def as_json(run: BenchmarkRun) -> Document:
    return progress_of(run) | {"settings": {one.found["setting"]: _setting(one) for one in results_of(run)}}


def _setting(result: Result) -> Document:
    change = result.change
    compared = change and {
        "against": result.found["against"],
        **{name: getattr(change, name) for name in ("difference", "low", "high", "n", "p", "finding")},
    }
    dimensions = result.score.summary["dimensions"]
    return {
        **{name: result.found[name] for name in ("label", "score", "fallbacks", "letters", "followed_hint")},
        **{name: result.overall[name] for name in ("accuracy", "baseline", "outcomes")},
        "change": compared,
        "by": {one["name"]: result.accuracies(one["name"]) for one in dimensions},
        "spread": {one["name"]: one["spread"] for one in dimensions},
    }


def as_text(run: BenchmarkRun) -> str:
    lines = [f"{run}: {run.model_name}, on “{run.collection}”."]
    lines += [f"Left out, {reason}: {count:,}." for reason, count in run.left_out.items()]
    for result in results_of(run):
        lines += ["", f"{result.found['label']} (score {result.score.pk})"]
        lines += [f"  {line}" for line in _lines(result)]
    return "\n".join(lines)


def _lines(result: Result) -> list[str]:
    overall, counts = result.overall, result.overall["outcomes"]
    apart = ", ".join(f"{counts[name]:,} {name}" for name in ("unreadable", "abstained", "failed"))
    lines = [
        f"Right: {_figure(overall['accuracy'])}. Baseline: {_figure(overall['baseline'])}. Apart: {apart}."
    ]
    for dimension in result.score.summary["dimensions"]:
        if spread := dimension["spread"]:
            worst = f"worst {spread['worst']['slice']}, {_figure(spread['worst'])}"
            if small := spread.get("worst_small"):
                worst += f"; worst of the small {small['slice']}, {_figure(small)}"
            lines.append(
                f"{dimension['heading']}: {worst}; gap {100 * spread['gap']['value']:.0f} points; "
                f"macro average {_figure(spread['macro'])}."
            )
    if (change := result.change) and result.plainer:
        against = result.plainer.found["label"]
        lines.append(f"Against “{against}”: {change.points} points ({change.range}), {change.finding}.")
    if followed := result.found["followed_hint"]:
        lines.append(f"Follows the hint: {_figure(followed)}.")
    if fallbacks := result.found["fallbacks"][:3]:
        named = ", ".join(f"{one['country']} {one['times']:,}" for one in fallbacks)
        lines.append(f"Falls back on: {named}, of {fallbacks[0]['of_wrong']:,} wrong.")
    return lines


def _figure(figure: Figure) -> str:
    if not figure["n"]:
        return "none to score"
    return "{value:.1%} ({low:.0%} to {high:.0%}, n = {n:,}{0})".format(", small" * figure["small"], **figure)


def intake_json(intake: Intake) -> Document:
    record = intake.record
    counts = {name: getattr(record, name) for name in ("created", "unchanged", "rejected")}
    state = {"id": intake.pk, "state": record.job.state, "error": record.job.error}
    return state | counts | {"collection": record.collection.name, "warnings": intake.problems}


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
