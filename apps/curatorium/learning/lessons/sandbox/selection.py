"""Which objects a trial teaches with, and which it keeps unseen."""

import hashlib
import heapq
from collections.abc import Iterator

from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused
from curatorium.inference.proposals.queries import proposable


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
