"""The grid and table of objects, and what can be started from a selection of them."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from curatorium.catalog.models import Object
from curatorium.catalog.queries import objects_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message
from curatorium.review.assignments import fitting, make_queue
from curatorium.review.browsing.counts import Counts, are_few, count, count_lately
from curatorium.review.browsing.facets import offered_facets
from curatorium.review.browsing.selection import Selected
from curatorium.review.browsing.sorted_pages import ORDERS, sorted_page

PAGE = 48


@dataclass(frozen=True)
class Toggle:
    """A link that adds a value to the selection, or takes it away."""

    wording: str
    url: str
    chosen: bool
    count: int = 0


def _toggled(query: QueryDict, name: str, value: str) -> str:
    changed = query.copy()
    changed.pop("after", None)
    values = changed.getlist(name)
    changed.setlist(name, [one for one in values if one != value] if value in values else [*values, value])
    return f"{reverse('browse')}?{changed.urlencode()}"


def _facets(request: SignedIn, selected: Selected, counts: Counts) -> dict[str, Any]:
    facets = []
    for facet in offered_facets():
        chosen = selected.query.getlist(facet.name)
        found = {**dict.fromkeys(chosen, 0), **counts.by_facet.get(facet.name, {})}  # those chosen come first
        toggles = [
            Toggle(facet.wording(value), _toggled(request.GET, facet.name, value), value in chosen, number)
            for value, number in found.items()
        ]
        if toggles:
            facets.append((facet.label, toggles))
    return {"facets": facets, "total": counts.total}


@requires(Permission.VIEW)
def browse(request: SignedIn) -> HttpResponse:
    selected, everything = Selected(request.GET), objects_of(request.user)
    collections = selected.query.getlist("collection")
    context: dict[str, Any] = {
        "heading": collections[0] if len(collections) == 1 else Message("Objects"),
        "selected": selected,
        "terms": [Toggle(t.wording, _toggled(request.GET, t.name, t.value), True) for t in selected.terms],
        "kept": [
            (facet.name, value) for facet in selected.facets for value in selected.query.getlist(facet.name)
        ],
        "orders": ORDERS,
    }
    try:
        objects = selected.filtered(everything).defer("raw", "search_text")
    except Refused as refusal:
        return render(request, "site/browse.html", {**context, "refusal": refusal}, status=400)
    order = ORDERS.get(request.GET.get("sort", ""), ORDERS[""])
    after = as_id(request.GET.get("after"))
    if after and Object.objects.filter(pk=after).exists() and not everything.filter(pk=after).exists():
        after = None  # where the page began would tell a hidden object's title or date
    context["page"] = sorted_page(objects, order, after, PAGE, selected.words)
    if are_few(everything):  # otherwise the counts follow, and the page does not wait for them
        context |= _facets(request, selected, count(request.user, selected))
    return render(request, "site/browse.html", context)


@requires(Permission.VIEW)
def facets(request: SignedIn) -> HttpResponse:
    selected = Selected(request.GET)
    return render(
        request, "site/facets.html", _facets(request, selected, count_lately(request.user, selected))
    )


@requires(Permission.REVIEW)
@require_POST
def review_selection(request: SignedIn) -> HttpResponse:
    selected = Selected(request.POST.get("within", ""))
    name = fitting(selected.description) or Message("All objects")
    queue = make_queue(request.user, name, selected.of(objects_of(request.user)))
    return redirect(reverse("review:next", query={"queue": queue.key}))


urlpatterns = [
    path("objects/", browse, name="browse"),
    path("objects/facets/", facets, name="facets"),
    path("objects/review/", review_selection, name="review_selection"),
]
