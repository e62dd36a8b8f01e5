"""Who stands behind each value and pair, and which of a model's answers people found wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.vqa.wording import Wording
from curatorium.datasets.recipes import Trust
from curatorium.review.models import Action, Decision, Item, Opinion
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.review.workbench import deciding as pair_deciding
from curatorium.review.workbench.models import Action as PairAction
from curatorium.terms.text import fold

_VOUCHING = (Action.ACCEPT, Action.CORRECT, Action.KEEP)


@dataclass
class FieldReview:
    """What people have said of one field, and not undone."""

    decisions: list[Decision] = field(default_factory=list)
    opinions: list[Opinion] = field(default_factory=list)

    def vouchers(self, claim: Claim) -> int:
        if not claim.confirmed:
            return 0
        people = {one.submission.user_id for one in self.decisions if claim.pk in one.result["vouched"]}
        for opinion in self.opinions:
            said = {fold(statement["wording"]) for statement in opinion.statements}
            if opinion.action in _VOUCHING and fold(claim.wording) in said:
                people.add(opinion.submission.user_id)
        return max(1, len(people))

    def trust_in(self, claim: Claim) -> Trust | None:
        """None for words that a person has rejected, and nobody has vouched for."""
        if claim.confirmed:
            return Trust.TWO if self.vouchers(claim) > 1 else Trust.PERSON
        if fold(claim.wording) in map(fold, self.wrong_answers):
            return None
        return {"import": Trust.SOURCE, "policy": Trust.AUTO}.get(claim.source.kind)

    @property
    def is_disputed(self) -> bool:
        return any(one.differs and one.item.second == Item.Second.DISPUTED for one in self.opinions)

    @property
    def wrong_answers(self) -> list[str]:
        """The latest ruling on each proposal counts."""
        ruled = {one.proposal: one.proposal_right for one in self.decisions if one.proposal_right is not None}
        return list(dict.fromkeys(one.value for one, right in ruled.items() if one and not right))


def field_reviews(objects: Sequence[Object]) -> defaultdict[tuple[int, str], FieldReview]:
    """By the object's id and the field."""
    found: defaultdict[tuple[int, str], FieldReview] = defaultdict(FieldReview)
    decisions = standing_decisions().filter(object__in=objects, submission__user__isnull=False)
    for decision in decisions.select_related("submission", "proposal").order_by("pk"):
        found[decision.object_id, decision.field].decisions.append(decision)
    opinions = standing_opinions().filter(first__object__in=objects)
    for opinion in opinions.select_related("submission", "first", "item"):
        found[opinion.first.object_id, opinion.first.field].opinions.append(opinion)
    return found


@dataclass
class PairReview:
    people: set[int] = field(default_factory=set)  # who approved the text as it now stands
    original: Wording | None = None  # before its first correction


def pair_reviews(objects: Sequence[Object]) -> dict[int, PairReview]:
    found: dict[int, PairReview] = {}
    decisions = pair_deciding.standing_decisions().filter(pair__object__in=objects)
    for decision in decisions.select_related("revision").order_by("pk"):
        review = found.setdefault(decision.pair_id, PairReview())
        if decision.action != PairAction.ACCEPT:
            review.people.clear()
        if decision.action != PairAction.REJECT:
            review.people.add(decision.user_id)
        if decision.revision and not review.original:
            review.original = Wording.of(**decision.revision.before)
    return found


def origin_of(source: Source) -> str:
    """Without anyone's name, since training sets are passed on."""
    return {
        "import": f"Imported from {source.name}",
        "person": "Written by a person",
        "accepted": f"Proposed by {source.name}",
        "policy": f"Proposed by {source.name}",
    }[source.kind]
