from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.glossaries import actions
from curatorium.catalog.glossaries.finder import Term
from curatorium.catalog.glossaries.models import ClaimOccurrence, Glossary
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection, open_to
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, JobSerializer, Strict, many, started, texts
from curatorium.review.contentious.queries import ANY_TERM, tallies, values_for
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.models import Action


class GlossarySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    credit = serializers.CharField()
    terms = serializers.SerializerMethodField()
    changed = serializers.DateTimeField()

    def get_terms(self, glossary: Glossary) -> int:
        return len(glossary.terms)


class LoadedGlossarySerializer(GlossarySerializer):
    job = JobSerializer(help_text="It checks the catalogue and the pairs.")


class NewGlossarySerializer(Strict):
    name = serializers.CharField(max_length=100, help_text="One that is in use makes this a new edition.")
    file = serializers.FileField()
    languages = texts(default=list, help_text="Terms in other languages are left out.")


class ContentiousTermSerializer(serializers.Serializer):
    term = serializers.CharField(source="term.wording")
    glossary = serializers.CharField(source="term.glossary")
    explanation = serializers.CharField(source="term.explanation")
    advice = texts(source="term.advice")
    alternatives = texts(source="term.alternatives")
    not_in = texts(source="term.not_in")
    objects = serializers.IntegerField(help_text="That wait for a person on its account.")
    pairs = serializers.IntegerField()


class TermExceptionsSerializer(Strict):
    term = serializers.CharField(max_length=1000)
    not_in = texts(help_text="Names of fields, `vqa` for pairs, or `*` for everywhere.")


class TermsQuerySerializer(Strict):
    collection = serializers.CharField(required=False)


class ContentiousQuerySerializer(TermsQuerySerializer):
    term = serializers.CharField(default="", max_length=1000)


class ContentiousValueSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    object = serializers.IntegerField(source="object_id")
    external_id = serializers.CharField(source="object.external_id")
    version = serializers.IntegerField(source="object.version")
    field = serializers.CharField(source="claim.field")
    value = serializers.CharField(source="claim.wording")
    term = serializers.CharField()


class KeepTermSerializer(Strict):
    version = serializers.IntegerField()
    request_key = serializers.CharField(max_length=200)


class KeptTermSerializer(serializers.Serializer):
    submission = serializers.IntegerField()


class Glossaries(ApiView):
    permission, write_permission = Permission.REVIEW, Permission.ADMINISTER
    serializer_class = NewGlossarySerializer

    @extend_schema(responses=GlossarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The glossaries of contentious terms."""
        return self.page(Glossary.objects.all(), many(GlossarySerializer))

    @extend_schema(
        request={"multipart/form-data": NewGlossarySerializer}, responses={201: LoadedGlossarySerializer}
    )
    def post(self, request: Request) -> Response:
        """Load a glossary, or a new edition of one."""
        given = self.given()
        glossary, job = actions.add_uploaded(self.user, given["name"], given["file"], given["languages"])
        vars(glossary)["job"] = job
        return Response(LoadedGlossarySerializer(glossary).data, 201)


class OneGlossary(ApiView):
    permission = Permission.ADMINISTER

    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """Remove it. The catalogue is untouched."""
        return started(actions.remove_glossary(self.user, get_object_or_404(Glossary, pk=pk)))


def _collection(view: ApiView, asked: dict[str, Any]) -> Collection | None:
    return find_collection(view.user, asked["collection"]) if "collection" in asked else None


class ContentiousTerms(ApiView):
    permission, write_permission = Permission.REVIEW, Permission.ADMINISTER
    serializer_class = TermExceptionsSerializer

    @extend_schema(
        parameters=[TermsQuerySerializer],
        responses=inline_serializer("ContentiousTerms", {"results": ContentiousTermSerializer(many=True)}),
    )
    def get(self, request: Request) -> Response:
        """Every term, the commonest first, all on one page."""
        found = tallies(self.user, _collection(self, self.asked(TermsQuerySerializer)))
        return Response({"next": None, "previous": None, "results": many(ContentiousTermSerializer)(found)})

    @extend_schema(responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Say where a term is not flagged."""
        given = self.given()
        return started(actions.set_exceptions(self.user, given["term"], given["not_in"]))


class ContentiousValues(ApiView):
    permission = Permission.REVIEW

    @extend_schema(parameters=[ContentiousQuerySerializer], responses=ContentiousValueSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The queue: each term in each value, until a person keeps or changes it."""
        asked = self.asked(ContentiousQuerySerializer)
        found = values_for(self.user, _collection(self, asked), Term(asked["term"]).key or ANY_TERM)
        found = found.select_related("object", "claim").defer("object__raw", "object__search_text")
        return self.page(found, many(ContentiousValueSerializer))


class KeepTerm(ApiView):
    permission, serializer_class = Permission.REVIEW, KeepTermSerializer

    @extend_schema(responses={201: KeptTermSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Let that field stay as it is, with all its terms."""
        found = get_object_or_404(
            open_to(self.user, ClaimOccurrence.objects.all(), "object__collection"), pk=pk
        )
        given = self.given()
        sheet = Sheet(found.object_id, given["version"], [Choice(found.claim.field, Action.KEEP)])
        return Response({"submission": decide(self.user, given["request_key"], [sheet]).pk}, 201)


urlpatterns = [
    path("glossaries/", Glossaries.as_view()),
    path("glossaries/<int:pk>/", OneGlossary.as_view()),
    path("contentious-terms/", ContentiousTerms.as_view()),
    path("contentious-values/", ContentiousValues.as_view()),
    path("contentious-values/<int:pk>/keep/", KeepTerm.as_view()),
]
