"""The workbench: one pair, with all that helps to decide it."""

import uuid
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curatorium.catalog.vqa.checks import right_option
from curatorium.catalog.vqa.facts import field_of, same_fact
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import WAITING, Kind, Pair, PairRevision, Status
from curatorium.catalog.vqa.queries import languages_of, pairs_open_to, works_in
from curatorium.catalog.vqa.wording import Wording, split_options
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import cleaned
from curatorium.core.translation import Message, language_name, translated
from curatorium.review.forms import PairForm, status_of
from curatorium.review.workbench import checks, comments, decisions, edits, queue, reviews
from curatorium.review.workbench.comparison import answers_to, reference_of
from curatorium.review.workbench.diffs import differences
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import NOT_APPLIED, Action, PairDecision, Reason, Way
from curatorium.review.workbench.siblings import offer_for
from curatorium.review.workbench.undo import last_undoable, undo
from curatorium.terms.languages import direction_of

SIBLINGS_READ, SIBLINGS_SHOWN, HISTORY_SHOWN = 300, 40, 20


def _query(request: SignedIn) -> str:
    """The scope, which every link and form on the page carries along."""
    query = Scope.read(request.user, request.GET).query
    return f"?{urlencode(query)}" if query else ""


def _to(name: str, request: SignedIn, *args: int) -> HttpResponse:
    return redirect(reverse(f"workbench:{name}", args=args) + _query(request))


def _pair(request: SignedIn, pk: int) -> Pair:
    related = ("bucket", "object__collection", "source__user", "claim")
    pair = get_object_or_404(pairs_open_to(request.user).select_related(*related), pk=pk)
    return checks.as_seen_by(request.user, pair)


def _own_work(user: User) -> dict[str, Any]:
    """What U would undo, and the key of the last form that was saved, whose draft can go."""
    keys = user.pair_decisions.filter(undoes=None).order_by("pk").values_list("request_key", flat=True)
    return {"last": last_undoable(user), "saved": keys.last()}


@requires(Permission.ANNOTATE)
@never_cache
def next_pair(request: SignedIn) -> HttpResponse:
    """A POST brings back those that the person has skipped."""
    scope = Scope.read(request.user, request.GET)
    if request.method == "POST":
        queue.skipped(scope).delete()
        return _to("next", request)
    if pair := queue.reserve_next(scope):
        return _to("pair", request, pair.pk)
    context = {
        "query": _query(request),
        "skipped": queue.skipped(scope).count(),
        "left": queue.count_left(scope),
        **_own_work(request.user),
    }
    return render(request, "review/workbench/finished.html", context)


@requires(Permission.VIEW)
@never_cache
def one_pair(request: SignedIn, pk: int) -> HttpResponse:
    pair = _pair(request, pk)
    if request.method != "POST":
        return _page(request, pair)
    given = cleaned(PairForm(request.POST))
    key, action = given["request_key"], given["action"]
    try:
        if action == "skip":
            queue.skip(request.user, pair)
            return _to("next", request)
        if action == "comment":
            messages.success(request, comments.leave(request.user, pair, key, given["note"]))
            return _to("pair", request, pair.pk)
        if action == Action.ADD:
            addition = decisions.Addition(
                given["language"], given["kind"], given["wording"], given["same_fact"]
            )
            added = decisions.add(request.user, pair, key, addition).pair
            messages.success(
                request, Message("Your pair in %(language)s was added.", language=added.language_name)
            )
            _warn_if_flagged(request, added)
            return _to("pair", request, pair.pk)
        ruling = decisions.Ruling(action, None, given["reason"], given["note"])
        if action == Action.CORRECT:
            ruling = replace(ruling, parts=given["wording"]._asdict(), fact_changed=given["fact_changed"])
        elif action == "settle":
            ruling = decisions.ruling_of(request.user, pair, given["review"])
        ruling = replace(ruling, keeps_terms=True)
        decision = decisions.decide(request.user, pair, given["version"], key, ruling)
        if decision.way not in NOT_APPLIED:
            _warn_if_flagged(request, decision.pair)
    except Refused as refusal:
        return _page(request, _pair(request, pk), refusal)
    return _to("next", request)


def _warn_if_flagged(request: SignedIn, pair: Pair) -> None:
    if pair.status == Status.FLAGGED and pair.flags & Flag.CONTRADICTS:
        messages.warning(
            request, Message("That pair contradicts a correction of the same fact, so it stays flagged.")
        )


def _edited(pair: Pair, given: dict[str, Any]) -> Wording:
    """Only what she changed is hers: the rest is as it now stands, whoever has saved since."""
    seen = decisions.wording_at(pair, given["version"] or pair.version)
    return edits.merged(pair.kind, seen, given["wording"], pair.wording)


