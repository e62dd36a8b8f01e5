"""The U key: what it would take back, and taking it back."""

from typing import NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import is_open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, each_of, joined, plural
from curatorium.review.models import Decision, Submission
from curatorium.review.queries import last_undoable
from curatorium.review.undo import outcome_of_undoing, undo

_REFUSED = "undos_refused"


class Undoable(NamedTuple):
    url: str
    name: str


def undoable(request: SignedIn) -> Undoable | None:
    """Their last save, passing over those whose undo was refused."""
    last = last_undoable(request.user, but=request.session.get(_REFUSED, ()))
    if last is None:
        return None
    return Undoable(reverse("review:undo", args=[last.pk], query=request.GET), _name(request.user, last))


def forget_refused_undos(request: SignedIn) -> None:
    """Call after a save. What stood in their way may have gone by the time that U reaches them again."""
    request.session.pop(_REFUSED, None)


def _name(user: User, submission: Submission) -> str:
    decisions = list(submission.decisions.select_related("object").defer("object__raw").order_by("pk"))
    opinion = None if decisions else submission.opinions.select_related("item__object").first()
    obj = opinion.item.object if opinion else decisions[0].object if decisions else None
    if obj is None or not is_open_to(user, obj.collection_id):
        return Message("an earlier save")
    if opinion:  # not by its title, which the first reviewer may have given
        return Message("your second review of %(id)s", id=obj.accession_number or obj.external_id)
    first, title = decisions[0], Truncator(str(obj)).chars(60)
    fields = each_of(dict.fromkeys(FIELDS[one.field].label.lower() for one in decisions))
    if first.way == Decision.Way.BULK:
        if len(decisions) > 1:
            return plural(
                "your bulk review of the %(fields)s of %(count)s object",
                "your bulk review of the %(fields)s of %(count)s objects",
                len(decisions),
                fields=fields,
            )
        return Message("your bulk review of the %(fields)s of “%(title)s”", fields=fields, title=title)
    if first.item_id is None:
        return Message("your edit of the %(fields)s on the page of “%(title)s”", fields=fields, title=title)
    return (
        Message("your ruling on “%(title)s”", title=title)
        if first.way == Decision.Way.SETTLING
        else Message("your review of “%(title)s”", title=title)
    )


@requires(Permission.REVIEW)
@require_POST
def undo_submission(request: SignedIn, pk: int) -> HttpResponse:
    submission: Submission = get_object_or_404(request.user.submissions, pk=pk)
    name, made = _name(request.user, submission), submission.decisions.first() or submission.opinions.first()
    in_bulk = isinstance(made, Decision) and made.way == Decision.Way.BULK
    back = redirect(reverse("review:groups" if in_bulk else "review:next", query=request.GET))
    try:
        undo(request.user, submission)
    except Refused as refusal:
        request.session[_REFUSED] = sorted({*request.session.get(_REFUSED, ()), pk})
        following = undoable(request)
        then = Message("U now undoes %(name)s.", name=following.name) if following else ""
        messages.warning(
            request, joined([Message("Could not undo %(name)s.", name=name), str(refusal), then])
        )
        return back
    messages.success(
        request, joined([Message("Undone: %(name)s.", name=name), outcome_of_undoing(submission)])
    )
    if made and made.item_id and not in_bulk:
        return redirect(reverse("review:item", args=[made.item_id], query=request.GET))
    return redirect("object", made.object_id) if isinstance(made, Decision) and not in_bulk else back
