"""A score as a file: its figures as CSV or JSON, its answers as CSV, or one HTML report."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.datasets.holdings import withheld_objects
from curatorium.evaluation.scoring.cells import awaiting_audit
from curatorium.evaluation.scoring.layout import Report
from curatorium.evaluation.scoring.marks import NOT_SCORED, SCORED
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.reports import as_json
from curatorium.evaluation.scoring.summary import Figure, figure_in
from curatorium.evaluation.scoring.wording import MEASURES, memory_setting, slice_name
from curatorium.imports.readers.returned import guarded

# Each with the end of its file's name, and its media type.
FORMATS = {
    "html": (".html", "text/html; charset=utf-8"),
    "json": (".json", "application/json"),
    "csv": (".csv", "text/csv; charset=utf-8"),
    "answers": ("-answers.csv", "text/csv; charset=utf-8"),
}
_STYLES = ("theme", "parts", "charts", "scores")
_FIGURE = ("value", "low", "high", "n", "objects", "small")

Cells = list[Any]


def file_of(score: Score, format: str, user: User | None) -> bytes:
    match format:
        case "html":
            styles = "".join(
                Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in _STYLES
            )
            context = {"report": Report(score, linked=False), "styles": styles}
            return render_to_string("evaluation/scoring/standalone.html", context).encode(errors="replace")
        case "json":
            return json.dumps(as_json(score), indent=1).encode()
        case "csv":
            return _csv(_figure_rows(score))
        case "answers":
            if user:
                user.require(Permission.EXPORT)
            return _csv(_answer_rows(score, user))
    raise Refused(f"A score can be saved as: {', '.join(FORMATS)}.")


def download_of(score: Score, format: str, user: User) -> HttpResponse:
    content, (ending, media_type) = file_of(score, format, user), FORMATS[format]
    name = slugify(f"{score.about.model[:60]} {score}") + ending
    disposition = content_disposition_header(True, name)
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


def _csv(rows: Iterable[Cells]) -> bytes:
    """Numbers stay numbers, and no text runs as a formula."""
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark to read UTF-8


def _figure_rows(score: Score) -> Iterator[Cells]:
    """Every row names its source, so that the files of several scores can be joined end to end."""
    about, summary = score.about, score.summary
    source = {
        "score": score.pk,
        "benchmark": about.benchmark,
        "setting": about.setting,
        "snapshot": about.snapshot,
        "model": about.model,
        "memory": memory_setting(about),
        "judge": about.judge,
    }

    def row(dimension: str, name: str, measure: str, figure: Figure, counts: dict[str, int]) -> Cells:
        outcomes = (counts.get(outcome) for outcome in SCORED + NOT_SCORED)
        return [dimension, name, measure, *(figure[key] for key in _FIGURE), *outcomes, *source.values()]

    def rows(dimension: str, name: str, group: dict[str, Any]) -> Iterator[Cells]:
        for measure in (*(one for one in MEASURES if one in group), *summary["fields"]):
            counted = group if measure == "accuracy" else group["fields"].get(measure, {})
            if (figure := figure_in(group, measure))["n"] or measure == "accuracy" or not dimension:
                yield row(dimension, name, measure, figure, counted.get("outcomes", {}))

    yield ["dimension", "slice", "measure", *_FIGURE, *SCORED, *NOT_SCORED, *source]
    yield from rows("", "", summary["overall"])
    yield from (row("", "", key, summary[key], {}) for key in ("audit", "without_own_references"))
    for dimension in summary["dimensions"]:
        name = dimension["name"]
        spread = dimension["spread"] or {}
        for key in filter(spread.get, ("worst", "worst_small", "best", "gap", "macro")):
            figure = spread[key]
            yield row(name, slice_name(name, figure["slice"]) if "slice" in figure else "", key, figure, {})
        for group in dimension["slices"]:
            yield from rows(name, slice_name(name, group["value"]), group)


def _answer_rows(score: Score, user: User | None) -> Iterator[Cells]:
    names = ["object", "item", "question", "answer", "reference", "outcome", "reason"]
    names += ["by_person", "own_reference", "audit"]
    held_back = awaiting_audit(user, score) | {obj.pk for obj in withheld_objects()}
    yield [*names, *(f"by_{name}" for name in score.about.dimensions)]
    for mark in score.marks():
        if mark.object_id not in held_back:
            slices = (slice_name(name, mark.slices.get(name, "")) for name in score.about.dimensions)
            yield [*(getattr(mark, name) for name in names), *slices]
