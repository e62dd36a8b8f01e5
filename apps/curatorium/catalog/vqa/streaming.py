"""Reading objects' pairs, and how far each is trusted."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from curatorium.catalog.models import Object, Source
from curatorium.catalog.vqa.models import APPROVED, Pair, Status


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
