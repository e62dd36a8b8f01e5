"""Following any long work, and its controls."""

from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, JobSerializer, Strict, many, name_of, texts
from curatorium.core.errors import Refused
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job
from curatorium.core.jobs.queries import is_unattended
from curatorium.evaluation.benchmarks.actions import BenchmarkControls
from curatorium.evaluation.benchmarks.queries import benchmark_runs
from curatorium.evaluation.training.actions import TrainingControls
from curatorium.evaluation.training.models import Training
from curatorium.imports.actions import ImportControls
from curatorium.imports.models import Import
from curatorium.inference.proposals.models import Run
from curatorium.learning.lessons.actions import TrialControls
from curatorium.learning.lessons.queries import trials_of
from curatorium.pairmaking.actions import BatchControls
from curatorium.pairmaking.models import Batch
from curatorium.site.operations import managing
from curatorium.site.proposing import controls_of

_ACTIONS = ("pause", "resume", "cancel", "retry")


class ListedJobSerializer(JobSerializer):
    started_by = name_of("started_by.username")


class OneJobSerializer(ListedJobSerializer):
    activity = serializers.CharField(help_text="What it is busy with, such as loading a model.")
    unattended = serializers.BooleanField(help_text="No worker is up to do it.")
    controls = texts(help_text="The actions that you can take now.")


class JobFilterSerializer(Strict):
    state = serializers.ChoiceField(Job.State.values, required=False)
    kind = serializers.CharField(required=False)


class ControlSerializer(Strict):
    action = serializers.ChoiceField(_ACTIONS)


class _DeletionControls(JobControls[Job]):
    permission = Permission.ADMINISTER
    allowed = ("resume",)

    @property
    def job(self) -> Job:
        return self.owner


def _jobs_of(user: User) -> QuerySet[Job]:
    """Those of the runs, imports and batches that are open to them, and any other that they started."""
    jobs = Job.objects.select_related("started_by").defer("params")
    if Permission.ADMINISTER in user.may and user.sees_all_collections:
        return jobs

    def of(runs: QuerySet[Run], imports: QuerySet[Import], batches: QuerySet[Batch]) -> Q:
        keys: list[tuple[QuerySet[Any], str]] = [(runs, "job"), (runs, "judgings__job"), (batches, "making")]
        keys += [(imports, key) for key in ("job", "fetching", "withdrawal")]
        owned = (rows.filter(**{f"{key}__isnull": False}).values(key) for rows, key in keys)
        return Q(*(Q(pk__in=ids) for ids in owned), _connector=Q.OR)

    runs, imports, batches = Run.objects.all(), Import.objects.all(), Batch.objects.all()
    open_imports = open_to(user, imports) if Permission.IMPORT in user.may else imports.none()
    open_batches = open_to(user, batches) if Permission.PROPOSE in user.may else batches.none()
    others = Q(started_by=user) & ~of(runs, imports, batches)
    return jobs.filter(of(open_to(user, runs), open_imports, open_batches) | others)


def _controls(job: Job, user: User) -> JobControls[Any] | None:
    """The same that the page of its owner has."""
    owners: list[tuple[QuerySet[Any], Any]] = [
        (open_to(user, Run.objects.filter(job=job, deleted=False)), controls_of),
        (open_to(user, Batch.objects.filter(Q(selecting=job) | Q(making=job))), BatchControls),
        (open_to(user, Import.objects.filter(job=job)), ImportControls),
        (benchmark_runs(user).filter(job=job), BenchmarkControls),
        (trials_of(user).filter(job=job), TrialControls),
        (Training.objects.filter(job=job), TrainingControls),
        (managing.deletions().filter(pk=job.pk), _DeletionControls),
    ]
    return next((controls(owner, user) for rows, controls in owners if (owner := rows.first())), None)


class _View(ApiView):
    permission = Permission.VIEW

    def whole(self, pk: int, status: int = 200) -> Response:
        job = get_object_or_404(_jobs_of(self.user), pk=pk)
        buttons = controls.buttons() if (controls := _controls(job, self.user)) else {}
        vars(job).update(unattended=is_unattended(job), controls=[one for one in _ACTIONS if one in buttons])
        return Response(OneJobSerializer(job).data, status)


class Jobs(_View):
    @extend_schema(parameters=[JobFilterSerializer], responses=ListedJobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your own, and those of the runs and imports that are open to you. An admin sees all."""
        return self.page(
            _jobs_of(self.user).filter(**self.asked(JobFilterSerializer)), many(ListedJobSerializer)
        )


class OneJob(_View):
    serializer_class = OneJobSerializer

    def get(self, request: Request, pk: int) -> Response:
        return self.whole(pk)


class Control(_View):
    permission = Permission.PROPOSE
    serializer_class = ControlSerializer

    @extend_schema(responses={202: OneJobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """What is done stays done."""
        job = get_object_or_404(_jobs_of(self.user), pk=pk)
        if (controls := _controls(job, self.user)) is None:
            raise Refused(
                f"A job of the kind “{job.kind}” has no controls. If it has stopped, start another."
            )
        controls.apply(self.given()["action"])
        return self.whole(pk, 202)


urlpatterns = [
    path("jobs/", Jobs.as_view()),
    path("jobs/<int:pk>/", OneJob.as_view()),
    path("jobs/<int:pk>/control/", Control.as_view()),
]
