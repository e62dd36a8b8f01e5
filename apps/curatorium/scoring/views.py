from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.proposals.queries import answering_runs, runs_of
from curatorium.scoring.queries import report_on


@requires(May.VIEW)
def latest(request: SignedIn) -> HttpResponse:
    run = runs_of(request.user).order_by("pk").last()
    return redirect("scoring:run", run.pk) if run else render(request, "scoring/empty.html")


@requires(May.VIEW)
def scores(request: SignedIn, pk: int) -> HttpResponse:
    if answering_runs(request.user).filter(pk=pk).exists():
        return redirect("scoring:answers", pk)
    report = report_on(get_object_or_404(runs_of(request.user), pk=pk))
    overall = report.overall
    context = {
        "run": report.run,
        "runs": runs_of(request.user).order_by("-pk")[:8],
        "overall": overall,
        "unjudged": overall.total("unjudged"),
        "fields": [(one, overall.accuracy(one.name), overall.outcomes[one.name]) for one in report.fields],
        "regions": [
            (name, [scores.accuracy(one.name) for one in report.fields])
            for name, scores in report.regions.items()
        ],
    }
    return render(request, "scoring/scores.html", context)
