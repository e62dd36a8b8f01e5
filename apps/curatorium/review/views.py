import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused, Stale
from curatorium.core.numbers import as_id
from curatorium.jobs.models import Job
from curatorium.proposals.queries import runs_of
from curatorium.review import reserving as queue
from curatorium.review.deciding import Sheet, decide
from curatorium.review.models import Item
from curatorium.review.queries import items_of, last_undoable
from curatorium.review.rows import rows_of
from curatorium.review.undoing import undo


def _in_same_queue(request: SignedIn, name: str, *args: int) -> HttpResponse:
    return redirect(reverse(name, args=args, query=request.GET))


@requires(May.REVIEW)
@never_cache
def next_item(request: SignedIn) -> HttpResponse:
    items = items_of(request.user)
    if name := request.GET.get("collection"):
        items = items.filter(collection=find_collection(request.user, name))
    if run := as_id(request.GET.get("run")):
        items = items.filter(run=run)
    state = Item.State.PARTLY if "undecided" in request.GET else Item.State.OPEN
    if item := queue.reserve_next(request.user, items.filter(state=state)):
        return _in_same_queue(request, "review:item", item.pk)
    context = {
        "running": runs_of(request.user).filter(job__state=Job.State.RUNNING).first(),
        "any_undecided": items.filter(state=Item.State.PARTLY).exists(),
        "last": last_undoable(request.user),
    }
    return render(request, "review/empty.html", context)


@requires(May.REVIEW)
@never_cache
def item(request: SignedIn, pk: int) -> HttpResponse:
    item = get_object_or_404(items_of(request.user).select_related("object", "run", "collection"), pk=pk)
    refusal = None
    if request.method == "POST":
        try:
            choices = [choice for row in rows_of(item, request.POST) if (choice := row.choice())]
            sheet = Sheet(item.object_id, as_id(request.POST.get("version")) or 0, choices, item)
            decide(request.user, request.POST.get("request_key", ""), [sheet])
            return _in_same_queue(request, "review:next")
        except Refused as error:
            refusal = error
            item.object.refresh_from_db()
    context = {
        "item": item,
        "object": item.object,
        "rows": rows_of(item, request.POST),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
        "last": last_undoable(request.user),
    }
    status = 200 if refusal is None else 409 if isinstance(refusal, Stale) else 400
    return render(request, "review/item.html", context, status=status)


@requires(May.REVIEW)
@require_POST
def undo_submission(request: SignedIn, pk: int) -> HttpResponse:
    submission = get_object_or_404(request.user.submissions, pk=pk)
    undo(request.user, submission)
    messages.success(request, "Undone. The catalogue is as it was.")
    if item := Item.objects.filter(decisions__submission=submission).first():
        queue.reserve(request.user, item)
        return _in_same_queue(request, "review:item", item.pk)
    return _in_same_queue(request, "review:next")
