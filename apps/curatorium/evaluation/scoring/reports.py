"""Scores, comparisons and leaderboards as JSON and text, and a score as a CSV or HTML file."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.statistics import Change
from curatorium.core.translation import Message
from curatorium.datasets.withheld import withheld_objects
from curatorium.evaluation.scoring.cells import awaiting_audit
from curatorium.evaluation.scoring.comparison import Comparison
from curatorium.evaluation.scoring.labels import (
    MEASURES,
    OUTCOMES,
    conditions_of,
    evidence_setting,
    measure_name,
    memory_setting,
    slice_name,
    subject_of,
)
from curatorium.evaluation.scoring.layout import Report
from curatorium.evaluation.scoring.marks import NOT_SCORED, SCORED, Mark
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.queries import Entry
from curatorium.evaluation.scoring.summary import Figure, figure_in
from curatorium.imports.readers.spreadsheet_guards import guarded

Document = dict[str, Any]
_PLURALS = {
    "region": "regions",
    "country": "countries",
    "type": "object_types",
    "century": "centuries",
    "language": "languages",
    "kind": "kinds",
    "property": "properties",
    "reference": "references",
}
_MOST_LINES = 15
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


def identity_of(score: Score) -> Document:
    about = score.about
    return {
        "score": score.pk,
        "kept": score.created.isoformat() if score.pk else None,
        "url": score.get_absolute_url(),
        "task": about.task,
        "benchmark": about.benchmark,
        "setting": about.setting,
        "run": score.run_id and str(score.run_id),
        "model": about.model,
        "revision": about.revision,
        "memory": about.memory,
        "evidence": about.known_evidence,
        "judge": about.judge,
        "snapshot": about.snapshot or None,
        "digest": about.snapshot_digest or None,
        "contest": score.contest,
        "warnings": list(about.warnings),
    }


def as_json(score: Score) -> Document:
    summary, about = score.summary, score.about
    overall = _group(summary["overall"])
    overall["fields"] = overall["fields"] or {about.task: _field(summary["overall"])}
    dimensions = {_PLURALS.get(one["name"], f"by_{one['name']}"): one for one in summary["dimensions"]}
    return {
        **identity_of(score),
        "prompts": about.prompts,
        "unanswered": about.unanswered,
        **overall,
        "commonest": about.baselines,
        **{key: summary[key] for key in ("decided_by_people", "own_references", "without_own_references")},
        "audit": summary["audit"],
        "spread": {key: one["spread"] for key, one in dimensions.items()},
        **{key: {part["value"]: _group(part) for part in one["slices"]} for key, one in dimensions.items()},
    }


def _group(group: Document) -> Document:
    """Plain shares for scripts, and each whole figure beside them."""
    figures = {name: group[name] for name in MEASURES if name in group}
    return {
        **{name: figure["value"] for name, figure in figures.items()},
        **_extent(group["accuracy"]),
        "figures": figures,
        "outcomes": group["outcomes"],
        "fields": {name: _field(one) for name, one in group["fields"].items()},
    }


def _field(field: Document) -> Document:
    shares = {"accuracy": field["accuracy"]["value"], "baseline": field["baseline"]["value"]}
    return shares | _extent(field["accuracy"]) | field.get("outcomes", {})


def _extent(figure: Figure) -> Document:
    return {"interval": [figure["low"], figure["high"]]} | {k: figure[k] for k in ("n", "objects", "small")}


def mark_as_json(mark: Mark) -> Document:
    names = ("object", "item", "outcome", "slices", "question", "answer", "reference", "reason")
    return {name: getattr(mark, name) for name in (*names, "by_person", "own_reference", "audit")}


def comparison_as_json(comparison: Comparison) -> Document:
    def change(one: Change) -> Document:
        shares = {"a": one.before.value, "b": one.after.value, "difference": one.difference}
        extent = {"interval": [one.low, one.high], "n": one.n, "objects": one.objects, "small": one.small}
        return shares | extent | {"p": one.p, "finding": one.finding}

    return {
        "a": identity_of(comparison.a),
        "b": identity_of(comparison.b),
        "overall": change(comparison.overall),
        **comparison.counts,
        "warnings": comparison.warnings,
        "slices": {
            table.dimension: {value: change(one) for value, one in table.changes.items()}
            for table in comparison.tables
        },
    }


def board_as_json(board: list[Entry]) -> Document:
    def entry(one: Entry) -> Document:
        figures = {"rank": one.rank, "figure": one.figure, "spread": one.score.spread}
        return identity_of(one.score) | figures | {"outcomes": one.score.headlines["overall"]["outcomes"]}

    first = board[0].score
    about = {
        "contest": first.contest,
        "title": subject_of(first.about),
        "measure": first.headlines["headline"],
    }
    return about | {"entries": list(map(entry, board))}


def _line(label: str, figure: Figure) -> str:
    label = f"{' '.join(label.split())[:36]:<36}"
    if figure["value"] is None:
        return f"  {label}  nothing to score"
    extent = f"{figure['low']:.1%} to {figure['high']:.1%}, n = {figure['n']:,}"
    return f"  {label} {figure['value']:>6.1%}  ({extent}{', small' * figure['small']})"


def as_text(score: Score) -> str:
    about, summary = score.about, score.summary
    overall, headline = summary["overall"], summary["headline"]
    wholes = ["exact_match", "partial_match", "ctx", "acc"] if summary["fields"] else []
    counts = (f"{name.lower()} {n:,}" for key, name in OUTCOMES.items() if (n := overall["outcomes"][key]))
    lines = [
        f"{score}: {about.model}. {subject_of(about)}.",
        f"Evidence: {evidence_setting(about).lower()}.",
        f"Memory: {memory_setting(about).lower()}. Judge: {about.judge}.",
        *(f"Warning: {text}" for text in about.warnings),
        *(
            _line(measure_name(name), figure_in(overall, name))
            for name in (headline, "baseline", *wholes, *summary["fields"])
        ),
        *([_line("In the random audit", summary["audit"])] if summary["audit"]["n"] else []),
        *(
            [_line("Without its own words", summary["without_own_references"])]
            * bool(summary["own_references"])
        ),
        f"Answers: {', '.join(counts) or 'none'}.",
    ]
    for dimension in summary["dimensions"]:
        lines += _dimension_lines(dimension, headline)
    return "\n".join(lines)


def _dimension_lines(dimension: Document, headline: str) -> Iterator[str]:
    name, slices = dimension["name"], sorted(dimension["slices"], key=lambda one: -one[headline]["objects"])
    if not any(one["value"] for one in slices):
        return
    part = f", the {_MOST_LINES} largest of {len(slices):,}" if slices[_MOST_LINES:] else ""
    yield f"\n{MEASURES[headline]} by {dimension['heading'].lower()}{part}"
    for one in sorted(slices[:_MOST_LINES], key=lambda one: one[headline]["value"] or 0):
        yield _line(slice_name(name, one["value"]), one[headline])
    if spread := dimension["spread"]:
        large = " large" * (spread["ranked"] < spread["slices"])
        for key, label in (("worst", f"Worst{large}"), ("worst_small", "Worst small")):
            if figure := spread.get(key):
                yield _line(f"{label}: {slice_name(name, figure['slice'])}", figure)
        yield _line("Gap, best less worst", spread["gap"])
        yield _line("Macro average", spread["macro"])


def comparison_as_text(comparison: Comparison) -> str:
    def line(one: Change) -> str:
        shares = f"{one.n:>7,}{one.before.value:>8.1%}{one.after.value:>8.1%}"
        return f"  {one.label[:32]:<32}{shares}  {one.points} ({one.range}), p = {one.p:.2g}, {one.finding}"

    sides = (("A", comparison.a), ("B", comparison.b))
    lines = [
        *(
            f"{side} is {one}: {one.about.model}, {conditions_of(one.about)}. {subject_of(one.about)}."
            for side, one in sides
        ),
        *(f"Warning: {text}" for text in comparison.warnings),
        "Right only in B: {gained:,}. Right only in A: {lost:,}. Changed references: {references_changed:,}. "
        "Scored only in A: {only_a:,}, and only in B: {only_b:,}.".format(**comparison.counts),
        f"{'n':>41}{'A':>8}{'B':>8}  points (95% interval)",
        line(comparison.overall),
    ]
    for table in comparison.tables:
        changes = list(table.changes.values())
        clear = [one for one in changes[_MOST_LINES:] if one.finding != "no clear change"]
        lines += [f"By {table.heading.lower()}", *map(line, changes[:_MOST_LINES] + clear)]
    return "\n".join(lines)


def board_as_text(board: list[Entry]) -> str:
    lines = [f"{subject_of(board[0].score.about)}. Judge: {board[0].score.about.judge}."]
    for one in board:
        label = f"{one.rank}. {one.score.about.model}"
        lines.append(f"{_line(label, one.figure)}  {one.score}, {conditions_of(one.score.about)}")
    return "\n".join(lines)


def file_of(score: Score, format: str, user: User | None) -> bytes:
    match format:
        case "html":
            styles = "".join(
                Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in _STYLES
            )
            context = {"report": Report(score, linked=False), "styles": styles}
            with translation.override("en"):  # like every file that leaves the site
                return render_to_string("evaluation/scoring/standalone.html", context).encode(
                    errors="replace"
                )
        case "json":
            return json.dumps(as_json(score), indent=1).encode()
        case "csv":
            return _csv(_figure_rows(score))
        case "answers":
            if user:
                user.require(Permission.EXPORT)
            audit.record(
                audit.Event.EXPORT,
                user,
                Message("Saved the answers of score %(number)s.", number=str(score.pk)),
            )
            return _csv(_answer_rows(score, user))
    raise Refused(Message("A score can be saved as: %(choices)s.", choices=", ".join(FORMATS)))


def download_of(score: Score, format: str, user: User) -> HttpResponse:
    content, (ending, media_type) = file_of(score, format, user), FORMATS[format]
    return _attachment(content, slugify(f"{score.about.model[:60]} {score}") + ending, media_type)


def comparison_file(comparison: Comparison, user: User | None) -> bytes:
    """As CSV, every answer that is scored in both."""
    if user:
        user.require(Permission.EXPORT)
    said = Message(
        "Saved the answers of %(one)s against %(other)s.", one=comparison.a.key, other=comparison.b.key
    )
    audit.record(audit.Event.EXPORT, user, said)
    return _csv(_compared_rows(comparison, user))


def download_comparison(comparison: Comparison, user: User) -> HttpResponse:
    name = slugify(f"{comparison.a.key} against {comparison.b.key}") + ".csv"
    return _attachment(comparison_file(comparison, user), name, FORMATS["csv"][1])


def _attachment(content: bytes, name: str, media_type: str) -> HttpResponse:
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
        "evidence": about.known_evidence,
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


def _compared_rows(comparison: Comparison, user: User | None) -> Iterator[Cells]:
    scores, names = (comparison.a, comparison.b), ("answer", "reference", "outcome", "reason")
    held_back = awaiting_audit(user, *scores) | {obj.pk for obj in withheld_objects()}
    slices = comparison.b.about.dimensions
    sides = (f"{side}_{name}" for side in "ab" for name in ("model", *names))
    yield ["object", "item", "question", "right_in", *sides, *(f"by_{name}" for name in slices)]
    for was, now in comparison.shared:
        if now.object_id not in held_back:
            right_in = ("neither", "a", "b", "both")[was.is_right + 2 * now.is_right]
            row = [now.object, now.item, now.question, right_in]
            for score, mark in zip(scores, (was, now), strict=True):
                row += [score.about.model, *(getattr(mark, name) for name in names)]
            yield [*row, *(slice_name(name, now.slices.get(name, "")) for name in slices)]


def _answer_rows(score: Score, user: User | None) -> Iterator[Cells]:
    names = ["object", "item", "question", "answer", "reference", "outcome", "reason"]
    names += ["by_person", "own_reference", "audit"]
    held_back = awaiting_audit(user, score) | {obj.pk for obj in withheld_objects()}
    yield [*names, *(f"by_{name}" for name in score.about.dimensions)]
    for mark in score.marks():
        if mark.object_id not in held_back:
            slices = (slice_name(name, mark.slices.get(name, "")) for name in score.about.dimensions)
            yield [*(getattr(mark, name) for name in names), *slices]
