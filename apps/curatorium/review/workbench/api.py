from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from curatorium.catalog.vqa.models import Kind, Pair
from curatorium.catalog.vqa.queries import facet_counts, pairs_open_to
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.api import caller
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, JobSerializer, Strict, by_name, checked
from curatorium.core.errors import Refused
from curatorium.core.paging import ApiPages
from curatorium.review.contentious.queries import terms_in_pairs
from curatorium.review.workbench import bulk, checks, comments, decisions, queue, reviews, selection
from curatorium.review.workbench.bulk_pages import ChangeForm
from curatorium.review.workbench.comparison import answers_to
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import BulkChange, PairDecision, Reason, Way
from curatorium.review.workbench.undo import undo


class PairSerializer(serializers.ModelSerializer):
    external_id = serializers.CharField(source="object.external_id")
    country = serializers.CharField(source="bucket.country")
    image = serializers.SerializerMethodField(help_text="Null while it is missing.")
    flags = serializers.ListField(child=serializers.CharField(), source="faults")
    status = serializers.CharField()
    withheld = serializers.BooleanField(source="object.withheld")
    knowledge_labels = serializers.ListField(child=serializers.CharField(), source="object.knowledge_labels")

    class Meta:
        model = Pair
        fields = (
            "id", "version", "external_id", "country", "language", "kind", "property", "question", "options",
            "answer", "turns", "image", "image_name", "status", "flags", "withheld", "knowledge_labels",
        )  # fmt: skip

    def get_image(self, pair: Pair) -> str | None:
        return reverse("catalog:image", args=[pair.image_id, "large"]) if pair.image_id else None


class PairReviewSerializer(serializers.Serializer):
    reviewer = serializers.CharField(source="user.username")
    action = serializers.CharField()
    reason = serializers.CharField()
    note = serializers.CharField()
    wording = serializers.JSONField(allow_null=True, help_text="The text that they would leave.")


class WordingSerializer(serializers.Serializer):
    question = serializers.CharField()
    answer = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField(), allow_null=True)
    turns = serializers.ListField(child=serializers.ListField(child=serializers.CharField()), allow_null=True)


class PairEventSerializer(PairReviewSerializer):
    decision = serializers.IntegerField(source="pk")
    created = serializers.DateTimeField()
    way = serializers.CharField(help_text=", ".join(Way.values))
    undoes = serializers.IntegerField(source="undoes_id", allow_null=True)
    before = WordingSerializer(source="revision.before", allow_null=True, help_text="If it changed the text.")
    after = WordingSerializer(source="revision.after", allow_null=True)


class PairAnswerSerializer(serializers.Serializer):
    proposal = serializers.IntegerField(source="proposal.pk")
    run = serializers.IntegerField(source="proposal.run_id")
    model = serializers.CharField(source="proposal.run.model_name")
    answer = serializers.CharField(source="proposal.value", help_text="Empty for an abstention.")
    outdated = serializers.BooleanField(source="is_outdated", help_text="The question has changed since.")
    verdict = serializers.CharField(source="verdict.label", allow_null=True, help_text="On its present text.")
    reason = serializers.CharField(source="verdict.reason", allow_null=True)


class LeftCommentSerializer(serializers.Serializer):
    by = serializers.CharField(source="user.username")
    created = serializers.DateTimeField()
    text = serializers.CharField()


class OnePairSerializer(PairSerializer):
    """While you may yet review a pair blind, its history is your own part of it alone."""

    original = WordingSerializer(help_text="Its text before any change in `history`.")
    reviewers = serializers.ListField(child=serializers.CharField(), help_text="Whose decisions stand.")
    history = PairEventSerializer(many=True, help_text="Oldest first.")
    comments = LeftCommentSerializer(many=True, help_text="Open ones: your own, and for a lead others' too.")
    answers = PairAnswerSerializer(many=True, help_text="Those of models, newest first.")
    contentious = serializers.ListField(
        child=serializers.CharField(), help_text="Terms that nobody has kept."
    )
    reviews = PairReviewSerializer(many=True, help_text="Only of a disputed pair, and only for a lead.")

    class Meta:
        model = Pair
        fields = (
            *PairSerializer.Meta.fields,
            "original",
            "reviewers",
            "history",
            "comments",
            "answers",
            "contentious",
            "reviews",
        )


class PairPageSerializer(serializers.Serializer):
    results = PairSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class PairScopeSerializer(serializers.Serializer):
    collection = serializers.CharField(required=False)
    country = serializers.CharField(required=False)
    language = serializers.CharField(required=False)
    kind = serializers.CharField(required=False)
    property = serializers.CharField(required=False)
    status = serializers.CharField(required=False)
    q = serializers.CharField(required=False, help_text="Words that a pair or its entity's name must hold.")
    reviewer = serializers.CharField(required=False, help_text="The name of someone who decided the pair.")
    batch = serializers.IntegerField(required=False)
    term = serializers.CharField(required=False, help_text="A contentious term that nobody has kept, or `*`.")


