"""Decisions on objects and on pairs, as another system follows them."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from curatorium.catalog.claims import Change
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import closed_to, current_claims, find_collection, objects_of
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, Strict, an_id, texts
from curatorium.core.paging import ApiPages
from curatorium.review.feed import Cursor, Entry, entries_after
from curatorium.review.models import Action, Decision
from curatorium.review.workbench import feed as pair_feed
from curatorium.review.workbench import reviews
from curatorium.review.workbench.api import PairSerializer
from curatorium.review.workbench.decisions import decisions_open_to

UNDO = "undo"


class _Following(Strict):
    cursor = serializers.CharField(required=False, allow_blank=True, help_text="Otherwise from the start.")
    page_size = serializers.IntegerField(default=ApiPages.page_size, min_value=1)

    def validate_cursor(self, text: str) -> Cursor:
        return Cursor.read(text) if text else Cursor()

    def validate_page_size(self, size: int) -> int:
        return min(size, ApiPages.max_page_size)


class PairDecisionFilterSerializer(_Following):
    collection = serializers.CharField(help_text="Each has its own cursor.")


class DecisionFilterSerializer(_Following):
    collection = serializers.CharField(required=False)
    object = an_id(required=False)
    field = serializers.CharField(required=False)


class DecisionSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="Of this entry. As a cursor, it gives the entries after it.")
    action = serializers.ChoiceField([*Action.values, UNDO])
    decision = serializers.IntegerField(help_text="An undo names the decision that it takes back.")
    submission = serializers.IntegerField()
    created = serializers.DateTimeField()
    by = serializers.CharField(allow_null=True, help_text="Null for auto-accept and for commands.")
    way = serializers.CharField(help_text=", ".join(Decision.Way.values))
    collection = serializers.CharField()
    object = serializers.IntegerField()
    external_id = serializers.CharField()
    withheld = serializers.BooleanField()
    field = serializers.CharField()
    proposal = serializers.IntegerField(allow_null=True)
    value = serializers.CharField(help_text="What was accepted or written.")
    before = texts(help_text="What the field held before the decision.")
    after = texts(help_text="What the decision left in it.")
    current = texts(help_text="What it holds now.")
    machine_made = serializers.BooleanField(help_text="`current` holds a guess that no person has seen.")


class DecisionPageSerializer(serializers.Serializer):
    results = DecisionSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Null once you have caught up.")
    cursor = serializers.CharField(help_text="To come back with, whether or not you have caught up.")


class PairEntrySerializer(serializers.Serializer):
    """While you may yet review the pair blind, others' entries have only `id` and `pair`."""

    id = serializers.CharField(help_text="Of this entry. As a cursor, it gives the entries after it.")
    pair = PairSerializer(help_text="As it is now. Its `status` is `undone` if adding it was.")
    decision = serializers.IntegerField(required=False)
    action = serializers.CharField(required=False)
    undoes = serializers.IntegerField(required=False, help_text="Only of an undo.")
    created = serializers.DateTimeField(required=False)
    by = serializers.CharField(required=False)
    way = serializers.CharField(required=False)
    reason = serializers.CharField(required=False)
    note = serializers.CharField(required=False)


class PairEntryPageSerializer(DecisionPageSerializer):
    results = PairEntrySerializer(many=True)  # type: ignore[assignment]


def _page(request: Request, results: list[Document], cursor: Cursor, has_more: bool) -> Document:
    more = replace_query_param(request.build_absolute_uri(), "cursor", str(cursor)) if has_more else None
    return {"results": results, "next": more, "cursor": str(cursor)}


