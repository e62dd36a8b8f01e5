"""Source communities: their names, their reviewers, and the objects that are open to them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Count, ProtectedError, QuerySet

from curatorium.catalog.models import Community, CommunityObject, Membership, Object
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User, folded_name
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined, plural
from curatorium.terms.text import storable


def find_community(name: str) -> Community:
    if found := _named(name):
        return found
    known = ", ".join(f"“{one}”" for one in Community.objects.all()[:20]) or "none yet"
    raise Refused(f"There is no community called “{storable(name)}”. The communities are: {known}.")


def _named(name: str) -> Community | None:
    return next((one for one in Community.objects.all() if folded_name(one.name) == folded_name(name)), None)


def _require_admin(by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)


@transaction.atomic
def name_community(by: User | None, name: str, community: Community | None = None) -> Community:
    """Add one, or rename it. What it has been credited with keeps the name of the time."""
    _require_admin(by)
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= 200:
        raise Refused(Message("A community's name needs 1 to 200 characters."))
    taken = Refused(Message("There is already a community called “%(name)s”.", name=name))
    if _named(name) not in (None, community):
        raise taken
    if community:
        said = Message("Renamed the community “%(old)s” to “%(new)s”.", old=community, new=name)
    else:
        said, community = Message("Added the community “%(name)s”.", name=name), Community()
    community.name = name
    try:
        community.save()
    except IntegrityError as error:
        raise taken from error
    audit.record(audit.Event.RIGHTS, by, said)
    return community


@transaction.atomic
def remove_community(by: User | None, community: Community) -> None:
    _require_admin(by)
    try:
        community.delete()
    except ProtectedError as error:
        raise Refused(
            Message("“%(name)s” has suggested, commented or withheld, so it stays.", name=community)
        ) from error
    audit.record(audit.Event.RIGHTS, by, Message("Removed the community “%(name)s”.", name=community))


@transaction.atomic
def set_community(by: User | None, person: User, community: Community | None) -> None:
    """A reviewer speaks for one community at a time."""
    _require_admin(by)
    if community is None:
        if Membership.objects.filter(user=person).delete()[0]:
            said = Message("%(person)s no longer reviews for a community.", person=person)
            audit.record(audit.Event.RIGHTS, by, said)
        return
    if person.role != Role.COMMUNITY:
        raise Refused(Message("%(person)s does not have the role of community reviewer.", person=person))
    if not Membership.objects.filter(user=person, community=community).exists():
        Membership.objects.update_or_create(user=person, defaults={"community": community})
        said = Message("%(person)s now reviews for “%(community)s”.", person=person, community=community)
        audit.record(audit.Event.RIGHTS, by, said)


def reviewers_of(community: Community) -> QuerySet[User]:
    return User.objects.filter(membership__community=community, role=Role.COMMUNITY).order_by("username")


def objects_in(community: Community) -> QuerySet[Object]:
    return Object.objects.filter(pk__in=community.entries.values("object"))


def described(community: Community) -> dict[str, Any]:
    return all_described([community])[0]


def all_described(listed: Sequence[Community]) -> list[dict[str, Any]]:
    """For commands and the API."""
    members, names = (
        Membership.objects.filter(community__in=listed, user__role=Role.COMMUNITY),
        defaultdict(list),
    )
    for pk, name in members.order_by("user__username").values_list("community", "user__username"):
        names[pk].append(name)
    entries = CommunityObject.objects.filter(community__in=listed)
    sizes = dict(entries.values_list("community").annotate(Count("pk")))
    return [
        {"id": one.pk, "name": one.name, "reviewers": names[one.pk], "objects": sizes.get(one.pk, 0)}
        for one in listed
    ]


def open_objects(by: User | None, community: Community, objects: QuerySet[Object], which: str = "") -> int:
    """Returns how many were new to it. The set is a list, so no later import opens an object unasked."""
    _require_admin(by)
    ids = list(objects.exclude(pk__in=community.entries.values("object")).values_list("pk", flat=True))
    with transaction.atomic():
        for batch in batches(ids, 2000):
            rows = [CommunityObject(community=community, object_id=pk) for pk in batch]
            CommunityObject.objects.bulk_create(rows, ignore_conflicts=True)
        said = plural(
            "Opened %(count)s object to “%(community)s”.",
            "Opened %(count)s objects to “%(community)s”.",
            len(ids),
            community=community,
        )
        _log(by, len(ids), said, which)
    return len(ids)


@transaction.atomic
def close_objects(by: User | None, community: Community, objects: QuerySet[Object], which: str = "") -> int:
    """What the community has suggested, said or withheld stays."""
    _require_admin(by)
    count = community.entries.filter(object__in=objects.values("pk")).delete()[0]
    said = plural(
        "Closed %(count)s object to “%(community)s”.",
        "Closed %(count)s objects to “%(community)s”.",
        count,
        community=community,
    )
    _log(by, count, said, which)
    return count


def _log(by: User | None, count: int, said: str, which: str) -> None:
    if count:
        audit.record(audit.Event.RIGHTS, by, joined([said, which]))
