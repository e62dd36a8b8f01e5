"""The pages of scores: one, kept or as its run stands; several, ranked or compared; and a run on pairs."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.charts import Axis
from curatorium.core.errors import Refused
from curatorium.core.forms import cleaned
from curatorium.core.statistics import Change, Estimate
from curatorium.core.translation import Message
from curatorium.datasets.snapshots.queries import find_snapshot, frozen_snapshots
from curatorium.evaluation.scoring.actions import queue_cell, start_scoring
from curatorium.evaluation.scoring.cells import KINDS_OF_MARK, Cell, awaiting_audit, page_of_cards
from curatorium.evaluation.scoring.comparison import Comparison, compare, label_of
from curatorium.evaluation.scoring.labels import OUTCOMES, slice_name, subject_of
from curatorium.evaluation.scoring.layout import MOST_DOTS, Report, Shown
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.queries import Entry, find_score, leaderboards, scores_of, scorings_of
from curatorium.evaluation.scoring.reports import download_comparison, download_of
from curatorium.evaluation.scoring.runs import as_it_stands, is_too_large
from curatorium.evaluation.scoring.scores import seen_by
from curatorium.inference.proposals.models import VQA, Run
from curatorium.inference.proposals.queries import answering_runs, find_run, runs_of
from curatorium.judging.queries import failure_causes
from curatorium.review.queues import WITH_EVERY
from curatorium.review.workbench.answer_runs import AnswerControls
from curatorium.review.workbench.comparison import judge_run

_MOST_OFFERED = 100


class KeepForm(forms.Form):
    run = forms.CharField(required=False)  # find_run says which there are
    snapshot = forms.CharField(required=False)


def _run(user: User, pk: int) -> Run:
    return get_object_or_404(runs_of(user) | answering_runs(user), pk=pk)


def _score(user: User, run: int = 0, kept: int = 0) -> Score:
    score = get_object_or_404(scores_of(user), pk=kept) if kept else as_it_stands(_run(user, run), user)
    return seen_by(user, score)


def standing_of(run: Run, user: User) -> dict[str, Any]:
    """For scoring/standing.html."""
    kept = scores_of(user).filter(run=run).defer("summary").order_by("-pk")[:12]
    return {
        "run": run,
        "report": None if is_too_large(run) else Report(seen_by(user, as_it_stands(run, user))),
        "kept": [seen_by(user, one) for one in kept],
        "snapshots": frozen_snapshots(user).filter(collections=run.collection_id).only("name")[:50],
    }


@requires(Permission.VIEW)
def latest(request: SignedIn) -> HttpResponse:
    run = runs_of(request.user).order_by("pk").last()
    return redirect("scoring:run", run.pk) if run else redirect("scoring:leaderboard")


@requires(Permission.VIEW)
def of_run(request: SignedIn, run: int) -> HttpResponse:
    found = _run(request.user, run)
    if found.task == VQA:
        return redirect("scoring:answers", run)
    return render(request, "evaluation/scoring/run.html", standing_of(found, request.user))


@requires(Permission.VIEW)
def kept(request: SignedIn, kept: int) -> HttpResponse:
    score = _score(request.user, kept=kept)
    earlier = scores_of(request.user).filter(run=score.run_id, run__isnull=False, pk__lt=kept)
    context = {"report": Report(score), "earlier": earlier.defer("summary").order_by("pk").last()}
    return render(request, "evaluation/scoring/kept.html", context)


@requires(Permission.VIEW)
def slices(request: SignedIn, **which: int) -> HttpResponse:
    report = Report(_score(request.user, **which))
    if not (section := next((one for one in report.sections if one.name == request.GET.get("by")), None)):
        raise Http404
    return render(request, "evaluation/scoring/slices.html", {"report": report, "section": section})


@requires(Permission.VIEW)
def objects(request: SignedIn, **which: int) -> HttpResponse:
    cell = Cell.read(_score(request.user, **which), request.GET)
    every, blind = cell.visible_marks(request.user)
    choices = [
        (name, narrowed, count)
        for key, name in {"": Message("All"), **OUTCOMES, **KINDS_OF_MARK}.items()
        if (count := sum(map((narrowed := cell.with_outcome(key)).takes, every)))
    ]
    context = {"report": Report(cell.score), "cell": cell, "choices": choices, "blind": blind}
    cards = page_of_cards(request, [[mark] for mark in every if cell.takes(mark)])
    return render(request, "evaluation/scoring/objects.html", context | cards)


@requires(Permission.REVIEW)
@require_POST
def review(request: SignedIn, **which: int) -> HttpResponse:
    queue = queue_cell(Cell.read(_score(request.user, **which), request.GET), request.user)
    return redirect(reverse("review:next", query={"queue": queue.key + WITH_EVERY}))


@requires(Permission.VIEW)
def download(request: SignedIn, **which: int) -> HttpResponse:
    return download_of(_score(request.user, **which), request.GET.get("as", ""), request.user)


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
            Message("Runs, as they stand"): [
                (
                    f"run-{run.pk}",
                    Message(
                        "%(run)s: %(model)s on %(collection)s",
                        run=run,
                        model=run.model_name,
                        collection=run.collection,
                    ),
                )
                for run in _runs(request.user)
            ],
            Message("Kept scores"): [
                (
                    one.key,
                    Message(
                        "%(score)s: %(model)s. %(subject)s",
                        score=one,
                        model=one.about.model,
                        subject=subject_of(one.about),
                    ),
                )
                for one in kept
            ],
        },
    }
    if all(keys):
        try:
            comparison = compare(*(find_score(request.user, key) for key in keys))
        except Refused as refusal:
            return render(
                request, "evaluation/scoring/compare.html", context | {"refusal": refusal}, status=400
            )
        if request.GET.get("as") == "csv":
            return download_comparison(comparison, request.user)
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
    given = cleaned(KeepForm(request.POST))
    run, name = find_run(request.user, given["run"]), given["snapshot"]
    scoring = start_scoring(run, find_snapshot(request.user, name) if name else None, request.user)
    return redirect("scoring:keeping", scoring.pk)


@requires(Permission.VIEW)
def keeping(request: SignedIn, pk: int) -> HttpResponse:
    scoring = get_object_or_404(scorings_of(request.user), pk=pk)
    if scoring.score_id:
        return redirect("scoring:kept", scoring.score_id)
    return render(request, "evaluation/scoring/keeping.html", {"scoring": scoring})


@requires(Permission.VIEW)
def answers(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(answering_runs(request.user), pk=pk)
    controls = AnswerControls(run, request.user)
    if request.method == "POST":
        if (action := request.POST.get("action", "")) == "judge":
            judge_run(run, request.user)
        else:
            controls.apply(action)
        return redirect("scoring:answers", pk)
    judging = run.judgings.select_related("job").order_by("pk").last()
    context: dict[str, Any] = {"run": run, "judging": judging, "controls": controls}
    # Scoring reads every answer, so it waits until the page has stopped refreshing itself.
    if any(job and job.is_changing for job in (run.job, judging and judging.job)):
        return render(request, "review/workbench/answers.html", context | {"busy": True})
    context["judge_failures"] = failure_causes(run, request.user)
    return render(request, "review/workbench/answers.html", context | standing_of(run, request.user))
