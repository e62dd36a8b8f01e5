"""Making pairs from a collection's facts, or from Wikidata's."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import open_to
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, by_name, texts
from curatorium.inference.proposals.models import Profile
from curatorium.pairmaking.actions import start_batch
from curatorium.pairmaking.counts import Outcome, Stage, StageCounts, remarks
from curatorium.pairmaking.forms import DUMPS, dumps_offered
from curatorium.pairmaking.models import Batch, Plan
from curatorium.site.api.runs import named_model

_OF_WIKIDATA = ("dump", "offline", "countries", "kinds")
_OF_CLAIMS = ("words", "include_imported", "catalogue_language")


class MakePairsSerializer(Strict):
    collection = serializers.CharField()
    languages = texts(default=["en"], max_length=200)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1, help_text="Objects.")
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    refine = serializers.BooleanField(default=True, help_text="Have a language model reword them.")
    refiner = serializers.CharField(default="", help_text="A profile's name. Otherwise the judge's model.")
    filter = serializers.BooleanField(default=True, help_text="Have a vision model check the images.")
    model = serializers.CharField(default="", help_text="The name of that model's profile.")
    words = serializers.CharField(required=False, max_length=300, help_text="Only objects with these words.")
    include_imported = serializers.BooleanField(required=False, help_text="Use unreviewed values too.")
    catalogue_language = serializers.CharField(required=False, help_text="Of values that state none.")
    wikidata = serializers.BooleanField(default=False, help_text="Import its entities, and ask about those.")
    dump = serializers.CharField(required=False, help_text=f"A file in the home's folder `{DUMPS}`.")
    offline = serializers.BooleanField(required=False, help_text="Take labels from the dump, and no images.")
    countries = texts(required=False, max_length=300)
    kinds = texts(required=False, max_length=300)

    def validate_dump(self, name: str) -> str:
        if name not in (offered := dumps_offered()):
            raise serializers.ValidationError(f"The dumps are: {', '.join(offered) or 'none yet'}.")
        return offered[name]

    def validate(self, given: Document) -> Document:
        if lost := [name for name in (_OF_CLAIMS if given["wikidata"] else _OF_WIKIDATA) if given.get(name)]:
            why = f"It {'does not go with' if given['wikidata'] else 'needs'} `wikidata`."
            raise serializers.ValidationError({name: [why] for name in lost})
        return given


class MadePairsSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    collection = serializers.CharField()
    languages = texts()
    job = JobSerializer(help_text="From Wikidata, the job that makes the pairs follows one that selects.")
    made = serializers.IntegerField(help_text="New pairs, which wait for review.")
    failed = serializers.IntegerField()
    warnings = texts()
    stages = by_name(by_name(serializers.IntegerField()), help_text="How many met each outcome.")


def _documents(batches: Sequence[Batch]) -> list[Document]:
    found = []
    for batch in batches:
        counter = StageCounts(batch.tallies)
        found.append(
            {
                "id": batch.pk,
                "collection": batch.collection.name,
                "languages": batch.plan.languages,
                "job": JobSerializer(batch.job).data,
                "made": counter.total(Stage.REVIEW, Outcome.PASSED),
                "failed": counter.total(outcome=Outcome.FAILED),
                "warnings": remarks(counter),
                "stages": {one.stage: one.counts for one in counter.report()},
            }
        )
    return found


class _View(ApiView):
    permission = Permission.PROPOSE

    def batches(self) -> QuerySet[Batch]:
        related = Batch.objects.select_related("collection", "selecting", "making").defer("pool")
        return open_to(self.user, related)


class Batches(_View):
    serializer_class = MakePairsSerializer

    @extend_schema(responses=MadePairsSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(self.batches(), _documents)

    @extend_schema(responses={202: MadePairsSerializer})
    def post(self, request: Request) -> Response:
        """Start making pairs. Pause and resume it by its job."""
        given = self.given()
        models = named_model(given.pop("refiner"), Profile.Use.JUDGING), named_model(given.pop("model"))
        batch = start_batch(given.pop("collection"), Plan(**given), *models, self.user)
        return Response(_documents([batch])[0], 202)


class OneBatch(_View):
    serializer_class = MadePairsSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(_documents([get_object_or_404(self.batches(), pk=pk)])[0])


urlpatterns = [path("make-pairs/", Batches.as_view()), path("make-pairs/<int:pk>/", OneBatch.as_view())]
