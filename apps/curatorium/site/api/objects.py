"""Objects: finding them, one with its claims and history, and changing it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.http import HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog import actions, views
from curatorium.catalog.api import API_COLUMNS, ObjectSerializer, api_documents
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.queries import comments_of, communities_of, find_collection, objects_of
from curatorium.catalog.search.queries import matching, nearest_first
from curatorium.core.accounts.api import caller
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, Strict, an_id, name_of
from curatorium.core.errors import Refused
from curatorium.core.paging import ApiPages
from curatorium.review.api import SubmissionSerializer, saved
from curatorium.review.browsing.facets import FACETS
from curatorium.review.browsing.history import Line, history_of
from curatorium.review.browsing.selection import Selected
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.models import Action
from curatorium.review.statements import MOST_VALUES, Statement, edited

_COLUMNS = ("accession_number", "object_type", "credit_line", "rights", "source_url", "source_record")


class ClaimSerializer(serializers.ModelSerializer):
    source = serializers.CharField(source="source_description")  # type: ignore[assignment]
    source_kind = serializers.CharField(source="source.kind", help_text=", ".join(Source.Kind.values))
    created = serializers.DateTimeField(source="source.created")
    machine_made = serializers.BooleanField(help_text="A guess that no person has seen.")

    class Meta:
        model = Claim
        fields = read_only_fields = (
            "id", "field", "wording", "language", "qualifier", "role", "authority", "citation", "year_begin",
            "year_end", "current", "confirmed", "retracted", "machine_made", "source", "source_kind",
            "created",
        )  # fmt: skip


class FieldEventSerializer(serializers.Serializer):
    field = serializers.CharField(source="field.name")
    did = serializers.CharField(help_text="In words. Empty for an import.")
    claims = serializers.SerializerMethodField(help_text="What the field then held, if this changed it.")
    proposed = serializers.CharField()

    def get_claims(self, line: Line) -> list[int] | None:
        return None if line.claims is None else [claim.pk for claim in line.claims]


class EventSerializer(serializers.Serializer):
    when = serializers.DateTimeField()
    who = serializers.CharField()
    text = serializers.CharField()
    changes = FieldEventSerializer(many=True, source="lines")
    submission = serializers.IntegerField(source="submission.pk", allow_null=True)
    undone = serializers.BooleanField()


class CommentSerializer(Strict):
    by = name_of("user.username", read_only=True)
    created = serializers.DateTimeField(read_only=True)
    text = serializers.CharField()
    community = serializers.CharField(
        required=False, allow_null=True, help_text="By name. Only it and the curators read the comment."
    )


class ReleaseSerializer(Strict):
    reason = serializers.CharField(default="", help_text="With one, an admin also lifts a community's.")


class ReleasedSerializer(serializers.Serializer):
    withheld = serializers.BooleanField()
    why = serializers.CharField(help_text="Why it stays withheld, if it does.")


class OneObjectSerializer(ObjectSerializer):
    accession_number = serializers.CharField()
    object_type = serializers.CharField()
    credit_line = serializers.CharField()
    rights = serializers.CharField()
    source_url = serializers.CharField()
    source_record = serializers.DictField()
    claims = ClaimSerializer(many=True, help_text="Earlier ones too.")
    history = EventSerializer(many=True, help_text="Newest first.")
    comments = CommentSerializer(many=True)


class ValueSerializer(Strict):
    claim = an_id(required=False, help_text="One of the field's, to keep or to restore. It goes alone.")
    wording = serializers.CharField(required=False)
    qualifier = serializers.CharField(required=False, allow_blank=True)
    citation = serializers.CharField(required=False, allow_blank=True)
    authority = serializers.CharField(required=False, allow_blank=True)
    language = serializers.CharField(required=False, allow_blank=True)

    def validate(self, given: Document) -> Document:
        if given.keys() != {"claim"} and ("claim" in given or "wording" not in given):
            raise serializers.ValidationError("Give a `wording`, or else a `claim` alone.")
        return given


class FieldEditSerializer(Strict):
    field = serializers.CharField()
    values = serializers.ListField(
        child=ValueSerializer(), max_length=MOST_VALUES, help_text="All that it is to hold."
    )


class EditSerializer(Strict):
    version = serializers.IntegerField()
    request_key = serializers.CharField(max_length=200)
    changes = serializers.ListField(child=FieldEditSerializer(), max_length=200)


class _View(ApiView):
    permission = Permission.VIEW

    def object(self, pk: int) -> Object:
        return get_object_or_404(objects_of(self.user).select_related("collection"), pk=pk)


class Objects(_View):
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


class OneObject(_View):
    serializer_class = OneObjectSerializer

    def get(self, request: Request, pk: int) -> Response:
        obj = self.object(pk)
        comments = comments_of(self.user).filter(object=obj)
        more = {
            "claims": ClaimSerializer(obj.claims.select_related("source__user"), many=True).data,
            "history": EventSerializer(history_of(obj, self.user), many=True).data,
            "comments": CommentSerializer(comments, many=True).data,
        }
        return Response(api_documents([obj])[0] | {name: getattr(obj, name) for name in _COLUMNS} | more)


def _choice(field: str, values: list[Document], claims: Mapping[int, Claim]) -> Choice:
    """A wording that the field holds already keeps whatever details are left out."""
    current = [one for one in claims.values() if one.current and one.field == field]
    held = {(one.wording, language): one for one in current for language in (None, one.language)}
    said, restored = [], []
    for value in values:
        if "claim" in value:
            if (claim := claims.get(value["claim"])) is None or claim.field != field:
                raise Refused(f"Claim {value['claim']} is not one of this object's in “{field[:60]}”.")
            said.append(Statement.of(claim))
            restored.append(claim)
        elif claim := held.get((value["wording"], value.get("language"))) or held.get(
            (value["wording"], None)
        ):
            said.append(edited(claim, replace(Statement.of(claim), **value)))
        else:
            said.append(Statement(**value))
    return Choice(field, Action.CORRECT, statements=said, restores=restored)


class Edit(_View):
    permission = Permission.REVIEW
    serializer_class = EditSerializer

    @extend_schema(responses={201: SubmissionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Set some fields, and leave the others. A repeat changes nothing. A stale version gives 409."""
        claims, given = self.object(pk).claims.in_bulk(), self.given()
        sheet = Sheet(pk, given["version"], [_choice(**one, claims=claims) for one in given["changes"]])
        # The choices depend on what is saved, so a repeat is told by the request itself.
        asked = QueryDict(mutable=True)
        asked["changes"] = json.dumps(given["changes"])
        return saved(decide(self.user, given["request_key"], [sheet], asked))


