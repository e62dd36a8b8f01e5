"""Decisions on objects, as another system follows them."""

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

UNDO = "undo"


class DecisionFilterSerializer(Strict):
    cursor = serializers.CharField(required=False, allow_blank=True, help_text="Otherwise from the start.")
    page_size = serializers.IntegerField(default=ApiPages.page_size, min_value=1)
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
        cursor = Cursor.read(text) if (text := asked.pop("cursor", "")) else Cursor()
        size = min(asked.pop("page_size"), ApiPages.max_page_size)
        objects = objects_of(self.user).filter(collection__deleted=False)
        if name := asked.pop("collection", ""):
            objects = objects.filter(collection=find_collection(self.user, name))
        # Given a join, SQLite would read all the collection's decisions for each page.
        decisions = Decision.objects.filter(Exists(objects.filter(pk=OuterRef("object"))), **asked)
        decisions = decisions.select_related("object__collection", "proposal__run")
        decisions = decisions.defer("object__raw", "object__search_text", "proposal__run__prompts")
        found, cursor, has_more = entries_after(cursor, decisions, size)
        more = replace_query_param(request.build_absolute_uri(), "cursor", str(cursor)) if has_more else None
        page = {"results": _documents(self.user, found), "next": more, "cursor": str(cursor)}
        return Response(DecisionPageSerializer(page).data)


urlpatterns = [path("decisions/", Decisions.as_view())]
