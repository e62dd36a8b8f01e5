"""The API's vocabularies and their concepts."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.vocabularies import actions
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.catalog.vocabularies.suggestions import Suggestion, suggest
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, many, started, texts
from curatorium.core.errors import Refused
from curatorium.core.translation import load_message

_FOUND = 50


class VocabularySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.SerializerMethodField(help_text="`file` or `service`.")
    language = serializers.CharField(help_text="Of the wording that the catalogue takes.")
    edition = serializers.IntegerField(help_text="0 while it is not in use.")
    concepts = serializers.IntegerField(
        source="concept_count", help_text="Without retired ones. 0 for a service."
    )
    warnings = serializers.SerializerMethodField(help_text="About the latest edition.")
    loaded = serializers.DateTimeField(allow_null=True)
    job = JobSerializer(allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"fields": texts()}  # a serializer has an attribute of that name

    def get_kind(self, vocabulary: Vocabulary) -> str:
        return "service" if vocabulary.service else "file"

    def get_warnings(self, vocabulary: Vocabulary) -> list[str]:
        return [str(load_message(one)) for one in vocabulary.report.get("warnings", ())]


class LabelSerializer(serializers.Serializer):
    text = serializers.CharField()
    language = serializers.CharField()

    def to_representation(self, instance: list[str]) -> Document:
        return dict(zip(self.fields, instance, strict=True))


class ConceptSerializer(serializers.Serializer):
    uri = serializers.CharField(source="concept.uri")
    label = serializers.CharField(source="concept.label")  # type: ignore[assignment]
    within = serializers.CharField(source="broader", help_text="What tells it from its namesakes.")
    preferred = LabelSerializer(source="concept.preferred", many=True)
    alternative = LabelSerializer(source="concept.alternative", many=True)
    broader = texts(source="concept.broader")
    links = texts(source="concept.links")
    note = serializers.CharField(source="concept.note")
    retired = serializers.BooleanField(source="concept.retired")
    replaced_by = serializers.CharField(source="concept.replaced_by")


class VocabularyFieldsSerializer(Strict):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"fields": texts(allow_empty=False)}


class EditionSerializer(Strict):
    file = serializers.FileField(required=False, help_text="SKOS, CSV or XLSX, sent as multipart.")
    url = serializers.CharField(
        required=False,
        max_length=2000,
        help_text="Of such a file or of a service, or `getty-aat`, `getty-tgn`, `getty-ulan` or `wikidata`.",
    )
    language = serializers.CharField(default="", allow_blank=True, max_length=35)
    type = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Of a service's entities."
    )

    def validate(self, attrs: Document) -> Document:
        sources = [attrs.pop(name) for name in ("file", "url") if name in attrs]
        if len(sources) != 1:
            raise serializers.ValidationError("Give either `file` or `url`.")
        return attrs | {"source": sources[0]}


class NewVocabularySerializer(EditionSerializer, VocabularyFieldsSerializer):
    name = serializers.CharField(max_length=100)


class ConceptQuerySerializer(Strict):
    q = serializers.CharField(
        default="", allow_blank=True, help_text=f"The start of a label. Gives the best {_FOUND}."
    )


class _View(ApiView):
    permission = Permission.VIEW
    write_permission = Permission.ADMINISTER
    serializer_class: Any = VocabularySerializer


class Vocabularies(_View):
    @extend_schema(responses=VocabularySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Vocabulary.objects.select_related("job"), many(VocabularySerializer))

    @extend_schema(request=NewVocabularySerializer, responses={202: VocabularySerializer})
    def post(self, request: Request) -> Response:
        """Add one. It is in use once its job is done."""
        added = actions.add_vocabulary(self.user, **self.given(NewVocabularySerializer))
        return Response(VocabularySerializer(added).data, 202)


class OneVocabulary(_View):
    def get(self, request: Request, pk: int) -> Response:
        return Response(VocabularySerializer(get_object_or_404(Vocabulary, pk=pk)).data)

    @extend_schema(request=VocabularyFieldsSerializer, responses=VocabularySerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change the fields that it serves."""
        one = get_object_or_404(Vocabulary, pk=pk)
        actions.set_fields(self.user, one, self.given(VocabularyFieldsSerializer).get("fields", one.fields))
        return Response(VocabularySerializer(one).data)

    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """The catalogue keeps its wordings and their identifiers."""
        return started(actions.remove_vocabulary(self.user, get_object_or_404(Vocabulary, pk=pk)))


class Editions(_View):
    @extend_schema(request=EditionSerializer, responses={202: VocabularySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Load a new edition. Concepts that it drops are retired, and links to them stay."""
        one = get_object_or_404(Vocabulary, pk=pk)
        return Response(
            VocabularySerializer(actions.load_edition(self.user, one, **self.given(EditionSerializer))).data,
            202,
        )


class Concepts(_View):
    @extend_schema(parameters=[ConceptQuerySerializer], responses=ConceptSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A file's concepts, retired ones too."""
        one = get_object_or_404(Vocabulary, pk=pk)
        if one.service:
            raise Refused(f"“{one}” is a service, whose concepts are not held here.")
        if typed := self.asked(ConceptQuerySerializer)["q"]:
            found = ConceptSerializer(suggest([one], typed, _FOUND), many=True).data
            return Response({"next": None, "previous": None, "results": found})
        return self.page(one.concepts.all(), lambda rows: many(ConceptSerializer)(Suggestion.of(rows)))


urlpatterns = [
    path("vocabularies/", Vocabularies.as_view()),
    path("vocabularies/<int:pk>/", OneVocabulary.as_view()),
    path("vocabularies/<int:pk>/editions/", Editions.as_view()),
    path("vocabularies/<int:pk>/concepts/", Concepts.as_view()),
]
