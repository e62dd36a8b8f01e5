"""The orders in which items can be reviewed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message, number
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal
from curatorium.review.decision_core import held_by_others, open_to_second, open_to_third
from curatorium.review.models import Decision, Flag, Item, Member, NamedQueue, Skip, Stratum, Suggestion
from curatorium.review.queries import items_of, standing_decisions, standing_opinions, still_proposed

Items = QuerySet[Item]
MOST_COUNTED = 200
WITH_EVERY = "-every"  # ends the key of a named queue that is to show every proposal


@dataclass(frozen=True)
class Queue:
    key: str
    label: str
    about: str
    select: Callable[[Items, User], Items]
    named: NamedQueue | None = None
    whole: Callable[[Items, User], Items] | None = None  # where `select` gives one part at a time
    shows_every: bool = False  # also the proposals that were not worth queueing
    is_order: bool = False  # it holds what "all" does, in another order

    def holding(self, items: Items, user: User) -> Items:
        return (self.whole or self.select)(items, user)


def free_for(user: User | None, items: Items) -> Items:
    """Those whose object nobody else holds, under this run or another."""
    held = held_by_others(user)
    # The row's own columns are tested too, since only they are read again once it is locked.
    return items.filter(~held, ~Exists(Item.objects.filter(held, object=OuterRef("object"))))


def _unskipped(items: Items, user: User) -> Items:
    return items.filter(~Exists(Skip.objects.filter(item=OuterRef("pk"), user=user)))


def _offered(items: Items, user: User) -> Items:
    return still_proposed(_unskipped(items, user))


def waiting(items: Items, user: User) -> Items:
    return _offered(items, user).filter(state=Item.State.OPEN)


def to_second(items: Items, user: User) -> Items:
    theirs = standing_decisions().filter(item=OuterRef("pk"), submission__user=user)
    return open_to_second(still_proposed(items), theirs)


def to_settle(items: Items, user: User) -> Items:
    theirs = {"item": OuterRef("pk"), "submission__user": user}
    decided = standing_decisions().filter(**theirs).exclude(way=Decision.Way.SETTLING)
    return open_to_third(items, decided, standing_opinions().filter(**theirs))


def _by_verdict(items: Items, user: User) -> Items:
    """An audit's place in such a queue would give its verdict away."""
    return waiting(items, user).filter(audit=False, from_source=False)


def _least_reviewed(items: Items, user: User) -> Items:
    offered = free_for(user, waiting(items, user))
    strata = Stratum.objects.filter(total__gt=F("by_people") + F("by_machine")).order_by("by_people", "pk")
    # The least reviewed nearly always has an item, and to ask which others do means reading them all.
    least = strata.first()
    if least and not offered.filter(stratum=least).exists():
        strata = strata.filter(Exists(offered.filter(stratum=OuterRef("pk"))))
    first = strata.first()
    return waiting(items, user).filter(stratum=first) if first else waiting(items, user)


def _every(items: Items, user: User) -> Items:
    """One state at a time: asked for two, the database would fetch all of both and sort them."""
    first, rest = waiting(items, user), _offered(items, user).filter(state=Item.State.QUIET)
    return (
        first
        if free_for(user, first).exists() and not rest.filter(reserved_by=user, reserved_ahead=False)
        else rest
    )


def _audits(items: Items, user: User) -> Items:
    return _offered(items, user).filter(audit=True, state__in=[Item.State.OPEN, Item.State.PARTLY])


def untouched(items: Items) -> Items:
    """Those that may yet join the audit: nobody has decided them, or seen their verdicts."""
    seen = Exists(standing_decisions().filter(item=OuterRef("pk"))) | Exists(
        Skip.objects.filter(item=OuterRef("pk"))
    )
    # What was not worth queueing is audited too, or audits would hold only the doubtful cases.
    answer = Proposal.objects.filter(run=OuterRef("run"), object=OuterRef("object")).exclude(value="")
    auditable = Q(state=Item.State.OPEN) | Q(Exists(answer), state=Item.State.QUIET)
    return still_proposed(items).filter(auditable, ~seen, audit=False, from_source=False, reserved_by=None)


def _flagged(items: Items, user: User) -> Items:
    latest = Flag.objects.filter(item=OuterRef(OuterRef("pk"))).order_by("-pk").values("pk")[:1]
    for_them = Flag.objects.filter(Q(to=user) | (Q(to=None) & ~Q(by=user)), pk__in=latest)
    return _offered(items, user).filter(Exists(for_them), state=Item.State.FLAGGED)


def _skipped(items: Items, user: User) -> Items:
    skipped = items.filter(pk__in=Skip.objects.filter(user=user).values("item"))
    unfinished = still_proposed(skipped).exclude(state__in=[Item.State.DONE, Item.State.MACHINE])
    awaited = unfinished | to_second(skipped, user) | to_settle(skipped, user)
    at = Skip.objects.filter(user=user, item=OuterRef("pk")).values("pk")
    return awaited.alias(skipped_at=at).order_by("skipped_at")


def suggested(items: Items) -> Items:
    """Found from the suggestions, which are few."""
    return items.filter(pk__in=Suggestion.objects.values("item"))


