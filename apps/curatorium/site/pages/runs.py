"""Starting runs, and following them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.queries import collections_of, find_collection
from curatorium.core.errors import Refused
from curatorium.core.numbers import as_id
from curatorium.ingest.uploads import keep_upload
from curatorium.judging.actions import start_judging
from curatorium.judging.queries import label_counts
from curatorium.proposals.actions import start_run
from curatorium.proposals.profiles import choose_model
from curatorium.proposals.queries import runs_of, status_counts
from curatorium.review.outside import import_run


@requires(May.VIEW)
def runs(request: SignedIn) -> HttpResponse:
    context = {
        "runs": runs_of(request.user).order_by("-pk")[:50],
        "collections": collections_of(request.user),
    }
    return render(request, "runs/list.html", context)


@requires(May.PROPOSE)
@require_POST
def start(request: SignedIn) -> HttpResponse:
    collection = find_collection(request.user, request.POST.get("collection", ""))
    limit = as_id(request.POST.get("limit")) or None
    run = start_run(
        collection, collection.holdings.all(), choose_model(), request.user, limit=limit, judge_at_once=True
    )
    return redirect("run", run.pk)


@requires(May.IMPORT)
@require_POST
def upload(request: SignedIn) -> HttpResponse:
    collection = find_collection(request.user, request.POST.get("collection", ""))
    if (file := request.FILES.get("proposals")) is None:
        raise Refused("Choose the file that holds the proposals.")
    arrival = import_run(keep_upload(file, []).path, collection, request.POST.get("name", ""), request.user)
    if arrival.rejected:
        shown = " ".join(arrival.rejected[:10])
        messages.warning(request, f"{len(arrival.rejected):,} lines were rejected. The first: {shown}"[:1500])
    return redirect("run", arrival.run.pk)


@requires(May.VIEW)
def one_run(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(request.user), pk=pk)
    judging = run.judgings.select_related("job").order_by("pk").last()
    jobs = [job for job in (run.job, judging and judging.job) if job]
    context = {
        "run": run,
        "judging": judging,
        "busy": any(job.is_running for job in jobs),
        "counts": status_counts(run),
        "labels": label_counts(run),
    }
    return render(request, "runs/run.html", context)


@requires(May.PROPOSE)
@require_POST
def judge(request: SignedIn, pk: int) -> HttpResponse:
    start_judging(get_object_or_404(runs_of(request.user), pk=pk), request.user)
    return redirect("run", pk)


urlpatterns = [
    path("runs/", runs, name="runs"),
    path("runs/start/", start, name="start_run"),
    path("runs/upload/", upload, name="upload_run"),
    path("runs/<int:pk>/", one_run, name="run"),
    path("runs/<int:pk>/judge/", judge, name="judge_run"),
]
