"""A blind second review, and a third person's ruling where the two differ."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import current_claims
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused, Stale
from curatorium.core.translation import Message
from curatorium.review import decision_core
from curatorium.review.decisions import Choice, Sheet, check_choices, record, staying, with_other_languages
from curatorium.review.models import Action, Decision, Item, Opinion, Submission
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.review.queues import to_second, to_settle
from curatorium.review.statements import Statement
from curatorium.review.states import awaiting_second, settle_items
from curatorium.terms.text import fold


@dataclass(frozen=True)
class FirstReview:
    """Of one field."""

    decision: Decision
    before: list[Claim]
    after: list[Claim]


def first_reviews(item: Item) -> dict[str, FirstReview]:
    by_field = defaultdict(list)
    decisions_made = standing_decisions().filter(item=item).exclude(way=Decision.Way.SETTLING)
    for decision in decisions_made.select_related("submission").order_by("pk"):
        by_field[decision.field].append(decision)
    claims = Claim.objects.filter(object=item.object_id).select_related("source__user").in_bulk()

    def named(ids: Iterable[int]) -> list[Claim]:
        return [claims[pk] for pk in ids if pk in claims]

    found = {}
    for name, decisions in by_field.items():
        earliest, latest = decisions[0].result, decisions[-1]
        before = [pk for pk in earliest["standing"] if pk not in earliest["added"]] + earliest["retired"]
        found[name] = FirstReview(latest, named(before), named(latest.result["standing"]))
    return found


def _settled_by(item: Item) -> dict[str, int]:
    rulings = standing_decisions().filter(item=item, way=Decision.Way.SETTLING).order_by("pk")
    return dict(rulings.values_list("field", "submission__user"))


def seconded_by(item: Item) -> dict[str, int]:
    """Who has had the last word on each field that needs no further view."""
    opinions = standing_opinions().filter(item=item).exclude(first__field__in=awaiting_second(item))
    return dict(opinions.order_by("pk").values_list("first__field", "submission__user")) | _settled_by(item)


def may_second(user: User, item: Item) -> bool:
    """To give a view, or to amend their own."""
    alone = Item.objects.filter(pk=item.pk).exclude(second="")
    own = standing_opinions().filter(item__in=alone, submission__user=user)
    return to_second(alone, user).exists() or own.exists()


def may_settle(user: User, item: Item) -> bool:
    """To rule, or to amend their own ruling."""
    return to_settle(Item.objects.filter(pk=item.pk), user).exists() or user.pk in _settled_by(item).values()


def record_opinion(submission: Submission, obj: Object, item: Item, choices: Sequence[Choice]) -> None:
    """Save a new submission. Call with the object locked."""
    user = submission.user
    assert user
    if not may_second(user, item):
        raise Stale(Message("This no longer waits for your second review. Nothing was saved."))
    firsts, seconded = first_reviews(item), seconded_by(item)
    for one in choices:
        if seconded.get(one.field, user.pk) != user.pk:
            label = FIELDS[one.field].label.lower()
            raise Stale(
                Message(
                    "A colleague has since given their view of the %(field)s. Nothing was saved.", field=label
                )
            )
    compared = [
        one for one in choices if one.field in firsts and firsts[one.field].decision.submission.user_id
    ]
    decision_core.append(submission)
    Opinion.objects.bulk_create(
        _opinion(submission, item, choice, firsts[choice.field]) for choice in check_choices(obj, compared)
    )
    settle_items([item])


def _opinion(submission: Submission, item: Item, choice: Choice, first: FirstReview) -> Opinion:
    if choice.action == Action.CORRECT:
        statements = list(choice.statements or ())
    elif choice.action == Action.ACCEPT:
        statements = [*map(Statement.of, staying(choice, first.before))] or [Statement(choice.wording)]
    else:
        statements = [*map(Statement.of, first.before)]

    if choice.action in (Action.CORRECT, Action.ACCEPT):
        statements = with_other_languages(choice, statements, [*map(Statement.of, first.before)])

    def view(action: str, said: Iterable[Claim | Statement]) -> str:
        wordings = {fold(one.wording) for one in said}
        if action == Action.CANNOT_TELL:
            return ""
        if wordings == {fold(claim.wording) for claim in first.before}:
            return "the catalogue"
        if choice.proposal and wordings == {fold(choice.proposal.value)}:
            return "the proposal"
        return f"their own: {'; '.join(sorted(wordings))}"

    return Opinion(
        submission=submission,
        item=item,
        first=first.decision,
        action=choice.action,
        statements=[asdict(one) for one in statements],
        first_view=view(first.decision.action, first.after),
        second_view=view(choice.action, statements),
    )


@dataclass(frozen=True)
class Dispute:
    field: Field
    opinion: Opinion
    before: list[Claim]
    first: list[Statement]
    second: list[Statement]
    now: list[Claim]

    @property
    def has_changed(self) -> bool:
        """Whether the catalogue has moved on from the first view, by an edit, an import or another run."""
        return {*map(Statement.of, self.now)} != {*self.first}

    @property
    def shown(self) -> str:
        """For the form to bring back. A second view can be amended without the object's version changing."""
        return ":".join(str(one.pk) for one in (self.opinion, *self.now))

    def choice(self, ruling: str, own: Sequence[Statement], keeps_others: bool = False) -> Choice:
        proposal, now = self.opinion.first.proposal, [*map(Statement.of, self.now)]
        if ruling == Action.KEEP:
            return Choice(self.field.name, Action.KEEP, proposal)
        views = {
            "first": self.first,
            "second": self.second,
            "both": [*self.first, *self.second, *now],
            "correct": [*(now if keeps_others else ()), *own],
        }
        if ruling not in views:
            raise Refused(Message("Choose a view of the %(field)s.", field=self.field.label.lower()))
        # Where the catalogue has the same words, a source that has been added to them since stays.
        held = {one.wording: one for one in now}
        said = [
            held.get(one.wording, one) if one in self.first or not (one.citation or one.authority) else one
            for one in views[ruling]
        ]
        return Choice(
            self.field.name, Action.CORRECT, proposal, statements=said, keeps_languages=ruling == "correct"
        )


def disputes_in(item: Item, user: User) -> list[Dispute]:
    """Those that are open, or else those that this person settled."""
    firsts, settled = first_reviews(item), _settled_by(item)
    claims = current_claims([item.object_id])[item.object_id]
    opinions = standing_opinions().filter(item=item).order_by("pk")
    every = [
        Dispute(
            FIELDS[one.first.field],
            one,
            firsts[one.first.field].before,
            [Statement.of(claim) for claim in firsts[one.first.field].after],
            [Statement(**said) for said in one.statements],
            claims[one.first.field],
        )
        for one in opinions.select_related(
            "submission__user", "first__submission__user", "first__proposal__run"
        )
        if one.differs
    ]
    still_open = [one for one in every if one.field.name not in settled]
    return still_open or [one for one in every if settled.get(one.field.name) == user.pk]


def record_rulings(
    submission: Submission, obj: Object, item: Item, version: int, choices: Sequence[Choice]
) -> None:
    """Save a new submission. Call with the object locked."""
    if not (submission.user and may_settle(submission.user, item)):
        raise Stale(
            Message("This is settled already, or one of the two views is your own. Nothing was saved.")
        )
    record(submission, {obj.pk: obj}, [Sheet(obj.pk, version, choices, item, Decision.Way.SETTLING)])
