"""The team page, and one person's decisions on objects."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import closed_to, collections_of, find_collection
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.forms import as_id
from curatorium.core.paging import page_of
from curatorium.core.translation import Message
from curatorium.review.models import Action
from curatorium.review.queries import standing_decisions
from curatorium.review.team import pairs
from curatorium.review.team.objects import AWAITS_SECOND
from curatorium.review.team.report import report
from curatorium.review.team.tally import LATEST

DECISIONS_SHOWN = 100


def _chosen(request: SignedIn) -> list[Collection]:
    name = request.GET.get("collection")
    return [find_collection(request.user, name)] if name else list(collections_of(request.user))


@requires(Permission.ANNOTATE)
def team(request: SignedIn) -> HttpResponse:
    chosen = _chosen(request)
    context = {
        "report": report(request.user, chosen),
        "collections": collections_of(request.user),
        "collection": chosen[0] if request.GET.get("collection") else None,
        "own_pending": pairs.unseen().filter(user=request.user, pair__bucket__collection__in=chosen).count(),
        "latest": LATEST,
    }
    return render(request, "review/team/team.html", context)


@requires(Permission.REVIEW)
def object_decisions(request: SignedIn, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    made = standing_decisions().filter(submission__user=person, object__collection__in=_chosen(request))
    made = made.exclude(item__run__memory_from__in=closed_to(request.user).values("pk"))
    if person != request.user and not made.exists():
        raise Http404(Message("They have decided nothing that is open to you."))
    made = made.exclude(action=Action.LEAVE).select_related("object", "submission")
    shown = made if person == request.user else made.exclude(AWAITS_SECOND)
    page = page_of(shown, as_id(request.GET.get("from")), DECISIONS_SHOWN, newest_first=True)
    rows = [(one, FIELDS[one.field].label) for one in page.rows]
    return render(request, "review/team/objects.html", {"person": person, "rows": rows, "more": page.after})
