"""Proposals with their evidence, the judge's verdicts, and how far those can be trusted."""

from collections.abc import Sequence
from operator import attrgetter

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import current_claims, find_collection, open_to
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, Strict, an_id, texts
from curatorium.core.statistics import Share
from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import answering_runs, find_run, image_replaced, runs_of
from curatorium.judging.cases import Label
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import current_verdicts, holds
from curatorium.review import judge_accuracy
from curatorium.review.agreement import Confusion
from curatorium.review.api import ProposalSerializer, proposal_documents
from curatorium.review.models import Item
from curatorium.review.workbench.comparison import Answer

_LABELS = [*map(str, Label), FAILED]
_HIDES_VERDICTS = Q(audit=True) & (~Q(state=Item.State.DONE) | Q(second=Item.Second.WANTED))


class _Filter(Strict):
    run = serializers.CharField(required=False, help_text="Its number, or the name that it came under.")
    collection = serializers.CharField(required=False)
    object = an_id(required=False)
    field = serializers.CharField(required=False)


class ProposalFilterSerializer(_Filter):
    status = serializers.ChoiceField(Proposal.Status.values[:3], required=False)


class VerdictFilterSerializer(_Filter):
    label = serializers.ChoiceField(_LABELS, required=False)  # type: ignore[assignment]


class ListedProposalSerializer(ProposalSerializer):
    run = serializers.IntegerField()
    object = serializers.IntegerField()
    external_id = serializers.CharField()
    withheld = serializers.BooleanField()
    pair = serializers.IntegerField(allow_null=True, help_text="The pair that it answers.")
    item = serializers.IntegerField(allow_null=True, help_text="Under which it is decided.")
    status = serializers.ChoiceField(Proposal.Status.values)
    note = serializers.CharField(help_text="Why it abstained or failed.")
    raw_output = serializers.CharField()
    image_replaced = serializers.BooleanField(help_text="The model saw an image that has since gone.")


class VerdictSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    proposal = serializers.IntegerField(source="proposal_id")
    run = serializers.IntegerField(source="proposal.run_id")
    object = serializers.IntegerField(source="proposal.object_id")
    withheld = serializers.BooleanField()
    field = serializers.CharField(source="proposal.field")
    value = serializers.CharField(source="proposal.value")
    references = texts(source="wordings", help_text="What it was judged against.")
    label = serializers.ChoiceField(_LABELS)  # type: ignore[assignment]
    reason = serializers.CharField()
    suggestion = serializers.CharField()
    support = serializers.CharField()
    conflict = serializers.BooleanField(source="contradiction")
    judged_by = serializers.CharField(help_text="The model. Empty for a rule.")
    lapsed = serializers.BooleanField(help_text="The catalogue or the pair has changed since.")
    created = serializers.DateTimeField()


class ShareSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField())
    n = serializers.IntegerField()


class AccuracySerializer(serializers.Serializer):
    by = serializers.CharField(help_text="field, region, language or judged_by. Empty for the whole.")
    value = serializers.CharField()
    agreement = ShareSerializer()
    precision = ShareSerializer(help_text="Of the verdict `correct`.")


class JudgeSerializer(serializers.Serializer):
    audit = AccuracySerializer(many=True, help_text="Against blind audits.")
    decisions = AccuracySerializer(many=True, help_text="Against all decisions.")


class RecalibrateSerializer(Strict):
    audit_only = serializers.BooleanField(default=False)


class RecalibratedSerializer(serializers.Serializer):
    models = texts()


def _standing(proposals: Sequence[Proposal], verdicts: dict[int, Verdict]) -> set[int]:
    """The proposals whose verdict is on what the catalogue, or their pair, says now."""
    claims = current_claims(one.object_id for one in proposals if one.pk in verdicts and not one.pair)

    def stands(one: Proposal, verdict: Verdict) -> bool:
        if verdict.label == FAILED:
            return True
        if one.pair:
            return Answer(one, one.pair, verdict).verdict is not None
        return holds(verdict, claims[one.object_id][one.field])

    return {one.pk for one in proposals if one.pk in verdicts and stands(one, verdicts[one.pk])}


