"""The review page: one object at a time."""

import uuid
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import get_language
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import OBJECT_TYPE, TITLE, FieldKind, field_kind, in_order
from curatorium.catalog.queries import collections_of, current_claims, find_collection
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id, cleaned
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message, translated
from curatorium.inference.proposals.queries import runs_of
from curatorium.review import assignments, queues, reservations, second_review
from curatorium.review.decisions import Choice, Sheet, begin_form, lock_objects, record
from curatorium.review.forms import DeskForm, QueueForm, TermsForm, status_of
from curatorium.review.grounds import grounds_of
from curatorium.review.models import Item
from curatorium.review.pages.undo import forget_refused_undos, undoable
from curatorium.review.queries import find_item
from curatorium.review.reservations import ItemScope, hold
from curatorium.review.rows import FieldRow, choices_in, rows_of, seen_in, typed_in
from curatorium.review.statements import Statement, qualifiers_offered
from curatorium.review.suggestions import date_as_understood, services_for, terms_here, terms_outside
from curatorium.review.worth import findings_of, own_contradictions


def _scope(request: SignedIn) -> ItemScope:
    asked = cleaned(QueueForm(request.GET))
    collection_id = find_collection(request.user, asked["collection"]).pk if asked["collection"] else None
    return ItemScope(request.user, collection_id, asked["run"])


def items_asked_for(request: SignedIn) -> QuerySet[Item]:
    return _scope(request).items


def _url(request: SignedIn, name: str, *args: int) -> str:
    """It stays in the same queue."""
    return reverse(name, args=args, query=request.GET)


def _queue(request: SignedIn) -> queues.Queue | None:
    """None for the usual order, which also takes over from a queue that is removed while in use."""
    return queues.find_queue(request.user, key) if (key := cleaned(QueueForm(request.GET))["queue"]) else None


def _next(request: SignedIn, after: Item | None = None) -> Item | None:
    return reservations.next_item(_scope(request), _queue(request), after)


@requires(Permission.REVIEW)
@never_cache
def next_item(request: SignedIn) -> HttpResponse:
    scope, key = _scope(request), cleaned(QueueForm(request.GET))["queue"]
    queue = queues.required_queue(request.user, key) if key else None
    if item := reservations.next_item(scope, queue):
        return redirect(_url(request, "review:item", item.pk))
    others = [
        queues.QUEUES[other]
        for other in ("all", "flagged", "disputes", "undecided", "skipped", "every")
        if other != key
    ]
    chosen = {"collection": scope.collection_id, "pk": scope.run_id}
    latest = (
        runs_of(request.user).filter(**{name: pk for name, pk in chosen.items() if pk}).order_by("pk").last()
    )
    context = {
        "queue": queue,
        "found": latest and findings_of(latest, request.user),
        "running": runs_of(request.user).filter(job__state=Job.State.RUNNING).first(),
        "others": [queue for queue in others if queue.select(scope.items, request.user).exists()],
        "last": undoable(request),
    }
    return render(request, "review/empty.html", context)


@requires(Permission.REVIEW)
@never_cache
def item(request: SignedIn, pk: int) -> HttpResponse:
    item = find_item(request.user, pk)
    if request.method != "POST":
        return _show(request, item)
    try:
        said = _act(request, item)
    except Refused as refusal:
        return _show(request, find_item(request.user, pk), refusal)
    if request.accepts("text/html"):
        messages.success(request, said)
        return redirect(_url(request, "review:next"))
    following, last = _next(request), undoable(request)
    return JsonResponse(
        {
            "said": translated(said),
            "next": _url(request, "review:item", following.pk) if following else _url(request, "review:next"),
            "stamp": following and _stamp(following),
            "undo": last and {"url": last.url, "name": translated(last.name)},
        }
    )


def _stamp(item: Item) -> str:
    """Tells whether a preloaded page still shows the item as it is."""
    return f"{item.pk} {item.object.version} {item.state} {item.second} {item.audit} {item.replaced}"


@requires(Permission.REVIEW)
@require_POST
def ahead(request: SignedIn, pk: int) -> HttpResponse:
    """Renew the hold on this item, and give the page of the one after it."""
    current = find_item(request.user, pk)
    hold(request.user, current)
    following = _next(request, after=current)
    if following is None:
        return HttpResponse(status=204)
    return _show(request, find_item(request.user, following.pk), after=current)


def _act(request: SignedIn, item: Item) -> str:
    user, given = request.user, cleaned(DeskForm(request.POST))
    if given["skip"]:
        assignments.skip(user, item)
        return Message("Skipped.") if item.second else Message("Skipped “%(object)s”.", object=item.object)
    if given["flag"]:
        to = assignments.reviewers().filter(pk=given["flag_to"]).first()
        assignments.flag(user, item, to, given["flag_note"])
        return (
            Message("Flagged “%(object)s” for %(person)s.", object=item.object, person=to)
            if to
            else Message("Flagged “%(object)s” for a colleague.", object=item.object)
        )
    said = _save(user, item, given["request_key"], given["version"], given["part"], request.POST)
    forget_refused_undos(request)
    return said


