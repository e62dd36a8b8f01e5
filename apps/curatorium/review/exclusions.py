"""The proposals that only a choice on their own field can accept: never Accept all, bulk or auto-accept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Case, F, Q, Value, When

from curatorium.catalog.fields import FieldKind, fields_of
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import current_claims
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import image_replaced
from curatorium.judging import cases
from curatorium.judging.vocabularies import settle_here
from curatorium.review.contentious.wordings import wording_doubts
from curatorium.review.models import Action
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.terms.places.gazetteer import Kind, all_places
from curatorium.terms.text import fold

REPLACED: str = Message("Proposed from a photograph that has since been replaced.")
VAGUE = Message("Too vague for Y.")
REJECTED = Message("Turned down before.")


def vague(through: str = "") -> Q:
    """Broadened answers and weak leads. `through` leads to proposals from another model, as "proposal__"."""

    def has(**lookups: object) -> Q:
        return Q(**{through + name: value for name, value in lookups.items()})

    # Another system's file tells of broadening only by its best guess.
    outside = ~has(run__digest="") & ~has(best_guess="") & ~has(best_guess=F(f"{through}value"))
    regions = [place.name for place in all_places() if place.kind in (Kind.REGION, Kind.CONTINENT)]
    return (
        has(evidence__broadened=True)
        | has(evidence__weak_lead=True)
        | has(evidence__shown__weak_lead=True)
        | outside
        | has(field__in=fields_of(FieldKind.CULTURE), value__in=regions)
    )


def held_back(
    proposals: Sequence[Proposal], blind: bool = False, doubts: dict[int, str] | None = None
) -> dict[int, str]:
    """Why, by the proposal's id. With `blind`, it tells nothing of what reviewers have said.

    A caller that has their `wording_doubts` already may give them.
    """
    if doubts is None:
        doubts = wording_doubts(proposals, current_claims(one.object_id for one in proposals), blind)
    reason = Case(
        When(image_replaced(), then=Value(REPLACED)), When(vague(), then=Value(VAGUE)), default=Value("")
    )
    stored = Proposal.objects.filter(pk__in=[one.pk for one in proposals])
    reasons = {
        pk: REPLACED if why == REPLACED else VAGUE for pk, why in stored.values_list("pk", reason) if why
    }
    if blind:
        return doubts | reasons
    rulings = defaultdict(list)
    for ruling in sorted(_rulings({one.object_id for one in proposals}), reverse=True):
        rulings[ruling.object, ruling.field].append(ruling)
    rejected = (one.pk for one in proposals if _is_rejected(one, rulings[one.object_id, one.field]))
    return doubts | dict.fromkeys(rejected, REJECTED) | reasons


class _Ruling(NamedTuple):
    """What one person said of one field, under any run or on the object's page."""

    submission: int
    object: int
    field: str
    upheld: list[str]
    turned_down: list[str]


def _rulings(object_ids: set[int]) -> Iterator[_Ruling]:
    by_people = standing_decisions().filter(object__in=object_ids, submission__user__isnull=False)
    decisions = list(
        by_people.values_list("submission", "object", "field", "action", "proposal__value", "result")
    )
    ids = {pk for *_, result in decisions for pk in result["standing"] + result["retired"]}
    wordings = dict(Claim.objects.filter(pk__in=ids).values_list("pk", "wording"))
    for submission, obj, field, action, proposed, result in decisions:
        left, removed = (
            [wordings[pk] for pk in result[part] if pk in wordings] for part in ("standing", "retired")
        )
        upheld, turned_down = _sides(action, proposed, left)
        yield _Ruling(submission, obj, field, upheld, turned_down + removed)
    opinions = standing_opinions().filter(first__in=by_people)
    for submission, obj, field, action, proposed, statements in opinions.values_list(
        "submission", "first__object", "first__field", "action", "first__proposal__value", "statements"
    ):
        # A second opinion can cast doubt on a value, but cannot overrule the first.
        _, turned_down = _sides(action, proposed, [one["wording"] for one in statements])
        yield _Ruling(submission, obj, field, [], turned_down)


def _sides(action: str, proposed: str | None, left: list[str]) -> tuple[list[str], list[str]]:
    """The wordings upheld, and those turned down. `left` is what the field was to hold."""
    offered = [proposed] if proposed else []
    if action == Action.ACCEPT:
        return left + offered, []
    if action in (Action.CORRECT, Action.KEEP):
        return left, [one for one in offered if fold(one) not in map(fold, left)]
    return [], offered if action == Action.REJECT else []


def _is_rejected(proposal: Proposal, newest_first: Iterable[_Ruling]) -> bool:
    def is_among(wordings: list[str]) -> bool:
        return fold(proposal.value) in map(fold, wordings)

    def is_like(wordings: list[str]) -> bool:
        """Another run may word it otherwise: "Dürer, Albrecht" for "Albrecht Dürer"."""
        asked = (cases.Case(proposal.field, proposal.value, (cases.Reference(one),)) for one in wordings)
        return any(ruling and ruling.label is cases.Label.CORRECT for ruling in map(settle_here, asked))

    for ruling in newest_first if proposal.value else ():
        if is_among(ruling.upheld):
            return False
        if is_among(ruling.turned_down) or (is_like(ruling.turned_down) and not is_like(ruling.upheld)):
            return True
    return False
