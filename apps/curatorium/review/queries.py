from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from curatorium.catalog.models import Object
from curatorium.catalog.queries import is_open_to, open_to
from curatorium.core.accounts.models import User
from curatorium.core.bulk import Among
from curatorium.core.errors import Stale
from curatorium.core.numbers import as_id
from curatorium.inference.judging.models import Verdict
from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import image_replaced
from curatorium.review.models import Decision, Item, Opinion, Submission
from curatorium.terms.text import storable

# For filters: each key, with its name for people.
REVIEW_STATES = {"none": "Nothing proposed", **dict(Item.State.choices), "disputed": "Reviewers disagree"}
_UNFINISHED = (Item.State.OPEN, Item.State.PARTLY, Item.State.FLAGGED)


def items_of(user: User | None) -> QuerySet[Item]:
    return open_to(user, Item.objects.all())


def _is_still_proposed() -> Exists:
    answers = Proposal.objects.filter(status__in=[Proposal.Status.PROPOSED, Proposal.Status.ABSTAINED])
    return Exists(answers.filter(~image_replaced(), run=OuterRef("run"), object=OuterRef("object")))


def still_proposed(items: QuerySet[Item]) -> QuerySet[Item]:
    """Without those whose photograph has been replaced, or whose source has taken its words back."""
    return items.filter(_is_still_proposed())


def lapsed(items: QuerySet[Item]) -> QuerySet[Item]:
    """Those that are unfinished, and that nobody will be served."""
    return items.filter(~_is_still_proposed(), state__in=_UNFINISHED)


def not_undone(submission: str = "submission") -> Q:
    """With `undone_by=None`, PostgreSQL expects hardly any to be left, and starts by reading them all."""
    return Q(~Exists(Submission.objects.filter(undoes=OuterRef(submission))))


def standing_decisions() -> QuerySet[Decision]:
    return Decision.objects.filter(not_undone())


def standing_opinions() -> QuerySet[Opinion]:
    """An opinion lapses with the decision that it was compared with, or when its author gives another."""
    same = {name: OuterRef(name) for name in ("item", "first__field", "submission__user")}
    amended = Opinion.objects.filter(not_undone(), pk__gt=OuterRef("pk"), **same)
    return Opinion.objects.filter(not_undone(), not_undone("first__submission"), ~Exists(amended))


def latest_decisions(proposals: Iterable[Proposal]) -> dict[int | None, Decision]:
    """The decision that stands on each proposal, by the proposal's id."""
    decisions = standing_decisions().filter(Among("proposal", [one.pk for one in proposals]))
    return {one.proposal_id: one for one in decisions.select_related("submission__user").order_by("pk")}


def proposals_in(item: Item, with_replaced: bool = False) -> list[Proposal]:
    """Unless asked, without those made from a photograph that has since been replaced."""
    made = item.run.proposals.filter(object=item.object_id).exclude(status=Proposal.Status.WITHDRAWN)
    return list((made if with_replaced else made.exclude(image_replaced())).order_by("pk"))


def has_used(user: User, request_key: str) -> bool:
    """If so, the request is a repeat or is refused, and need not be checked against the present state."""
    earlier = user.submissions.filter(request_key=storable(request_key))
    undos = list(earlier.values_list("undone_by", flat=True))
    if any(undos):
        raise Stale("What this form saved has since been undone, so this was not saved.")
    return bool(undos)


def last_undoable(user: User, but: Collection[int] = ()) -> Submission | None:
    """The latest is tried alone, since a plan for the whole question may compare each with every other."""
    latest = user.submissions.filter(undoes=None).annotate(stands=not_undone("pk")).last()
    if latest is None or (vars(latest)["stands"] and latest.pk not in but):
        return latest
    return user.submissions.filter(not_undone("pk"), undoes=None).exclude(pk__in=but).order_by("pk").last()


def find_item(user: User, pk: int) -> Item:
    """With its object, run and collection."""
    item = (
        Item.objects.select_related("object__collection", "run", "collection")
        .filter(pk=as_id(pk) or 0)
        .first()
    )
    if item is None or not is_open_to(user, item.collection_id, item.run.memory_from_id):
        raise Http404("There is no such item.")
    return item


def with_review_state(objects: QuerySet[Object], state: str) -> QuerySet[Object]:
    """Those with an item in this one of REVIEW_STATES."""
    items = Item.objects.filter(object=OuterRef("pk"))
    if state == "none":
        return objects.filter(~Exists(items))
    chosen = items.filter(second=state) if state == Item.Second.DISPUTED else items.filter(state=state)
    if state in _UNFINISHED:
        chosen = still_proposed(chosen)
    return objects.filter(Exists(chosen))


def with_verdict(objects: QuerySet[Object], label: str) -> QuerySet[Object]:
    """Those with a proposal under this label. One that awaits its audit is left out, to keep that blind."""
    verdicts = Verdict.objects.filter(
        proposal__object=OuterRef("pk"), proposal__pair=None, current=True, label=label
    )
    blind = Item.objects.filter(object=OuterRef("pk"), audit=True).exclude(state=Item.State.DONE)
    return objects.filter(Exists(verdicts), ~Exists(blind))
