from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.datasets.actions import select, start_export
from curatorium.datasets.queries import download_of, exports_of, offered
from curatorium.datasets.writers import FORMATS
from curatorium.inference.proposals.queries import find_run, runs_of
from curatorium.review.browsing.selection import Selected

_CHOICES = ("collection", "within", "format", "imported", "run")  # the form keeps them for the next export


@requires(Permission.EXPORT)
def exports(request: SignedIn) -> HttpResponse:
    user, form = request.user, request.POST
    if request.method == "POST":
        format = form.get("format", "")
        run = find_run(user, name) if (name := form.get("run")) and format == "proposals" else None
        collection, within = (
            find_collection(user, form.get("collection", "")),
            Selected(form.get("within", "")),
        )
        selection = select(collection, format, run, "imported" in form, str(within))
        start_export(selection, format, user)
        return redirect(
            reverse("datasets:exports", query={name: form[name] for name in _CHOICES if form.get(name)})
        )
    recent = offered(exports_of(user)[:20])
    within = Selected(request.GET.get("within", ""))
    context = {
        "within": within,
        "collections": within.collections_of(user),
        "formats": FORMATS,
        "runs": runs_of(user).select_related("collection").order_by("-pk")[:50],
        "exports": recent,
        "busy": any(one.export.job.is_running for one in recent),
    }
    return render(request, "datasets/exports.html", context)


@requires(Permission.EXPORT)
def download(request: SignedIn, pk: int) -> HttpResponseBase:
    return download_of(get_object_or_404(exports_of(request.user), pk=pk))
