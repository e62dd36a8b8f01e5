"""Handing each item to one reviewer at a time."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.core import plain_writes
from curatorium.core.prepared import Prepared, Slot
from curatorium.review.models import Item

RESERVATION = timedelta(minutes=20)
RELEASED = {"reserved_by": None, "reserved_until": None, "reserved_ahead": False}


def free_for(user: User | None, queue: QuerySet[Item]) -> QuerySet[Item]:
    """The items whose object nobody else holds, under this run or another."""
    now = timezone.now()
    held = Item.objects.filter(object=OuterRef("object"), reserved_until__gt=now)
    # The row's own columns are tested too, since only they are read again once it is locked.
    own = Q(reserved_until=None) | Q(reserved_until__lte=now)
    if user:
        held, own = held.exclude(reserved_by=user), own | Q(reserved_by=user)
    return queue.filter(own, ~Exists(held))


@Prepared
def _reserved_for(user_id: Slot) -> QuerySet[Item, int]:
    return Item.objects.filter(reserved_by=user_id).values_list("pk", flat=True)


def _held_by(user: User, queue: QuerySet[Item]) -> Item | None:
    # Listed first, or the database may walk the whole queue in search of them.
    held = _reserved_for(user.pk)
    return queue.filter(pk__in=held).order_by("reserved_ahead", "pk").first() if held else None


@transaction.atomic
def reserve_next(user: User, queue: QuerySet[Item], ahead: bool = False) -> Item | None:
    """The first item that nobody else holds. Asking again gives the same one, until it is decided."""
    user.require(May.REVIEW)
    rows = queue.select_for_update(skip_locked=True, of=["self"], no_key=True)
    item = _held_by(user, rows) or free_for(user, rows).first()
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
    free = Q(reserved_by=user) | Q(reserved_until=None) | Q(reserved_until__lte=now) | Q(reserved_ahead=True)
    mine = Item.objects.filter(free, pk=item.pk)
    return bool(mine.update(reserved_by=user, reserved_until=now + RESERVATION, reserved_ahead=False))
