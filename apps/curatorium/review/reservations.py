"""Handing each item to one reviewer at a time."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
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


@transaction.atomic
def reserve_next(user: User, queue: QuerySet[Item], ahead: bool = False) -> Item | None:
    """The first item that nobody else holds. Asking again gives the same one, until it is decided."""
    user.require(Permission.REVIEW)
    rows = queue.select_for_update(skip_locked=True, of=["self"], no_key=True)
    # Their own are listed first, or the database may walk the whole queue for them.
    held = list(Item.objects.filter(reserved_by=user).values_list("pk", flat=True))
    item = rows.filter(pk__in=held).order_by("reserved_ahead", "pk").first() if held else None
    item = item or free_for(user, rows).first()
    if item is None and not ahead:
        in_use = Item.objects.filter(object=OuterRef("object"), reserved_until__gt=timezone.now())
        item = rows.filter(~Exists(in_use.filter(reserved_ahead=False)), reserved_ahead=True).first()
    if item:
        reserve(user, item, ahead)
    return item


def reserve(user: User, item: Item, ahead: bool = False) -> None:
    item.reserved_by, item.reserved_until, item.reserved_ahead = user, timezone.now() + RESERVATION, ahead
    item.save(update_fields=RELEASED)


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
