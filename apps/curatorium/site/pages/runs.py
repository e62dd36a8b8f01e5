"""Starting runs, and following them."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import collections_of, find_collection
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, joined, translated
from curatorium.imports.uploads import keep_upload
from curatorium.inference.proposals.actions import RunControls
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import default_for
from curatorium.inference.proposals.queries import answering_runs, failed_objects, runs_of, status_counts
from curatorium.inference.proposals.run_form import MOST_COUNTED, RunForm
from curatorium.inference.proposals.selection import describe
from curatorium.judging.actions import start_judging
from curatorium.judging.queries import failure_causes, label_counts
from curatorium.review.browsing.selection import Selected
from curatorium.review.enqueue import import_run
from curatorium.review.worth import findings_of

RUNS_SHOWN, FAILURES_SHOWN = 25, 20


class UploadForm(forms.Form):
    collection = forms.CharField(required=False, strip=False)
    name = forms.CharField(required=False)
    proposals = forms.FileField(
        label=Message("Proposals"),
        allow_empty_file=True,
        error_messages={"required": Message("Choose the file that holds the proposals.")},
    )


def _within(given: QueryDict) -> Selected:
    return Selected(given.get("within", ""))


@requires(Permission.VIEW)
def runs(request: SignedIn) -> HttpResponse:
    """The address may fill in the form, so that other pages can link to a selection."""
    return _list(request, RunForm(request.user, _within(request.GET), initial=request.GET.dict()))


def _list(request: SignedIn, form: RunForm) -> HttpResponse:
    page = page_of(runs_of(request.user), as_id(request.GET.get("after")), RUNS_SHOWN, newest_first=True)
    context = {
        "form": form,
        "default": default_for(Profile.Use.PROPOSING),
        "page": page,
        "busy": any(run.job and run.job.is_changing for run in page.rows),
        "collections": collections_of(request.user),
    }
    return render(request, "inference/runs/list.html", context, status=400 if form.is_bound else 200)


@requires(Permission.PROPOSE)
def count(request: SignedIn) -> HttpResponse:
    form = RunForm(request.user, _within(request.GET), request.GET)
    count = form.count() if form.is_valid() else None
    context = {
        "count": count,
        "most": MOST_COUNTED,
        "estimate": count and form.estimate(min(count, MOST_COUNTED)),
    }
    return render(request, "inference/runs/count.html", context)


@requires(Permission.PROPOSE)
@require_POST
def start(request: SignedIn) -> HttpResponse:
    form = RunForm(request.user, _within(request.POST), request.POST)
    if form.is_valid():
        try:
            return redirect("run", form.start().pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return _list(request, form)


@requires(Permission.IMPORT)
@require_POST
def upload(request: SignedIn) -> HttpResponse:
    given = cleaned(UploadForm(request.POST, request.FILES))
    collection = find_collection(request.user, given["collection"])
    arrival = import_run(keep_upload(given["proposals"], []).path, collection, given["name"], request.user)
    if arrival.rejected:
        shown = " ".join(map(translated, arrival.rejected[:10]))[:1450]
        messages.warning(
            request,
            Message(
                "%(count)s lines were rejected. The first: %(lines)s",
                count=len(arrival.rejected),
                lines=shown,
            ),
        )
    return redirect("run", arrival.run.pk)


@requires(Permission.VIEW)
def one_run(request: SignedIn, pk: int) -> HttpResponse:
    if answering_runs(request.user).filter(pk=pk).exists():
        return redirect("scoring:answers", pk)
    run = get_object_or_404(runs_of(request.user), pk=pk)
    judging = run.judgings.select_related("job").order_by("pk").last()
    jobs = [job for job in (run.job, judging and judging.job) if job]
    busy = any(job.is_changing for job in jobs)  # before anything is counted, or the last counts may be old
    failed, reasons = failed_objects(request.user, run, as_id(request.GET.get("after")), FAILURES_SHOWN)
    context = {
        "run": run,
        "controls": RunControls(run, request.user),
        "selection": describe(run.selection),
        "prompts": [
            (field.label, run.prompts[name]) for name, field in FIELDS.items() if name in run.prompts
        ],
        "failures": [
            (obj, {why: joined(fields, ", ") for why, fields in reasons[obj.pk].items()})
            for obj in failed.rows
        ],
        "more_failures": failed.after,
        "judging": judging,
        "busy": busy,
        "judge_failures": failure_causes(run, request.user),
        "found": findings_of(run, request.user),
        "counts": status_counts(run, request.user),
        "labels": label_counts(run, request.user),
    }
    return render(request, "inference/runs/run.html", context)


@requires(Permission.PROPOSE)
@require_POST
def judge(request: SignedIn, pk: int) -> HttpResponse:
    start_judging(get_object_or_404(runs_of(request.user), pk=pk), request.user)
    return redirect("run", pk)


@requires(Permission.PROPOSE)
@require_POST
def control(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(request.user), pk=pk)
    RunControls(run, request.user).apply(request.POST.get("action", ""))
    return redirect("run", pk)


urlpatterns = [
    path("runs/", runs, name="runs"),
    path("runs/start/", start, name="start_run"),
    path("runs/count/", count, name="count_run"),
    path("runs/upload/", upload, name="upload_run"),
    path("runs/<int:pk>/", one_run, name="run"),
    path("runs/<int:pk>/control/", control, name="control_run"),
    path("runs/<int:pk>/judge/", judge, name="judge_run"),
]
