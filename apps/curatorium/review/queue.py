"""Putting objects in the queue, and handing each to one reviewer at a time."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.core.batches import batches
from curatorium.proposals.models import Proposal, Run
from curatorium.review.models import Item

RESERVATION = timedelta(minutes=20)


def enqueue(run: Run, object_ids: Iterable[int] | None = None) -> None:
    """Queue these objects of the run, or all of them, unless every proposal failed."""
    proposals = run.proposals.exclude(status=Proposal.Status.FAILED)
    if object_ids is not None:
        proposals = proposals.filter(object__in=object_ids)
    for batch in batches(proposals.order_by("object_id").values_list("object", flat=True).distinct(), 1000):
        items = [Item(run=run, object_id=pk, collection_id=run.collection_id) for pk in batch]
        Item.objects.bulk_create(items, ignore_conflicts=True)


def reserve_next(user: User, queue: QuerySet[Item]) -> Item | None:
    """The first item that nobody else holds. Asking again gives the same one, until it is decided."""
    user.require(May.REVIEW)
    now = timezone.now()
    held = Item.objects.filter(object=OuterRef("object"), reserved_until__gt=now).exclude(reserved_by=user)
    unreserved = Q(reserved_until=None) | Q(reserved_until__lte=now)
    with transaction.atomic():
        rows = queue.select_for_update(skip_locked=True, of=["self"], no_key=True)
        item = rows.filter(reserved_by=user).first() or rows.filter(unreserved, ~Exists(held)).first()
        if item:
            reserve(user, item)
    return item


def reserve(user: User, item: Item) -> None:
    item.reserved_by, item.reserved_until = user, timezone.now() + RESERVATION
    item.save(update_fields=["reserved_by", "reserved_until"])
