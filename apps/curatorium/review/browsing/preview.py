"""The objects that something is about to be done to, for a person or a script to confirm."""

from collections.abc import Collection, Sequence
from functools import cached_property

from django.http import QueryDict

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Object
from curatorium.catalog.queries import find_collection, objects_of
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id
from curatorium.core.translation import Message, plural
from curatorium.review.browsing.facets import Objects
from curatorium.review.browsing.selection import Selected
from curatorium.terms.text import storable

SHOWN = 48
_LOOKS = ("sort", "view", "after")  # parts of Browse's address that select nothing


def strictly(within: str) -> Selected:
    """From Browse's query or its whole address. A filter that was passed over would select too much."""
    path, mark, query = within.partition("?")
    given = QueryDict(query if mark and "=" not in path else within, mutable=True)
    selected = Selected(given)
    for name, values in given.lists():
        typed = {one for one in values if one.strip()}
        is_kept = len(typed) == len(selected.query.getlist(name)) and (typed or f"{name}=" in within)
        if not is_kept and name not in _LOOKS:
            raise Refused(
                Message("The filter “%(name)s” is not known, or has too many values.", name=name[:60])
            )
    for name in selected.query.getlist("missing"):
        if name not in FIELDS:  # every object lacks it
            raise Refused(Message("There is no field “%(name)s”.", name=name[:60]))
    return selected


class Preview:
    def __init__(self, among: Objects, selected: Selected, ids: Collection[int] | None = None) -> None:
        self.selected, self.is_by_hand = selected, ids is not None
        self.unticked: set[int] = set()  # for a form that is shown again
        self.objects = selected.of(among if ids is None else among.filter(pk__in=ids))

    @classmethod
    def asked(cls, among: Objects, query: QueryDict) -> "Preview":
        """A page's query has Browse's as `within`, or an `object` for each single one."""
        ids = _ids(query, "object") if "object" in query else None
        return cls(among, strictly(query.get("within", "")), ids)

    @cached_property
    def count(self) -> int:
        return self.objects.count()

    @cached_property
    def shown(self) -> list[Object]:
        return list(self.objects.defer("raw", "search_text").order_by("pk")[:SHOWN])

    @property
    def has_ticks(self) -> bool:
        return self.count <= SHOWN

    @property
    def description(self) -> str:
        return "" if self.is_by_hand else self.selected.description

    def confirmed(self, form: QueryDict) -> Objects:
        """Those that were ticked, or else all of them, if they are as many as the page said."""
        if "count" not in form:
            ticked = _ids(form, "ticked")
            self.unticked = {obj.pk for obj in self.shown}.difference(ticked)
            return self.objects.filter(pk__in=ticked)
        return self.if_still(as_id(form["count"]) or 0)

    def if_still(self, count: int | None) -> Objects:
        if count not in (None, self.count):
            raise Stale(
                plural(
                    "The selection now holds %(count)s object, so nothing was changed.",
                    "The selection now holds %(count)s objects, so nothing was changed.",
                    self.count,
                )
            )
        return self.objects


def _ids(given: QueryDict, name: str) -> list[int]:
    return [*filter(None, map(as_id, given.getlist(name)))]


def for_script(
    user: User | None, collection: str = "", within: str = "", external_ids: Sequence[str] | None = None
) -> Preview:
    """Each part narrows the others. Nothing at all is refused, since it would mean every object."""
    selected, among = strictly(within), objects_of(user)
    if collection:
        if "collection" in selected.query:
            raise Refused("Name the collection once, and not in the query as well.")
        selected.query["collection"] = find_collection(user, collection).name
    elif external_ids is not None:
        raise Refused("Name the collection that these ids are in.")
    elif not selected.query:
        raise Refused("Name a collection, or give a Browse page's query.")
    if external_ids is None:
        return Preview(among, selected)
    named = among.filter(
        collection__name=selected.query["collection"], external_id__in=[*map(storable, external_ids)]
    )
    found = dict(named.values_list("external_id", "pk"))
    if unknown := [f"“{storable(one)[:60]}”" for one in external_ids if one not in found]:
        raise Refused(f"The collection has no object {', '.join(unknown[:10])}. Nothing was changed.")
    return Preview(among, selected, found.values())
