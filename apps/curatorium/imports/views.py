"""The list of imports, and one import's page with what can be done from it."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curatorium.catalog.queries import open_to
from curatorium.core.accounts import audit
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.jobs.models import Job
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, number
from curatorium.imports import actions, harvesting, met_sample, rejected_rows, uploads, web_images
from curatorium.imports.forms import HarvestForm
from curatorium.imports.models import Import, Problem, Upload, WebImage
from curatorium.imports.readers import all_targets

SHOWN = 25
COUNTED_TO = 10_000


def _imports(request: SignedIn) -> QuerySet[Import]:
    related = ("collection", "source__user", "job", "fetching", "withdrawal")
    return open_to(request.user, Import.objects.select_related(*related))


@requires(Permission.IMPORT)
def imports(request: SignedIn) -> HttpResponse:
    uploads.sweep()
    context = {
        "page": page_of(_imports(request), as_id(request.GET.get("after")), 20, newest_first=True),
        "unconfirmed": Upload.objects.filter(user=request.user, started=None)
        .exclude(name="")
        .order_by("-pk"),
        "may_administer": Permission.ADMINISTER in request.user.may,
    }
    return render(request, "imports/imports.html", context)


@requires(Permission.IMPORT)
def one_import(request: SignedIn, pk: int) -> HttpResponse:
    record = get_object_or_404(_imports(request), pk=pk)
    failed = record.web_images.filter(state=WebImage.State.FAILED)
    context = {
        "import": record,
        "controls": actions.ImportControls(record, request.user),
        "busy": any(job and job.is_running for job in (record.job, record.fetching, record.withdrawal)),
        "problems": {
            kind: page_of(record.problems.filter(kind=kind), as_id(request.GET.get(kind)), SHOWN)
            for kind in Problem.Kind.values
        },
        "unmatched": record.problems.filter(kind=Problem.Kind.UNMATCHED).count(),
        "failures": page_of(failed.select_related("object"), as_id(request.GET.get("failed")), SHOWN),
        "web_images": {
            state: _about(record.web_images.filter(state=state)) for state in WebImage.State.values
        },
        "withheld": record.entries.filter(object__withheld=True).values("object").distinct().count(),
        "mapping": [
            (label, record.mapping[name]) for name, label in all_targets().items() if name in record.mapping
        ],
        "unmapped": record.unused,
        "may_administer": Permission.ADMINISTER in request.user.may,
    }
    return render(request, "imports/import.html", context)


def _about(rows: QuerySet[Any]) -> str:
    count = rows[: COUNTED_TO + 1].count()
    return (
        Message("over %(count)s", count=COUNTED_TO) if count > COUNTED_TO else number(count) if count else ""
    )


@requires(Permission.IMPORT)
@require_POST
def act(request: SignedIn, pk: int) -> HttpResponse:
    record = get_object_or_404(_imports(request), pk=pk)
    actions.ImportControls(record, request.user).apply(request.POST.get("do", "").replace(" ", "_"))
    return redirect("ingest:import", pk)


@requires(Permission.IMPORT)
def rejected(request: SignedIn, pk: int) -> StreamingHttpResponse:
    record = get_object_or_404(_imports(request), pk=pk)
    kind, suffix = ("text/csv", "csv") if rejected_rows.is_table(record) else ("application/jsonl", "jsonl")
    name = f"rejected-from-import-{pk}.{suffix}"
    audit.record(audit.Event.EXPORT, request.user, Message("Downloaded %(file)s.", file=name))
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(
        rejected_rows.lines(record), content_type=f"{kind}; charset=utf-8", headers=headers
    )


@requires(Permission.ADMINISTER)
def hosts(request: SignedIn) -> HttpResponse:
    error, text = "", request.POST.get("hosts", "\n".join(web_images.allowed_hosts()))
    if "hosts" in request.POST:
        try:
            web_images.allow_hosts(request.user, text.splitlines())
        except Refused as refusal:
            error = str(refusal)
        else:
            messages.success(
                request, Message("Saved. Images that failed can now be tried again from their import.")
            )
            return redirect("ingest:hosts")
    return render(
        request, "imports/hosts.html", {"hosts": text, "error": error}, status=400 if error else 200
    )


@requires(Permission.IMPORT)
@require_POST
def start_sample(request: SignedIn) -> HttpResponse:
    return redirect(
        "ingest:sample", met_sample.start_sample(request.POST.get("collection", ""), request.user).pk
    )


@requires(Permission.IMPORT)
def sample(request: SignedIn, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind=met_sample.KIND, started_by=request.user)
    if "import" not in job.params:
        return render(request, "imports/sample.html", {"job": job})
    return _leave(request, redirect("ingest:import", job.params["import"]))


@requires(Permission.IMPORT)
@require_POST
def start_harvest(request: SignedIn) -> HttpResponse:
    address = cleaned(HarvestForm(request.POST))["address"]
    return redirect("ingest:harvest", harvesting.start_harvest(address, request.user).pk)


@requires(Permission.IMPORT)
def harvest(request: SignedIn, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind=harvesting.KIND, started_by=request.user)
    if "upload" not in job.params:
        return render(request, "imports/harvest.html", {"job": job})
    return _leave(request, redirect("ingest:upload", job.params["upload"]))


def _leave(request: SignedIn, to: HttpResponse) -> HttpResponse:
    """A page that is polling goes there whole."""
    return HttpResponse(headers={"HX-Redirect": to["Location"]}) if request.headers.get("HX-Request") else to
