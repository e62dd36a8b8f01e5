from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, FilteredRelation, OuterRef, Q, QuerySet
from django.http import Http404

from curatorium.catalog.models import Object
from curatorium.catalog.queries import is_open_to, open_to
from curatorium.core.accounts.models import User
from curatorium.core.options import get_option
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import image_replaced
from curatorium.judging.models import Verdict
from curatorium.review import decision_core
from curatorium.review.models import UNFINISHED, Decision, Item, Opinion, Submission

# For filters: each key, with its name for people.
REVIEW_STATES = {
    "none": Message("Nothing proposed"),
    **dict(Item.State.choices),
    "disputed": Message("Reviewers disagree"),
}
del REVIEW_STATES[Item.State.REPLACED]  # the later run's state is the object's
RULES_OPTION = "review"

# Built once, since that takes longer than running them.
_ANSWERS = Proposal.objects.filter(
    ~image_replaced(), status__in=[Proposal.Status.PROPOSED, Proposal.Status.ABSTAINED]
)
_IS_STILL_PROPOSED = Exists(_ANSWERS.filter(run=OuterRef("run"), object=OuterRef("object")))
_MADE = (
    Proposal.objects.exclude(status=Proposal.Status.WITHDRAWN)
    .annotate(is_replaced=image_replaced())
    .order_by("pk")
)
_STANDING = Decision.objects.filter(
    decision_core.not_undone(Submission, "submission"), ~Q(way=Decision.Way.REPLACE)
)
_UNDECIDED = _ANSWERS.filter(~Exists(_STANDING.filter(proposal=OuterRef("pk")))).annotate(
    judged=FilteredRelation("verdicts", condition=Q(verdicts__current=True)),
    verdict=F("judged__label"),
    support=F("judged__support"),
    conflict=F("judged__contradiction"),
)


@dataclass(frozen=True)
class HouseRules:
    """How review is run here: what an admin has set."""

    second_share: float = 0.0
    audit_share: float = 0.0
    required_precision: float | None = None  # None: auto-accept is off
    fill_empty: bool = False  # auto-accept may also fill fields that the catalogue leaves empty


def house_rules() -> HouseRules:
    return HouseRules(**get_option(RULES_OPTION, {}))


def items_of(user: User | None) -> QuerySet[Item]:
    return open_to(user, Item.objects.all())


def still_proposed(items: QuerySet[Item]) -> QuerySet[Item]:
    """Without those whose photograph has been replaced, or whose source has taken its words back."""
    return items.filter(_IS_STILL_PROPOSED)


def lapsed(items: QuerySet[Item]) -> QuerySet[Item]:
    """Those that are unfinished, and that nobody will be served."""
    return items.filter(~_IS_STILL_PROPOSED, state__in=UNFINISHED)


def not_undone(submission: str = "submission") -> Q:
    return decision_core.not_undone(Submission, submission)


def standing_decisions() -> QuerySet[Decision]:
    """Without replacements. They judge no object, so they are no example, correction or review."""
    return _STANDING.all()


def standing_opinions() -> QuerySet[Opinion]:
    """An opinion lapses with the decision that it was compared with, or when its author gives another."""
    same = {name: OuterRef(name) for name in ("item", "first__field", "submission__user")}
    amended = Opinion.objects.filter(not_undone(), pk__gt=OuterRef("pk"), **same)
    return Opinion.objects.filter(not_undone(), not_undone("first__submission"), ~Exists(amended))


def latest_decisions(proposals: Iterable[Proposal]) -> dict[int | None, Decision]:
    """The decision that stands on each proposal, by the proposal's id."""
    decisions = standing_decisions().filter(proposal__in=[one.pk for one in proposals])
    return {one.proposal_id: one for one in decisions.select_related("submission__user").order_by("pk")}


def proposals_in(item: Item, with_replaced: bool = False) -> list[Proposal]:
    """Each has `is_replaced`: its photograph has since been. Unless asked for, those are left out."""
    found = list(_MADE.filter(run=item.run_id, object=item.object_id))
    for one in found:
        one.run = item.run
    return [one for one in found if with_replaced or not one.is_replaced]


def undecided_in(item: Item) -> QuerySet[Any]:
    """Its proposals that await a decision. Each has its `verdict`, `support` and `conflict`, or None."""
    return _UNDECIDED.filter(run=item.run_id, object=item.object_id).order_by("pk")


def last_undoable(user: User, but: Collection[int] = ()) -> Submission | None:
    return decision_core.last_undoable(user, Submission.objects.filter(replacement=None).exclude(pk__in=but))


def find_item(user: User, pk: int, related: Iterable[str] = ("object__collection", "collection")) -> Item:
    item = Item.objects.select_related("run", *related).filter(pk=pk).first()
    if item is None or not is_open_to(user, item.collection_id, item.run.memory_from_id):
        raise Http404(Message("There is no such item."))
    return item


def _is_in(state: str) -> Q:
    """Of an item."""
    named = Q(second=state) if state == Item.Second.DISPUTED else Q(state=state)
    return named & Q(_IS_STILL_PROPOSED) if state in UNFINISHED else named


def with_review_state(objects: QuerySet[Object], state: str) -> QuerySet[Object]:
    """Those with an item in this one of REVIEW_STATES."""
    items = Item.objects.filter(object=OuterRef("pk"))
    return objects.filter(~Exists(items) if state == "none" else Exists(items.filter(_is_in(state))))


def count_review_states(objects: QuerySet[Object], states: Iterable[str]) -> dict[str, int]:
    """How many `with_review_state` gives for each, from one reading of the items."""
    counts = _about(objects, Item.objects.all(), "object").aggregate(
        **{
            one: Count("object", distinct=True, filter=None if one == "none" else _is_in(one))
            for one in states
        }
    )
    return counts | {"none": objects.count() - counts["none"]}


def _shown_verdicts() -> QuerySet[Verdict]:
    """An object that awaits its audit shows none, to keep that blind."""
    verdicts = Verdict.objects.filter(proposal__pair=None, current=True)
    blind = Item.objects.filter(audit=True).exclude(state=Item.State.DONE)
    return (
        verdicts.filter(~Exists(blind.filter(object=OuterRef("proposal__object"))))
        if blind.exists()
        else verdicts
    )


def with_verdict(objects: QuerySet[Object], label: str) -> QuerySet[Object]:
    """Those with a proposal under this label."""
    return objects.filter(Exists(_shown_verdicts().filter(proposal__object=OuterRef("pk"), label=label)))


def count_verdicts(objects: QuerySet[Object], labels: Iterable[str]) -> dict[str, int]:
    """How many `with_verdict` gives for each, from one reading of the verdicts."""
    return _about(objects, _shown_verdicts(), "proposal__object").aggregate(
        **{one: Count("proposal__object", distinct=True, filter=Q(label=one)) for one in labels}
    )


def _about(objects: QuerySet[Object], rows: QuerySet[Any], path: str) -> QuerySet[Any]:
    return rows.filter(**{f"{path}__in": objects.values("pk")}) if objects.query.has_filters() else rows
