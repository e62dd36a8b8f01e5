"""Starting runs, following them and judging them, and the trial before a large one."""

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import find_collection, is_open_to
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import (
    ApiView,
    Document,
    JobSerializer,
    Strict,
    by_name,
    many,
    name_of,
    started,
    texts,
)
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.imports.readers import ENCODINGS
from curatorium.imports.uploads import keep_upload
from curatorium.inference.proposals.models import NO_MODEL, VQA, Profile, Run
from curatorium.inference.proposals.profiles import ModelChoice, choose_model
from curatorium.inference.proposals.queries import answering_runs, runs_of, status_counts
from curatorium.inference.proposals.spending import totals, usage_of
from curatorium.judging.queries import label_counts
from curatorium.learning.assessment import ASSESS, SAMPLE, prospects_in, start_assessment
from curatorium.review.enqueue import import_run
from curatorium.review.workbench.comparison import judge_run
from curatorium.review.worth import findings_of
from curatorium.site import proposing
from curatorium.site.api.jobs import ControlSerializer
from curatorium.site.operations import managing

_TASKS = ["metadata", VQA]
_OF_OBJECTS = ("evidence", "fields", "memory_from", "q", "region", "missing", "within")
_OF_PAIRS = ("countries", "languages")
_AS_COMMAND = {"fields": "field", "countries": "country", "languages": "language"}


class NewRunSerializer(Strict):
    collection = serializers.CharField()
    task = serializers.ChoiceField(_TASKS, default="metadata", help_text="`vqa` answers pairs.")
    model = serializers.CharField(required=False, help_text=f"A profile's name, or `{NO_MODEL}`.")
    evidence = serializers.ChoiceField(
        Run.Evidence.values, required=False, help_text="`all`, or `image` when `memory` is false."
    )
    fields = texts(required=False, help_text="Otherwise all that are proposed.")  # type: ignore[assignment]
    memory = serializers.BooleanField(default=True)
    memory_from = serializers.CharField(required=False, help_text="The collection that lends precedents.")
    judge = serializers.BooleanField(default=False, help_text="Judge each proposal at once.")
    q = serializers.CharField(required=False, max_length=300, help_text="Only objects with these words.")
    region = serializers.CharField(required=False)
    missing = serializers.CharField(required=False, help_text="Only where this field is not recorded.")
    within = serializers.CharField(required=False, help_text="The query of a Browse page.")
    new = serializers.BooleanField(default=False, help_text="Only those not proposed before.")
    limit = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
    countries = texts(required=False, help_text="Of pairs.")
    languages = texts(required=False, help_text="Of pairs.")

    def validate_missing(self, name: str) -> str:
        if name not in FIELDS:
            raise serializers.ValidationError(f"The fields are: {', '.join(FIELDS)}.")
        return name

    def validate(self, given: Document) -> Document:
        if lost := [name for name in (_OF_OBJECTS if given["task"] == VQA else _OF_PAIRS) if given.get(name)]:
            why = f"It does not go with the task `{given['task']}`."
            raise serializers.ValidationError({name: [why] for name in lost})
        return given


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="Of a run that another system made.")
    collection = serializers.CharField(source="collection.name")
    task = serializers.ChoiceField(_TASKS)
    model = name_of("engine.model", help_text="Null until a worker has chosen the default.")
    profile = name_of("profile.name")
    revision = serializers.CharField()
    is_trial = serializers.BooleanField(help_text="Its model only stands in, and is usually wrong.")
    evidence = serializers.ChoiceField(Run.Evidence.values)
    memory = serializers.BooleanField()
    memory_from = name_of("memory_from.name")
    selection = serializers.DictField()
    started_by = name_of("started_by.username")
    created = serializers.DateTimeField()
    job = JobSerializer(allow_null=True, help_text="Null for a run that came in a file.")


class OneRunSerializer(RunSerializer):
    prompts = serializers.DictField()
    judging = JobSerializer(allow_null=True, help_text="The latest.")
    proposed = serializers.IntegerField()
    abstained = serializers.IntegerField()
    failed = serializers.IntegerField()
    queued = serializers.IntegerField(help_text="Objects that wait for review.")
    verdicts = by_name(serializers.IntegerField(), help_text="How many, by label.")
    tokens = by_name(serializers.IntegerField())
    cost = serializers.FloatField(allow_null=True)


class RunFilterSerializer(Strict):
    collection = serializers.CharField(required=False)
    task = serializers.ChoiceField(_TASKS, required=False)


class OutsideRunSerializer(Strict):
    file = serializers.FileField()
    collection = serializers.CharField()
    name = serializers.CharField()
    encoding = serializers.ChoiceField(list(ENCODINGS), required=False)


class ArrivalSerializer(serializers.Serializer):
    run = RunSerializer()
    created = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    rejected = texts(help_text="Each line that was left out, and why.")


class NewAssessmentSerializer(Strict):
    collection = serializers.CharField()
    memory_from = serializers.CharField(required=False)
    sample = serializers.IntegerField(default=SAMPLE, min_value=1, max_value=100_000)


class AssessmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    job = JobSerializer()
    fields = by_name(serializers.DictField(), help_text="As `assess` gives them.")  # type: ignore[assignment]


