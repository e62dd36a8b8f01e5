"""A field's values, and replacing them."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.queries import vocabularies_of
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, many, name_of
from curatorium.core.errors import Refused
from curatorium.core.paging import ApiPages
from curatorium.review.models import Replacement
from curatorium.review.rewording import Rewording
from curatorium.review.values import actions, queries, reconciling
from curatorium.review.values.reconciling_views import FROM_FILES, FROM_SERVICE
from curatorium.review.values.views import MOST_MERGED


class MatchQuery(Strict):
    collection = serializers.CharField()
    field = serializers.CharField()
    page = serializers.IntegerField(default=1, min_value=1)


class ValueQuery(MatchQuery):
    q = serializers.CharField(default="", allow_blank=True, help_text="Keeps the groups with these words.")


class FieldValueSerializer(serializers.Serializer):
    value = serializers.CharField()
    objects = serializers.IntegerField()
    linked = serializers.IntegerField(help_text="How many have an identifier.")
    machine_made = serializers.IntegerField()
    identifier = serializers.CharField(allow_null=True, help_text="If all that are linked have the same.")
    near = serializers.CharField(
        allow_null=True, help_text="The commoner value of which it may be a variant."
    )


class NumberedPages(PageNumberPagination):
    """Values are counted, not stored, so no cursor can point to one."""

    page_size, max_page_size = ApiPages.page_size, ApiPages.max_page_size
    page_size_query_param = ApiPages.page_size_query_param


class Values(ApiView):
    permission = Permission.REVIEW
    pagination_class = NumberedPages

    @extend_schema(parameters=[ValueQuery], responses=FieldValueSerializer(many=True))
    def get(self, request: Request) -> Response:
        """A field's distinct values in a collection. Near-duplicates stand together, the commonest first."""
        asked = self.asked(ValueQuery)
        collection = find_collection(self.user, asked["collection"])
        documents: Any = [
            {
                "value": value.wording,
                "objects": value.objects,
                "linked": value.linked,
                "machine_made": value.machine_made,
                "identifier": value.identifier or None,
                "near": group[0].wording if at else None,
            }
            for group in queries.grouped_values(collection, queries.find_field(asked["field"]), asked["q"])
            for at, value in enumerate(group)
        ]
        return self.get_paginated_response(self.paginate_queryset(documents))


class CandidateSerializer(serializers.Serializer):
    uri = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    broader = serializers.CharField()
    score = serializers.FloatField()


class MatchSerializer(serializers.Serializer):
    value = serializers.CharField()
    objects = serializers.IntegerField()
    status = serializers.CharField(help_text="clear, unclear, none, withheld or failed.")
    uri = serializers.CharField(allow_null=True, help_text="Null unless one concept clearly fits.")
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    candidates = CandidateSerializer(many=True)
    error = serializers.CharField(allow_null=True)


class Matches(ApiView):
    permission = Permission.REVIEW
    pagination_class = NumberedPages

    @extend_schema(parameters=[MatchQuery], responses=MatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The concepts that a field's values may mean, the commonest first. A replacement links one."""
        asked = self.asked(MatchQuery)
        collection, field = (
            find_collection(self.user, asked["collection"]),
            queries.find_field(asked["field"]),
        )
        if not (vocabularies := vocabularies_of(field)):
            raise Refused(f"“{field}” has no vocabulary.")
        pages, most = (
            NumberedPages(),
            FROM_SERVICE if any(one.service for one in vocabularies) else FROM_FILES,
        )
        pages.page_size, pages.max_page_size = min(pages.page_size, most), most
        every: Any = queries.values_among(queries.claims_in(collection, field))
        values: list[queries.Value] = pages.paginate_queryset(every, request) or []
        found = match(field, [one.wording for one in values], objects=collection.holdings.all(), outside=True)
        return pages.get_paginated_response(
            [reconciling.described(one.wording, one.objects, found[one.wording]) for one in values]
        )


class ReplacementRequest(Strict):
    collection = serializers.CharField()
    field = serializers.CharField()
    old = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        min_length=1,
        max_length=MOST_MERGED,
        help_text="Whole values. Several are merged.",
    )
    new = serializers.CharField()
    identifier = serializers.CharField(
        required=False, allow_blank=True, help_text="Left out, each value keeps its own. Empty removes it."
    )
    request_key = serializers.CharField(default="", help_text="Sent again, it starts nothing new.")


