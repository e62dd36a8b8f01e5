"""The queues and who works on them; how far review has come, and how well reviewers agree."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import collections_of, find_collection, open_to
from curatorium.catalog.vqa.models import WAITING, Status
from curatorium.catalog.vqa.queries import buckets_open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.forms import cleaned
from curatorium.core.jobs.models import Job
from curatorium.core.statistics import Share
from curatorium.core.translation import Message, place_name
from curatorium.inference.proposals.queries import runs_of
from curatorium.review import assignments
from curatorium.review.agreement import krippendorff_alpha
from curatorium.review.contentious.queries import objects_waiting
from curatorium.review.forms import AssignForm
from curatorium.review.judge_accuracy import LATEST, language_in_words
from curatorium.review.models import Item, Stratum
from curatorium.review.overview import standings
from curatorium.review.pages.desk import items_asked_for
from curatorium.review.queries import house_rules, items_of, lapsed, standing_opinions
from curatorium.review.queues import (
    EVERYTHING,
    MOST_COUNTED,
    SECOND,
    named_queues_of,
    required_queue,
    size_in_words,
)


@requires(Permission.REVIEW)
def queues(request: SignedIn) -> HttpResponse:
    user, shows_all = request.user, "all" in request.GET
    found = standings(items_asked_for(request), user)
    collection = find_collection(user, name) if (name := request.GET.get("collection")) else None
    with_terms = objects_waiting(user, collection, MOST_COUNTED)
    context = {
        "with_terms": size_in_words(with_terms) if with_terms else "",
        "standings": [one for one in found if shows_all or one.is_worth_showing],
        "orders": [one.queue for one in found if one.queue.is_order and not one.is_empty],
        "is_waiting": any(one.first for one in found if one.queue in (EVERYTHING, SECOND)),
        "shows_all": shows_all,
        "running": runs_of(user).filter(job__state=Job.State.RUNNING).first(),
        "people": list(assignments.reviewers()),
        "collections": list(collections_of(user)),
    }
    return render(request, "review/queues.html", context)


@requires(Permission.REVIEW)
@require_POST
def assign(request: SignedIn, key: str) -> HttpResponse:
    queue = required_queue(request.user, key)
    people = list(assignments.reviewers().filter(pk__in=cleaned(AssignForm(request.POST))["person"]))
    assignments.assign(request.user, queue, people)
    messages.success(
        request,
        Message("“%(queue)s” is assigned to %(names)s.", queue=queue.label, names=", ".join(map(str, people)))
        if people
        else Message("“%(queue)s” is assigned to nobody.", queue=queue.label),
    )
    return redirect("review:queues")


@requires(Permission.REVIEW)
@require_POST
def remove(request: SignedIn, pk: int) -> HttpResponse:
    assignments.remove_queue(request.user, get_object_or_404(named_queues_of(request.user), pk=pk))
    messages.success(request, Message("The queue is removed. Its objects and decisions are untouched."))
    return redirect("review:queues")


@requires(Permission.REVIEW)
def progress(request: SignedIn) -> HttpResponse:
    strata = list(open_to(request.user, Stratum.objects.filter(total__gt=0).select_related("collection")))
    items = items_of(request.user)
    unqueued = items.filter(state__in=[Item.State.QUIET, Item.State.REPLACED])
    gone = Counter(lapsed(items).values_list("stratum", flat=True))
    gone.update(dict(unqueued.values_list("stratum").annotate(Count("pk"))))
    for stratum in strata:
        stratum.total -= gone[stratum.pk]  # unsaved: withdrawing the import brings them back
    opinions = (
        open_to(request.user, standing_opinions(), "item__collection")
        .exclude(first_view="")
        .exclude(second_view="")
    )
    pairs = defaultdict(list)
    for field, *views in opinions.order_by("-pk").values_list("first__field", "first_view", "second_view")[
        :LATEST
    ]:
        pairs[FIELDS[field].label].append(views)
    if len(pairs) > 1:
        pairs[Message("All fields")] = [pair for listed in pairs.values() for pair in listed]
    by_status = Counter(dict(buckets_open_to(request.user).values_list("status").annotate(Sum("shown"))))
    waiting, disputed = sum(by_status[one] for one in WAITING), by_status[Status.DISPUTED]
    context = {
        "pairs": {"done": by_status.total() - waiting - disputed, "disputed": disputed, "left": waiting},
        "has_pairs": bool(by_status),
        "overall": _sum("", strata),
        "tables": [
            (
                heading,
                [
                    _sum(name, [one for one in strata if key(one) == name])
                    for name in sorted(set(map(key, strata)))
                ],
            )
            for heading, key in (
                (Message("Collection"), _collection),
                (Message("Region"), _region),
                (Message("Language"), _language),
            )
        ],
        "agreement": [
            (name, Share(sum(one == other for one, other in listed), len(listed)), krippendorff_alpha(listed))
            for name, listed in pairs.items()
        ],
        "rules": house_rules(),
    }
    return render(request, "review/progress.html", context)


def _collection(stratum: Stratum) -> str:
    return stratum.collection.name


def _region(stratum: Stratum) -> str:
    return place_name(stratum.region) if stratum.region else Message("No region recorded")


def _language(stratum: Stratum) -> str:
    return language_in_words(stratum.language)


def _sum(name: str, strata: list[Stratum]) -> dict[str, Any]:
    sums = {
        count: sum(getattr(one, count) for one in strata) for count in ("total", "by_people", "by_machine")
    }
    return {"name": name, "left": sums["total"] - sums["by_people"] - sums["by_machine"], **sums}
