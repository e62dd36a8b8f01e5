"""Collections: making, renaming and deleting them, and how their pairs are reviewed."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.actions import ensure_collection
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import collections_of, objects_of, open_to
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, by_name, started
from curatorium.core.errors import Refused
from curatorium.review.workbench.decisions import set_policy
from curatorium.review.workbench.models import ReviewPolicy
from curatorium.review.workbench.reviews import is_lead
from curatorium.site.operations import managing

_POLICY = {"pair_reviews": "reviews", "review_share": "share", "check_share": "check_share"}


class CollectionNameSerializer(Strict):
    name = serializers.CharField()


class CollectionSettingsSerializer(CollectionNameSerializer):
    pair_reviews = serializers.IntegerField(required=False, help_text="Blind reviews of a pair, 1 to 3.")
    review_share = serializers.FloatField(required=False, help_text="Of the pairs that need that many.")
    check_share = serializers.FloatField(required=False, help_text="Of the pairs served that are checks.")


class CollectionSerializer(CollectionSettingsSerializer):
    """Only curators and admins are given its settings."""

    id = serializers.IntegerField()
    created = serializers.DateTimeField()
    objects = serializers.IntegerField()


class ContentsSerializer(serializers.Serializer):
    contents = by_name(serializers.IntegerField(), help_text="What deleting it would take away.")
    why_kept = serializers.CharField(help_text="Why it cannot be deleted now, if it cannot.")


class _View(ApiView):
    permission = Permission.VIEW

    def collection(self, pk: int) -> Collection:
        return get_object_or_404(collections_of(self.user), pk=pk)

    def documents(self, collections: Sequence[Collection]) -> list[Document]:
        held = objects_of(self.user).filter(collection__in=collections)
        sizes = dict(held.values_list("collection").annotate(Count("pk")))
        policies, found = ReviewPolicy.objects.in_bulk([one.pk for one in collections]), []
        for one in collections:
            policy = policies.get(one.pk, ReviewPolicy())
            told = {"id": one.pk, "name": one.name, "created": one.created, "objects": sizes.get(one.pk, 0)}
            told |= {name: getattr(policy, own) for name, own in _POLICY.items() if is_lead(self.user)}
            found.append(dict(CollectionSerializer(told).data))
        return found


class Collections(_View):
    write_permission = Permission.IMPORT
    serializer_class = CollectionNameSerializer

    @extend_schema(responses=CollectionSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(collections_of(self.user), self.documents)

    @extend_schema(responses={201: CollectionSerializer})
    def post(self, request: Request) -> Response:
        """Make an empty one. An import makes its own collection, too."""
        if not self.user.sees_all_collections:
            raise PermissionDenied("Only someone to whom every collection is open can make one.")
        if twins := Collection.objects.named_like(name := self.given()["name"]):
            raise Refused(f"There is already a collection called “{twins[0]}”.")
        return Response(self.documents([ensure_collection(name)])[0], 201)


class OneCollection(_View):
    write_permission = Permission.REVIEW
    delete_permission = Permission.ADMINISTER
    serializer_class = CollectionSettingsSerializer

    @extend_schema(responses=CollectionSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(self.documents([self.collection(pk)])[0])

    @extend_schema(responses=CollectionSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Only an admin may rename it."""
        collection, given = self.collection(pk), self.given()
        with transaction.atomic():
            if given.get("name", collection.name) != collection.name:
                managing.rename_collection(collection, given["name"], self.user)
            if settings := {own: given[name] for name, own in _POLICY.items() if name in given}:
                set_policy(self.user, collection, **settings)
        return self.get(request, pk)

    @extend_schema(parameters=[CollectionNameSerializer], responses={202: JobSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """For good, so give its `name` to confirm. Asking again goes on with the same job."""
        collection = get_object_or_404(open_to(self.user, Collection._base_manager.all(), "pk"), pk=pk)
        typed = self.asked(CollectionNameSerializer)["name"]
        return started(managing.start_deletion(collection, typed, self.user))


class Contents(_View):
    permission = Permission.ADMINISTER
    serializer_class = ContentsSerializer

    def get(self, request: Request, pk: int) -> Response:
        collection = self.collection(pk)
        return Response(
            {"contents": managing.contents_of(collection), "why_kept": managing.why_kept(collection)}
        )


urlpatterns = [
    path("collections/", Collections.as_view()),
    path("collections/<int:pk>/", OneCollection.as_view()),
    path("collections/<int:pk>/contents/", Contents.as_view()),
]
