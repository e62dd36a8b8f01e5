"""Which item a reviewer is given next."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.review.decision_core import held_by_others, reserve
from curatorium.review.models import Item
from curatorium.review.queries import items_of
from curatorium.review.queues import (
    AUDIT,
    EVERYTHING,
    SECOND,
    SUGGESTIONS,
    Items,
    Queue,
    assigned_to,
    free_for,
    suggested,
    untouched,
)


@dataclass(frozen=True)
class ItemScope:
    """The items that a person has asked for."""

    user: User
    collection_id: int | None = None
    run_id: int | None = None

    @property
    def items(self) -> Items:
        chosen = {"collection": self.collection_id, "run": self.run_id}
        return items_of(self.user).filter(**{name: pk for name, pk in chosen.items() if pk})


def next_item(scope: ItemScope, chosen: Queue | None, after: Item | None = None) -> Item | None:
    """Reserve the next item of a queue, or of the usual order. With `after`, the one to preload."""
    user, ahead = scope.user, bool(after)
    for queue in _queues(user, chosen):
        items = scope.items.exclude(object=after.object_id) if after else scope.items
        item = _reserve_first(user, queue.select(items, user), ahead)
        if item is None and queue is AUDIT:
            item = _draw_audit(user, items, ahead)
        if item:
            return item
    return None


# One query, and far cheaper than finding those queues empty.
_ANY_WAITING = User.objects.values_list(
    Exists(suggested(Item.objects.filter(state=Item.State.OPEN))),
    Exists(Item.objects.filter(second=Item.Second.WANTED)),
)


def _queues(user: User, chosen: Queue | None) -> Iterator[Queue]:
    if chosen and chosen is not EVERYTHING:
        yield chosen
        return
    any_suggestion, any_second = _ANY_WAITING.get(pk=user.pk)
    if any_suggestion:
        yield SUGGESTIONS
    if not chosen:
        yield from assigned_to(user)
        if any_second:
            yield SECOND
    yield EVERYTHING


@transaction.atomic
def _draw_audit(user: User, items: Items, ahead: bool) -> Item | None:
    # Each state has its own index in the order of the draw. The lowest draw of either is next.
    parts = [
        untouched(items).filter(state=one).order_by("draw") for one in (Item.State.OPEN, Item.State.QUIET)
    ]
    part = min(parts, key=lambda one: free_for(user, one).values_list("draw", flat=True).first() or 1)
    if item := _reserve_first(user, part, ahead):
        item.audit, item.state = True, Item.State.OPEN
        item.save(update_fields=["audit", "state"])
    return item


@transaction.atomic
def _reserve_first(user: User, queue: Items, ahead: bool) -> Item | None:
    """The first item that nobody else holds. Asking again gives the same one, until it is decided."""
    user.require(Permission.REVIEW)
    rows = queue.select_for_update(skip_locked=True, of=["self"], no_key=True)
    # Their own are listed first, or the database may walk the whole queue for them.
    held = list(Item.objects.filter(reserved_by=user).values_list("pk", flat=True))
    item = rows.filter(pk__in=held).order_by("reserved_ahead", "pk").first() if held else None
    item = item or free_for(user, rows).first()
    if item is None and not ahead:
        in_use = Item.objects.filter(held_by_others(None), object=OuterRef("object"), reserved_ahead=False)
        item = rows.filter(~Exists(in_use), reserved_ahead=True).first()
    return item if item and reserve(user, item, ahead) else None


def hold(user: User, item: Item) -> bool:
    """Reserve an item that the person has open, or renew that. False where a colleague is at work on it."""
    if item.state in (Item.State.DONE, Item.State.MACHINE) and item.reserved_by_id != user.pk:
        return True  # looking at finished work keeps nobody from it
    return reserve(user, item)
