"""The objects of a trial, as plain values that nothing can be saved through, and how they are chosen."""

import hashlib
import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from curatorium.catalog.fields import CREATOR, ORIGIN, PERIOD
from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused
from curatorium.inference.proposals.queries import proposable
from curatorium.learning.memory.voting.confidence import Vectors

FIELDS = (CREATOR.name, ORIGIN.name, PERIOD.name)


@dataclass(frozen=True, eq=False)
class Sight:
    """All that the learner has of an object."""

    key: int
    vector: Vectors
    answers: Mapping[str, str]  # the model's, by field


@dataclass(frozen=True, eq=False)
class Subject:
    sight: Sight
    facts: Mapping[str, str]  # the catalogue's, by field
    object_type: str
    year: int | None  # the middle of its date


def choose_objects(
    collection: Collection, taught: int, unseen: int, seed: int
) -> tuple[list[int], list[int]]:
    """Up to so many of each. A quarter of all objects are for keeping unseen, whatever the seed."""
    objects = proposable(collection.holdings.all()).values_list("pk", "external_id", "split_group")

    def shuffled(held_out: bool) -> Iterator[tuple[int, int, str]]:
        for pk, name, group in objects.iterator():
            if (_digest(name) % 4 == 0) == held_out:
                yield _digest(f"{seed}:{name}"), pk, group

    kept = heapq.nsmallest(unseen, shuffled(held_out=True))
    groups = {group for _, _, group in kept}
    teaching = heapq.nsmallest(taught, (one for one in shuffled(held_out=False) if one[2] not in groups))
    if not kept or not teaching:
        raise Refused(
            f"“{collection}” has too few objects with images to teach with some and test on others."
        )
    return [pk for _, pk, _ in teaching], [pk for _, pk, _ in kept]


def _digest(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)