SUGGESTIONS = Queue(
    "suggestions",
    Message("Suggestions from communities"),
    Message("Names and corrections from source communities. They are served before anything else."),
    lambda items, user: waiting(suggested(items), user),
)
EVERYTHING = Queue("all", Message("All that is waiting"), Message("Oldest first."), waiting)
EVERY_PROPOSAL = Queue(
    "every",
    Message("Every proposal"),
    Message("Also those that only repeat the catalogue, or are too unsure to doubt it."),
    _every,
    shows_every=True,
    whole=lambda items, user: _offered(items, user).filter(state__in=[Item.State.OPEN, Item.State.QUIET]),
)
AUDIT = Queue(
    "audit",
    Message("Random audit"),
    Message("A random sample without the verdicts, which measures the judge."),
    _audits,
)
SECOND = Queue(
    "second",
    Message("Second review"),
    Message("A colleague has decided these. You do not see how."),
    lambda items, user: to_second(_unskipped(items, user), user),
)
QUEUES = {
    queue.key: queue
    for queue in (
        SUGGESTIONS,
        EVERYTHING,
        Queue(
            "uncatalogued",
            Message("Uncatalogued objects"),
            Message("No maker, culture, origin or date was recorded."),
            lambda items, user: waiting(items, user).filter(uncatalogued=True),
        ),
        Queue(
            "errors",
            Message("Likely catalogue errors"),
            Message("The record contradicts itself, or a confident proposal contradicts it."),
            lambda items, user: _by_verdict(items, user).filter(suspicion__gt=0).order_by("-suspicion", "pk"),
        ),
        Queue(
            "unsure",
            Message("Least sure first"),
            Message("Where the judge or the model had most doubt."),
            lambda items, user: _by_verdict(items, user).order_by("sureness", "pk"),
            is_order=True,
        ),
        Queue(
            "neglected",
            Message("Least reviewed first"),
            Message("The regions and languages that have had least attention."),
            _least_reviewed,
            whole=waiting,
            is_order=True,
        ),
        AUDIT,
        Queue(
            "source",
            Message("Changes in the source"),
            Message("A newer import differs from a reviewed value."),
            lambda items, user: waiting(items, user).filter(from_source=True, run__task=SOURCE_TASK),
        ),
        Queue(
            "flagged",
            Message("Flagged for you"),
            Message("A colleague has asked for your eye, or for anyone's."),
            _flagged,
        ),
        SECOND,
        Queue(
            "disputes",
            Message("Disagreements"),
            Message("Two colleagues differ, and a third decides."),
            lambda items, user: to_settle(_unskipped(items, user), user),
        ),
        Queue(
            "undecided",
            Message("Left undecided"),
            Message("Saved with some fields still open."),
            lambda items, user: _offered(items, user).filter(state=Item.State.PARTLY),
        ),
        Queue(
            "skipped", Message("Skipped by you"), Message("They are still open to everyone else."), _skipped
        ),
        EVERY_PROPOSAL,
    )
}


def suggestions_waiting(user: User) -> int:
    return SUGGESTIONS.select(items_of(user), user).count()


def first_in(queue: Queue, items: Items, user: User) -> list[int]:
    """The ids of its items, in no order. Of a long queue, one more than are counted."""
    return list(queue.holding(items, user).order_by().values_list("pk", flat=True)[: MOST_COUNTED + 1])


def size_in_words(count: int) -> str:
    return number(count) if count <= MOST_COUNTED else Message("Over %(count)s", count=MOST_COUNTED)


def left_in(queue: Queue, items: Items, user: User) -> str:
    """How many are left, in words. A long queue is counted from an index, which knows nothing of skips."""
    if queue is AUDIT:  # it draws another for as long as anyone asks
        return ""
    count = len(first_in(queue, items, user))
    if count <= MOST_COUNTED:
        return Message("%(count)s left", count=count) if count else ""
    if queue is EVERYTHING:
        return Message("About %(count)s left", count=items.filter(state=Item.State.OPEN).count())
    return Message("Over %(count)s left", count=MOST_COUNTED)


def queue_of(named: NamedQueue, every: bool = False) -> Queue:
    members = Member.objects.filter(queue=named).values("object")
    # By object, so that the database starts from the members and not from everything that waits.
    select = EVERY_PROPOSAL.select if every else waiting
    whole = EVERY_PROPOSAL.whole if every else None
    return Queue(
        named.key + WITH_EVERY * every,
        named.name,
        Message("A selection of %(count)s, made by %(person)s.", count=named.size, person=named.made_by),
        lambda items, user: select(items.filter(object__in=members), user).order_by("object_id", "pk"),
        named,
        whole=(lambda items, user: whole(items.filter(object__in=members), user)) if whole else None,
        shows_every=every,
    )


def named_queues_of(user: User) -> QuerySet[NamedQueue]:
    """A name tells what was selected, so one that reaches into closed collections is not shown unasked."""
    named = NamedQueue.objects.select_related("made_by")
    if user.sees_all_collections:
        return named
    closed = Member.objects.filter(queue=OuterRef("pk")).exclude(
        object__collection__in=user.collections.all()
    )
    given = [*filter(None, map(as_id, user.assignments.values_list("queue", flat=True)))]
    return named.filter(Q(made_by=user) | Q(pk__in=given) | ~Exists(closed))


def find_queue(user: User, key: str) -> Queue | None:
    if key in QUEUES:
        return QUEUES[key]
    if named := named_queues_of(user).filter(pk=as_id(key.removesuffix(WITH_EVERY)) or 0).first():
        return queue_of(named, key.endswith(WITH_EVERY))
    return None


def required_queue(user: User, key: str) -> Queue:
    if queue := find_queue(user, key):
        return queue
    raise Refused(Message("There is no such queue. It may have been removed."))


def assigned_to(user: User) -> Iterator[Queue]:
    keys = user.assignments.order_by("pk").values_list("queue", flat=True)
    return filter(None, (find_queue(user, key) for key in keys))
