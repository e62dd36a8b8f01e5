from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.queries import collections_of, open_to
from curatorium.core.errors import Refused
from curatorium.ingest.actions import start_import
from curatorium.ingest.models import Import
from curatorium.ingest.opening import unpacked
from curatorium.ingest.uploads import keep_upload

PROBLEMS_SHOWN = 200


def _imports(request: SignedIn) -> QuerySet[Import]:
    return open_to(request.user, Import.objects.select_related("collection", "source", "job"))


@requires(May.IMPORT)
def imports(request: SignedIn) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            return redirect("ingest:import", _upload(request).pk)
        except Refused as refusal:
            error = str(refusal)
    context = {
        "error": error,
        "collections": collections_of(request.user),
        "imports": _imports(request).order_by("-pk")[:20],
    }
    return render(request, "ingest/imports.html", context, status=400 if error else 200)


def _upload(request: SignedIn) -> Import:
    table = request.FILES.get("table")
    if table is None:
        raise Refused("Choose the file that holds your records.")
    material = keep_upload(table, request.FILES.getlist("images"))
    with unpacked(material) as opened:
        opened.read()
    return start_import(material, material.path.name, request.POST.get("collection", ""), request.user)


@requires(May.IMPORT)
def one_import(request: SignedIn, pk: int) -> HttpResponse:
    record = get_object_or_404(_imports(request), pk=pk)
    return render(
        request, "ingest/import.html", {"import": record, "problems": record.problems.all()[:PROBLEMS_SHOWN]}
    )
