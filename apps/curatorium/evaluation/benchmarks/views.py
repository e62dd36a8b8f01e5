from typing import Any

from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, joined, language_name, place_name, plural
from curatorium.evaluation.benchmarks import actions
from curatorium.evaluation.benchmarks.findings import label_of
from curatorium.evaluation.benchmarks.forms import FilesForm, LogForm, ProbeForm, PublishedForm
from curatorium.evaluation.benchmarks.logs import read_log
from curatorium.evaluation.benchmarks.published.intake import start_upload
from curatorium.evaluation.benchmarks.queries import FILTERS, answers_in, benchmark_runs, intakes_of
from curatorium.evaluation.benchmarks.replies import OUTCOMES
from curatorium.evaluation.benchmarks.reports import left_out_of, results_of, tables_of
from curatorium.imports.uploads import keep_upload

_REJECTIONS_SHOWN = 5


@requires(Permission.VIEW)
def all_runs(request: SignedIn, refused: Any = None) -> HttpResponse:
    forms = {str(kind.prefix): kind(request.user) for kind in (ProbeForm, PublishedForm, FilesForm, LogForm)}
    runs = benchmark_runs(request.user).defer("findings", "prompts")
    intakes = list(intakes_of(request.user).order_by("-pk")[:3])
    context = {
        **forms,
        **({refused.prefix: refused} if refused else {}),
        "page": page_of(runs, as_id(request.GET.get("after")), 20, newest_first=True),
        "intakes": intakes,
        "is_reading": any(one.record.job.is_running for one in intakes),
    }
    return render(request, "evaluation/benchmarks/list.html", context, status=400 if refused else 200)


def _submit(request: SignedIn, form: Any, act: Any) -> HttpResponse:
    """`act` gives the address to go on to."""
    if form.is_valid():
        try:
            return redirect(act(form.cleaned_data))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return all_runs(request, form)


@requires(Permission.PROPOSE)
@require_POST
def start(request: SignedIn) -> HttpResponse:
    kind = PublishedForm if request.POST.get("benchmark") == "published" else ProbeForm
    form = kind(request.user, request.POST)
    return _submit(request, form, lambda _: form.start())


@requires(Permission.IMPORT)
@require_POST
def add_files(request: SignedIn) -> HttpResponse:
    def act(given: dict[str, Any]) -> str:
        start_upload(given["sent"], given["images"], given["collection"], request.user)
        return "benchmarks:list"

    return _submit(request, FilesForm(request.user, request.POST, request.FILES), act)


@requires(Permission.IMPORT)
@require_POST
def add_log(request: SignedIn) -> HttpResponse:
    def act(given: dict[str, Any]) -> Any:
        arrival = read_log(keep_upload(given["file"]).path, given["name"], request.user)
        names, *others = [Message("“%(name)s”", name=one) for one in arrival.runs or [given["name"]]]
        for other in others:
            names = Message("%(one)s and %(other)s", one=names, other=other)
        messages.success(
            request,
            plural(
                "%(count)s new answer was read as %(names)s.",
                "%(count)s new answers were read as %(names)s.",
                arrival.created,
                names=names,
            ),
        )
        if arrival.rejected:
            first = joined(arrival.rejected[:_REJECTIONS_SHOWN])
            messages.warning(
                request,
                Message("Left out: %(count)s. %(reasons)s", count=len(arrival.rejected), reasons=first),
            )
        return arrival.benchmark_run or reverse("scoring:run", args=[arrival.runs[0].pk])

    return _submit(request, LogForm(request.user, request.POST, request.FILES), act)


@requires(Permission.VIEW)
def one_run(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(benchmark_runs(request.user), pk=pk)
    results = results_of(run)
    context = {
        "run": run,
        "job": run.current_job,
        "controls": actions.BenchmarkControls(run, request.user),
        "results": results,
        "left_out": left_out_of(run),
        "tables": tables_of(results),
        "prompts": [(label_of(run, name), run.prompts[name]) for name in run.settings],
        "failed": sum(one.overall["outcomes"]["failed"] for one in results),
        "warnings": dict.fromkeys(text for one in results for text in one.score.about.warnings),
    }
    return render(request, "evaluation/benchmarks/run.html", context)


@requires(Permission.VIEW)
def answers(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(benchmark_runs(request.user), pk=pk)
    wanted = {name: request.GET.get(name, "") for name in FILTERS}
    page = page_of(answers_in(run, wanted), as_id(request.GET.get("after")), 24)
    prefetch_related_objects(page.rows, "object__views")
    labels = {name: label_of(run, name) for name in run.settings}
    about = [place_name(wanted["country"]), language_name(wanted["language"]), wanted["kind"]]
    context = {
        "run": run,
        "page": page,
        "rows": [(one, labels[one.setting], OUTCOMES[one.outcome]) for one in page.rows],
        "wanted": wanted,
        "about": joined(about, ", "),
        "settings": labels,
        "outcomes": OUTCOMES,
    }
    return render(request, "evaluation/benchmarks/answers.html", context)


@requires(Permission.PROPOSE)
@require_POST
def change(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(benchmark_runs(request.user), pk=pk)
    try:
        actions.BenchmarkControls(run, request.user).apply(request.POST.get("change", ""))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(run)
