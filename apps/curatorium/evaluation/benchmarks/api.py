from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, many
from curatorium.core.errors import Refused
from curatorium.evaluation.benchmarks import actions, reports
from curatorium.evaluation.benchmarks.logs import read_log
from curatorium.evaluation.benchmarks.models import Answer, Benchmark, BenchmarkRun
from curatorium.evaluation.benchmarks.published.intake import start_upload
from curatorium.evaluation.benchmarks.queries import FILTERS, answers_in, benchmark_runs, intakes_of
from curatorium.imports.uploads import keep_upload
from curatorium.inference.proposals.profiles import choose_model


class NewBenchmarkRunSerializer(serializers.Serializer):
    collection = serializers.CharField()
    model = serializers.CharField(required=False, help_text="A profile's name.")
    settings = serializers.ListField(child=serializers.CharField(), required=False, max_length=200)
    seed = serializers.IntegerField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1)


class BenchmarkProgressSerializer(serializers.Serializer):
    run = serializers.IntegerField()
    benchmark = serializers.ChoiceField(Benchmark.choices)
    collection = serializers.CharField()
    model = serializers.CharField()
    revision = serializers.CharField()
    seed = serializers.IntegerField()
    state = serializers.CharField(help_text="done once it has been scored.")
    done = serializers.IntegerField(allow_null=True)
    total = serializers.IntegerField(allow_null=True)
    error = serializers.CharField()
    left_out = serializers.DictField(child=serializers.IntegerField())


class BenchmarkRunSerializer(BenchmarkProgressSerializer):
    settings = serializers.DictField(help_text="The results, by setting.")


class BenchmarkChangeSerializer(serializers.Serializer):
    change = serializers.CharField(help_text=", ".join(actions.BenchmarkControls.allowed))


class BenchmarkAnswerSerializer(serializers.ModelSerializer):
    external_id = serializers.CharField(source="object.external_id")

    class Meta:
        model = Answer
        exclude = ["id", "run", "object", "meanings"]


class BenchmarkFilesSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(), min_length=1)
    images = serializers.FileField(required=False)
    collection = serializers.CharField()


class IntakeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    error = serializers.CharField()
    collection = serializers.CharField()
    created = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    rejected = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())


class SampleLogSerializer(serializers.Serializer):
    file = serializers.FileField()
    name = serializers.CharField()
    collection = serializers.CharField(required=False)


class LogArrivalSerializer(serializers.Serializer):
    runs = serializers.ListField(child=serializers.DictField())
    benchmark_run = serializers.IntegerField(allow_null=True)
    created = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    rejected = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())


class _View(ApiView):
    permission = Permission.VIEW

    def run(self, pk: int) -> BenchmarkRun:
        return get_object_or_404(benchmark_runs(self.user), pk=pk)

    def start(self, action: Any) -> Response:
        user, given = self.user, self.given()
        model = choose_model(name := given.pop("model", ""))
        if name and not model.profile:  # loading a folder or a hub id is an admin's decision
            raise Refused(f"There is no model profile called “{name}”.")
        run = action(find_collection(user, given.pop("collection")), model, user, **given)
        return Response(reports.as_json(run), 202)


class Runs(_View):
    @extend_schema(operation_id="benchmarks_list", responses=BenchmarkProgressSerializer(many=True))
    def get(self, request: Request) -> Response:
        runs = benchmark_runs(self.user).defer("findings")
        return self.page(runs, lambda rows: list(map(reports.progress_of, rows)))


class Probes(_View):
    permission = Permission.PROPOSE
    serializer_class = NewBenchmarkRunSerializer

    @extend_schema(responses={202: BenchmarkRunSerializer})
    def post(self, request: Request) -> Response:
        """Start the country probe."""
        return self.start(actions.start_probe)


class Published(Probes):
    @extend_schema(responses={202: BenchmarkRunSerializer})
    def post(self, request: Request) -> Response:
        """Start CVQA or MaRVL, whichever the collection holds."""
        return self.start(actions.start_published)


class OneRun(_View):
    @extend_schema(responses=BenchmarkRunSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(reports.as_json(self.run(pk)))


class Changes(_View):
    permission = Permission.PROPOSE
    serializer_class = BenchmarkChangeSerializer

    @extend_schema(responses={202: BenchmarkRunSerializer})
    def post(self, request: Request, pk: int) -> Response:
        actions.BenchmarkControls(self.run(pk), self.user).apply(self.given()["change"])
        return Response(reports.as_json(self.run(pk)), 202)


class Answers(_View):
    @extend_schema(
        parameters=list(map(OpenApiParameter, FILTERS)), responses=BenchmarkAnswerSerializer(many=True)
    )
    def get(self, request: Request, pk: int) -> Response:
        """Each prompt as it was put, the raw reply, and how it was read."""
        return self.page(
            answers_in(self.run(pk), request.query_params.dict()), many(BenchmarkAnswerSerializer)
        )


class Files(_View):
    permission = Permission.IMPORT
    parser_classes = [MultiPartParser]
    serializer_class = BenchmarkFilesSerializer

    @extend_schema(responses={202: IntakeSerializer})
    def post(self, request: Request) -> Response:
        """Start reading CVQA, MaRVL or an archive of Country211's folders."""
        given = self.given()
        intake = start_upload(given["files"], given.get("images"), given["collection"], self.user)
        return Response(reports.intake_json(intake), 202)


class OneIntake(_View):
    permission = Permission.IMPORT

    @extend_schema(responses=IntakeSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(reports.intake_json(get_object_or_404(intakes_of(self.user), pk=pk)))


class Logs(Files):
    serializer_class: Any = SampleLogSerializer

    @extend_schema(responses={201: LogArrivalSerializer})
    def post(self, request: Request) -> Response:
        """Read a sample log of lmms-eval as a run."""
        user, given = self.user, self.given()
        collection = find_collection(user, given["collection"]) if "collection" in given else None
        return Response(
            read_log(keep_upload(given["file"]).path, given["name"], user, collection).as_json(), 201
        )


urlpatterns = [
    path("benchmarks/", Runs.as_view()),
    path("benchmarks/probe/", Probes.as_view()),
    path("benchmarks/published/", Published.as_view()),
    path("benchmarks/files/", Files.as_view()),
    path("benchmarks/files/<int:pk>/", OneIntake.as_view()),
    path("benchmarks/logs/", Logs.as_view()),
    path("benchmarks/<int:pk>/", OneRun.as_view()),
    path("benchmarks/<int:pk>/answers/", Answers.as_view()),
    path("benchmarks/<int:pk>/change/", Changes.as_view()),
]
