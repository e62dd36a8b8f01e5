from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from curatorium.accounts.models import User
from curatorium.catalog.models import Object
from curatorium.catalog.queries import is_open_to, open_to
from curatorium.core.bulk import Among
from curatorium.core.numbers import as_id
from curatorium.core.prepared import Prepared, Slot
from curatorium.judging.models import Verdict
from curatorium.proposals.models import Proposal
from curatorium.review.models import Decision, Item, Opinion, Submission

# For filters: each key, with its name for people.
REVIEW_STATES = {"none": "Nothing proposed", **dict(Item.State.choices), "disputed": "Reviewers disagree"}


def items_of(user: User | None) -> QuerySet[Item]:
    return open_to(user, Item.objects.all())


def not_undone(submission: str = "submission") -> Q:
    """With `undone_by=None`, PostgreSQL expects hardly any to be left, and starts by reading them all."""
    return Q(~Exists(Submission.objects.filter(undoes=OuterRef(submission))))


def standing_decisions() -> QuerySet[Decision]:
    return Decision.objects.filter(not_undone())


def standing_opinions() -> QuerySet[Opinion]:
    """An opinion lapses with the decision that it was compared with."""
    return Opinion.objects.filter(not_undone(), not_undone("first__submission"))


@Prepared
def _decisions_on(proposal_ids: Slot) -> QuerySet[Decision]:
    decisions = standing_decisions().filter(Among("proposal", proposal_ids))
    return decisions.select_related("submission__user").order_by("pk")


def latest_decisions(proposals: Iterable[Proposal]) -> dict[int | None, Decision]:
    """The decision that stands on each proposal, by the proposal's id."""
    return {one.proposal_id: one for one in _decisions_on([proposal.pk for proposal in proposals])}


@Prepared
def _proposals(run_id: Slot, object_id: Slot) -> QuerySet[Proposal]:
    return Proposal.objects.filter(run=run_id, object=object_id).order_by("pk")


def proposals_in(item: Item) -> list[Proposal]:
    proposals = _proposals(item.run_id, item.object_id)
    for proposal in proposals:
        proposal.run = item.run
    return proposals


@Prepared
def _latest_submission(user_id: Slot) -> QuerySet[Submission]:
    made = Submission.objects.filter(user=user_id, undoes=None)
    return made.annotate(stands=not_undone("pk")).order_by("-pk")[:1]


def last_undoable(user: User) -> Submission | None:
    """The latest is tried alone, since a plan for the whole question may compare each with every other."""
    latest = _latest_submission.first(user.pk)
    if latest is None or vars(latest)["stands"]:
        return latest
    return user.submissions.filter(not_undone("pk"), undoes=None).order_by("pk").last()


def whole(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.select_related("object__collection", "run", "collection")


@Prepared
def _whole_item(pk: Slot) -> QuerySet[Item]:
    return whole(Item.objects.filter(pk=pk))


def find_item(user: User, pk: int) -> Item:
    """With its object, run and collection."""
    item = _whole_item.first(as_id(pk) or 0)
    if item is None or not is_open_to(user, item.collection_id):
        raise Http404("There is no such item.")
    return item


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
