"""How many objects each value of each facet would give."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from django.core.cache import cache
from django.db.models import Count

from curatorium.catalog.queries import collections_of, hidden_from, objects_of
from curatorium.core.accounts.models import User
from curatorium.review.browsing.facets import FACETS, Column, Objects, offered_facets
from curatorium.review.browsing.selection import Selected

FEW = 5000  # up to here, counting is quick enough to do with the page, and every time
KEPT_SECONDS = 60
Counted = TypeVar("Counted")


@dataclass(frozen=True)
class Counts:
    total: int
    by_facet: dict[str, dict[str, int]]


def are_few(objects: Objects) -> bool:
    return objects.values("pk")[: FEW + 1].count() <= FEW


def count(user: User, selected: Selected) -> Counts:
    """A facet is counted without its own choices, so that more of its values can be added."""
    everything = objects_of(user)
    objects, counts = selected.of(everything), {}
    # The whole catalogue is counted from each column's index. Any less needs the rows, so read those once.
    columns = [one for one in FACETS if isinstance(one, Column) and one.name not in selected.query]
    if columns and objects.query.has_filters():
        rows = list(objects.values_list(*(one.column for one in columns)).annotate(n=Count("*")))
        counts = {
            one.name: one.commonest((row[at], row[-1]) for row in rows) for at, one in enumerate(columns)
        }
    for facet in offered_facets():
        if facet.name not in counts:
            counts[facet.name] = facet.counts(selected.of(everything, but_for=facet.name))
    return Counts(objects.count(), counts)


def count_lately(user: User, selected: Selected) -> Counts:
    return lately(user, f"facets {selected}", lambda: count(user, selected))


def lately(user: User, name: str, work_out: Callable[[], Counted]) -> Counted:
    """For a large catalogue: counts that may be up to a minute old, though never of a hidden object."""
    seen = [list(rows.values_list("pk", flat=True)) for rows in (collections_of(user), hidden_from(user))]
    scope = f"{seen} {name}"
    key = f"counts:{hashlib.sha256(scope.encode()).hexdigest()}"
    if (counts := cache.get(key)) is None:
        cache.set(key, counts := work_out(), KEPT_SECONDS)
    return counts