class PairSelectionSerializer(Strict, PairScopeSerializer):
    pass


class PairCommentSerializer(Strict):
    request_key = serializers.CharField(max_length=200)
    text = serializers.CharField()


class NewPairChangeSerializer(Strict):
    selection = PairSelectionSerializer()
    action = serializers.CharField(help_text="accept, correct, reject or send_back")
    reason = serializers.CharField(required=False, help_text="For a rejection.")
    note = serializers.CharField(required=False)
    old = serializers.CharField(required=False, trim_whitespace=False, help_text="The text to replace.")
    new = serializers.CharField(required=False, trim_whitespace=False, allow_blank=True)
    reworded = serializers.BooleanField(required=False, help_text="The correction changes no fact.")


class PairChangeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    action = serializers.CharField()
    description = serializers.CharField()
    count = serializers.IntegerField(source="previewed.count", help_text="The pairs that it would change.")
    sample = serializers.ListField(child=serializers.IntegerField(), source="previewed.sample")
    job = JobSerializer(allow_null=True, help_text="Null while it is a preview.")
    outcomes = by_name(serializers.IntegerField())
    undo_job = JobSerializer(allow_null=True)
    undo_outcomes = by_name(serializers.IntegerField())


class PairTextSerializer(serializers.Serializer):
    request_key = serializers.CharField(max_length=200)
    question = serializers.CharField(required=False)
    answer = serializers.CharField(required=False)
    options = serializers.ListField(child=serializers.CharField(), required=False)
    turns = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(), min_length=2, max_length=2), required=False
    )


class PairRulingSerializer(PairTextSerializer):
    version = serializers.IntegerField()
    action = serializers.CharField(help_text="accept, correct (with the parts that change) or reject")
    reason = serializers.CharField(default="", help_text=", ".join(Reason.values))
    note = serializers.CharField(default="", allow_blank=True)
    fact_changed = serializers.BooleanField(default=None, allow_null=True)
    keep_terms = serializers.BooleanField(default=False, help_text="Let its contentious terms stay.")


class PairAdditionSerializer(PairTextSerializer):
    language = serializers.CharField()
    kind = serializers.ChoiceField(Kind.choices, default=Kind.OPEN.value)
    same_fact = serializers.BooleanField(default=True)


class PairDecisionSerializer(serializers.Serializer):
    decision = serializers.IntegerField(source="pk")
    pair = PairSerializer()


def _pair(request: Request, pk: int) -> Pair:
    pair = get_object_or_404(pairs_open_to(caller(request)).select_related("bucket", "object"), pk=pk)
    return checks.as_seen_by(caller(request), pair)


def _whole(request: Request, pair: Pair) -> Response:
    shown = (
        PairDecision.objects.none() if checks.is_check(pair) else reviews.history_shown(caller(request), pair)
    )
    history = list(shown.select_related("user", "revision").order_by("pk"))
    undone = {one.undoes_id for one in history}
    standing = [one for one in history if not (one.undoes_id or one.pk in undone)]
    vars(pair).update(
        original=next((one.revision.before for one in history if one.revision), pair.wording.as_columns()),
        reviewers=list(dict.fromkeys(one.user.username for one in standing)),
        history=history,
        comments=comments.shown_to(caller(request)).filter(pair=pair).order_by("pk"),
        answers=answers_to(pair),
        contentious=[one.term.key for one in terms_in_pairs([pair]).get(pair, ()) if not one.kept_by],
        reviews=reviews.to_settle(caller(request), pair),
    )
    return Response(OnePairSerializer(pair).data)


def _decided(decision: PairDecision) -> Response:
    return Response(PairDecisionSerializer(decision).data, status=201)


class Pairs(ApiView):
    permission = Permission.VIEW

    @extend_schema(operation_id="pairs_list", parameters=[PairScopeSerializer], responses=PairPageSerializer)
    def get(self, request: Request) -> Response:
        """Worst first, or with `q` by entity. Only a null `next` says that there are no more."""
        scope = Scope.read(caller(request), request.query_params)
        cursor, size = request.query_params.get("cursor", ""), ApiPages().get_page_size(request)
        found, after = selection.page(scope, scope.buckets, cursor, size or ApiPages.page_size)
        more = after and replace_query_param(request.build_absolute_uri(), "cursor", after)
        return Response(PairPageSerializer({"results": found, "next": more}).data)


