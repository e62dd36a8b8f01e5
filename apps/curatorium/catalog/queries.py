"""Reading the catalogue. A user of None is the command line, which sees everything."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from django.db.models import Model, QuerySet

from curatorium.accounts.models import User
from curatorium.catalog.models import Claim, Collection, Object
from curatorium.core.errors import Refused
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


def objects_of(user: User | None) -> QuerySet[Object]:
    return open_to(user, Object.objects.all())


def find_collection(user: User | None, name: str) -> Collection:
    collections = collections_of(user)
    if found := collections.filter(name=storable(name.strip())).first():
        return found
    known = ", ".join(f"“{collection}”" for collection in collections[:20]) or "none yet"
    raise Refused(f"There is no collection called “{storable(name)}”. The collections are: {known}.")


def current_claims(object_ids: Iterable[int]) -> defaultdict[int, ClaimsByField]:
    """By object, then by field, in one query. Both levels give an empty default."""
    found: defaultdict[int, ClaimsByField] = defaultdict(lambda: defaultdict(list))
    for claim in Claim.objects.filter(object__in=set(object_ids), current=True).select_related(
        "source__user"
    ):
        found[claim.object_id][claim.field].append(claim)
    return found
