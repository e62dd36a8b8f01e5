from collections.abc import Sequence

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog import communities, holds
from curatorium.catalog.api import ObjectSerializer, api_documents
from curatorium.catalog.models import Community, Withholding
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, many, name_of, texts
from curatorium.core.errors import Refused
from curatorium.review.browsing.preview import Preview, for_script
from curatorium.review.communities.queries import outcomes, suggestions_of
from curatorium.review.models import Suggestion


class ObjectSelectionSerializer(Strict):
    collection = serializers.CharField(default="")
    within = serializers.CharField(default="", allow_blank=True, help_text="The query of a Browse page.")
    external_ids = texts(default=None, max_length=10_000, help_text="Single objects of the collection.")
    count = serializers.IntegerField(default=None, help_text="If the selection holds another number: 409.")
    dry_run = serializers.BooleanField(default=False, help_text="Only count the selection.")


class WithholdSerializer(ObjectSelectionSerializer):
    reason = serializers.CharField(default="")


class LiftSerializer(Strict):
    reason = serializers.CharField(default="", help_text="An admin must give one to lift a community's.")


class SelectionCountSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    changed = serializers.IntegerField()


class WithholdingSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    reason = serializers.CharField()
    selection = serializers.CharField()
    user = name_of("user.username")
    community = name_of("community.name")
    created = serializers.DateTimeField()
    size = serializers.IntegerField()
    standing = serializers.IntegerField(help_text="The objects for which it holds now.")
    undone = serializers.DateTimeField(allow_null=True)
    job = JobSerializer(allow_null=True, help_text="For a large selection, or its undo.")


class CommunitySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    reviewers = texts()
    objects = serializers.IntegerField()


class CommunityChangeSerializer(Strict):
    name = serializers.CharField()
    reviewers = texts(required=False, help_text="The names of all of them. Each has the role `community`.")


class SuggestionSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="suggestion.pk")
    object = serializers.IntegerField(source="suggestion.object_id")
    item = serializers.IntegerField(source="suggestion.item_id")
    proposal = serializers.IntegerField(source="suggestion.proposal_id")
    field = serializers.CharField(source="suggestion.proposal.field")
    value = serializers.CharField(source="suggestion.proposal.value")
    language = serializers.CharField(source="suggestion.language")
    replaces = serializers.CharField(source="suggestion.replaces", help_text="Empty if it adds a value.")
    reason = serializers.CharField(source="suggestion.reason")
    user = serializers.CharField(source="suggestion.user")
    community = serializers.CharField(source="suggestion.community")
    created = serializers.DateTimeField(source="suggestion.created")
    state = serializers.CharField(help_text="waiting, accepted, amended or declined.")
    reply = name_of("decision.reply")


def _preview(user: User, given: Document) -> Preview:
    preview = for_script(user, given["collection"], given["within"], given["external_ids"])
    preview.if_still(given["count"])
    return preview


class WithholdingView(ApiView):
    permission = Permission.REVIEW
    serializer_class: type[serializers.Serializer] = WithholdingSerializer

    def found(self, pk: int) -> Withholding:
        return get_object_or_404(holds.with_standing(holds.withholdings_of(self.user)), pk=pk)

    def reply(self, pk: int, status: int) -> Response:
        made = self.found(pk)
        return Response(WithholdingSerializer(made).data, 202 if made.job and made.job.is_running else status)


