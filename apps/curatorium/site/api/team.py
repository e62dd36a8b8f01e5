"""The team: its figures, who is given which queues and batches, and the rules of review."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import collections_of, find_collection, objects_of, open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, many, started, texts
from curatorium.core.errors import Refused
from curatorium.review import assignments, auto_accept, queues
from curatorium.review.browsing.preview import strictly
from curatorium.review.models import Assignment, NamedQueue
from curatorium.review.queries import house_rules
from curatorium.review.team.documents import as_json
from curatorium.review.team.report import report
from curatorium.review.workbench import batches
from curatorium.review.workbench.api import PairSelectionSerializer
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import PairBatch


class TeamFilterSerializer(Strict):
    collection = serializers.CharField(required=False)


class EstimateSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    n = serializers.IntegerField()


class AgreementSerializer(EstimateSerializer):
    alpha = serializers.FloatField(allow_null=True, help_text="Krippendorff's.")
    languages = serializers.ListField(child=serializers.DictField(), help_text="The same, for each.")


class ReviewerSerializer(serializers.Serializer):
    name = serializers.CharField()
    decisions = serializers.IntegerField()
    in_bulk = serializers.IntegerField()
    imported = serializers.IntegerField()
    seconds = EstimateSerializer()
    corrected = EstimateSerializer()
    agreement = EstimateSerializer()
    upheld = EstimateSerializer()
    checks = EstimateSerializer()
    languages = serializers.ListField(child=serializers.DictField(), help_text="The same, for each.")


class TeamSerializer(serializers.Serializer):
    people = ReviewerSerializer(many=True)
    ranked_by = serializers.CharField()
    agreement = AgreementSerializer(allow_null=True)


class AssignmentSerializer(Strict):
    people = texts(max_length=200, help_text="The names of those who are served it first.")


class QueueSerializer(AssignmentSerializer):
    key = serializers.CharField()
    name = serializers.CharField()
    size = serializers.IntegerField(allow_null=True, help_text="The objects in a named selection.")


class NewQueueSerializer(Strict):
    name = serializers.CharField()
    within = serializers.CharField(help_text="The query of a Browse page, as `collection=Met&type=Vase`.")


class NewPairBatchSerializer(AssignmentSerializer):
    name = serializers.CharField(max_length=100)
    selection = PairSelectionSerializer()
    most = serializers.IntegerField(required=False, min_value=1, max_value=PairBatch.MOST_LISTED)


class PairBatchSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    collection = serializers.CharField(source="collection.name")
    description = serializers.CharField()
    people = texts(source="people.all")
    is_open = serializers.BooleanField()


class OnePairBatchSerializer(PairBatchSerializer):
    done = serializers.IntegerField(source="progress.done")
    disputed = serializers.IntegerField(source="progress.disputed")
    left = serializers.IntegerField(source="progress.left")
    seconds_left = serializers.FloatField(source="progress.seconds_left", allow_null=True)


class RulesSerializer(Strict):
    second_share = serializers.FloatField(help_text="Of objects that get a second review, from 0 to 1.")
    audit_share = serializers.FloatField(help_text="Of objects that are audited blind.")
    required_precision = serializers.FloatField(allow_null=True, help_text="Null keeps auto-accept off.")
    fill_empty = serializers.BooleanField(help_text="Auto-accept may also fill empty fields.")


def _people(names: Sequence[str], permission: Permission) -> list[User]:
    found = []
    for name in dict.fromkeys(names):
        if (person := User.objects.named(name)) is None or permission not in person.may:
            raise Refused(f"Nobody called “{name}” may {permission}.")
        found.append(person)
    return found


class Team(ApiView):
    permission = Permission.ANNOTATE

    @extend_schema(parameters=[TeamFilterSerializer], responses=TeamSerializer)
    def get(self, request: Request) -> Response:
        """Who has decided what, how fast and how well. An annotator is told only of themselves."""
        name = self.asked(TeamFilterSerializer).get("collection")
        chosen = [find_collection(self.user, name)] if name else collections_of(self.user)
        return Response(as_json(report(self.user, chosen)))


def _queues(listed: Sequence[queues.Queue]) -> list[Document]:
    people, given = defaultdict(list), Assignment.objects.filter(queue__in=[one.key for one in listed])
    for key, name in given.order_by("pk").values_list("queue", "user__username"):
        people[key].append(name)
    return [
        {
            "key": one.key,
            "name": str(one.label),
            "size": one.named and one.named.size,
            "people": people[one.key],
        }
        for one in listed
    ]


class Queues(ApiView):
    permission = Permission.REVIEW
    serializer_class = NewQueueSerializer

    @extend_schema(responses=QueueSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The first page begins with those that every site has."""
        usual = () if request.query_params.get("cursor") else queues.QUEUES.values()

        def show(named: list[NamedQueue]) -> list[Document]:
            return _queues([*usual, *map(queues.queue_of, named)])

        return self.page(queues.named_queues_of(self.user), show)

    @extend_schema(responses={201: QueueSerializer})
    def post(self, request: Request) -> Response:
        """Set some objects apart for review."""
        given = self.given()
        named = assignments.make_queue(
            self.user, given["name"], strictly(given["within"]).of(objects_of(self.user))
        )
        return Response(_queues([queues.queue_of(named)])[0], 201)