class RewordingSerializer(serializers.Serializer):
    old = serializers.CharField()
    new = serializers.CharField()
    identifier = serializers.CharField(source="authority", allow_null=True)


class ReplacementPreviewSerializer(serializers.Serializer):
    changed = serializers.IntegerField(help_text="The objects that would change.")
    rewordings = RewordingSerializer(many=True)


class ReplacementUndoSerializer(serializers.Serializer):
    by = name_of("user")
    restored = serializers.IntegerField(source="changed")
    kept = serializers.IntegerField(help_text="Objects whose field has been decided or changed since.")
    job = JobSerializer(allow_null=True)


class ReplacementSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    collection = serializers.CharField()
    field = serializers.CharField()
    kind = serializers.ChoiceField(Replacement.Kind.values)
    by = name_of("user")
    created = serializers.DateTimeField()
    rewordings = serializers.SerializerMethodField()
    changed = serializers.IntegerField()
    kept = serializers.IntegerField(help_text="Objects whose field was decided or changed meanwhile.")
    job = JobSerializer(allow_null=True)
    undo = ReplacementUndoSerializer(source="undone_by", allow_null=True)

    @extend_schema_field(RewordingSerializer(many=True))
    def get_rewordings(self, replacement: Replacement) -> Sequence[Document]:
        return many(RewordingSerializer)([Rewording(*one) for one in replacement.rewordings])


class _Replacing(ApiView):
    permission = Permission.REVIEW

    def planned(self, given: Document) -> tuple[Collection, str, list[Rewording]]:
        collection, name = find_collection(self.user, given["collection"]), queries.find_field(given["field"])
        return (
            collection,
            name,
            queries.plan(collection, name, given["old"], given["new"], given.get("identifier")),
        )

    def replacement(self, pk: int) -> Replacement:
        return get_object_or_404(queries.replacements_of(self.user), pk=pk)


class Preview(_Replacing):
    @extend_schema(request=ReplacementRequest, responses=ReplacementPreviewSerializer)
    def post(self, request: Request) -> Response:
        """What a replacement would change. Nothing is saved."""
        effects = queries.effects_of(*self.planned(self.given(ReplacementRequest)))
        found = {
            "changed": len(queries.objects_in(effects)),
            "rewordings": [one.rewording for one in effects],
        }
        return Response(ReplacementPreviewSerializer(found).data)


class Replacements(_Replacing):
    @extend_schema(responses=ReplacementSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Replacements and links, oldest first."""
        return self.page(queries.replacements_of(self.user), many(ReplacementSerializer))

    @extend_schema(request=ReplacementRequest, responses={202: ReplacementSerializer})
    def post(self, request: Request) -> Response:
        """Replace or merge values on every object that has one of them. 409 if none would change."""
        given = self.given(ReplacementRequest)
        made = actions.start_replacement(
            self.user, *self.planned(given), request_key=given["request_key"], asked=sorted(given.items())
        )
        return Response(ReplacementSerializer(made).data, 202)


class OneReplacement(_Replacing):
    @extend_schema(responses=ReplacementSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A replacement, with its progress and that of its undo."""
        return Response(ReplacementSerializer(self.replacement(pk)).data)


class UndoReplacement(_Replacing):
    @extend_schema(request=None, responses={202: ReplacementSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Undo one of your own replacements, even while it runs. An admin may undo anyone's."""
        actions.undo_replacement(self.user, self.replacement(pk))
        return Response(ReplacementSerializer(self.replacement(pk)).data, 202)


urlpatterns = [
    path("values/", Values.as_view()),
    path("values/matches/", Matches.as_view()),
    path("replacements/", Replacements.as_view()),
    path("replacements/preview/", Preview.as_view()),
    path("replacements/<int:pk>/", OneReplacement.as_view()),
    path("replacements/<int:pk>/undo/", UndoReplacement.as_view()),
]
