"""The API's objects, and its description of itself."""

from collections.abc import Sequence
from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.accounts.api import HasRole, caller
from curatorium.accounts.roles import May
from curatorium.catalog.api import ObjectSerializer, api_documents
from curatorium.catalog.models import Object
from curatorium.catalog.queries import find_collection, objects_of
from curatorium.search.queries import matching


class Objects(GenericAPIView):
    permission = May.VIEW
    serializer_class = ObjectSerializer
    queryset = Object.objects.none()

    @extend_schema(
        parameters=[OpenApiParameter("collection"), OpenApiParameter("q")],
        responses=ObjectSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """Objects, oldest first. `q` finds words whatever their case and accents."""
        objects = matching(objects_of(caller(request)), request.query_params.get("q", ""))
        if name := request.query_params.get("collection"):
            objects = objects.filter(collection=find_collection(caller(request), name))
        page: Sequence[Any] = self.paginate_queryset(objects) or []
        return self.get_paginated_response(api_documents(page))


class Schema(SpectacularJSONAPIView):
    permission = May.VIEW
    permission_classes = [HasRole]


urlpatterns = [path("objects/", Objects.as_view()), path("schema/", Schema.as_view())]
