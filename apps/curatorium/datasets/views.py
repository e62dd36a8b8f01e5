"""The pages of exports and snapshots."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.translation import Message
from curatorium.datasets.actions import select, select_snapshot, start_export
from curatorium.datasets.forms import ExportForm, FreezeForm, RecipeForm, SnapshotForm
from curatorium.datasets.models import Comparison, Preview
from curatorium.datasets.queries import download_of, exports_of, offered
from curatorium.datasets.recipes import Recipe
from curatorium.datasets.snapshots import actions
from curatorium.datasets.snapshots.balance import balance
from curatorium.datasets.snapshots.comparison import DIFFERENCES, side_by_side
from curatorium.datasets.snapshots.queries import frozen_snapshots, snapshots_of, withheld_in
from curatorium.datasets.withheld import withheld_objects
from curatorium.datasets.writers import FORMATS, TRAINING_FORMATS
from curatorium.inference.proposals.queries import answering_runs, find_run, runs_of
from curatorium.review.browsing.selection import Selected


@requires(Permission.EXPORT)
def exports(request: SignedIn) -> HttpResponse:
    user = request.user
    if request.method == "POST":
        given = cleaned(ExportForm(request.POST))
        format, query = given["format"], given["within"]
        run = find_run(user, given["run"]) if given["run"] and format == "proposals" else None
        collection = find_collection(user, given["collection"])
        start_export(select(collection, format, run, given["imported"], query, given["repeat"]), format, user)
        kept = {name: request.POST[name] for name in given if given[name]}  # for the next export
        return redirect(reverse("datasets:exports", query=kept))
    recent = offered(exports_of(user)[:20])
    within = Selected(request.GET.get("within", ""))
    context = {
        "within": within,
        "collections": within.collections_of(user),
        "formats": FORMATS,
        "runs": (runs_of(user) | answering_runs(user)).select_related("collection").order_by("-pk")[:50],
        "exports": recent,
        "busy": any(one.export.job.is_running for one in recent),
    }
    return render(request, "datasets/exports.html", context)


@requires(Permission.EXPORT)
def download(request: SignedIn, pk: int) -> HttpResponseBase:
    return download_of(get_object_or_404(exports_of(request.user), pk=pk), request.user)


def _counts(summary: dict[str, Any] | None) -> dict[str, Any]:
    return {"summary": summary, "balance": balance(summary)} if summary else {}


@requires(Permission.EXPORT)
def snapshots(request: SignedIn) -> HttpResponse:
    recent = snapshots_of(request.user).select_related("job__started_by").order_by("-pk")[:100]
    return render(request, "datasets/snapshots.html", {"snapshots": recent})


@requires(Permission.EXPORT)
def new(request: SignedIn) -> HttpResponse:
    """Only a recipe that has been counted can be frozen."""
    user, posted, refusal = request.user, request.POST, ""
    previews = Preview.objects.filter(job__started_by=user).select_related("job")
    preview = previews.last() if posted or "counted" in request.GET else None
    initial = (
        RecipeForm.initial_for(Recipe(**preview.recipe))
        if preview
        else {"within": request.GET.get("within", "")}
    )
    form = RecipeForm(user, posted if posted and "freeze" not in posted else None, initial=initial)
    try:
        if form.is_valid():
            actions.start_preview(form.recipe(), user)
            return redirect(f"{request.path}?counted")
        if "freeze" in posted:
            given = cleaned(FreezeForm(posted))
            if not (preview and str(preview.pk) == given["preview"]):
                raise Refused(
                    Message(
                        "You have counted something else since, so nothing was frozen. This is that count."
                    )
                )
            frozen = actions.start_snapshot(given["name"], Recipe(**preview.recipe), user)
            return redirect("datasets:snapshot", frozen.pk)
    except Refused as error:
        refusal = str(error)
    form.offer_filters((preview and preview.summary) or {})
    context = {
        "form": form,
        "within": Selected(form["within"].value() or ""),
        "preview": preview,
        "refusal": refusal,
        **_counts(preview.summary if preview else None),
    }
    return render(request, "datasets/new_snapshot.html", context, status=400 if posted else 200)


@requires(Permission.EXPORT)
def snapshot(request: SignedIn, pk: int) -> HttpResponse:
    user, given = request.user, cleaned(SnapshotForm(request.POST))
    found = get_object_or_404(snapshots_of(user).select_related("job__started_by", "parent"), pk=pk)
    if "copy" in request.POST:
        return redirect("datasets:snapshot", actions.start_copy(found, given["copy"], user).pk)
    if request.method == "POST":
        start_export(select_snapshot(found, given["format"]), given["format"], user)
        return redirect("datasets:snapshot", pk)
    exports = offered(exports_of(user).filter(snapshot=found)[:6])
    context = {
        "snapshot": found,
        "terms": Recipe(**found.recipe).terms,
        "withheld": withheld_in(found) if found.digest else [],
        "formats": TRAINING_FORMATS,
        "exports": exports,
        "busy": any(one.export.job.is_running for one in exports),
        "others": frozen_snapshots(user).exclude(pk=pk).only("name")[:100],
        **_counts(found.summary),
    }
    return render(request, "datasets/snapshot.html", context)


@requires(Permission.EXPORT)
def compare(request: SignedIn, pk: int) -> HttpResponse:
    if request.method != "POST":
        return redirect("datasets:snapshot", pk)
    frozen, other = frozen_snapshots(request.user), cleaned(SnapshotForm(request.POST))["other"]
    this = get_object_or_404(frozen, pk=pk)
    that = get_object_or_404(frozen, pk=as_id(other) or 0)
    old, new = sorted((this, that), key=lambda one: one.pk)
    return redirect("datasets:comparison", actions.start_comparison(old, new, request.user).pk)


@requires(Permission.EXPORT)
def comparison(request: SignedIn, pk: int) -> HttpResponse:
    mine = snapshots_of(request.user)
    found = get_object_or_404(
        Comparison.objects.select_related("old", "new", "job"), pk=pk, old__in=mine, new__in=mine
    )
    result = found.result or {"counts": {}, "examples": []}
    differences = [
        (label, result["counts"].get(kind), [one for one in result["examples"] if one["kind"] == kind])
        for kind, label in DIFFERENCES.items()
    ]
    context = {"comparison": found, "differences": differences, "sides": side_by_side(found.old, found.new)}
    context["withheld"] = {obj.pk for obj in withheld_objects()}
    return render(request, "datasets/comparison.html", context)
