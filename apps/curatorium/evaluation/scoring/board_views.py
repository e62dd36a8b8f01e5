"""The pages that hold several scores, and the keeping of a new one."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.charts import Axis
from curatorium.core.errors import Refused
from curatorium.core.statistics import Change, Estimate
from curatorium.datasets.snapshots.reading import find_snapshot, frozen_snapshots
from curatorium.evaluation.scoring.actions import start_scoring
from curatorium.evaluation.scoring.cards import page_of_cards
from curatorium.evaluation.scoring.cells import Cell, awaiting_audit
from curatorium.evaluation.scoring.comparing import Comparison, compare, label_of
from curatorium.evaluation.scoring.layout import MOST_DOTS, Report, Shown
from curatorium.evaluation.scoring.queries import Entry, find_score, leaderboards, scores_of, scorings_of
from curatorium.evaluation.scoring.wording import slice_name, subject_of
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.queries import answering_runs, find_run, runs_of

_MOST_OFFERED = 100


def _runs(user: User) -> list[Run]:
    return list((runs_of(user) | answering_runs(user)).order_by("-pk")[:_MOST_OFFERED])


@requires(Permission.VIEW)
def leaderboard(request: SignedIn) -> HttpResponse:
    context = {
        "boards": list(map(_board, leaderboards(request.user))),
        "runs": _runs(request.user),
        "snapshots": frozen_snapshots(request.user).only("name")[:_MOST_OFFERED],
    }
    return render(request, "evaluation/scoring/leaderboard.html", context)


def _board(entries: list[Entry]) -> dict[str, Any]:
    axis, rows = Axis.up_to(max(max(one.figure["high"], one.baseline or 0) for one in entries)), []
    for entry in entries:
        score, spread = entry.score, entry.score.spread or {}
        row = {
            "entry": entry,
            "report": Report(score),
            "strip": axis.strip(Estimate(**entry.figure), tick=entry.baseline),
            "failed": score.headlines["overall"]["outcomes"]["failed"],
        }
        for key in filter(spread.get, ("worst", "worst_small")):
            by, value = spread["name"], spread[key]["slice"]
            row[key] = Shown(slice_name(by, value), spread[key], Cell(score, by, value).url)
        rows.append(row)
    return {"axis": axis, "rows": rows, "first": rows[0]["report"]}


@requires(Permission.VIEW)
def compared(request: SignedIn) -> HttpResponse:
    keys = [request.GET.get(side, "") for side in "ab"]
    kept = scores_of(request.user).defer("summary").order_by("-pk")[:_MOST_OFFERED]
    context: dict[str, Any] = {
        "sides": list(zip("ab", keys, strict=True)),
        "offered": {
            "Runs, as they stand": [
                (f"run-{run.pk}", f"{run}: {run.model_name} on {run.collection}")
                for run in _runs(request.user)
            ],
            "Kept scores": [(one.key, f"{one}: {one.about.model}. {subject_of(one.about)}") for one in kept],
        },
    }
    if all(keys):
        try:
            comparison = compare(*(find_score(request.user, key) for key in keys))
        except Refused as refusal:
            return render(
                request, "evaluation/scoring/compare.html", context | {"refusal": refusal}, status=400
            )
        context |= _laid_out(request, comparison)
    return render(request, "evaluation/scoring/compare.html", context)


def _laid_out(request: SignedIn, comparison: Comparison) -> dict[str, Any]:
    by, value = request.GET.get("by", ""), request.GET.get("value", "")
    by = by if by in comparison.dimensions else ""
    pair = {"a": comparison.a.key, "b": comparison.b.key}

    def table(heading: str, dimension: str, changes: dict[str, Change]) -> dict[str, Any]:
        """The largest slices, and any other that differs clearly, unless the dimension was asked for."""
        shown = {
            name: one
            for at, (name, one) in enumerate(changes.items())
            if at < MOST_DOTS // 2 or one.finding != "no clear change" or request.GET.get("all") == dimension
        }
        axis = Axis.about_zero(max(max(-one.low, one.high) for one in shown.values()))
        rows = [
            (one, axis.strip(one.estimate, line=0), "?" + urlencode(pair | {"by": dimension, "value": name}))
            for name, one in shown.items()
        ]
        whole = "?" + urlencode(pair | {"all": dimension}) if len(shown) < len(changes) else ""
        return {"heading": heading, "axis": axis, "rows": rows, "slices": len(changes), "whole": whole}

    blind = awaiting_audit(request.user, comparison.a, comparison.b)
    differing = [both for both in comparison.differing(by, value) if both[1].object_id not in blind]
    return {
        "comparison": comparison,
        "reports": [("A", Report(comparison.a)), ("B", Report(comparison.b))],
        "tables": [table(one.heading, one.dimension, one.changes) for one in comparison.tables],
        "within": by and label_of(by, value),
        **page_of_cards(request, differing),
    }


@requires(Permission.PROPOSE)
@require_POST
def keep(request: SignedIn) -> HttpResponse:
    run, name = find_run(request.user, request.POST.get("run", "")), request.POST.get("snapshot")
    scoring = start_scoring(run, find_snapshot(request.user, name) if name else None, request.user)
    return redirect("scoring:keeping", scoring.pk)


@requires(Permission.VIEW)
def keeping(request: SignedIn, pk: int) -> HttpResponse:
    scoring = get_object_or_404(scorings_of(request.user), pk=pk)
    if scoring.score_id:
        return redirect("scoring:kept", scoring.score_id)
    return render(request, "evaluation/scoring/keeping.html", {"scoring": scoring})
