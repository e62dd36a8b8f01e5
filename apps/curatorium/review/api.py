"""Reviewing objects: taking the next, deciding it, a second view, a ruling, and undoing."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.api import ObjectSerializer, api_documents
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Object
from curatorium.catalog.queries import current_claims, find_collection
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, Strict, texts
from curatorium.core.errors import Refused, Stale
from curatorium.core.translation import load_message
from curatorium.inference.evidence import EvidenceKind
from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import evidence_shown, find_run
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import current_verdicts, holds
from curatorium.review import assignments, decision_core, second_review
from curatorium.review.communities.api import SuggestionSerializer
from curatorium.review.communities.queries import outcomes, suggestions_of
from curatorium.review.decisions import Choice, Sheet, Statement, decide, lock_objects
from curatorium.review.models import Action, Item, Submission
from curatorium.review.queries import find_item, proposals_in, undecided_in
from curatorium.review.queues import EVERY_PROPOSAL, EVERYTHING, required_queue
from curatorium.review.reservations import ItemScope, next_item
from curatorium.review.rows import rows_of
from curatorium.review.undo import undo

_DETAILS = ("qualifier", "citation", "authority", "language")


class NextSerializer(serializers.Serializer):
    collection = serializers.CharField(required=False)
    run = serializers.CharField(required=False)
    queue = serializers.CharField(required=False, help_text="A key from `queues/`, such as `second`.")
    all = serializers.BooleanField(required=False, help_text="Also proposals that were not worth queueing.")


class EvidenceSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text=f"One of: {', '.join(EvidenceKind)}.")
    text = serializers.CharField()
    field = serializers.CharField(required=False, help_text="The field that is quoted.")
    image = serializers.IntegerField(required=False)
    box = serializers.ListField(
        child=serializers.FloatField(), required=False, help_text="Left, top, right and bottom, from 0 to 1."
    )


class ProposedConceptSerializer(serializers.Serializer):
    uri = serializers.CharField(help_text="It is stored with the value when you accept it.")
    vocabulary = serializers.CharField()
    broader = serializers.CharField()


class ProposalSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    field = serializers.CharField()
    value = serializers.CharField(allow_null=True, help_text="Null for an abstention.")
    confidence = serializers.FloatField(allow_null=True)
    verdict = serializers.CharField(allow_null=True, help_text="Null if unjudged, and in the audit sample.")
    support = serializers.CharField(allow_null=True, help_text="In an empty field: stated, indirect or none.")
    conflict = serializers.BooleanField(help_text="The judge finds it at odds with the record.")
    reason = serializers.CharField()
    hint = serializers.CharField(allow_null=True, help_text="A region or a span of years. It is no value.")
    alternatives = serializers.ListField(child=serializers.CharField())
    concepts = ProposedConceptSerializer(many=True, help_text="Of the value, or of each term that it lists.")
    contentious = texts(help_text="The contentious terms in its value.")
    evidence = EvidenceSerializer(many=True)


_EVIDENCE = tuple(EvidenceSerializer().fields)
_SERVED = tuple(ProposalSerializer().fields)  # a script may send a proposal back as it came


class DisputeSerializer(serializers.Serializer):
    field = serializers.CharField()
    before = texts()
    first = texts()
    second = texts()
    now = texts()
    seen = serializers.CharField(help_text="To send back with the ruling.")


class ItemSerializer(serializers.Serializer):
    item = serializers.IntegerField()
    version = serializers.IntegerField()
    object = ObjectSerializer()
    part = serializers.ChoiceField(["decide", "second", "settle"], help_text="The route that it waits for.")
    proposals = ProposalSerializer(many=True)
    suggestion = SuggestionSerializer(required=False, help_text="If the proposal is a source community's.")
    disputes = DisputeSerializer(many=True)


class ChoiceSerializer(serializers.Serializer):
    proposal = serializers.IntegerField()
    action = serializers.ChoiceField(Action.choices)
    value = serializers.CharField(default="", allow_blank=True, allow_null=True)
    qualifier = serializers.CharField(default="", allow_blank=True, help_text="Such as “attributed to”.")
    citation = serializers.CharField(default="", allow_blank=True, help_text="The evidence for the value.")
    authority = serializers.CharField(default="", allow_blank=True, help_text="ULAN, TGN, AAT or Wikidata.")
    language = serializers.CharField(default="", allow_blank=True, help_text="Other languages' values stay.")
    reply = serializers.CharField(
        default="", allow_blank=True, help_text="To a community. `reject` needs it."
    )
    keep_wording = serializers.BooleanField(
        default=False, help_text="Accept, but leave the catalogue as it is."
    )
    keep_terms = serializers.BooleanField(default=False, help_text="Accept it with its contentious terms.")

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """Whatever would not be stored is refused."""
        given = super().to_internal_value(data)
        if unknown := sorted(set(data) - {*self.fields, *_SERVED}):
            raise serializers.ValidationError(
                {name[:60]: ["A decision has no such part."] for name in unknown}
            )
        takes_details = given["action"] == Action.CORRECT or (
            given["action"] == Action.ACCEPT and not given["keep_wording"]
        )
        if not takes_details and (lost := [name for name in _DETAILS if given[name]]):
            raise serializers.ValidationError(
                {name: ["This action stores no value to go with it."] for name in lost}
            )
        return given


class SecondViewSerializer(serializers.Serializer):
    request_key = serializers.CharField(max_length=200)
    decisions = ChoiceSerializer(many=True)


class DecideSerializer(SecondViewSerializer):
    version = serializers.IntegerField()


class RulingSerializer(Strict):
    field = serializers.CharField()
    seen = serializers.CharField()
    take = serializers.ChoiceField(["first", "second", "both", "keep", "correct"])
    value = serializers.CharField(required=False, help_text="With `correct`.")

    def validate(self, given: Document) -> Document:
        if ("value" in given) != (given["take"] == "correct"):
            raise serializers.ValidationError({"value": ["It goes with `correct`, and nothing else."]})
        return given


class SettleSerializer(Strict):
    version = serializers.IntegerField()
    request_key = serializers.CharField(max_length=200)
    rulings = RulingSerializer(many=True)


class FlagSerializer(Strict):
    to = serializers.CharField(required=False, help_text="A colleague's name. Otherwise anyone.")
    note = serializers.CharField(required=False, allow_blank=True)


class SubmissionSerializer(serializers.Serializer):
    submission = serializers.IntegerField()


def _answered(item: Item) -> list[Proposal]:
    return [one for one in proposals_in(item) if one.status != Proposal.Status.FAILED]


def _choice(proposal: Proposal, given: dict[str, Any]) -> Choice:
    action, value = Action(given["action"]), given["value"] or ""
    details = {name: given[name] for name in _DETAILS}
    if not any(details.values()):
        return Choice(
            proposal.field,
            action,
            proposal,
            value,
            given["keep_wording"],
            reply=given["reply"],
            keeps_terms=given["keep_terms"],
        )
    # To accept with details is to write the model's words with them, and they stay the model's.
    wording = proposal.value if action == Action.ACCEPT else value
    return Choice(
        proposal.field,
        Action.CORRECT,
        proposal,
        statements=[Statement(wording, **details)],
        reply=given["reply"],
    )


def _choices(item: Item, decisions: Sequence[Document]) -> list[Choice]:
    proposals, choices = {proposal.pk: proposal for proposal in _answered(item)}, []
    for one in decisions:
        if (proposal := proposals.get(one["proposal"])) is None:
            raise Refused(f"Proposal {one['proposal']} is not part of item {item.pk}.")
        choices.append(_choice(proposal, one))
    return choices


def proposal_documents(
    user: User, proposals: Sequence[Proposal], verdicts: Mapping[int, Verdict]
) -> list[Document]:
    """`verdicts` are those that may be shown, by proposal."""
    evidence, unjudged, finder = evidence_shown(user, proposals), Verdict(), current_finder()
    return [
        {
            "id": one.pk,
            "field": one.field,
            "value": one.value or None,
            "confidence": one.confidence,
            "verdict": verdicts.get(one.pk, unjudged).label or None,
            "support": verdicts.get(one.pk, unjudged).support or None,
            "conflict": verdicts.get(one.pk, unjudged).contradiction,
            "reason": load_message(one.evidence.get("reason", "")),
            "hint": load_message(one.evidence.get("hint")) or None,
            "alternatives": one.alternatives,
            "concepts": one.concepts,
            "contentious": finder.keys_in(one.value, one.field) if finder else [],
            "evidence": [
                {name: getattr(each, name) for name in each.dump() if name in _EVIDENCE}
                for each in evidence[one.pk]
            ],
        }
        for one in proposals
    ]


def _for_first(user: User, item: Item, every: bool) -> Document:
    proposals = [one for one in undecided_in(item) if every or item.asks(one.field)]
    fields, verdicts = {one.pk: one.field for one in proposals}, {}
    if any(one.verdict for one in proposals) and not item.hides_verdicts:
        claims, latest = current_claims([item.object_id])[item.object_id], current_verdicts(proposals)
        verdicts = {
            pk: one for pk, one in latest.items() if one.label == FAILED or holds(one, claims[fields[pk]])
        }
    served: Document = {"part": "decide", "proposals": proposal_documents(user, proposals, verdicts)}
    for outcome in outcomes(suggestions_of(user).filter(item=item)) if item.from_source else ():
        served["suggestion"] = SuggestionSerializer(outcome).data
    return served


def _for_second(user: User, item: Item, obj: Document) -> Document:
    """It puts the object's document back as the first reviewer found it."""
    rows = rows_of(item, QueryDict(), second=user)
    obj["fields"] |= {row.field.name: [claim.wording for claim in row.claims] for row in rows}
    for part in ("identifiers", "languages", "suggested_by"):  # they tell of the first reviewer's values
        obj.pop(part, None)
    guessed = {row.field.name: any(one.machine_made for one in row.claims) for row in rows}
    obj["machine_made"] = [
        name for name in obj["fields"] if guessed.get(name, name in obj.get("machine_made", ()))
    ]
    rows = [row for row in rows if row.awaits_second]
    verdicts = {row.proposal.pk: row.verdict for row in rows if row.verdict}
    return {"part": "second", "proposals": proposal_documents(user, [row.proposal for row in rows], verdicts)}


