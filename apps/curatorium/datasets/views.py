from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.browsing.selecting import Selected
from curatorium.catalog.queries import find_collection, open_to
from curatorium.datasets.actions import select, start_export
from curatorium.datasets.models import Export
from curatorium.datasets.writers import FORMATS
from curatorium.proposals.queries import find_run, runs_of


def _exports(request: SignedIn) -> QuerySet[Export]:
    return open_to(request.user, Export.objects.select_related("collection", "job", "run"))


@requires(May.EXPORT)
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
        return redirect("datasets:exports")
    recent = list(_exports(request).order_by("-pk")[:20])
    within = Selected(request.GET.get("within", ""))
    context = {
        "within": within,
        "collections": within.collections_of(user),
        "formats": FORMATS,
        "runs": runs_of(user).order_by("-pk")[:50],
        "exports": recent,
        "busy": any(export.job.is_running for export in recent),
    }
    return render(request, "datasets/exports.html", context)


@requires(May.EXPORT)
def download(request: SignedIn, pk: int) -> HttpResponseBase:
    export = get_object_or_404(_exports(request), pk=pk, rows__isnull=False)
    if not export.path.is_file():
        raise Http404
    name = f"{slugify(export.collection.name) or 'collection'}-{export.format}-{export.pk}{export.suffix}"
    return FileResponse(export.path.open("rb"), as_attachment=True, filename=name)