class Withholdings(WithholdingView):
    @extend_schema(responses=WithholdingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Selections that were withheld at once, and all that communities have withheld."""
        return self.page(holds.with_standing(holds.withholdings_of(self.user)), many(WithholdingSerializer))

    @extend_schema(
        request=WithholdSerializer,
        responses={200: SelectionCountSerializer, 201: WithholdingSerializer, 202: WithholdingSerializer},
    )
    def post(self, request: Request) -> Response:
        """Withhold a selection. A large one is a job. A repeat changes nothing."""
        preview = _preview(self.user, given := self.given(WithholdSerializer))
        if given["dry_run"]:
            return Response({"count": preview.count, "changed": 0})
        made = holds.withhold_all(self.user, preview.objects, given["reason"], preview.description)
        return self.reply(made.pk, 201)


class OneWithholding(WithholdingView):
    def get(self, request: Request, pk: int) -> Response:
        """A withholding, and how far its job has come."""
        return Response(WithholdingSerializer(self.found(pk)).data)


class UndoWithholding(WithholdingView):
    @extend_schema(request=LiftSerializer, responses={200: WithholdingSerializer, 202: WithholdingSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Undo your own withholding. An admin may undo anyone's."""
        holds.undo_withholding(self.user, self.found(pk), self.given(LiftSerializer)["reason"])
        return self.reply(pk, 200)


class CommunityView(ApiView):
    permission = Permission.ADMINISTER
    serializer_class: type[serializers.Serializer] = CommunitySerializer

    @transaction.atomic
    def save(self, community: Community | None) -> Document:
        given = self.given(CommunityChangeSerializer)
        if community is None or "name" in given:
            community = communities.name_community(self.user, given["name"], community)
        if "reviewers" in given:
            people = [*map(_person, given["reviewers"])]
            for person in {*people, *communities.reviewers_of(community)}:
                communities.set_community(self.user, person, community if person in people else None)
        return communities.described(community)


def _person(name: str) -> User:
    if person := User.objects.named(name):
        return person
    raise Refused(f"There is nobody called “{name[:150]}”.")


class Communities(CommunityView):
    @extend_schema(responses=CommunitySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The source communities."""
        return self.page(Community.objects.all(), communities.all_described)

    @extend_schema(request=CommunityChangeSerializer, responses={201: CommunitySerializer})
    def post(self, request: Request) -> Response:
        """Add a community."""
        return Response(self.save(None), 201)


class OneCommunity(CommunityView):
    def get(self, request: Request, pk: int) -> Response:
        """A community."""
        return Response(communities.described(get_object_or_404(Community, pk=pk)))

    @extend_schema(request=CommunityChangeSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a community, or set its reviewers."""
        return Response(self.save(get_object_or_404(Community, pk=pk)))

    def delete(self, request: Request, pk: int) -> Response:
        """Remove a community that has not suggested, commented or withheld."""
        communities.remove_community(self.user, get_object_or_404(Community, pk=pk))
        return Response(status=204)


class ChangeObjects(CommunityView):
    closes = False

    @extend_schema(request=ObjectSelectionSerializer, responses=SelectionCountSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Open a selection to a community, or close it."""
        community = get_object_or_404(Community, pk=pk)
        preview = _preview(self.user, given := self.given(ObjectSelectionSerializer))
        change = communities.close_objects if self.closes else communities.open_objects
        changed = (
            0 if given["dry_run"] else change(self.user, community, preview.objects, preview.description)
        )
        return Response({"count": preview.count, "changed": changed})


class CommunityObjects(CommunityView):
    @extend_schema(responses=ObjectSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The objects that are open to a community."""
        objects = communities.objects_in(get_object_or_404(Community, pk=pk))
        return self.page(objects.select_related("collection").defer("raw", "search_text"), api_documents)


class Suggestions(ApiView):
    permission = Permission.REVIEW

    @extend_schema(responses=SuggestionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What communities have suggested, and what became of it. Each is decided as its `item`."""

        def show(rows: Sequence[Suggestion]) -> object:
            return SuggestionSerializer(outcomes(rows), many=True).data

        return self.page(suggestions_of(self.user), show)


urlpatterns = [
    path("withholdings/", Withholdings.as_view()),
    path("withholdings/<int:pk>/", OneWithholding.as_view()),
    path("withholdings/<int:pk>/undo/", UndoWithholding.as_view()),
    path("communities/", Communities.as_view()),
    path("communities/<int:pk>/", OneCommunity.as_view()),
    path("communities/<int:pk>/objects/", CommunityObjects.as_view()),
    path("communities/<int:pk>/open/", ChangeObjects.as_view()),
    path("communities/<int:pk>/close/", ChangeObjects.as_view(closes=True)),
    path("suggestions/", Suggestions.as_view()),
]
