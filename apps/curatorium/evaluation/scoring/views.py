"""The pages of one score, whether it is kept or is a run's as it stands."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.datasets.snapshots.reading import frozen_snapshots
from curatorium.evaluation.scoring.actions import queue_cell
from curatorium.evaluation.scoring.cards import page_of_cards
from curatorium.evaluation.scoring.cells import KINDS_OF_MARK, Cell
from curatorium.evaluation.scoring.downloads import download_of
from curatorium.evaluation.scoring.layout import Report
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.queries import scores_of
from curatorium.evaluation.scoring.runs import as_it_stands, is_too_large
from curatorium.evaluation.scoring.visibility import seen_by
from curatorium.evaluation.scoring.wording import OUTCOMES
from curatorium.inference.proposals.models import VQA, Run
from curatorium.inference.proposals.queries import answering_runs, runs_of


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
        for key, name in {"": "All", **OUTCOMES, **KINDS_OF_MARK}.items()
        if (count := sum(map((narrowed := cell.with_outcome(key)).takes, every)))
    ]
    context = {"report": Report(cell.score), "cell": cell, "choices": choices, "blind": blind}
    cards = page_of_cards(request, [[mark] for mark in every if cell.takes(mark)])
    return render(request, "evaluation/scoring/objects.html", context | cards)


@requires(Permission.REVIEW)
@require_POST
def review(request: SignedIn, **which: int) -> HttpResponse:
    queue = queue_cell(Cell.read(_score(request.user, **which), request.GET), request.user)
    return redirect(reverse("review:next", query={"queue": queue.key}))


@requires(Permission.VIEW)
def download(request: SignedIn, **which: int) -> HttpResponse:
    return download_of(_score(request.user, **which), request.GET.get("as", ""), request.user)
