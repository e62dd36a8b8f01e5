"""Browsing pairs and their entities, and setting a model to answer them."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curatorium.catalog.queries import collections_of, objects_of
from curatorium.catalog.vqa import queries
from curatorium.catalog.vqa.models import Pair, Status
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, joined, language_name, translated
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model
from curatorium.inference.proposals.queries import answering_runs
from curatorium.review.forms import AnswersForm
from curatorium.review.workbench import selection
from curatorium.review.workbench.answer_runs import start_answering
from curatorium.review.workbench.filters import NONE, Scope, value_name
from curatorium.review.workbench.queue import batches_waiting, count_left

PAIRS_SHOWN, ENTITIES_SHOWN, RUNS_SHOWN = 40, 48, 5
MOST_ANSWERED = 100_000  # from a page; the command has no limit
FACET_LABELS = {
    "country": Message("Country"),
    "language": Message("Language"),
    "kind": Message("Kind"),
    "property": Message("Property"),
}


@requires(Permission.VIEW)
def pairs(request: SignedIn) -> HttpResponse:
    scope = Scope.read(request.user, request.GET)
    # Counting a search would read all that it finds, so its page gives the choices without their numbers.
    buckets = scope.unfiltered if scope.words else selection.counted(scope, scope.unfiltered)
    counts, status = queries.facet_counts(buckets, scope.filter), scope.filter.status
    statuses = counts.pop("status")
    total = statuses[status] if status else statuses.total()
    counted = queries.buckets_open_to(request.user, any_language=True).filter(collection=OuterRef("pk"))
    # Not EXISTS, which the planner turns into a join that reads every bucket.
    with_bucket = collections_of(request.user).alias(bucket_found=Subquery(counted.values("size")[:1]))
    collections = list(with_bucket.filter(bucket_found__isnull=False))
    runs = answering_runs(request.user).order_by("-pk")
    context = {
        "scope": scope,
        "query": urlencode(scope.query),
        "collections": collections,
        "only_collection": scope.collection or (collections[0] if len(collections) == 1 else None),
        "facets": [
            (name, FACET_LABELS[name], _choices(name, held, getattr(scope.filter, name)))
            for name, held in counts.items()
        ],
        "statuses": [
            (value, label, statuses[value])
            for value, label in Status.choices
            if statuses[value] or value != Status.DISPUTED
        ],
        "all_statuses": statuses.total(),
        "total": total,
        "waiting": 0 if status == Status.DISPUTED else count_left(scope),
        "disputed": statuses[Status.DISPUTED],
        "entity_count": _entity_count(scope),
        "languages": joined(map(language_name, queries.languages_of(request.user) or ()), ", "),
        "reviewers": selection.reviewers(scope),
        "batches": batches_waiting(request.user),
        "runs": (runs.filter(collection=scope.collection) if scope.collection else runs)[:RUNS_SHOWN],
        "profiles": Profile.objects.filter(use=Profile.Use.PROPOSING).order_by("name"),
        "most_answered": MOST_ANSWERED,
    }
    if scope.is_plain and not scope.batch and request.GET.get("show") == "entities":
        listing = _entities(request, scope, total)
    else:
        found, more = selection.page(scope, scope.buckets, request.GET.get("from", ""), PAIRS_SHOWN)
        listing = {"pairs": found, "more": more}
    return render(request, "review/workbench/pairs.html", context | listing)


def _choices(facet: str, counts: Counter[str], chosen: str | None) -> list[tuple[str, str, int, bool]]:
    values = {*counts} | ({chosen} if chosen is not None else set())
    return sorted(
        (translated(value_name(facet, one)), one or NONE, counts[one], one == chosen) for one in values
    )


def _entity_count(scope: Scope) -> int | None:
    """They are tallied by country alone."""
    chosen = scope.filter.chosen()
    if chosen.keys() - {"country"} or queries.languages_of(scope.user) or scope.batch or not scope.is_plain:
        return None
    return queries.count_entities(scope.user, scope.collection, scope.filter.country)


def _entities(request: SignedIn, scope: Scope, total: int) -> dict[str, Any]:
    after, objects = as_id(request.GET.get("from")), objects_of(request.user).defer("raw", "search_text")
    if total <= queries.FEW_PAIRS:
        objects = objects.filter(
            pk__in=queries.entities_on(request.user, scope.buckets, after, ENTITIES_SHOWN + 1)
        )
    else:
        objects = objects.filter(collection=scope.collection) if scope.collection else objects
        objects = queries.having_pairs(request.user, objects, scope.filter)
    page = page_of(objects, after, ENTITIES_SHOWN)
    counts = queries.pairs_by_object(request.user, page.rows)
    return {
        "entities": [(obj, counts[obj.pk], counts[obj.pk].total()) for obj in page.rows],
        "more": page.after,
    }


@requires(Permission.VIEW)
def entity(request: SignedIn, pk: int) -> HttpResponse:
    obj = get_object_or_404(objects_of(request.user).select_related("collection"), pk=pk)
    held = queries.in_languages_of(request.user, Pair.objects.filter(object=obj)).select_related("bucket")
    page = page_of(held, as_id(request.GET.get("from")), 2 * PAIRS_SHOWN)
    return render(
        request, "review/workbench/entity.html", {"object": obj, "pairs": page.rows, "more": page.after}
    )


@requires(Permission.PROPOSE)
@require_POST
def start_run(request: SignedIn) -> HttpResponse:
    scope, given = Scope.read(request.user, request.POST), cleaned(AnswersForm(request.POST))
    if scope.collection is None:
        raise Refused(Message("Choose a collection first."))
    if scope.batch or not scope.is_plain:
        raise Refused(
            Message("A model is given pairs by filters alone. Clear the search, reviewer and batch.")
        )
    if not 0 < given["limit"] <= MOST_ANSWERED:
        raise Refused(Message("Give a number of pairs from 1 to %(most)s.", most=MOST_ANSWERED))
    profile = given["profile"] and get_object_or_404(Profile, pk=as_id(given["profile"]))
    run = start_answering(
        scope.collection,
        choose_model(profile.name if profile else ""),
        request.user,
        facets={name: [value] for name, value in scope.filter.chosen().items()},
        only_new=True,
        limit=given["limit"],
        judge_at_once=True,
    )
    return redirect("scoring:answers", run.pk)
