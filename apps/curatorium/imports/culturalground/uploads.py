"""Pairs that come through the upload page."""

from dataclasses import dataclass, replace
from itertools import islice

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from curatorium.catalog.queries import collections_of
from curatorium.catalog.vqa.models import Pair
from curatorium.core.accounts.access import SignedIn
from curatorium.core.errors import Refused
from curatorium.core.numbers import as_id
from curatorium.core.storage import share
from curatorium.imports.culturalground.forms import Row
from curatorium.imports.culturalground.importing import start_pair_import
from curatorium.imports.culturalground.plans import Choice, Plan, Reading
from curatorium.imports.models import Import, Upload
from curatorium.imports.records import Rejected
from curatorium.terms.text import storable

RECORDS_READ, SHOWN = 500, 6


@dataclass(frozen=True)
class Sample:
    pairs: list[Pair]  # unsaved
    rejected: list[Rejected]


def look_over_pairs(request: SignedIn, upload: Upload, plan: Plan, confirmed: bool) -> HttpResponse:
    error = ""
    if confirmed:
        try:
            return redirect("ingest:import", _confirm(request, upload, plan).pk)
        except Refused as refusal:
            error = str(refusal)
    context = {
        "upload": upload,
        "plan": plan,
        "sample": _sample(plan),
        "error": error,
        "collections": collections_of(request.user),
    }
    return render(request, "review/workbench/upload.html", context, status=400 if error else 200)


@transaction.atomic
def _confirm(request: SignedIn, upload: Upload, plan: Plan) -> Import:
    """Confirming twice gives the same import."""
    form, locked = request.POST, Upload.objects.select_for_update().get(pk=upload.pk)
    limit = as_id(form.get("limit"))
    if form.get("limit") and not (limit and limit < 2**31):
        raise Refused("The most pairs to take is a whole number above 0.")
    if locked.started is None:
        share(upload.folder)
        plan = replace(plan, choice=Choice.typed(form.getlist("country"), form.getlist("language"), limit))
        locked.collection = storable(form.get("collection", ""))
        locked.started = start_pair_import(plan, upload.name, locked.collection, request.user)
        locked.save(update_fields=["collection", "started"])
    return locked.started


def _sample(plan: Plan) -> Sample:
    first = list(islice(Reading(plan), RECORDS_READ))
    rows = [one for one in first if isinstance(one, Row)][:SHOWN]
    pairs = [Pair(language=row.language, kind=row.kind, **row.wording.as_columns()) for row in rows]
    return Sample(pairs, [one for one in first if isinstance(one, Rejected)][:SHOWN])
