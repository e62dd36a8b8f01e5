"""How many objects each value of each facet would give."""

import hashlib
from dataclasses import dataclass

from django.core.cache import cache

from curatorium.catalog.queries import collections_of, hidden_from, objects_of
from curatorium.core.accounts.models import User
from curatorium.review.browsing.facets import FACETS, Objects
from curatorium.review.browsing.selection import Selected

FEW = 5000  # up to here, counting is quick enough to do with the page, and every time
KEPT_SECONDS = 60


@dataclass(frozen=True)
class Counts:
    total: int
    by_facet: dict[str, dict[str, int]]


def are_few(objects: Objects) -> bool:
    return objects.values("pk")[: FEW + 1].count() <= FEW


def count(user: User, selected: Selected) -> Counts:
    """A facet is counted without its own choices, so that more of its values can be added."""
    objects = objects_of(user)
    return Counts(
        selected.of(objects).count(),
        {facet.name: facet.counts(selected.of(objects, but_for=facet.name)) for facet in FACETS},
    )


def count_lately(user: User, selected: Selected) -> Counts:
    """For a large catalogue: counts that may be up to a minute old, though never of a hidden object."""
    seen = [list(rows.values_list("pk", flat=True)) for rows in (collections_of(user), hidden_from(user))]
    scope = f"{seen} {selected}"
    key = f"counts:{hashlib.sha256(scope.encode()).hexdigest()}"
    if (counts := cache.get(key)) is None:
        cache.set(key, counts := count(user, selected), KEPT_SECONDS)
    return counts
