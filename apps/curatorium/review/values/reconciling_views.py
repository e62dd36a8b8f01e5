"""Reconciling: one value at a time, or the clear matches together."""

import uuid
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.catalog.models import Claim
from curatorium.catalog.vocabularies.matching import Match, match
from curatorium.catalog.vocabularies.queries import vocabularies_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.review import decision_core
from curatorium.review.models import Replacement
from curatorium.review.values import actions, reconciling
from curatorium.review.values.queries import Value, claims_in, examples
from curatorium.review.values.views import Scope, choices_for, scope_of
from curatorium.terms.text import storable

CANDIDATES_SHOWN, OBJECTS_SHOWN = 9, 6
# Values looked up for one page. A service takes far longer over each.
FROM_FILES, FROM_SERVICE = 300, 30


def _skipped(request: SignedIn) -> int:
    return as_id(request.GET.get("skip")) or 0


def _context(request: SignedIn, scope: Scope) -> tuple[list[Value], dict[str, Any]]:
    """The values to go through, and what both pages show."""
    vocabularies = vocabularies_of(scope.field.name)
    waiting = reconciling.waiting_values(scope.collection, scope.field.name)
    values = waiting.unmatched if request.GET.get("unmatched") else waiting.undecided
    own = Replacement.objects.filter(collection=scope.collection, field=scope.field.name)
    return values[_skipped(request) :] if vocabularies else [], choices_for(request, scope) | {
        "vocabularies": vocabularies,
        "waiting": waiting,
        "skipped": min(_skipped(request), len(values)),
        "last": decision_core.last_undoable(request.user, own.exclude(kind=Replacement.Kind.REPLACE)),
        "request_key": uuid.uuid4().hex,
    }


def _matches(scope: Scope, values: list[Value]) -> dict[str, Match]:
    texts = [value.wording for value in values]
    return match(scope.field.name, texts, objects=scope.collection.holdings.all(), outside=True)


def _save(request: SignedIn, decide: Callable[[str], Replacement], passed: int = 0) -> HttpResponse:
    """`passed` values stay undecided, and the next page starts after them."""
    query = request.GET.copy()
    try:
        replacement = decide(request.POST.get("request_key", ""))
    except Refused as refusal:
        messages.warning(request, refusal.args[0])
    else:
        actions.finish_if_small(replacement)
        messages.success(request, replacement.summary)
        query["skip"] = str(_skipped(request) + passed)
    query.pop("q", None)
    query.pop("value", None)
    query["preferred"] = "1" if "preferred" in request.POST else ""
    return redirect(f"{request.path}?{query.urlencode()}")


def _linking(request: SignedIn, scope: Scope) -> Callable[[str], Replacement]:
    tokens, takes_wording = request.POST.getlist("link"), "preferred" in request.POST
    return lambda key: reconciling.link_values(
        request.user, scope.collection, scope.field.name, tokens, takes_wording, key
    )


@requires(Permission.REVIEW)
def one_value(request: SignedIn) -> HttpResponse:
    scope = scope_of(request)
    collection, name = scope.collection, scope.field.name
    if "no_match" in request.POST:
        claims = Claim.objects.filter(object__collection=collection, field=name)
        wording = get_object_or_404(claims, pk=as_id(request.POST["no_match"]) or 0).wording
        return _save(
            request, lambda key: reconciling.note_no_match(request.user, collection, name, wording, key)
        )
    if request.method == "POST":
        return _save(request, _linking(request, scope))
    values, context = _context(request, scope)
    if values:
        # A search stays on its value, though a colleague has meanwhile changed the order.
        searched = next((one for one in values if one.claim == as_id(request.GET.get("value"))), None)
        value, typed = (
            searched or values[0],
            storable(request.GET.get("q", "")).strip()[:200] * bool(searched),
        )
        if typed:
            found = reconciling.search(collection, name, value, typed)
        else:
            found = _matches(scope, [value])[value.wording]
        holding = claims_in(collection, name).filter(wording=value.wording, authority="")
        ids = list(holding.values_list("object", flat=True)[:OBJECTS_SHOWN])
        context |= {
            "value": value,
            "typed": typed,
            "found": found,
            "offers": [
                reconciling.offer(collection, name, value, one) for one in found.candidates[:CANDIDATES_SHOWN]
            ],
            "examples": examples(ids),
        }
    return render(request, "review/values/reconcile.html", context)


@requires(Permission.REVIEW)
def clear_matches(request: SignedIn) -> HttpResponse:
    scope = scope_of(request)
    if request.method == "POST":
        passed = (as_id(request.POST.get("looked_up")) or 0) - len(request.POST.getlist("link"))
        return _save(request, _linking(request, scope), max(0, passed))
    values, context = _context(request, scope)
    window = values[: FROM_SERVICE if any(one.service for one in context["vocabularies"]) else FROM_FILES]
    found = _matches(scope, window)
    context |= {
        "offers": [
            reconciling.offer(scope.collection, scope.field.name, value, candidate)
            for value in window
            for candidate in found[value.wording].candidates
            if candidate.concept == found[value.wording].concept
        ],
        "failures": [one.failure for one in found.values() if one.failure],
        "looked_up": len(window),
        "further": context["skipped"] + len(window) if values[len(window) :] else 0,
    }
    return render(request, "review/values/clear.html", context)
