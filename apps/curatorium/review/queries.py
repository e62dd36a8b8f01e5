from collections.abc import Iterable

from django.db.models import QuerySet

from curatorium.accounts.models import User
from curatorium.catalog.queries import open_to
from curatorium.proposals.models import Proposal
from curatorium.review.models import Decision, Item, Submission


def items_of(user: User | None) -> QuerySet[Item]:
    return open_to(user, Item.objects.all())


def standing_decisions() -> QuerySet[Decision]:
    return Decision.objects.filter(submission__undone_by=None)


def latest_decisions(proposals: Iterable[Proposal]) -> dict[int | None, Decision]:
    """The decision that stands on each proposal, by the proposal's id."""
    decisions = standing_decisions().filter(proposal__in=[proposal.pk for proposal in proposals])
    return {one.proposal_id: one for one in decisions.select_related("submission__user").order_by("pk")}


def proposals_in(item: Item) -> QuerySet[Proposal]:
    return Proposal.objects.filter(run=item.run_id, object=item.object_id).order_by("pk")


def last_undoable(user: User) -> Submission | None:
    return user.submissions.filter(undoes=None, undone_by=None).order_by("pk").last()
