"""Bulk review: the commonest proposals, and a grid of the objects that share one."""

import uuid
from collections.abc import Container

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Object
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.translation import plural
from curatorium.review import bulk
from curatorium.review.decision_core import KeyReused
from curatorium.review.forms import GridForm, QueueForm, status_of
from curatorium.review.models import Action, Submission
from curatorium.review.pages.desk import items_asked_for
from curatorium.review.pages.undo import forget_refused_undos, undoable
from curatorium.review.queries import not_undone
from curatorium.review.rows import FieldRow

_GROUPS_SHOWN = 40
_EXCEPTIONS = "bulk_unticked"


def _exceptions(request: SignedIn) -> list[list[int]]:
    """The proposals that this person has unticked, each with the submission that it was left out of."""
    return request.session.get(_EXCEPTIONS, [])


def _left_out(request: SignedIn) -> set[int]:
    """Undoing a grid brings its exceptions back with the rest."""
    made = Submission.objects.filter(not_undone("pk"), pk__in={by for _, by in _exceptions(request)})
    standing = set(made.values_list("pk", flat=True))
    return {pk for pk, by in _exceptions(request) if by in standing}


def _groups(
    request: SignedIn, but: Container[int] = ()
) -> tuple[dict[tuple[str, str], bulk.Group], int | None]:
    return bulk.groups_in(
        request.user, items_asked_for(request), cleaned(QueueForm(request.GET))["after"], but
    )


def _remember_exceptions(request: SignedIn, ticked: list[int], submission: Submission) -> None:
    """Or they would come back, ticked, with the next grid."""
    shown = (as_id(name.removeprefix("version-")) for name in request.POST if name.startswith("version-"))
    unticked = [[pk, submission.pk] for pk in shown if pk and pk not in ticked]
    others = [one for one in _exceptions(request) if f"version-{one[0]}" not in request.POST]
    request.session[_EXCEPTIONS] = [*others, *unticked][-bulk.WINDOW :]


@requires(Permission.REVIEW)
@never_cache
def groups(request: SignedIn) -> HttpResponse:
    found, after = _groups(request, but=_left_out(request))
    shared = [
        (FIELDS[field], value, group) for (field, value), group in found.items() if len(group.proposals) > 1
    ]
    shared.sort(key=lambda one: (-len(one[2].undisputed), -len(one[2].disputed)))
    context = {
        "groups": shared[:_GROUPS_SHOWN],
        "after": after,
        "window": bulk.WINDOW,
        "last": undoable(request),
    }
    return render(request, "review/groups.html", context)


@requires(Permission.REVIEW)
@never_cache
def grid(request: SignedIn, pk: int) -> HttpResponse:
    """The objects that have the same proposal as proposal `pk`."""
    form, given, refusal = request.POST, cleaned(GridForm(request.POST)), None
    ticked = given["proposal"]
    if request.method == "POST":
        versions = {one: as_id(form.get(f"version-{one}")) or 0 for one in ticked}
        try:
            made = bulk.accept_together(request.user, given["request_key"], versions, form)
            _remember_exceptions(request, ticked, made)
            forget_refused_undos(request)
            messages.success(
                request,
                plural("Accepted for %(count)s object.", "Accepted for %(count)s objects.", len(versions)),
            )
            return redirect(reverse("review:groups", query=request.GET))
        except Refused as error:
            refusal = error
    example = next((row for _, row in bulk.rows_for(request.user, [pk])), None)
    ids = _groups(request)[0][example.field.name, example.proposal.value].proposals if example else []
    unticked = {one for one, _ in _exceptions(request)}
    # After a refusal, those that were on the page stay on it. Earlier exceptions come last.
    ids = sorted(ids, key=lambda one: (f"version-{one}" not in form, one in unticked and not refusal))
    rows = bulk.rows_for(request.user, ids[: bulk.MOST_AT_ONCE], form)
    changed = {row.proposal.pk for item, row in rows if _has_changed(form, item.object, row)}
    if refusal:  # a tick was given to the object as it was shown, so it does not outlive a change
        ticks = set(ticked) - changed
    else:
        ticks = {row.proposal.pk for _, row in rows if row.safe_action == Action.ACCEPT}
        ticks -= unticked
    rows.sort(key=lambda one: one[1].proposal.pk not in changed)
    context = {
        "example": example,
        "cards": [(item.object, row, row.proposal.pk in ticks) for item, row in rows],
        "changed": changed,
        "more": max(0, len(ids) - bulk.MOST_AT_ONCE),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
        "last": undoable(request) if isinstance(refusal, KeyReused) else None,  # to take a tick back
    }
    return render(request, "review/grid.html", context, status=status_of(refusal))


def _has_changed(form: QueryDict, obj: Object, row: FieldRow) -> bool:
    version = form.get(f"version-{row.proposal.pk}")
    return version is not None and (as_id(version) != obj.version or not row.is_as_seen("accept"))
