from collections.abc import Sequence

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, texts
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.datasets.actions import select, select_snapshot, start_export
from curatorium.datasets.models import Comparison, Export, Preview, Snapshot
from curatorium.datasets.queries import download_of, exports_of, offered
from curatorium.datasets.recipes import Recipe, Trust
from curatorium.datasets.snapshots import actions
from curatorium.datasets.snapshots.queries import find_snapshot, snapshots_of
from curatorium.datasets.withheld import held_among, withheld_objects
from curatorium.datasets.writers import FORMATS
from curatorium.inference.proposals.queries import find_run


class RecipeSerializer(Strict):
    collections = serializers.ListField(child=serializers.CharField())
    trust = serializers.ListField(child=serializers.ChoiceField(Trust.choices), required=False)
    countries = texts(required=False)
    languages = texts(required=False)
    licences = texts(required=False)
    within = serializers.CharField(required=False, allow_blank=True, help_text="The query of a Browse page.")
    country_cap = serializers.IntegerField(required=False, allow_null=True)
    language_cap = serializers.IntegerField(required=False, allow_null=True)
    temperature = serializers.FloatField(required=False)
    evidence = serializers.CharField(required=False, help_text="`image`, the default, or `all`.")


class NewSnapshotSerializer(RecipeSerializer):
    name = serializers.CharField()


class SnapshotCopySerializer(Strict):
    name = serializers.CharField()


class NewComparisonSerializer(serializers.Serializer):
    old = serializers.CharField(help_text="A snapshot's name or number.")
    new = serializers.CharField()


class NewExportSerializer(Strict):
    format = serializers.ChoiceField(list(FORMATS))
    collection = serializers.CharField(required=False)
    snapshot = serializers.CharField(required=False, help_text="In place of a collection and its options.")
    run = serializers.CharField(required=False)
    within = serializers.CharField(required=False, allow_blank=True)
    include_imported = serializers.BooleanField(required=False)
    repeat = serializers.BooleanField(
        required=False, help_text="For a hand-over: also what has not come back."
    )


class WorkSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Job.State.choices)
    done = serializers.IntegerField()
    total = serializers.IntegerField(allow_null=True)
    error = serializers.CharField()
    job = JobSerializer()


class ResultSerializer(WorkSerializer):
    result = serializers.JSONField(allow_null=True)


class SnapshotSerializer(WorkSerializer):
    name = serializers.CharField()
    recipe = RecipeSerializer()
    digest = serializers.CharField(help_text="Empty until it is frozen.")
    summary = serializers.JSONField()
    withheld = serializers.ListField(child=serializers.CharField(), help_text="Ids withheld since.")


class ExportSerializer(WorkSerializer):
    format = serializers.CharField()
    rows = serializers.IntegerField(allow_null=True)
    sha256 = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())
    download = serializers.CharField(allow_null=True)
    blocked = serializers.CharField(help_text="Why it can no longer be downloaded.")


def _work(record: Snapshot | Export | Preview | Comparison) -> Document:
    job = JobSerializer(record.job).data
    return {"id": record.pk, "job": job} | {name: job[name] for name in ("state", "done", "total", "error")}


def _snapshots(snapshots: Sequence[Snapshot]) -> list[Document]:
    withheld = withheld_objects()
    return [
        _work(one)
        | {"name": one.name, "recipe": one.recipe, "digest": one.digest, "summary": one.summary}
        | {"withheld": [obj.external_id for obj in held_among(withheld, one.held_path)] if one.digest else []}
        for one in snapshots
    ]


def _exports(exports: Sequence[Export]) -> list[Document]:
    documents = []
    for one in offered(exports):
        export, is_ready = one.export, one.export.rows is not None and not one.blocked
        download = reverse("export_download", args=[export.pk]) if is_ready else None
        about = {
            "format": export.format,
            "rows": export.rows,
            "sha256": export.sha256,
            "warnings": export.notes,
        }
        documents.append(_work(export) | about | {"download": download, "blocked": one.blocked})
    return documents