class _View(ApiView):
    permission = Permission.REVIEW

    def proposals(self, asked: Document) -> QuerySet[Proposal]:
        runs = runs_of(self.user) | answering_runs(self.user)
        if name := asked.pop("collection", ""):
            runs = runs.filter(collection=find_collection(self.user, name))
        if "run" in asked:
            asked["run"] = find_run(self.user, asked["run"])
        return open_to(self.user, Proposal.objects.filter(run__in=runs, **asked), "object__collection")

    def shown(self, proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
        unread = ("object__raw", "object__search_text")
        whole = proposals.select_related("object", "pair__bucket").defer(*unread)
        return whole.annotate(is_replaced=image_replaced())

    def documents(self, proposals: Sequence[Proposal]) -> list[Document]:
        of = {
            "run__in": {one.run_id for one in proposals},
            "object__in": {one.object_id for one in proposals},
        }
        items = {(item.run_id, item.object_id): item for item in Item.objects.filter(**of)}
        own = {one.pk: items.get((one.run_id, one.object_id)) for one in proposals}
        verdicts = current_verdicts(one for one in proposals if not getattr(own[one.pk], "hides_verdicts", 0))
        verdicts = {pk: verdicts[pk] for pk in _standing(proposals, verdicts)}
        return [
            document
            | {"run": one.run_id, "object": one.object_id, "external_id": one.object.external_id}
            | {"withheld": one.object.withheld}
            | {"pair": one.pair_id, "item": getattr(own[one.pk], "pk", None), "status": one.status}
            | {"note": one.note, "raw_output": one.raw_output, "image_replaced": vars(one)["is_replaced"]}
            for one, document in zip(
                proposals, proposal_documents(self.user, proposals, verdicts), strict=True
            )
        ]


class Proposals(_View):
    @extend_schema(parameters=[ProposalFilterSerializer], responses=ListedProposalSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What runs have said. None of it is part of the catalogue until it is accepted."""
        return self.page(self.shown(self.proposals(self.asked(ProposalFilterSerializer))), self.documents)


class OneProposal(_View):
    serializer_class = ListedProposalSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(self.documents([get_object_or_404(self.shown(self.proposals({})), pk=pk)])[0])


def _verdict_documents(verdicts: Sequence[Verdict]) -> object:
    standing = _standing([one.proposal for one in verdicts], {one.proposal_id: one for one in verdicts})
    for one in verdicts:
        vars(one).update(lapsed=one.proposal_id not in standing, wordings=[row[0] for row in one.references])
    return VerdictSerializer(verdicts, many=True).data


class Verdicts(_View):
    @extend_schema(parameters=[VerdictFilterSerializer], responses=VerdictSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each proposal's latest. Those of an object that awaits its blind audit are left out."""
        asked = self.asked(VerdictFilterSerializer)
        labels = [asked.pop("label")] if "label" in asked else _LABELS
        blind = Item.objects.filter(_HIDES_VERDICTS, run=OuterRef("run"), object=OuterRef("object"))
        proposals = self.proposals(asked).filter(~Exists(blind))
        verdicts = Verdict.objects.filter(proposal__in=proposals, current=True, label__in=labels)
        verdicts = verdicts.annotate(withheld=F("proposal__object__withheld"))
        return self.page(verdicts.select_related("proposal__pair__bucket"), _verdict_documents)


def _accuracy(checks: Sequence[judge_accuracy.Check]) -> list[Document]:
    def share(one: Share) -> Document:
        return {"value": one.value, "interval": one.interval, "n": one.n}

    parts: list[tuple[str, str, Confusion]] = [("", "", judge_accuracy.confusion_of(checks))]
    for by in ("field", "region", "language", "judged_by"):
        parts += [(by, *part) for part in judge_accuracy.confusions_by(checks, attrgetter(by))]
    return [
        {"by": by, "value": value, "agreement": share(one.agreement), "precision": share(one.precision)}
        for by, value, one in parts
    ]


class Judge(ApiView):
    permission = Permission.VIEW
    serializer_class = JudgeSerializer

    def get(self, request: Request) -> Response:
        """How often people have found as the judge did."""
        audit, every = (_accuracy(judge_accuracy.checks(self.user, only)) for only in (True, False))
        return Response({"audit": audit, "decisions": every})


class Recalibrate(ApiView):
    permission = Permission.ADMINISTER
    serializer_class = RecalibrateSerializer

    @extend_schema(responses=RecalibratedSerializer)
    def post(self, request: Request) -> Response:
        """Refit the judge's thresholds to people's decisions, for new verdicts."""
        made = judge_accuracy.recalibrate(self.user, self.given()["audit_only"])
        return Response({"models": [one.model for one in made]})


urlpatterns = [
    path("proposals/", Proposals.as_view()),
    path("proposals/<int:pk>/", OneProposal.as_view()),
    path("verdicts/", Verdicts.as_view()),
    path("judge/", Judge.as_view()),
    path("judge/recalibrate/", Recalibrate.as_view()),
]
