"""Sharing out the work: named queues, assignments, skips and flags."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from curatorium.catalog.models import Object
from curatorium.catalog.queries import objects_of, open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import GRANTS, Permission
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.review.decision_core import RELEASED, release
from curatorium.review.decisions import lock_objects
from curatorium.review.models import Assignment, Flag, Item, Member, NamedQueue, Skip
from curatorium.review.queues import Queue, named_queues_of
from curatorium.review.statements import LONGEST_VALUE
from curatorium.terms.text import storable

LONGEST_NAME = 200


def reviewers() -> QuerySet[User]:
    roles = [role for role, granted in GRANTS.items() if Permission.REVIEW in granted]
    return User.objects.filter(role__in=roles, is_active=True).order_by("username")


def fitting(name: str) -> str:
    """For a name that we made. It stays a message, unless it has to be cut."""
    return name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME]


@transaction.atomic
def make_queue(user: User, name: str, objects: QuerySet[Object]) -> NamedQueue:
    """It serves whatever proposals these objects have, now or later. One selection has one queue."""
    user.require(Permission.REVIEW)
    name = name if isinstance(name, Message) else name.strip()
    if not 0 < len(name := storable(name)) <= LONGEST_NAME:
        raise Refused(Message("A queue's name needs 1 to 200 characters."))
    ids = list(objects_of(user).filter(pk__in=objects.values("pk")).values_list("pk", flat=True))
    if not ids:
        raise Refused(Message("The selection holds no object."))
    for alike in named_queues_of(user).filter(name=name, size=len(ids)):
        if set(alike.members.values_list("object", flat=True)) == set(ids):
            return alike
    queue = NamedQueue.objects.create(name=name, made_by=user, size=len(ids))
    for batch in batches(ids, 2000):
        Member.objects.bulk_create(Member(queue=queue, object_id=pk) for pk in batch)
    return queue


@transaction.atomic
def remove_queue(user: User, queue: NamedQueue) -> None:
    user.require(Permission.REVIEW if queue.made_by_id == user.pk else Permission.ADMINISTER)
    Assignment.objects.filter(queue=queue.key).delete()
    queue.delete()


@transaction.atomic
def assign(by: User, queue: Queue, people: Iterable[User]) -> None:
    """These people, and no others, are served this queue first."""
    by.require(Permission.REVIEW)
    Assignment.objects.filter(queue=queue.key).delete()
    Assignment.objects.bulk_create(
        [Assignment(user=one, queue=queue.key) for one in people], ignore_conflicts=True
    )


@transaction.atomic
def skip(user: User, item: Item) -> None:
    user.require(Permission.REVIEW)
    Skip.objects.filter(item=item, user=user).delete()  # skipped again, it goes to the back
    Skip.objects.bulk_create([Skip(item=item, user=user)], ignore_conflicts=True)
    release(user, Item.objects.filter(pk=item.pk))


@transaction.atomic
def flag(user: User, item: Item, to: User | None, note: str) -> None:
    """Take the item out of the usual queues until a colleague has decided it."""
    user.require(Permission.REVIEW)
    if len(note) > LONGEST_VALUE:
        raise Refused(Message("A note takes %(most)s characters at most.", most=LONGEST_VALUE))
    if to and not (Permission.REVIEW in to.may and open_to(to, Item.objects.filter(pk=item.pk)).exists()):
        raise Refused(Message("%(person)s cannot review this collection.", person=to))
    lock_objects(user, [item.object_id])
    unfinished = Item.objects.filter(pk=item.pk).exclude(state__in=[Item.State.DONE, Item.State.MACHINE])
    if not unfinished.update(state=Item.State.FLAGGED, **RELEASED):
        raise Refused(
            Message("This has been reviewed already. Leave a comment on the object's page instead.")
        )
    Flag.objects.create(item=item, by=user, to=to, note=storable(note).strip())
    item.skips.all().delete()
