"""Starting a batch, watching it, and the templates in use."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from curatorium.catalog.queries import collections_of, open_to
from curatorium.catalog.vqa.models import Pair
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, joined, language_name, place_name, translated
from curatorium.pairmaking import actions
from curatorium.pairmaking.counts import NO_REGION, Outcome, Stage, StageCounts, remarks
from curatorium.pairmaking.forms import AddressesForm, ClaimsForm, WikidataForm
from curatorium.pairmaking.models import Batch
from curatorium.pairmaking.templates import FOLDER, Template, read_library

SHOWN = 12


def _region(name: str) -> str:
    return NO_REGION if name == NO_REGION else place_name(name)


def _batches(request: SignedIn) -> QuerySet[Batch]:
    related = Batch.objects.select_related("collection", "selecting", "making").defer("pool")
    return open_to(request.user, related)


@requires(Permission.PROPOSE)
def start(request: SignedIn) -> HttpResponse:
    is_wikidata = request.GET.get("from") == "wikidata"
    initial = {"collection": request.GET["collection"]} if "collection" in request.GET else {}
    form, fault = None, ""
    try:
        languages = read_library().languages
    except Refused as refusal:
        fault = str(refusal)
    else:
        sent = request.POST if request.method == "POST" else None
        form = (WikidataForm if is_wikidata else ClaimsForm)(request.user, languages, sent, initial)
    if form and form.is_valid():
        try:
            return redirect("pairmaking:batch", form.start().pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    page = page_of(_batches(request), as_id(request.GET.get("after")), SHOWN, newest_first=True)
    context = {
        "form": form,
        "fault": fault,
        "is_wikidata": is_wikidata,
        "has_collections": collections_of(request.user).exists(),
        "after": page.after,
        "batches": [(one, StageCounts(one.tallies).total(Stage.REVIEW, Outcome.PASSED)) for one in page.rows],
        "addresses": actions.addresses(),
    }
    return render(request, "pairmaking/start.html", context, status=400 if request.method == "POST" else 200)


@requires(Permission.PROPOSE)
def one_batch(request: SignedIn, pk: int) -> HttpResponse:
    batch = get_object_or_404(_batches(request), pk=pk)
    counter = StageCounts(batch.tallies)
    first_objects = list(batch.counted.order_by("pk").values_list("object_id", flat=True)[:200])
    pairs = Pair.objects.filter(object__in=first_objects, source=batch.source_id, object__withheld=False)
    mismatches = batch.mismatches.select_related("object__cover")
    withheld = set(batch.collection.holdings.filter(withheld=True).values_list("external_id", flat=True))
    names = {code: language_name(code) for code in batch.plan.languages}
    context = {
        "batch": batch,
        "controls": actions.BatchControls(batch, request.user),
        "withheld_examples": {one for one in counter.examples.values() if one.partition(": ")[0] in withheld},
        "languages": joined(names.values(), ", "),
        "stages": [
            (one, [(names.get(key) or _region(key), n) for key, n in one.groups.items()])
            for one in counter.report()
        ],
        "made": counter.total(Stage.REVIEW, Outcome.PASSED),
        "remarks": remarks(counter),
        "pairs": list(pairs.select_related("object").defer("object__raw").order_by("pk")[:120])[::11],
        "mismatches": page_of(mismatches, as_id(request.GET.get("after")), SHOWN),
    }
    return render(request, "pairmaking/batch.html", context)


@requires(Permission.PROPOSE)
@require_POST
def control(request: SignedIn, pk: int) -> HttpResponse:
    batch = get_object_or_404(_batches(request), pk=pk)
    usual = "resume" if "resume" in request.POST else "pause"
    actions.BatchControls(batch, request.user).apply(request.POST.get("action", usual))
    return redirect("pairmaking:batch", pk)


@requires(Permission.PROPOSE)
def templates(request: SignedIn) -> HttpResponse:
    library = read_library()
    languages = []
    for code, counts in library.counts().items():
        rows: dict[tuple[str, Template], list[str]] = {}
        for (language, subject, name), template in library.templates.items():
            if language == code:
                rows.setdefault((subject, template), []).append(name)
        languages.append({"code": code, "name": language_name(code), "rows": list(rows.items()), **counts})
    languages.sort(key=lambda one: translated(str(one["name"])))
    return render(request, "pairmaking/templates.html", {"languages": languages, "folder": FOLDER})


@requires(Permission.ADMINISTER)
@require_POST
def set_addresses(request: SignedIn) -> HttpResponse:
    actions.set_addresses(request.user, cleaned(AddressesForm(request.POST)))
    messages.success(request, Message("New batches will ask these addresses."))
    return redirect(f"{reverse('pairmaking:start')}?from=wikidata")
