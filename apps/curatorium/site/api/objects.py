"""Objects: finding them, one with its claims and history, and changing it."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.api import API_COLUMNS, ObjectSerializer, api_documents
from curatorium.catalog.models import Object
from curatorium.catalog.queries import find_collection, objects_of
from curatorium.catalog.search.queries import matching, nearest_first
from curatorium.core.accounts.api import caller
from curatorium.core.accounts.roles import Permission
from curatorium.core.paging import ApiPages
from curatorium.review.browsing.facets import FACETS
from curatorium.review.browsing.selection import Selected


class Objects(GenericAPIView):
    permission = Permission.VIEW
    serializer_class = ObjectSerializer
    queryset = Object.objects.none()

    @extend_schema(
        parameters=[
            *map(OpenApiParameter, ("collection", "q", "from", "to")),
            *(OpenApiParameter(facet.name, many=True) for facet in FACETS if facet.name != "collection"),
        ],
        responses=ObjectSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """Objects, oldest first, narrowed as in Browse. `q` finds words whatever their case and accents."""
        selected, pages = Selected(request.query_params), ApiPages()
        objects = selected.filtered(objects_of(caller(request)), but_for="collection")
        if name := request.query_params.get("collection"):
            objects = objects.filter(collection=find_collection(caller(request), name))
        found = matching(objects, selected.words)
        found = found.select_related("collection").only("external_id", *API_COLUMNS, "collection__name")
        for some in nearest_first(found, pages.ahead(objects, request) if selected.words else None):
            page = pages.paginate_queryset(some, request) or []
            if pages.has_next:
                break
        return pages.get_paginated_response(api_documents(page))


urlpatterns = [path("objects/", Objects.as_view())]
