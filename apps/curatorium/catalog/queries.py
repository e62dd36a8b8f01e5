"""Reading the catalogue. A user of None is the command line, which sees everything."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from django.db.models import Model, QuerySet

from curatorium.accounts.models import User
from curatorium.catalog.models import Claim, Collection, Object
from curatorium.core.bulk import Among
from curatorium.core.errors import Refused
from curatorium.core.prepared import Prepared, Slot
from curatorium.terms.text import storable

Row = TypeVar("Row", bound=Model)
ClaimsByField = dict[str, list[Claim]]


def open_to(user: User | None, rows: QuerySet[Row], collection: str = "collection") -> QuerySet[Row]:
    """The rows in collections that the user may see. `collection` is the path from a row to its own."""
    if user is None or user.sees_all_collections:
        return rows
    return rows.filter(**{f"{collection}__in": user.collections.values("pk")})


def collections_of(user: User | None) -> QuerySet[Collection]:
    return open_to(user, Collection.objects.order_by("name"), "pk")


def is_open_to(user: User | None, collection_id: int) -> bool:
    """`open_to` for a row that is already at hand."""
    return user is None or user.sees_all_collections or collections_of(user).filter(pk=collection_id).exists()


def objects_of(user: User | None) -> QuerySet[Object]:
    return open_to(user, Object.objects.all())


@Prepared
def _named(name: Slot) -> QuerySet[Collection]:
    return Collection.objects.filter(name=name)


def find_collection(user: User | None, name: str) -> Collection:
    found = _named.first(storable(name.strip()))
    if found and is_open_to(user, found.pk):
        return found
    known = ", ".join(f"“{collection}”" for collection in collections_of(user)[:20]) or "none yet"
    raise Refused(f"There is no collection called “{storable(name)}”. The collections are: {known}.")


@Prepared
def _current_claims(object_ids: Slot) -> QuerySet[Claim]:
    return Claim.objects.filter(Among("object", object_ids), current=True).select_related("source__user")


def current_claims(object_ids: Iterable[int]) -> defaultdict[int, ClaimsByField]:
    """By object, then by field, in one query. Both levels give an empty default."""
    found: defaultdict[int, ClaimsByField] = defaultdict(lambda: defaultdict(list))
    ids = set(object_ids)
    for claim in _current_claims(ids) if ids else ():
        found[claim.object_id][claim.field].append(claim)
    return found
