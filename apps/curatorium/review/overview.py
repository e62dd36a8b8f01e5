"""Which queues hold something for a person, and how much."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef

from curatorium.core.accounts.models import User
from curatorium.review import queues
from curatorium.review.models import Assignment, Member
from curatorium.review.queues import AUDIT, EVERY_PROPOSAL, MOST_COUNTED, QUEUES, Items, Queue

_NAMED_SHOWN = 100


@dataclass
class Standing:
    queue: Queue
    assigned: list[User]
    is_empty: bool
    first: frozenset[int] = frozenset()  # its items, or one more than are counted
    is_repeat: bool = False  # a queue before it holds the very same
    repeated_by: list[Queue] = field(default_factory=list)

    @property
    def size(self) -> str:
        return queues.size_in_words(len(self.first)) if self.first else ""

    @property
    def is_worth_showing(self) -> bool:
        return not (self.is_empty or ((self.is_repeat or self.queue.is_order) and not self.assigned))


def standings(items: Items, user: User) -> list[Standing]:
    """The built-in queues, and then the selections."""
    assigned = defaultdict(list)
    for one in Assignment.objects.select_related("user").order_by("pk"):
        assigned[one.queue].append(one.user)
    found: list[Standing] = []
    for queue in QUEUES.values():
        if queue.is_order or queue is AUDIT:  # the audit draws from everything, for as long as anyone asks
            source = EVERY_PROPOSAL if queue is AUDIT else queue
            found.append(Standing(queue, assigned[queue.key], not source.select(items, user).exists()))
            continue
        first = frozenset(queues.first_in(queue, items, user))
        standing = Standing(queue, assigned[queue.key], not first, first)
        if twin := next((one for one in found if _hold_the_same(one, standing, items, user)), None):
            standing.is_repeat = True
            twin.repeated_by += [queue] * (queue is not EVERY_PROPOSAL)
        found.append(standing)

    members = Member.objects.filter(queue=OuterRef(OuterRef("pk"))).values("object")
    holds_some = Exists(queues.waiting(items, user).filter(object__in=members))
    seen = set()
    for named in queues.named_queues_of(user).annotate(holds_some=holds_some).order_by("-pk")[:_NAMED_SHOWN]:
        is_repeat = (named.name, named.size) in seen
        seen.add((named.name, named.size))
        found.append(
            Standing(queues.queue_of(named), assigned[named.key], not named.holds_some, is_repeat=is_repeat)
        )
    return found


def _hold_the_same(one: Standing, other: Standing, items: Items, user: User) -> bool:
    if not one.first or len(one.first) != len(other.first):
        return False
    if len(one.first) <= MOST_COUNTED:
        return one.first == other.first
    # Long queues that differ soon show an item that the other lacks.
    ours, theirs = (each.queue.holding(items, user).order_by() for each in (one, other))
    return not any(
        some.filter(~Exists(rest.filter(pk=OuterRef("pk")))).exists()
        for some, rest in ((ours, theirs), (theirs, ours))
    )