def _documents(user: User, entries: Sequence[Entry]) -> list[Document]:
    changes = {one.decision.pk: Change(**one.decision.result) for one in entries}
    ids = {pk for change in changes.values() for pk in (*change.standing, *change.before)}
    wordings = dict(Claim.objects.filter(pk__in=ids).values_list("pk", "wording"))
    claims = current_claims(one.decision.object_id for one in entries)
    closed, found = set(closed_to(user).values_list("pk", flat=True)), []
    for cursor, submission, decision in entries:
        obj, change, proposal = decision.object, changes[decision.pk], decision.proposal
        # An accepted proposal may never have reached the catalogue, and may repeat a lender's words.
        is_closed = proposal is not None and proposal.run.memory_from_id in closed
        current = claims[obj.pk][decision.field]
        found.append(
            {
                "id": str(cursor),
                "action": UNDO if submission.undoes_id else decision.action,
                "decision": decision.pk,
                "submission": submission.pk,
                "created": submission.created,
                "by": submission.user and submission.user.username,
                "way": decision.way,
                "collection": obj.collection.name,
                "object": obj.pk,
                "external_id": obj.external_id,
                "withheld": obj.withheld,
                "field": decision.field,
                "proposal": None if is_closed else decision.proposal_id,
                "value": "" if is_closed and not change.alters else decision.value,
                "before": [wordings[pk] for pk in sorted(change.before) if pk in wordings],
                "after": [wordings[pk] for pk in change.standing if pk in wordings],
                "current": [claim.wording for claim in current],
                "machine_made": any(claim.machine_made for claim in current),
            }
        )
    return found


class Decisions(ApiView):
    permission = Permission.REVIEW

    @extend_schema(
        operation_id="decisions_list", parameters=[DecisionFilterSerializer], responses=DecisionPageSerializer
    )
    def get(self, request: Request) -> Response:
        """An entry for each field that is decided, and another if that is undone. Each comes exactly once."""
        asked = self.asked(DecisionFilterSerializer)
        cursor, size = asked.pop("cursor", Cursor()), asked.pop("page_size")
        objects = objects_of(self.user).filter(collection__deleted=False)
        if name := asked.pop("collection", ""):
            objects = objects.filter(collection=find_collection(self.user, name))
        # Given a join, SQLite would read all the collection's decisions for each page.
        decisions = Decision.objects.filter(Exists(objects.filter(pk=OuterRef("object"))), **asked)
        decisions = decisions.select_related("object__collection", "proposal__run")
        decisions = decisions.defer("object__raw", "object__search_text", "proposal__run__prompts")
        found, cursor, has_more = entries_after(cursor, decisions, size)
        page = _page(request, _documents(self.user, found), cursor, has_more)
        return Response(DecisionPageSerializer(page).data)


class PairDecisions(ApiView):
    permission = Permission.REVIEW

    @extend_schema(
        operation_id="pair_decisions_list",
        parameters=[PairDecisionFilterSerializer],
        responses=PairEntryPageSerializer,
    )
    def get(self, request: Request) -> Response:
        """An entry for each decision that takes effect on a pair, and for its undo. Each comes once."""
        asked = self.asked(PairDecisionFilterSerializer)
        collection = find_collection(self.user, asked["collection"])
        decisions = decisions_open_to(self.user).select_related("user", "pair__bucket", "pair__object")
        decisions = decisions.defer("pair__object__raw", "pair__object__search_text")
        found, cursor, has_more = pair_feed.decisions_after(
            asked.get("cursor", Cursor()), collection, decisions, asked["page_size"]
        )
        policy, entries = reviews.policy_of(collection.pk), list[Document]()
        for one in found:
            entries.append(entry := {"id": str(cursor._replace(decision=one.pk)), "pair": one.pair})
            if one.user == self.user or not reviews.is_blind_to(self.user, one.pair, policy):
                entry |= {"decision": one.pk, "by": one.user.username}
                entry |= {"undoes": one.undoes_id} if one.undoes_id else {}
                entry |= {name: getattr(one, name) for name in ("action", "created", "way", "reason", "note")}
        return Response(PairEntryPageSerializer(_page(request, entries, cursor, has_more)).data)


urlpatterns = [path("decisions/", Decisions.as_view()), path("pair-decisions/", PairDecisions.as_view())]
