"""An object's page, and the changes that are made from it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.browsing.history import history_of
from curatorium.catalog import actions
from curatorium.catalog.fields import FIELDS, Field, active_fields
from curatorium.catalog.models import Claim, Note, Object
from curatorium.catalog.queries import current_claims, objects_of
from curatorium.core.errors import Refused, Stale
from curatorium.core.numbers import as_id
from curatorium.review.deciding import Action, Choice, Sheet, Statement, decide

_PARTS = ("wording", "qualifier", "citation", "authority")


@dataclass(frozen=True)
class Entry:
    field: Field
    claims: list[Claim]
    typed: list[Statement] | None  # what a refused edit held

    @property
    def form_rows(self) -> list[Statement]:
        held = [Statement.of(claim) for claim in self.claims] if self.typed is None else self.typed
        return [*held, Statement("")]


def _object(request: SignedIn, pk: int) -> Object:
    return get_object_or_404(objects_of(request.user).select_related("collection"), pk=pk)


@requires(May.VIEW)
def one_object(request: SignedIn, pk: int) -> HttpResponse:
    return _page(request, _object(request, pk))


def _page(request: SignedIn, obj: Object, refusal: Refused | None = None, editing: str = "") -> HttpResponse:
    claims = current_claims([obj.pk])[obj.pk]
    context: dict[str, Any] = {
        "object": obj,
        "entries": [
            Entry(field, claims[field.name], _typed(request.POST) if field.name == editing else None)
            for field in active_fields()
        ],
        "items": obj.items.select_related("run").order_by("-pk")[:10],
        "comments": obj.notes.filter(kind=Note.Kind.COMMENT).select_related("user").order_by("pk"),
        "history": history_of(obj),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
        "editing": editing,
    }
    status = 200 if refusal is None else 409 if isinstance(refusal, Stale) else 400
    return render(request, "site/object.html", context, status=status)


def _typed(form: QueryDict) -> list[Statement]:
    """A row without a wording is a value taken away."""
    rows = zip(*(form.getlist(part) for part in _PARTS), strict=False)
    return [
        Statement(*(text.replace("\r\n", "\n").strip() for text in row)) for row in rows if row[0].strip()
    ]


def _with_hidden_parts(typed: Statement, claims: Sequence[Claim]) -> Statement:
    """An unchanged wording keeps what the form does not show: its language, role and years."""
    for held in map(Statement.of, claims):
        if held.wording.replace("\r\n", "\n") == typed.wording:
            return replace(
                held, qualifier=typed.qualifier, citation=typed.citation, authority=typed.authority
            )
    # The qualifier was read from the old wording, so it goes when the new one has dropped it.
    if typed.qualifier in {claim.qualifier for claim in claims} and typed.qualifier not in typed.wording:
        return replace(typed, qualifier="")
    return typed


def _set_field(request: SignedIn, obj: Object, field: str, statements: list[Statement]) -> HttpResponse:
    sheet = Sheet(
        obj.pk,
        as_id(request.POST.get("version")) or 0,
        [Choice(field, Action.CORRECT, statements=statements)],
    )
    decide(request.user, request.POST.get("request_key", ""), [sheet])
    messages.success(
        request, f"The {FIELDS[field].label.lower()} is saved. Its earlier values are in the history."
    )
    return redirect("object", obj.pk)


@requires(May.REVIEW)
@require_POST
def edit(request: SignedIn, pk: int, field: str) -> HttpResponse:
    obj = _object(request, pk)
    if field not in FIELDS:
        raise Http404
    claims = current_claims([pk])[pk][field]
    try:
        return _set_field(
            request, obj, field, [_with_hidden_parts(one, claims) for one in _typed(request.POST)]
        )
    except Refused as refusal:
        return _page(request, _object(request, pk), refusal, editing=field)


@requires(May.REVIEW)
@require_POST
def restore(request: SignedIn, pk: int) -> HttpResponse:
    obj = _object(request, pk)
    claims = list(
        obj.claims.filter(pk__in=[as_id(one) or 0 for one in request.POST.get("claims", "").split()])
    )
    if len({claim.field for claim in claims}) != 1:
        raise Refused("Those are not the earlier values of one of this object's fields.")
    return _set_field(request, obj, claims[0].field, [Statement.of(claim) for claim in claims])


@requires(May.ANNOTATE)
@require_POST
def comment(request: SignedIn, pk: int) -> HttpResponse:
    actions.comment(request.user, _object(request, pk), request.POST.get("comment", ""))
    messages.success(request, "Your comment is saved.")
    return redirect(reverse("object", args=[pk], fragment="comments"))


@requires(May.REVIEW)
@require_POST
def withhold(request: SignedIn, pk: int) -> HttpResponse:
    if "release" in request.POST:
        actions.release(request.user, _object(request, pk))
    else:
        actions.withhold(request.user, _object(request, pk), request.POST.get("reason", ""))
    return redirect("object", pk)


urlpatterns = [
    path("objects/<int:pk>/", one_object, name="object"),
    path("objects/<int:pk>/edit/<slug:field>/", edit, name="edit_field"),
    path("objects/<int:pk>/restore/", restore, name="restore_field"),
    path("objects/<int:pk>/comment/", comment, name="comment"),
    path("objects/<int:pk>/withhold/", withhold, name="withhold"),
]
