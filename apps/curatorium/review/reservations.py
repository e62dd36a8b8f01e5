"""Handing each item to one reviewer at a time."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curatorium.core import plain_writes
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.bulk import Among
from curatorium.core.prepared import Prepared, Slot
from curatorium.review.models import Item

RESERVATION = timedelta(minutes=20)
RELEASED = {"reserved_by": None, "reserved_until": None, "reserved_ahead": False}


def free_for(user: User | None, queue: QuerySet[Item], now: datetime | Slot | None = None) -> QuerySet[Item]:
    """The items whose object nobody else holds, under this run or another."""
    now = now or timezone.now()
    held = Item.objects.filter(object=OuterRef("object"), reserved_until__gt=now)
    # The row's own columns are tested too, since only they are read again once it is locked.
    own = Q(reserved_until=None) | Q(reserved_until__lte=now)
    if user:
        held, own = held.exclude(reserved_by=user), own | Q(reserved_by=user)
    return queue.filter(own, ~Exists(held))


@Prepared
def reserved_for(user_id: Slot) -> QuerySet[Item, int]:
    return Item.objects.filter(reserved_by=user_id).values_list("pk", flat=True)


def held_among(queue: QuerySet[Item], ids: list[int] | Slot) -> QuerySet[Item]:
    """The ids are listed first, by `reserved_for`, or the database may walk the whole queue for them."""
    return queue.filter(Among("pk", ids)).order_by("reserved_ahead", "pk")


def locking(queue: QuerySet[Item]) -> QuerySet[Item]:
    return queue.select_for_update(skip_locked=True, of=["self"], no_key=True)


@transaction.atomic
def reserve_next(user: User, queue: QuerySet[Item], ahead: bool = False) -> Item | None:
    """The first item that nobody else holds. Asking again gives the same one, until it is decided."""
    user.require(Permission.REVIEW)
    rows, held = locking(queue), reserved_for(user.pk)
    item = (held_among(rows, held).first() if held else None) or free_for(user, rows).first()
    if item is None and not ahead:
        in_use = Item.objects.filter(object=OuterRef("object"), reserved_until__gt=timezone.now())
        item = rows.filter(~Exists(in_use.filter(reserved_ahead=False)), reserved_ahead=True).first()
    if item:
        reserve(user, item, ahead)
    return item


def reserve(user: User, item: Item, ahead: bool = False) -> None:
    item.reserved_by, item.reserved_until, item.reserved_ahead = user, timezone.now() + RESERVATION, ahead
    plain_writes.save(item, *RELEASED)


def hold(user: User, item: Item) -> bool:
    """Reserve an item that the person has open, or renew that. False where a colleague is at work on it."""
    now = timezone.now()
    if item.state in (Item.State.DONE, Item.State.MACHINE) and item.reserved_by_id != user.pk:
        return True  # looking at finished work keeps nobody from it
    if item.reserved_by_id == user.pk and not item.reserved_ahead and _is_fresh(item, now):
        return True
    free = Q(reserved_by=user) | Q(reserved_until=None) | Q(reserved_until__lte=now) | Q(reserved_ahead=True)
    mine = Item.objects.filter(free, pk=item.pk)
    return bool(mine.update(reserved_by=user, reserved_until=now + RESERVATION, reserved_ahead=False))


def _is_fresh(item: Item, now: datetime) -> bool:
    """Made or renewed in the last minute."""
    return item.reserved_until is not None and item.reserved_until > now + RESERVATION - timedelta(minutes=1)
