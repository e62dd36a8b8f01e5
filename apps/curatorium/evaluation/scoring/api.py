from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, JobSerializer
from curatorium.core.forms import as_id
from curatorium.core.jobs.models import Job
from curatorium.core.paging import ApiPages
from curatorium.datasets.snapshots.queries import find_snapshot
from curatorium.datasets.withheld import withheld_objects
from curatorium.evaluation.scoring import reports
from curatorium.evaluation.scoring.actions import queue_cell, start_scoring
from curatorium.evaluation.scoring.cells import Cell
from curatorium.evaluation.scoring.comparison import compare
from curatorium.evaluation.scoring.models import Score, Scoring
from curatorium.evaluation.scoring.queries import find_score, leaderboards, scores_of, scorings_of
from curatorium.evaluation.scoring.reports import FORMATS, download_of
from curatorium.evaluation.scoring.scores import seen_by
from curatorium.inference.proposals.queries import find_run

ANSWERS_PER_PAGE = 500
_KEY = "A kept score's number, or `run-R` for a run as it stands."


class NewScoringSerializer(serializers.Serializer):
    run = serializers.CharField(help_text="Its number, or the name that it was imported under.")
    snapshot = serializers.CharField(required=False, help_text="Score its test split alone.")


class ScoringSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Job.State.choices, source="job.state")
    error = serializers.CharField(source="job.error")
    job = JobSerializer()
    score = serializers.IntegerField(source="score_id", allow_null=True)


class ListedScoreSerializer(serializers.Serializer):
    score = serializers.IntegerField()
    benchmark = serializers.CharField()
    model = serializers.CharField()
    snapshot = serializers.CharField(allow_null=True)
    figure = serializers.JSONField()


class CellSerializer(serializers.Serializer):
    by = serializers.CharField(required=False, help_text="A dimension, such as region.")
    value = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    measure = serializers.CharField(required=False, help_text="A field, or such as exact_match.")
    outcome = serializers.CharField(required=False)


class CellQueueSerializer(serializers.Serializer):
    queue = serializers.CharField(source="key")
    name = serializers.CharField()
    size = serializers.IntegerField()


class _View(ApiView):
    permission = Permission.VIEW

    def score(self) -> Score:
        user, key = self.user, self.kwargs["key"]
        if key.startswith("run-"):
            return find_score(user, key)
        return seen_by(user, get_object_or_404(scores_of(user), pk=as_id(key) or 0))


class Scores(_View):
    @extend_schema(parameters=[OpenApiParameter("run")], responses=ListedScoreSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Kept scores, oldest first, each with its provenance and its headline figure."""
        scores = scores_of(self.user).defer("summary")
        if run := request.query_params.get("run"):
            scores = scores.filter(run=find_run(self.user, run))
        page = [seen_by(self.user, one) for one in self.paginate_queryset(scores) or ()]
        return self.get_paginated_response([reports.identity_of(s) | {"figure": s.headline} for s in page])


class Scorings(_View):
    permission = Permission.PROPOSE
    serializer_class = NewScoringSerializer

    @extend_schema(responses={202: ScoringSerializer})
    def post(self, request: Request) -> Response:
        """Start judging and scoring a run."""
        user, given = self.user, self.given()
        snapshot = find_snapshot(user, given["snapshot"]) if "snapshot" in given else None
        return Response(
            ScoringSerializer(start_scoring(find_run(user, given["run"]), snapshot, user)).data, 202
        )


class OneScoring(_View):
    serializer_class = ScoringSerializer

    def get(self, request: Request, pk: int) -> Response:
        """`score` is null until it is kept."""
        scoring: Scoring = get_object_or_404(scorings_of(self.user), pk=pk)
        return Response(ScoringSerializer(scoring).data)


class Leaderboards(_View):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        return Response({"leaderboards": list(map(reports.board_as_json, leaderboards(self.user)))})


class Compared(_View):
    @extend_schema(
        parameters=[OpenApiParameter(side, required=True, description=_KEY) for side in "ab"],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request) -> Response:
        """B less A, on the answers that are scored in both."""
        a, b = (find_score(self.user, request.query_params.get(side, "")) for side in "ab")
        return Response(reports.comparison_as_json(compare(a, b)))


class OneScore(_View):
    @extend_schema(operation_id="scores_retrieve", description=_KEY, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, key: str) -> Response:
        return Response(reports.as_json(self.score()))


class Answers(_View):
    @extend_schema(parameters=[CellSerializer, OpenApiParameter("cursor")], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, key: str) -> Response:
        """The answers behind a figure. `awaiting_audit` counts the objects that are held back."""
        cell = Cell.read(self.score(), request.query_params)
        every, blind = cell.visible_marks(self.user)
        marks, start = list(filter(cell.takes, every)), as_id(request.query_params.get("cursor", "")) or 0
        (pages := ApiPages()).page_size = ANSWERS_PER_PAGE
        end = start + (pages.get_page_size(request) or ANSWERS_PER_PAGE)
        following = replace_query_param(request.build_absolute_uri(), "cursor", end) if marks[end:] else None
        withheld = {obj.pk for obj in withheld_objects()}
        results = [
            reports.mark_as_json(one) | {"withheld": one.object_id in withheld} for one in marks[start:end]
        ]
        return Response({"results": results, "next": following, "awaiting_audit": blind})


class Queues(_View):
    permission = Permission.REVIEW
    serializer_class = CellSerializer

    @extend_schema(responses={201: CellQueueSerializer})
    def post(self, request: Request, key: str) -> Response:
        """Make a review queue of the objects behind a figure."""
        queue = queue_cell(Cell.read(self.score(), self.given()), self.user)
        return Response(CellQueueSerializer(queue).data, 201)


class Download(_View):
    @extend_schema(
        parameters=[OpenApiParameter("as", required=True, enum=list(FORMATS))],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, key: str) -> HttpResponse:
        return download_of(self.score(), request.query_params.get("as", ""), self.user)


urlpatterns = [
    path("scorings/", Scorings.as_view()),
    path("scorings/<int:pk>/", OneScoring.as_view()),
    path("scores/", Scores.as_view()),
    path("scores/leaderboards/", Leaderboards.as_view()),
    path("scores/comparison/", Compared.as_view()),
    path("scores/<str:key>/", OneScore.as_view()),
    path("scores/<str:key>/answers/", Answers.as_view()),
    path("scores/<str:key>/queue/", Queues.as_view()),
    path("scores/<str:key>/download/", Download.as_view()),
]
