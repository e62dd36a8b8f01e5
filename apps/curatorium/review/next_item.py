"""Which item a reviewer is given next."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.prepared import Prepared, Slot
from curatorium.review.models import Item
from curatorium.review.queries import find_item, items_of, whole
from curatorium.review.queues import AUDIT, EVERYTHING, SECOND, Items, Queue, assigned_to, untouched, waiting
from curatorium.review.reservations import free_for, held_among, locking, reserve, reserve_next, reserved_for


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
    user, but_for, ahead = scope.user, after.object_id if after else 0, bool(after)
    for queue in [chosen] if chosen else _usual_queues(user):
        if queue is EVERYTHING and (item := _reserve_oldest(scope, but_for, ahead)):
            return item
        items = scope.items.exclude(object=but_for) if after else scope.items
        item = reserve_next(user, queue.select(items, user), ahead)
        if item is None and queue is AUDIT:
            item = _draw_audit(user, items, ahead)
        if item:
            return find_item(user, item.pk)
    return None


@Prepared
def _one_wanting_a_second() -> QuerySet[Item, int]:
    return Item.objects.filter(second=Item.Second.WANTED).values_list("pk", flat=True)[:1]


def _usual_queues(user: User) -> Iterator[Queue]:
    yield from assigned_to(user)
    if _one_wanting_a_second():  # far cheaper than finding that queue empty
        yield SECOND
    yield EVERYTHING


@lru_cache(maxsize=256)
def _oldest(scope: Scope, sees_all_collections: bool) -> tuple[Prepared[Item], Prepared[int]]:
    """Prepared for each scope, since one plan cannot suit both a small collection and a large one."""

    def offered(but_for: Slot) -> Items:
        return locking(waiting(scope.items.exclude(object=but_for), scope.user))

    def held(but_for: Slot, ids: Slot) -> Items:
        return whole(held_among(offered(but_for), ids))[:1]

    def free(but_for: Slot, now: Slot) -> QuerySet[Item, int]:
        return free_for(scope.user, offered(but_for), now).order_by("pk").values_list("pk", flat=True)[:1]

    return Prepared(held), Prepared(free)


@transaction.atomic
def _reserve_oldest(scope: Scope, but_for: int, ahead: bool) -> Item | None:
    """`reserve_next` for the usual queue in half the time, short of taking what a colleague has preloaded."""
    user = scope.user
    user.require(Permission.REVIEW)
    held, free = _oldest(scope, user.sees_all_collections)
    item = held.first(but_for, ids) if (ids := reserved_for(user.pk)) else None
    if item is None and (pk := free.first(but_for, timezone.now())):
        item = find_item(user, pk)
    if item:
        reserve(user, item, ahead)
    return item


@transaction.atomic
def _draw_audit(user: User, items: Items, ahead: bool) -> Item | None:
    if item := reserve_next(user, untouched(items).order_by("draw"), ahead):
        item.audit = True
        item.save(update_fields=["audit"])
    return item