class _View(ApiView):
    permission = Permission.EXPORT


class Snapshots(_View):
    serializer_class = NewSnapshotSerializer

    @extend_schema(responses=SnapshotSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(snapshots_of(self.user).select_related("job"), _snapshots)

    @extend_schema(responses={202: SnapshotSerializer})
    def post(self, request: Request) -> Response:
        """Start freezing a snapshot."""
        given = self.given()
        snapshot = actions.start_snapshot(given.pop("name"), Recipe(**given), self.user)
        return Response(_snapshots([snapshot])[0], 202)


class OneSnapshot(_View):
    serializer_class = SnapshotSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(_snapshots([get_object_or_404(snapshots_of(self.user), pk=pk)])[0])


class Copy(_View):
    serializer_class = SnapshotCopySerializer

    @extend_schema(responses={202: SnapshotSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Start freezing the same rows, but for those of objects that have since been withheld."""
        parent = get_object_or_404(snapshots_of(self.user), pk=pk)
        return Response(_snapshots([actions.start_copy(parent, self.given()["name"], self.user)])[0], 202)


class Previews(_View):
    serializer_class = RecipeSerializer

    @extend_schema(responses={202: ResultSerializer})
    def post(self, request: Request) -> Response:
        """Start counting what a snapshot would hold. This replaces your last count."""
        preview = actions.start_preview(Recipe(**self.given()), self.user)
        return Response(_work(preview) | {"result": None}, 202)


class OnePreview(_View):
    serializer_class = ResultSerializer

    def get(self, request: Request, pk: int) -> Response:
        preview = get_object_or_404(Preview, pk=pk, job__started_by=self.user)
        return Response(_work(preview) | {"result": preview.summary})


class Comparisons(_View):
    serializer_class = NewComparisonSerializer

    @extend_schema(responses={202: ResultSerializer})
    def post(self, request: Request) -> Response:
        """Start comparing two snapshots. Ask again for the same two until `result` is there."""
        user, given = self.user, self.given()
        old, new = (find_snapshot(user, given[side]) for side in ("old", "new"))
        comparison = actions.start_comparison(old, new, user)
        return Response(_work(comparison) | {"result": comparison.result}, 202)


class Exports(_View):
    serializer_class = NewExportSerializer

    @extend_schema(responses=ExportSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(exports_of(self.user), _exports)

    @extend_schema(responses={202: ExportSerializer})
    def post(self, request: Request) -> Response:
        """Start an export."""
        user, given = self.user, self.given()
        format = given.pop("format")
        if given.keys() == {"snapshot"}:
            selection = select_snapshot(find_snapshot(user, given["snapshot"]), format)
        elif "collection" in given and "snapshot" not in given:
            collection = find_collection(user, given["collection"])
            run = find_run(user, given["run"]) if "run" in given else None
            imported, repeat = given.get("include_imported", False), given.get("repeat", False)
            selection = select(collection, format, run, imported, given.get("within", ""), repeat)
        else:
            raise Refused("Give a collection, or else a snapshot and nothing but the format.")
        return Response(_exports([start_export(selection, format, user)])[0], 202)


class OneExport(_View):
    serializer_class = ExportSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(_exports([get_object_or_404(exports_of(self.user), pk=pk)])[0])


class Download(_View):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """409 if it holds an object that has since been withheld."""
        return download_of(get_object_or_404(exports_of(self.user), pk=pk), self.user)


urlpatterns = [
    path("snapshots/", Snapshots.as_view()),
    path("snapshots/<int:pk>/", OneSnapshot.as_view()),
    path("snapshots/<int:pk>/copy/", Copy.as_view()),
    path("snapshots/counts/", Previews.as_view()),
    path("snapshots/counts/<int:pk>/", OnePreview.as_view()),
    path("snapshots/comparisons/", Comparisons.as_view()),
    path("exports/", Exports.as_view()),
    path("exports/<int:pk>/", OneExport.as_view()),
    path("exports/<int:pk>/download/", Download.as_view(), name="export_download"),
]