class Counts(ApiView):
    permission = Permission.VIEW

    @extend_schema(parameters=[PairScopeSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """For each facet, how many pairs each value gives with the other choices kept."""
        scope = Scope.read(caller(request), request.query_params)
        return Response(facet_counts(selection.counted(scope, scope.unfiltered), scope.filter))


class OnePair(ApiView):
    permission = Permission.VIEW

    @extend_schema(responses=OnePairSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return _whole(request, _pair(request, pk))


class NextPair(ApiView):
    permission = Permission.ANNOTATE

    @extend_schema(request=PairScopeSerializer, responses={200: OnePairSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Reserve the worst pair that waits for the caller. A lead may ask for `disputed` ones."""
        scope = Scope.read(caller(request), self.given(PairScopeSerializer))
        pair = queue.reserve_next(scope)
        return _whole(request, pair) if pair else Response(status=204)


class DecidePair(ApiView):
    permission = Permission.ANNOTATE

    @extend_schema(request=PairRulingSerializer, responses={201: PairDecisionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """A repeated key changes nothing; a stale version gives 409."""
        pair, given = _pair(request, pk), self.given(PairRulingSerializer)
        parts = {name: given[name] for name in Wording._fields if name in given}
        if bool(parts) != (given["action"] == "correct"):
            raise Refused("A correction, and nothing else, takes a question, an answer, options or turns.")
        ruling = decisions.Ruling(
            given["action"], parts, given["reason"], given["note"], given["fact_changed"], given["keep_terms"]
        )
        return _decided(
            decisions.decide(caller(request), pair, given["version"], given["request_key"], ruling)
        )


class AddPair(ApiView):
    permission = Permission.ANNOTATE

    @extend_schema(request=PairAdditionSerializer, responses={201: PairDecisionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add a pair on the same image as this one."""
        beside, given = _pair(request, pk), self.given(PairAdditionSerializer)
        wording = Wording.of(*(given.get(name, "") for name in Wording._fields))
        addition = decisions.Addition(given["language"], given["kind"], wording, given["same_fact"])
        return _decided(decisions.add(caller(request), beside, given["request_key"], addition))


class UndoPairDecision(ApiView):
    permission = Permission.ANNOTATE

    @extend_schema(request=None, responses={201: PairDecisionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Undo one of your own decisions. An admin may undo anyone's."""
        decision = get_object_or_404(decisions.decisions_open_to(caller(request)), pk=pk)
        return _decided(undo(caller(request), decision))


class SkipPair(ApiView):
    permission = Permission.ANNOTATE

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """It stays open to everyone else."""
        queue.skip(self.user, _pair(request, pk))
        return Response(status=204)


class CommentOnPair(ApiView):
    permission = Permission.ANNOTATE
    serializer_class = PairCommentSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Leave a comment for a lead."""
        comments.leave(self.user, _pair(request, pk), **self.given())
        return Response(status=204)


class _ChangeView(ApiView):
    permission = Permission.REVIEW

    def change(self, pk: int) -> BulkChange:
        changes = BulkChange.objects.defer("pairs")
        is_admin = Permission.ADMINISTER in self.user.may
        return get_object_or_404(changes if is_admin else changes.filter(user=self.user), pk=pk)


class PairChanges(_ChangeView):
    @extend_schema(request=NewPairChangeSerializer, responses={201: PairChangeSerializer})
    def post(self, request: Request) -> Response:
        """Preview one action on many pairs. Nothing changes until it is started."""
        given = self.given(NewPairChangeSerializer)
        scope, details = Scope.read(self.user, given.pop("selection")), checked(ChangeForm(given))
        return Response(PairChangeSerializer(bulk.preview(scope, details.pop("action"), details)).data, 201)


class OnePairChange(_ChangeView):
    serializer_class = PairChangeSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(PairChangeSerializer(self.change(pk)).data)


class StartPairChange(_ChangeView):
    @extend_schema(request=None, responses={202: PairChangeSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Pairs that have changed since the preview are left alone."""
        bulk.start(self.user, change := self.change(pk))
        return Response(PairChangeSerializer(change).data, 202)


class UndoPairChange(_ChangeView):
    @extend_schema(request=None, responses={202: PairChangeSerializer})
    def post(self, request: Request, pk: int) -> Response:
        bulk.start_undo(self.user, change := self.change(pk))
        return Response(PairChangeSerializer(change).data, 202)


urlpatterns = [
    path("pairs/", Pairs.as_view()),
    path("pairs/counts/", Counts.as_view()),
    path("pairs/next/", NextPair.as_view()),
    path("pairs/<int:pk>/", OnePair.as_view()),
    path("pairs/<int:pk>/decide/", DecidePair.as_view()),
    path("pairs/<int:pk>/add/", AddPair.as_view()),
    path("pairs/<int:pk>/skip/", SkipPair.as_view()),
    path("pairs/<int:pk>/comment/", CommentOnPair.as_view()),
    path("pair-changes/", PairChanges.as_view()),
    path("pair-changes/<int:pk>/", OnePairChange.as_view()),
    path("pair-changes/<int:pk>/start/", StartPairChange.as_view()),
    path("pair-changes/<int:pk>/undo/", UndoPairChange.as_view()),
    path("pair-decisions/<int:pk>/undo/", UndoPairDecision.as_view()),
]