class OneQueue(ApiView):
    permission = Permission.REVIEW
    serializer_class = AssignmentSerializer

    def queue(self, key: str) -> queues.Queue:
        if (found := queues.find_queue(self.user, key)) is None:
            raise Http404("There is no such queue.")
        return found

    @extend_schema(responses=QueueSerializer)
    def get(self, request: Request, key: str) -> Response:
        return Response(_queues([self.queue(key)])[0])

    @extend_schema(responses=QueueSerializer)
    def put(self, request: Request, key: str) -> Response:
        """Assign it to these people, and no others. It stays open to everyone."""
        assignments.assign(self.user, self.queue(key), _people(self.given()["people"], Permission.REVIEW))
        return self.get(request, key)

    def delete(self, request: Request, key: str) -> Response:
        """One of your own named selections. An admin may remove anyone's."""
        if (named := self.queue(key).named) is None:
            raise Refused("Only a named selection can be removed.")
        assignments.remove_queue(self.user, named)
        return Response(status=204)


class _BatchView(ApiView):
    permission = Permission.REVIEW

    def batches(self) -> QuerySet[PairBatch]:
        return open_to(self.user, PairBatch.objects.select_related("collection").prefetch_related("people"))

    def whole(self, pk: int, status: int = 200) -> Response:
        batch = get_object_or_404(self.batches(), pk=pk)
        vars(batch)["progress"] = batches.progress_of(self.user, batch)
        return Response(OnePairBatchSerializer(batch).data, status)


class PairBatches(_BatchView):
    serializer_class = NewPairBatchSerializer

    @extend_schema(responses=PairBatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that are open."""
        return self.page(self.batches().filter(is_open=True).defer("listed"), many(PairBatchSerializer))

    @extend_schema(responses={201: OnePairBatchSerializer})
    def post(self, request: Request) -> Response:
        """Share out waiting pairs. Asking twice makes one batch."""
        given = self.given()
        scope, people = (
            Scope.read(self.user, given["selection"]),
            _people(given["people"], Permission.ANNOTATE),
        )
        return self.whole(batches.make_batch(scope, given["name"], people, given.get("most")).pk, 201)


class OnePairBatch(_BatchView):
    serializer_class = AssignmentSerializer

    @extend_schema(responses=OnePairBatchSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return self.whole(pk)

    @extend_schema(responses=OnePairBatchSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Assign it to these people, and no others."""
        batch = get_object_or_404(self.batches(), pk=pk)
        batches.assign(self.user, batch, _people(self.given()["people"], Permission.ANNOTATE))
        return self.whole(pk)

    def delete(self, request: Request, pk: int) -> Response:
        """Close it. Its pairs and decisions stay as they are."""
        PairBatch.objects.filter(pk=get_object_or_404(self.batches(), pk=pk).pk).update(is_open=False)
        return Response(status=204)


class Rules(ApiView):
    """The shares of second review and of audit, and auto-accept."""

    permission = Permission.VIEW
    write_permission = Permission.ADMINISTER
    serializer_class = RulesSerializer

    def get(self, request: Request) -> Response:
        return Response(asdict(house_rules()))

    @transaction.atomic
    def patch(self, request: Request) -> Response:
        auto_accept.set_house_rules(self.user, replace(house_rules(), **self.given()))
        return self.get(request)


class UndoAutoAccept(ApiView):
    permission = Permission.ADMINISTER

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Switch auto-accept off, and start undoing all that it decided."""
        return started(auto_accept.withdraw_all(self.user))


urlpatterns = [
    path("team/", Team.as_view()),
    path("queues/", Queues.as_view()),
    path("queues/<slug:key>/", OneQueue.as_view()),
    path("pair-batches/", PairBatches.as_view()),
    path("pair-batches/<int:pk>/", OnePairBatch.as_view()),
    path("review/rules/", Rules.as_view()),
    path("review/auto-accept/undo/", UndoAutoAccept.as_view()),
]
