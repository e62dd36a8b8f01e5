"""Which pairs rest on the same fact, and flagging them when it is corrected."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Object
from curatorium.core.prepared import Prepared, Slot
from curatorium.vqa import shelving
from curatorium.vqa.flags import Flag
from curatorium.vqa.models import Pair, Status
from curatorium.vqa.properties import OTHER, properties_of

Earlier = list[Any]  # a flagged pair's id and version, and the status and flags that it had before


def same_fact(pair: Pair) -> QuerySet[Pair]:
    """The other pairs that ask about it, in any language."""
    if pair.property == OTHER:
        return Pair.objects.none()
    alike = Q(property=pair.property)
    if pair.claim_id:
        alike |= Q(claim=pair.claim_id)
    return Pair.objects.filter(alike, object=pair.object_id).exclude(pk=pair.pk)


def field_of(pair: Pair) -> str:
    """The catalogue field that states its fact, if one does."""
    return pair.field or next((name for name in FIELDS if pair.property in properties_of(name)), "")


@Prepared
def _one_pair_of(object_id: Slot) -> QuerySet[Pair, int]:
    return Pair.objects.filter(object=object_id).order_by().values_list("pk", flat=True)[:1]


def fact_changed(obj: Object, fields: Collection[str]) -> None:
    """Call once the catalogue says something else in these fields. Costs one query if there are no pairs."""
    if not (fields and _one_pair_of(obj.pk)):
        return
    depends = Q(pk__in=[])
    for field in fields:
        depends |= Q(field=field) | Q(field="", property__in=properties_of(field))
    pairs = Pair.objects.filter(depends, object=obj).exclude(claim__current=True)
    if pairs.exists():
        with shelving.locked(obj.collection_id):
            flag_for_fact(pairs)


def flag_for_fact(pairs: QuerySet[Pair]) -> list[Earlier]:
    """Send them back to review, accepted or not. The caller holds the lock."""
    found = [
        pair
        for pair in pairs.exclude(status=Status.REJECTED).select_related("shelf")
        if not (pair.status == Status.FLAGGED and pair.flags & Flag.FACT_CHANGED)
    ]
    earlier = [[pair.pk, pair.version + 1, pair.status, pair.flags] for pair in found]
    for pair in found:
        pair.status, pair.flags = Status.FLAGGED, pair.flags | Flag.FACT_CHANGED.value
        pair.version += 1
    shelving.reshelve(found)
    return earlier


def unflag(earlier: list[Earlier]) -> None:
    """Reverse `flag_for_fact`, for the pairs that nobody has touched since."""
    pairs = Pair.objects.select_related("shelf").in_bulk([row[0] for row in earlier])
    restored = []
    for pk, version, status, flags in earlier:
        if (pair := pairs.get(pk)) and pair.version == version:
            pair.status, pair.flags, pair.version = status, flags, version + 1
            restored.append(pair)
    shelving.reshelve(restored)
