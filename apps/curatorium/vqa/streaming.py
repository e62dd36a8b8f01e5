"""Reading a collection's pairs in batches, for exports and scores."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from curatorium.catalog.models import Collection, Object, Source
from curatorium.core.paging import page_of
from curatorium.vqa.models import APPROVED, Pair, Status

OBJECTS_AT_ONCE = 100


class Trust(StrEnum):
    REVIEWED = "reviewed"  # a person accepted, corrected or wrote it
    SOURCE = "source"  # imported, and not reviewed as it stands
    UNCHECKED = "unchecked"  # made here, and not reviewed as it stands
    REJECTED = "rejected"


def trust_of(pair: Pair) -> Trust:
    if pair.status in APPROVED:
        return Trust.REVIEWED
    if pair.status == Status.REJECTED:
        return Trust.REJECTED
    return Trust.SOURCE if pair.source.kind == Source.Kind.IMPORT else Trust.UNCHECKED


def pairs_of(objects: Iterable[Object]) -> Iterator[tuple[Pair, Trust]]:
    """By object, then as they arrived. Each has its `object`, `shelf`, `source` and `image` at hand."""
    by_id = {obj.pk: obj for obj in objects}
    pairs = Pair.objects.filter(object__in=list(by_id)).prefetch_related("shelf", "source", "image")
    for pair in pairs.order_by("object", "pk").iterator(2000):
        pair.object = by_id[pair.object_id]
        yield pair, trust_of(pair)


def stream_pairs(collection: Collection) -> Iterator[tuple[Pair, Trust]]:
    """All but those of withheld objects."""
    objects = collection.holdings.filter(withheld=False).defer("raw", "search_text")
    after: int | None = 0 if collection.shelves.exists() else None
    while after is not None:
        page = page_of(objects, after, OBJECTS_AT_ONCE)
        yield from pairs_of(page.rows)
        after = page.after
