"""Bulk review: the commonest proposals, and a grid of the objects that share one."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.fields import FIELDS
from curatorium.core.errors import Refused, Stale
from curatorium.core.numbers import as_id
from curatorium.review import bulk
from curatorium.review.models import Action
from curatorium.review.pages.desk import items_asked_for
from curatorium.review.queries import last_undoable

_GROUPS_SHOWN = 40
_EXCEPTIONS = "bulk_exceptions"


def _groups(request: SignedIn) -> tuple[dict[tuple[str, str], bulk.Group], int | None]:
    after, exceptions = as_id(request.GET.get("after")), set(request.session.get(_EXCEPTIONS, ()))
    return bulk.groups_in(request.user, items_asked_for(request), after, exceptions)


def _remember_exceptions(request: SignedIn, ticked: list[int]) -> None:
    """Or they would come back, ticked, with the next grid."""
    shown = (as_id(name.removeprefix("version-")) for name in request.POST if name.startswith("version-"))
    unticked = [pk for pk in shown if pk and pk not in ticked]
    request.session[_EXCEPTIONS] = [*request.session.get(_EXCEPTIONS, ()), *unticked][-bulk.WINDOW :]


@requires(May.REVIEW)
@never_cache
def groups(request: SignedIn) -> HttpResponse:
    found, after = _groups(request)
    shared = [
        (FIELDS[field], value, group) for (field, value), group in found.items() if len(group.proposals) > 1
    ]
    shared.sort(key=lambda one: (-len(one[2].undisputed), -len(one[2].disputed)))
    context = {
        "groups": shared[:_GROUPS_SHOWN],
        "after": after,
        "window": bulk.WINDOW,
        "last": last_undoable(request.user),
    }
    return render(request, "review/groups.html", context)


@requires(May.REVIEW)
@never_cache
def grid(request: SignedIn, pk: int) -> HttpResponse:
    """The objects that have the same proposal as proposal `pk`."""
    refusal, ticked = None, [number for text in request.POST.getlist("proposal") if (number := as_id(text))]
    if request.method == "POST":
        versions = {one: as_id(request.POST.get(f"version-{one}")) or 0 for one in ticked}
        try:
            bulk.accept_together(request.user, request.POST.get("request_key", ""), versions)
            _remember_exceptions(request, ticked)
            messages.success(request, f"Accepted for {len(versions):,} object{'s' * (len(versions) > 1)}.")
            return redirect(reverse("review:groups", query=request.GET))
        except Refused as error:
            refusal = error
    example = next((row for _, row in bulk.rows_for(request.user, [pk])), None)
    ids = _groups(request)[0][example.field.name, example.proposal.value].proposals if example else []
    context = {
        "example": example,
        "cards": [
            (item.object, row, row.proposal.pk in ticked if refusal else row.safe_action == Action.ACCEPT)
            for item, row in bulk.rows_for(request.user, ids[: bulk.MOST_AT_ONCE])
        ],
        "more": max(0, len(ids) - bulk.MOST_AT_ONCE),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
    }
    status = 200 if refusal is None else 409 if isinstance(refusal, Stale) else 400
    return render(request, "review/grid.html", context, status=status)
