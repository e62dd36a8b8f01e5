"""Reading the catalogue. A user of None is the command line, which sees everything."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from django.db.models import BooleanField, Exists, ExpressionWrapper, Model, OuterRef, Q, QuerySet

from curatorium.catalog.fields import FIELDS, ON_SITE, Definition, Field, OnSite, own_field
from curatorium.catalog.models import Claim, Collection, Community, CommunityObject, Note, Object, Source
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.errors import Refused
from curatorium.core.models import Option
from curatorium.core.translation import Message
from curatorium.terms.text import storable

EXTRA_FIELDS_OPTION, OWN_FIELDS_OPTION = "extra_fields", "own_fields"
AnyModel = TypeVar("AnyModel", bound=Model)
ClaimsByField = dict[str, list[Claim]]


def sees_withheld(user: User | None) -> bool:
    return user is None or Permission.REVIEW in user.may


def community_of(user: User | None) -> Community | None:
    if user is None or user.role != Role.COMMUNITY:
        return None
    return Community.objects.filter(memberships__user=user).first()


def hidden_from(user: User | None) -> QuerySet[Object]:
    """The withheld objects, or none for someone who may see them. They are few, and have their own index."""
    return Object.objects.none() if sees_withheld(user) else Object.objects.filter(withheld=True)


def open_to(
    user: User | None, rows: QuerySet[AnyModel], collection: str = "collection"
) -> QuerySet[AnyModel]:
    """The rows that the user may see: in their collections, and about no object that is hidden from them.

    `collection` is the path from a row to its own. A row is about the object on that path, or else its own.
    A run that borrows precedents repeats their wording, so it and its rows belong to the lender too.
    """
    if user and user.role == Role.COMMUNITY:  # their objects, even withheld, and no other kind of row
        theirs = CommunityObject.objects.filter(community__memberships__user=user).values("object")
        path = _path_to_object(rows.model, collection)
        return rows.filter(**{f"{path}__in": theirs}) if path else rows.none()
    if not sees_withheld(user) and (path := _path_to_object(rows.model, collection)):
        rows = rows.exclude(**{f"{path}__in": hidden_from(user).values("pk")})
    if user is None or user.sees_all_collections:
        return rows
    if path := _path_to_lender(rows.model):
        rows = rows.exclude(**{f"{path}__in": closed_to(user).values("pk")})
    return rows.filter(**{f"{collection}__in": user.collections.values("pk")})


def _path_to_object(model: type[Model], collection: str) -> str:
    if model is Object:
        return "pk"
    if collection.endswith("object__collection"):
        return collection.removesuffix("__collection")
    return next((field.name for field in model._meta.fields if field.related_model is Object), "")


def _path_to_lender(model: type[Model]) -> str:
    links = {field.name: field.related_model for field in model._meta.fields}
    if "memory_from" in links:
        return "memory_from"
    return "run__memory_from" if hasattr(links.get("run"), "memory_from") else ""


def closed_to(user: User | None) -> QuerySet[Collection]:
    if user is None or user.sees_all_collections:
        return Collection.objects.none()
    return Collection._base_manager.exclude(pk__in=user.collections.values("pk"))


def collections_of(user: User | None) -> QuerySet[Collection]:
    return open_to(user, Collection.objects.order_by("name"), "pk")


def is_open_to(user: User | None, *collection_ids: int | None) -> bool:
    """Whether all these collections are. It says nothing of a withheld object in them."""
    if user is None or user.sees_all_collections:
        return True
    return not closed_to(user).filter(pk__in=[pk for pk in collection_ids if pk]).exists()


def objects_of(user: User | None) -> QuerySet[Object]:
    return open_to(user, Object.objects.all())


def comments_of(user: User) -> QuerySet[Note]:
    """Oldest first. What a community and the curators say to each other is for them alone."""
    comments = Note.objects.filter(kind=Note.Kind.COMMENT).select_related("user", "community").order_by("pk")
    if user.role == Role.COMMUNITY:
        comments = comments.filter(community__memberships__user=user)
    elif Permission.REVIEW not in user.may:
        comments = comments.filter(community=None)
    return open_to(user, comments, "object__collection")


def communities_of(obj: Object) -> QuerySet[Community]:
    return Community.objects.filter(entries__object=obj)


def find_collection(user: User | None, name: str) -> Collection:
    found = Collection.objects.named(name)
    if found and is_open_to(user, found.pk):
        return found
    known = ", ".join(f"“{collection}”" for collection in collections_of(user)[:20]) or Message("none yet")
    raise Refused(
        Message(
            "There is no collection called “%(name)s”. The collections are: %(names)s.",
            name=storable(name),
            names=known,
        )
    )


def lacking(objects: QuerySet[Object], field: str) -> QuerySet[Object]:
    return objects.filter(~Exists(Claim.objects.filter(object=OuterRef("pk"), field=field, current=True)))


def current_claims(object_ids: Iterable[int]) -> defaultdict[int, ClaimsByField]:
    """By object, then by field, in one query. Both levels give an empty default."""
    found: defaultdict[int, ClaimsByField] = defaultdict(lambda: defaultdict(list))
    claims = Claim.objects.filter(object__in=set(object_ids), current=True)
    for claim in claims.select_related("source__user"):
        found[claim.object_id][claim.field].append(claim)
    return found


def reread_fields(**_: Any) -> Callable[[], OnSite]:
    """Forget what admins had set. It is read again when it is first needed, in one query."""

    @cache
    def read() -> OnSite:
        options = Option.objects.filter(key__in=[OWN_FIELDS_OPTION, EXTRA_FIELDS_OPTION])
        stored = dict(options.values_list("key", "value"))
        own = {one["name"]: own_field(Definition(**one)) for one in stored.get(OWN_FIELDS_OPTION, [])}
        return OnSite(own, stored.get(EXTRA_FIELDS_OPTION, []))

    ON_SITE.set(read)
    return read


def shown_fields() -> list[Field]:
    extra = (ON_SITE.get() or reread_fields())().switched_on
    return [field for field in FIELDS.values() if field.standard or field.name in extra]


def is_machine_made() -> ExpressionWrapper:
    """`Claim.machine_made`, for queries that make no instances."""
    # Not a join, which PostgreSQL starts from the sources while it takes them to be few.
    by_policy = Exists(Source.objects.filter(pk=OuterRef("source"), kind=Source.Kind.POLICY))
    return ExpressionWrapper(Q(by_policy, confirmed=False), BooleanField())


def active_fields() -> list[Field]:
    """Those that are proposed, judged and scored."""
    return [field for field in shown_fields() if field.is_proposed]
