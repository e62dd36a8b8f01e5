"""A blind second review, and a third person's ruling where the two differ."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.models import Claim
from curatorium.core.errors import Refused, Stale
from curatorium.review.choices import Choice, check_choices, staying
from curatorium.review.deciding import Sheet, begin_submission, decide, lock_objects
from curatorium.review.models import Action, Decision, Item, Opinion, Submission
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.review.queues import to_second, to_settle
from curatorium.review.statements import Statement
from curatorium.review.states import settle_items
from curatorium.terms.text import fold


@dataclass(frozen=True)
class FirstReview:
    """Of one field."""

    decision: Decision
    before: list[Claim]
    after: list[Claim]


def first_reviews(item: Item) -> dict[str, FirstReview]:
    by_field = defaultdict(list)
    for decision in standing_decisions().filter(item=item).select_related("submission").order_by("pk"):
        by_field[decision.field].append(decision)
    claims = Claim.objects.filter(object=item.object_id).select_related("source__user").in_bulk()

    def named(ids: Iterable[int]) -> list[Claim]:
        return [claims[pk] for pk in sorted(ids) if pk in claims]

    found = {}
    for name, decisions in by_field.items():
        earliest, latest = decisions[0].result, decisions[-1]
        before = (set(earliest["standing"]) - set(earliest["added"])) | set(earliest["retired"])
        found[name] = FirstReview(latest, named(before), named(latest.result["standing"]))
    return found


@transaction.atomic
def give_opinion(user: User, request_key: str, item: Item, choices: Sequence[Choice]) -> Submission:
    submission, fresh = begin_submission(user, request_key, [item.object_id])
    if not fresh:
        return submission
    obj = lock_objects(user, [item.object_id])[item.object_id]
    if not to_second(Item.objects.filter(pk=item.pk), user).exists():
        raise Stale("This no longer waits for your second review. Nothing was saved.")
    firsts = first_reviews(item)
    compared = [
        one for one in choices if one.field in firsts and firsts[one.field].decision.submission.user_id
    ]
    Opinion.objects.bulk_create(
        _opinion(submission, item, choice, firsts[choice.field]) for choice in check_choices(obj, compared)
    )
    settle_items([item])
    return submission


def _opinion(submission: Submission, item: Item, choice: Choice, first: FirstReview) -> Opinion:
    if choice.action == Action.CORRECT:
        statements = list(choice.statements or ())
    elif choice.action == Action.ACCEPT:
        statements = [*map(Statement.of, staying(choice, first.before))] or [Statement(choice.wording)]
    else:
        statements = [*map(Statement.of, first.before)]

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

    def choice(self, ruling: str, own: Sequence[Statement]) -> Choice:
        views = {"first": self.first, "second": self.second, "both": self.first + self.second, "correct": own}
        if ruling not in views:
            raise Refused(f"Choose a view of the {self.field.label.lower()}.")
        return Choice(self.field.name, Action.CORRECT, self.opinion.first.proposal, statements=views[ruling])


def disputes_in(item: Item) -> list[Dispute]:
    firsts = first_reviews(item)
    opinions = standing_opinions().filter(item=item).order_by("pk")
    return [
        Dispute(
            FIELDS[one.first.field],
            one,
            firsts[one.first.field].before,
            [Statement.of(claim) for claim in firsts[one.first.field].after],
            [Statement(**said) for said in one.statements],
        )
        for one in opinions.select_related(
            "submission__user", "first__submission__user", "first__proposal__run"
        )
        if one.differs
    ]


@transaction.atomic
def settle_disputes(
    user: User, request_key: str, item: Item, version: int, choices: Sequence[Choice]
) -> Submission:
    lock_objects(user, [item.object_id])
    is_repeat = user.submissions.filter(request_key=request_key).exists()
    if not (is_repeat or to_settle(Item.objects.filter(pk=item.pk), user).exists()):
        raise Stale("This is settled already, or one of the two views is your own. Nothing was saved.")
    return decide(user, request_key, [Sheet(item.object_id, version, choices, item, Decision.Way.SETTLING)])