def _for_third(user: User, item: Item) -> Document:
    disputes = [
        {"field": one.field.name, "seen": one.shown}
        | {
            side: [said.wording for said in getattr(one, side)]
            for side in ("before", "first", "second", "now")
        }
        for one in second_review.disputes_in(item, user)
    ]
    return {"part": "settle", "proposals": [], "disputes": disputes}


def saved(submission: Submission) -> Response:
    return Response({"submission": submission.pk}, status=201)


class _View(ApiView):
    permission = Permission.REVIEW


class Next(_View):
    serializer_class = NextSerializer

    @extend_schema(responses={200: ItemSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Reserve the next object. Asking again gives the same one, until it is decided."""
        user, asked = self.user, self.given()
        name, run = asked.get("collection"), asked.get("run")
        scope = ItemScope(
            user, find_collection(user, name).pk if name else None, find_run(user, run).pk if run else None
        )
        usual = EVERY_PROPOSAL if asked.get("all") else EVERYTHING
        queue = required_queue(user, asked["queue"]) if "queue" in asked else usual
        if (item := next_item(scope, queue)) is None:
            return Response(status=204)
        obj = Object.objects.select_related("collection").get(pk=item.object_id)
        (document,) = api_documents([obj])
        if item.second and second_review.may_settle(user, item):
            work = _for_third(user, item)
        elif item.second and second_review.may_second(user, item):
            work = _for_second(user, item, document)
        else:
            work = _for_first(user, item, asked.get("all") or queue.shows_every)
        return Response({"item": item.pk, "version": obj.version, "object": document, "disputes": [], **work})


class Decide(_View):
    serializer_class = DecideSerializer

    @extend_schema(responses={201: SubmissionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Decide some of an item's proposals. A repeat changes nothing. A stale version or key gives 409."""
        item, given = find_item(self.user, pk, related=()), self.given()
        sheet = Sheet(item.object_id, given["version"], _choices(item, given["decisions"]), item)
        return saved(decide(self.user, given["request_key"], [sheet]))


class Second(_View):
    serializer_class = SecondViewSerializer

    @extend_schema(responses={201: SubmissionSerializer})
    @transaction.atomic
    def post(self, request: Request, pk: int) -> Response:
        """Give a blind second view, which changes nothing in the catalogue."""
        item, given = find_item(self.user, pk), self.given()
        obj, choices = (
            lock_objects(self.user, [item.object_id])[item.object_id],
            _choices(item, given["decisions"]),
        )
        content = "second", pk, [one.content for one in choices]
        if not (submission := decision_core.begin(Submission, self.user, given["request_key"], content)).pk:
            second_review.record_opinion(submission, obj, item, choices)
        return saved(submission)


class Settle(_View):
    serializer_class = SettleSerializer

    @extend_schema(responses={201: SubmissionSerializer})
    @transaction.atomic
    def post(self, request: Request, pk: int) -> Response:
        """As a third person, rule on the fields where two reviews differ."""
        item, given = find_item(self.user, pk), self.given()
        obj = lock_objects(self.user, [item.object_id])[item.object_id]
        submission = decision_core.begin(Submission, self.user, given["request_key"], (pk, given["rulings"]))
        if not submission.pk:
            disputes = {
                (one.field.name, one.shown): one for one in second_review.disputes_in(item, self.user)
            }
            choices = []
            for one in given["rulings"]:
                if (dispute := disputes.get((one["field"], one["seen"]))) is None:
                    raise Stale(f"“{one['field'][:60]}” is not disputed as you saw it. Nothing was saved.")
                choices.append(dispute.choice(one["take"], [Statement(one.get("value", ""))]))
            second_review.record_rulings(submission, obj, item, given["version"], choices)
        return saved(submission)


class Skip(_View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """It stays open to everyone else."""
        assignments.skip(self.user, find_item(self.user, pk))
        return Response(status=204)


class Flag(_View):
    serializer_class = FlagSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Take it out of the usual queues until a colleague has decided it."""
        item, given = find_item(self.user, pk), self.given()
        if (to := User.objects.named(given["to"]) if "to" in given else None) is None and "to" in given:
            raise Refused(f"{given['to']} cannot review this collection.")
        assignments.flag(self.user, item, to, given.get("note", ""))
        return Response(status=204)


class Undo(_View):
    @extend_schema(request=None, responses={201: SubmissionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Undo one of your own submissions. An admin may undo anyone's."""
        return saved(undo(self.user, get_object_or_404(Submission, pk=pk)))


urlpatterns = [
    path("review/next/", Next.as_view()),
    path("review/<int:pk>/decide/", Decide.as_view()),
    path("review/<int:pk>/second/", Second.as_view()),
    path("review/<int:pk>/settle/", Settle.as_view()),
    path("review/<int:pk>/skip/", Skip.as_view()),
    path("review/<int:pk>/flag/", Flag.as_view()),
    path("submissions/<int:pk>/undo/", Undo.as_view()),
]
