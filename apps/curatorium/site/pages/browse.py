from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.queries import collections_of, find_collection, matching, objects_of
from curatorium.core.numbers import as_id
from curatorium.core.paging import page_of

PAGE = 48


@requires(May.VIEW)
def browse(request: SignedIn) -> HttpResponse:
    objects = matching(objects_of(request.user), request.GET.get("q", ""))
    collection = find_collection(request.user, name) if (name := request.GET.get("collection")) else None
    if collection:
        objects = objects.filter(collection=collection)
    context = {
        "collection": collection,
        "collections": collections_of(request.user),
        "page": page_of(objects.defer("raw", "search_text"), as_id(request.GET.get("after")), PAGE),
    }
    return render(request, "site/browse.html", context)


urlpatterns = [path("objects/", browse, name="browse")]