class _View(ApiView):
    permission = Permission.VIEW
    write_permission = Permission.PROPOSE

    def runs(self) -> QuerySet[Run]:
        runs = runs_of(self.user) | answering_runs(self.user)
        return runs.select_related("profile", "memory_from", "started_by")

    def run(self, pk: int) -> Run:
        return get_object_or_404(self.runs(), pk=pk)

    def whole(self, pk: int, status: int = 200) -> Response:
        run = self.run(pk)  # its jobs are read first, or a finished one could come with earlier counts
        judging = run.judgings.select_related("job").order_by("pk").last()
        vars(run).update(
            status_counts(run, self.user) | totals(list(usage_of(run))),
            judging=judging and judging.job,
            queued=findings_of(run, self.user).waiting,
            verdicts=label_counts(run, self.user),
        )
        return Response(OneRunSerializer(run).data, status)


def named_model(name: str, use: Profile.Use = Profile.Use.PROPOSING) -> ModelChoice:
    """Loading a folder or a hub id is an admin's decision, made by adding a profile."""
    profiles = Profile.objects.filter(use=use).order_by("name")
    if name and not profiles.filter(name=name).exists():
        known = ", ".join(f"“{one}”" for one in profiles[:20]) or "none yet"
        raise Refused(f"There is no profile for {use} called “{name}”. Those are: {known}.")
    return choose_model(name, use)


class Runs(_View):
    serializer_class = NewRunSerializer

    @extend_schema(parameters=[RunFilterSerializer], responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        asked = self.asked(RunFilterSerializer)
        if "collection" in asked:
            asked["collection"] = find_collection(self.user, asked["collection"])
        return self.page(self.runs().filter(**asked), many(RunSerializer))

    @extend_schema(responses={202: OneRunSerializer})
    def post(self, request: Request) -> Response:
        """Start proposing values, or answering pairs."""
        given = {_AS_COMMAND.get(name, name): value for name, value in self.given().items()}
        collection, name = find_collection(self.user, given["collection"]), given.get("model", "")
        model = ModelChoice({"model": NO_MODEL}) if name == NO_MODEL else named_model(name)
        return self.whole(proposing.start(collection, model, given, self.user).pk, 202)


class OneRun(_View):
    delete_permission = Permission.ADMINISTER
    serializer_class = OneRunSerializer

    def get(self, request: Request, pk: int) -> Response:
        return self.whole(pk)

    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """People's decisions, accepted values and kept scores stay."""
        run = self.run(pk)
        return started(managing.start_deletion(run, str(run), self.user))


class Control(_View):
    serializer_class = ControlSerializer

    @extend_schema(responses={202: OneRunSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """`retry` asks again for a finished run's failures."""
        proposing.controls_of(self.run(pk), self.user).apply(self.given()["action"])
        return self.whole(pk, 202)


class Judge(_View):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Start judging whatever has no verdict, or one that has lapsed."""
        return started(judge_run(self.run(pk), self.user))


class Upload(ApiView):
    permission = Permission.IMPORT
    parser_classes = [MultiPartParser]
    serializer_class = OutsideRunSerializer

    @extend_schema(responses={201: ArrivalSerializer})
    def post(self, request: Request) -> Response:
        """Record another system's proposals. The same file under the same name adds nothing twice."""
        given = self.given()
        collection, file = find_collection(self.user, given["collection"]), keep_upload(given["file"]).path
        arrival = import_run(file, collection, given["name"], self.user, given.get("encoding", ""))
        return Response(ArrivalSerializer(arrival).data, 201)


def _assessment(job: Job) -> Document:
    fields = {
        name: whole.as_json() | {"regions": {one.name: one.as_json() for one in regions}}
        for name, (whole, regions) in prospects_in(job).items()
    }
    return AssessmentSerializer({"id": job.pk, "job": job, "fields": fields}).data


class Assessments(ApiView):
    permission = Permission.PROPOSE
    serializer_class = NewAssessmentSerializer

    @extend_schema(responses={202: AssessmentSerializer})
    def post(self, request: Request) -> Response:
        """Start finding how many gaps a run without a model would fill, and how often rightly."""
        user, given = self.user, self.given()
        lender = find_collection(user, given["memory_from"]) if "memory_from" in given else None
        job = start_assessment(find_collection(user, given["collection"]), user, lender, given["sample"])
        return Response(_assessment(job), 202)


class OneAssessment(ApiView):
    permission = Permission.PROPOSE
    serializer_class = AssessmentSerializer

    def get(self, request: Request, pk: int) -> Response:
        job = get_object_or_404(Job, kind=ASSESS, pk=pk)
        if not is_open_to(self.user, job.params["collection"], job.params["lender"]):
            raise Http404("There is no such assessment.")
        return Response(_assessment(job))


urlpatterns = [
    path("runs/", Runs.as_view()),
    path("runs/upload/", Upload.as_view()),
    path("runs/<int:pk>/", OneRun.as_view()),
    path("runs/<int:pk>/control/", Control.as_view()),
    path("runs/<int:pk>/judge/", Judge.as_view()),
    path("assessments/", Assessments.as_view()),
    path("assessments/<int:pk>/", OneAssessment.as_view()),
]