@transaction.atomic
def _save(user: User, item: Item, key: str, version: int, part: str, form: QueryDict) -> str:
    # First, so that the choices are read against the state to which they will apply.
    obj = lock_objects(user, [item.object_id])[item.object_id]
    submission = begin_form(user, key, item.pk if part == "second" else [(obj.pk, item.pk)], form)
    if part == "third":
        if not submission.pk:
            second_review.record_rulings(submission, obj, item, version, _rulings(user, item, form))
        return Message("Settled “%(object)s”.", object=item.object)
    if part == "second":
        if not submission.pk:
            second_review.record_opinion(submission, obj, item, choices_in(item, form, second=user))
        if item.second == Item.Second.WANTED:
            return Message("Your second review is recorded, with some fields left undecided.")
        return Message("Your second review is recorded.")
    if not submission.pk:
        record(submission, {obj.pk: obj}, [Sheet(obj.pk, version, choices_in(item, form), item)])
    if item.state == Item.State.PARTLY:
        return Message("Saved “%(object)s”, with some fields left undecided.", object=item.object)
    return Message("Saved “%(object)s”.", object=item.object)


def _rulings(user: User, item: Item, form: QueryDict) -> list[Choice]:
    rulings = []
    for dispute in second_review.disputes_in(item, user):
        name, label = dispute.field.name, dispute.field.label.lower()
        if seen_in(form, name) not in (None, [dispute.shown]):
            raise Stale(
                Message("The %(field)s has changed since you opened it. Nothing was saved.", field=label)
            )
        own = typed_in(form, name) or [Statement("")]
        rulings.append(dispute.choice(form.get(f"action-{name}", ""), own, f"also-{name}" in form))
    return rulings


def _part(request: SignedIn, item: Item) -> str:
    """Whether this person is the first, second or third to look at the item."""
    if item.second and second_review.may_settle(request.user, item):
        return "third"
    return "second" if item.second and second_review.may_second(request.user, item) else "first"


def _show(
    request: SignedIn, item: Item, refusal: Refused | None = None, after: Item | None = None
) -> HttpResponse:
    """With `after`, the page is only preloaded."""
    form, given = request.POST, cleaned(DeskForm(request.POST))
    part, queue, items = given["part"] or _part(request, item), _queue(request), items_asked_for(request)
    context: dict[str, Any] = {
        "item": item,
        "object": item.object,
        "part": part,
        "stamp": _stamp(item),
        "queue": queue,
        "left": queues.left_in(
            queue or queues.EVERYTHING, items.exclude(pk=after.pk) if after else items, request.user
        ),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
        "is_stale": isinstance(refusal, Stale),
        "is_taken": not (after or hold(request.user, item)),
        "last": undoable(request),
        "colleagues": list(assignments.reviewers().exclude(pk=request.user.pk).only("username")),
        "flag": item.flags.select_related("by", "to").last() if item.state == Item.State.FLAGGED else None,
        "flag_note": given["flag_note"],
        "qualifiers": qualifiers_offered(get_language()),
    }
    if part == "third":
        context["disputes"] = [
            (one, form.get(f"action-{name}", ""), typed_in(form, name), f"also-{name}" in form)
            for one in second_review.disputes_in(item, request.user)
            for name in [one.field.name]
        ]
    else:
        second = request.user if part == "second" else None
        rows = rows_of(item, form, second, every=bool(queue and queue.shows_every))
        context |= _sheet(request.user, item, rows, part)
    if after:
        context["messages"] = ()  # they are for the page that is being looked at
    return render(request, "review/item.html", context, status=status_of(refusal))


def _sheet(user: User, item: Item, rows: list[FieldRow], part: str) -> dict[str, Any]:
    claims = current_claims([item.object_id])[item.object_id]
    claims.update({row.field.name: row.claims for row in rows})
    if part == "second":  # unsaved: the heading must not show a title that the first reviewer gave
        item.object.title = next((claim.wording for claim in claims[TITLE.name]), "")
    if OBJECT_TYPE in claims:  # it is shown as a field
        item.object.object_type = ""
    grounds = grounds_of(user, [row.proposal for row in rows], claims)
    for row in rows:
        row.grounds = grounds[row.proposal.pk]
    shown = {TITLE, *(row.field for row in rows)}
    return {
        "rows": rows,
        "also_recorded": [
            (one, claims[one.name]) for one in in_order(claims) if claims[one.name] and one not in shown
        ],
        "can_accept_all": any(row.safe_action for row in rows),
        "contradictions": [] if item.hides_verdicts else own_contradictions(claims),
    }


@requires(Permission.REVIEW)
def suggestions(request: SignedIn, pk: int) -> HttpResponse:
    collection = get_object_or_404(collections_of(request.user), pk=pk)
    asked = cleaned(TermsForm(request.GET))
    field, typed = asked["field"], asked["q"]
    obj = collection.holdings.filter(pk=as_id(request.GET.get("object")) or 0)
    if "outside" in request.GET:
        terms, failure = terms_outside(obj, field, typed)
        return JsonResponse({"terms": terms, "reading": translated(failure)})
    reading = date_as_understood(typed) if field_kind(field) is FieldKind.DATE else ""
    return JsonResponse(
        {
            "terms": terms_here(collection, field, typed),
            "reading": translated(reading),
            "outside": bool(services_for(obj, field, typed)),
        }
    )
