"""An object's page, and the changes that are made from it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import get_language
from django.views.decorators.http import require_POST

from curatorium.catalog import actions
from curatorium.catalog.fields import FIELDS, TITLE, Field
from curatorium.catalog.holds import holds_on
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import (
    comments_of,
    communities_of,
    current_claims,
    objects_of,
    open_to,
    shown_fields,
)
from curatorium.catalog.value_languages import reader_first
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import SUGGESTION_TASK
from curatorium.review.browsing.history import history_of
from curatorium.review.communities.queries import outcomes, suggestions_of
from curatorium.review.decisions import Action, Choice, Sheet, Statement, decide
from curatorium.review.forms import NoteForm, ValuesForm, status_of
from curatorium.review.statements import edited
from curatorium.terms.languages import UNDETERMINED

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

    @property
    def seen(self) -> str:
        return _ids(self.claims)


def _ids(claims: Sequence[Claim]) -> str:
    return " ".join(str(claim.pk) for claim in claims)


def _object(request: SignedIn, pk: int) -> Object:
    return get_object_or_404(objects_of(request.user).select_related("collection"), pk=pk)


@requires(Permission.VIEW)
def one_object(request: SignedIn, pk: int) -> HttpResponse:
    return _page(request, _object(request, pk))


def _page(request: SignedIn, obj: Object, refusal: Refused | None = None, editing: str = "") -> HttpResponse:
    claims = current_claims([obj.pk])[obj.pk]
    typed = [one for one in _typed(request.POST) if one.wording]
    titles = [claim for claim in claims[TITLE.name] if not claim.machine_made]
    title = next(iter(reader_first(titles, get_language())), None)
    context: dict[str, Any] = {
        "object": obj,
        "title": title,
        "heading": title.wording if title and title != titles[0] else obj,
        "entries": [
            Entry(field, claims[field.name], typed if field.name == editing else None)
            for field in shown_fields()
        ],
        "items": open_to(
            request.user, obj.items.exclude(run__task=SUGGESTION_TASK).select_related("run")
        ).order_by("-pk")[:10],
        "comments": comments_of(request.user).filter(object=obj),
        "communities": communities_of(obj),
        "outcomes": outcomes(suggestions_of(request.user).filter(object=obj).order_by("-pk")),
        "holds": (holds := holds_on(obj, request.user).filter(lifted=None) if obj.withheld else ()),
        "is_held_by_community": any(hold.withholding.community for hold in holds),
        "history": history_of(obj, request.user),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
        "editing": editing,
    }
    return render(request, "site/object.html", context, status=status_of(refusal))


def _typed(form: QueryDict) -> list[Statement]:
    given = cleaned(ValuesForm(form))
    languages = chain(given["language"], repeat(""))
    rows = zip(*(given[part] for part in _PARTS), languages, strict=False)
    return [Statement(*(text.replace("\r\n", "\n").strip() for text in row)) for row in rows]


def _meant(rows: Sequence[Statement], claims: Sequence[Claim]) -> list[Statement]:
    """The form has a row for each claim, and a new one. A row without a wording is a value taken away."""
    by_wording = {tuple(claim.wording.split()): claim for claim in claims}
    return [
        edited(claim, row) if (claim := by_wording.get(tuple(row.wording.split()), shown)) else row
        for row, shown in zip(rows, chain(claims, repeat(None)), strict=False)
        if row.wording
    ]


def _set_field(request: SignedIn, obj: Object, claims: Sequence[Claim], choice: Choice) -> HttpResponse:
    """`claims` are the field's, read after `obj`. Changes to the object's other fields are no conflict."""
    given, field = cleaned(ValuesForm(request.POST)), choice.field
    version = obj.version if "seen" in request.POST and given["seen"] == _ids(claims) else given["version"]
    decide(request.user, given["request_key"], [Sheet(obj.pk, version, [choice])], request.POST)
    messages.success(
        request,
        Message(
            "The %(field)s is saved. Its earlier values are in the history.",
            field=FIELDS[field].label.lower(),
        ),
    )
    return redirect("object", obj.pk)


@requires(Permission.REVIEW)
@require_POST
def edit(request: SignedIn, pk: int, field: str) -> HttpResponse:
    obj = _object(request, pk)
    if field not in FIELDS:
        raise Http404
    claims = current_claims([pk])[pk][field]
    try:
        said = _meant(_typed(request.POST), claims)
        if "language" in request.POST:  # then an empty box takes the language away
            spoken = {claim.wording for claim in claims if claim.language}
            said = [
                replace(one, language=one.language or UNDETERMINED * (one.wording in spoken)) for one in said
            ]
        return _set_field(request, obj, claims, Choice(field, Action.CORRECT, statements=said))
    except Refused as refusal:
        return _page(request, _object(request, pk), refusal, editing=field)


@requires(Permission.REVIEW)
@require_POST
def restore(request: SignedIn, pk: int) -> HttpResponse:
    obj, given = _object(request, pk), cleaned(ValuesForm(request.POST))
    ids = [as_id(one) or 0 for one in given["claims"].split()]
    found = obj.claims.in_bulk(ids)
    names = {claim.field for claim in found.values()} or {given["field"]}
    if len(found) != len(ids) or len(names) != 1 or (name := names.pop()) not in FIELDS:
        raise Refused(Message("Those are not the earlier values of one of this object's fields."))
    earlier = [found[one] for one in ids]
    choice = Choice(name, Action.CORRECT, statements=[*map(Statement.of, earlier)], restores=earlier)
    return _set_field(request, obj, current_claims([pk])[pk][name], choice)


@requires(Permission.ANNOTATE)
@require_POST
def comment(request: SignedIn, pk: int) -> HttpResponse:
    obj, given = _object(request, pk), cleaned(NoteForm(request.POST))
    community = get_object_or_404(communities_of(obj), pk=given["community"]) if given["community"] else None
    actions.comment(request.user, obj, given["comment"], community)
    messages.success(request, Message("Your comment is saved."))
    return redirect(reverse("object", args=[pk], fragment="comments"))


@requires(Permission.REVIEW)
@require_POST
def withhold(request: SignedIn, pk: int) -> HttpResponse:
    given = cleaned(NoteForm(request.POST))
    if given["release"]:
        if why_not := actions.release(request.user, _object(request, pk), given["reason"]):
            messages.warning(request, why_not)
    elif others := actions.withhold(request.user, _object(request, pk), given["reason"]):
        messages.warning(
            request,
            Message("Other objects with the same photograph are withheld with it: %(count)s.", count=others),
        )
    return redirect("object", pk)


urlpatterns = [
    path("objects/<int:pk>/", one_object, name="object"),
    path("objects/<int:pk>/edit/<slug:field>/", edit, name="edit_field"),
    path("objects/<int:pk>/restore/", restore, name="restore_field"),
    path("objects/<int:pk>/comment/", comment, name="comment"),
    path("objects/<int:pk>/withhold/", withhold, name="withhold"),
]
