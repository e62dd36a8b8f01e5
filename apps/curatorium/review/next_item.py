"""Which item a reviewer is given next."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction

from curatorium.core.accounts.models import User
from curatorium.review.models import Item
from curatorium.review.queries import find_item, items_of
from curatorium.review.queues import AUDIT, EVERYTHING, SECOND, Items, Queue, assigned_to, untouched
from curatorium.review.reservations import reserve_next


@dataclass(frozen=True)
class Scope:
    """The items that a person has asked for."""

    user: User
    collection_id: int | None = None
    run_id: int | None = None

    @property
    def items(self) -> Items:
        chosen = {"collection": self.collection_id, "run": self.run_id}
        return items_of(self.user).filter(**{name: pk for name, pk in chosen.items() if pk})


def next_item(scope: Scope, chosen: Queue | None, after: Item | None = None) -> Item | None:
    """Reserve the next item of a queue, or of the usual order. With `after`, the one to preload.

    It comes as from `find_item`.
    """
    user, ahead = scope.user, bool(after)
    for queue in [chosen] if chosen else _usual_queues(user):
        items = scope.items.exclude(object=after.object_id) if after else scope.items
        item = reserve_next(user, queue.select(items, user), ahead)
        if item is None and queue is AUDIT:
            item = _draw_audit(user, items, ahead)
        if item:
            return find_item(user, item.pk)
    return None


def _usual_queues(user: User) -> Iterator[Queue]:
    yield from assigned_to(user)
    if Item.objects.filter(second=Item.Second.WANTED).exists():  # far cheaper than finding that queue empty
        yield SECOND
    yield EVERYTHING


@transaction.atomic
def _draw_audit(user: User, items: Items, ahead: bool) -> Item | None:
    if item := reserve_next(user, untouched(items).order_by("draw"), ahead):
        item.audit = True
        item.save(update_fields=["audit"])
    return item