def _changes(pair: Pair, typed: Wording) -> list[Any]:
    old = edits.tidied(pair.wording)
    return differences(old, edits.reconciled(pair.kind, old, edits.tidied(typed)))


def _page(request: SignedIn, pair: Pair, refusal: Refused | None = None) -> HttpResponse:
    """After a refusal it shows the pair as it now stands, with what was typed still in its form."""
    user, given = request.user, cleaned(PairForm(request.POST))
    may_annotate, action = Permission.ANNOTATE in user.may, given["action"]
    is_check = checks.is_check(pair)
    own = PairDecision.objects.none() if is_check else reviews.history_shown(user, pair)
    history = list(own.select_related("user", "revision").order_by("-pk")[:HISTORY_SHOWN])
    has_reviewed = any(
        one.way == Way.BLIND and one.stands_at == pair.version and one.user == user for one in history
    )
    to_settle = reviews.to_settle(user, pair)
    is_served = to_settle or (pair.status in WAITING and not (is_check or has_reviewed))
    holder = queue.reserve(user, pair) if may_annotate and is_served else None
    offer = offer_for(pair)
    offered = offer and offer.wording
    edited = _edited(pair, given) if action == Action.CORRECT else offered or pair.wording
    stem, listed = split_options(pair.question)
    scope = Scope.read(user, request.GET)
    languages = languages_of(user) or scope.all_buckets.values_list("language", flat=True).distinct()
    context = {
        "pair": pair,
        "stem": stem if listed and listed == pair.wording.options else pair.question,
        "right": right_option(reference_of(pair), pair.wording.options),
        "unfit": "" if pair.status == Status.REJECTED else edits.fault_of(pair),
        "answers": answers_to(pair),
        "offer": offer,
        "offered": offered and _changes(pair, offered),
        "corrected": offer and _revised(offer.correction.revision),
        "siblings": _siblings(request, pair),
        "stated": pair.object.claims.filter(field=field_of(pair), current=True).select_related("source"),
        "history": [(one, _revised(one.revision)) for one in history],
        "comments": comments.shown_to(user).filter(pair=pair).order_by("pk"),
        "has_reviewed": has_reviewed,
        "to_settle": [(one, _changes(pair, one.outcome) if one.outcome else []) for one in to_settle],
        "holder": holder if holder != user else None,
        "may_annotate": may_annotate,
        **_own_work(user),
        "left": queue.count_left(scope),
        "query": _query(request),
        "address": reverse("workbench:pair", args=[pair.pk]) + _query(request),
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
        "tried": action,
        "edited": edited,
        "changes": _changes(pair, edited),
        "fact_changed": given["fact_changed"] if action == Action.CORRECT else decisions.spreads(pair),
        "added": edits.tidied(given["wording"]) if action == Action.ADD else Wording("", ""),
        "added_language": given["language"] or pair.language,
        "languages": sorted(
            (translated(language_name(one)), one, direction_of(one)) for one in {pair.language, *languages}
        ),
        "kinds": Kind.choices,
        "reasons": Reason.choices,
    }
    return render(request, "review/workbench/workbench.html", context, status=status_of(refusal))


def _revised(revision: PairRevision | None) -> list[Any]:
    return differences(Wording.of(**revision.before), Wording.of(**revision.after)) if revision else []


def _siblings(request: SignedIn, pair: Pair) -> list[tuple[Pair, bool]]:
    """Those in other languages than a person's own are there to be read, and cannot be opened."""

    def usefulness(other: Pair) -> tuple[bool, ...]:
        is_mine = works_in(request.user, other.language)
        return other.status != Status.CORRECTED, other.language != "en", not is_mine, other.kind != pair.kind

    # One pair is often repeated for each of an entity's images.
    distinct = {(one.wording, one.status): one for one in same_fact(pair).order_by("pk")[:SIBLINGS_READ]}
    shown = sorted(distinct.values(), key=usefulness)[:SIBLINGS_SHOWN]
    return [(other, works_in(request.user, other.language)) for other in shown]


@requires(Permission.ANNOTATE)
@require_POST
def diff(request: SignedIn, pk: int) -> HttpResponse:
    pair = _pair(request, pk)
    return render(
        request,
        "review/workbench/diff.html",
        {"pair": pair, "changes": _changes(pair, _edited(pair, cleaned(PairForm(request.POST))))},
    )


@requires(Permission.ANNOTATE)
@require_POST
def undo_decision(request: SignedIn, pk: int) -> HttpResponse:
    decision = get_object_or_404(decisions.decisions_open_to(request.user), pk=pk)
    try:
        undo(request.user, decision)
    except Stale as refusal:
        return _page(request, _pair(request, decision.pair_id), refusal)
    if decision.action == Action.ADD:
        messages.success(request, Message("The pair that you added was taken out."))
        return _to("next", request)
    messages.success(request, Message("That was undone."))
    return _to("pair", request, decision.pair_id)
