from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from curatorium.accounts.models import User
from curatorium.catalog.models import Object
from curatorium.catalog.queries import open_to
from curatorium.judging.models import Verdict
from curatorium.proposals.models import Proposal
from curatorium.review.models import Decision, Item, Opinion, Submission

# For filters: each key, with its name for people.
REVIEW_STATES = {"none": "Nothing proposed", **dict(Item.State.choices), "disputed": "Reviewers disagree"}


def items_of(user: User | None) -> QuerySet[Item]:
    return open_to(user, Item.objects.all())


def standing_decisions() -> QuerySet[Decision]:
    return Decision.objects.filter(submission__undone_by=None)


def standing_opinions() -> QuerySet[Opinion]:
    """An opinion lapses with the decision that it was compared with."""
    return Opinion.objects.filter(submission__undone_by=None, first__submission__undone_by=None)


def latest_decisions(proposals: Iterable[Proposal]) -> dict[int | None, Decision]:
    """The decision that stands on each proposal, by the proposal's id."""
    decisions = standing_decisions().filter(proposal__in=[proposal.pk for proposal in proposals])
    return {one.proposal_id: one for one in decisions.select_related("submission__user").order_by("pk")}


def proposals_in(item: Item) -> QuerySet[Proposal]:
    proposals = Proposal.objects.filter(run=item.run_id, object=item.object_id)
    return proposals.select_related("run").order_by("pk")


def last_undoable(user: User) -> Submission | None:
    return user.submissions.filter(undoes=None, undone_by=None).order_by("pk").last()


def with_review_state(objects: QuerySet[Object], state: str) -> QuerySet[Object]:
    """Those with an item in this one of REVIEW_STATES."""
    items = Item.objects.filter(object=OuterRef("pk"))
    if state == "none":
        return objects.filter(~Exists(items))
    chosen = items.filter(second=state) if state == Item.Second.DISPUTED else items.filter(state=state)
    return objects.filter(Exists(chosen))


def with_verdict(objects: QuerySet[Object], label: str) -> QuerySet[Object]:
    """Those with a proposal under this label. One that awaits its audit is left out, to keep that blind."""
    verdicts = Verdict.objects.filter(
        proposal__object=OuterRef("pk"), proposal__pair=None, current=True, label=label
    )
    blind = Item.objects.filter(object=OuterRef("pk"), audit=True).exclude(state=Item.State.DONE)
    return objects.filter(Exists(verdicts), ~Exists(blind))