class Comment(_View):
    permission = Permission.ANNOTATE
    serializer_class = CommentSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        obj, given, community = self.object(pk), self.given(), None
        if name := given.get("community"):
            self.user.require(Permission.REVIEW)
            if (community := communities_of(obj).filter(name=name).first()) is None:
                raise Refused("This object is not open to that community.")
        actions.comment(self.user, obj, given["text"], community)
        return Response(status=204)


class Release(_View):
    permission = Permission.REVIEW
    serializer_class = ReleaseSerializer

    @extend_schema(responses=ReleasedSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Stop withholding it, even where a label did."""
        why = actions.release(self.user, self.object(pk), self.given()["reason"])
        return Response({"withheld": self.object(pk).withheld, "why": why})


class Image(_View):
    @extend_schema(
        operation_id="images_retrieve", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY}
    )
    def get(self, request: Any, pk: int, size: str) -> HttpResponseBase:
        """For a token, which pages do not take: put `/api/v1` before an image's `path`."""
        return views.image(request, pk, size)


urlpatterns = [
    path("objects/", Objects.as_view()),
    path("objects/<int:pk>/", OneObject.as_view()),
    path("objects/<int:pk>/edit/", Edit.as_view()),
    path("objects/<int:pk>/comment/", Comment.as_view()),
    path("objects/<int:pk>/release/", Release.as_view()),
    path("images/<int:pk>/<slug:size>.jpg", Image.as_view()),
]
