"""Which pairs rest on the same fact, and what becomes of them when it is corrected."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from curatorium.catalog.fields import BUILT_IN, CULTURE, ORIGIN, TITLE
from curatorium.catalog.models import Object
from curatorium.catalog.vqa import buckets, search
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.identity import is_as_it_arrived
from curatorium.catalog.vqa.models import Pair, Status
from curatorium.catalog.vqa.properties import OTHER, properties_of

DOUBTED = (Flag.FACT_CHANGED | Flag.BY_CATALOGUE).value
AT_ODDS = (Flag.CONTRADICTS | Flag.CONTRADICTED).value
TO_FOLLOW = (Flag.FACT_CHANGED | Flag.CONTRADICTS).value  # of a pair that has yet to follow a correction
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
    return pair.field or next((name for name in BUILT_IN if pair.property in properties_of(name)), "")


def fact_changed(obj: Object, fields: Collection[str]) -> None:
    """Call once these fields say something else, and `obj` is summarised. One query if it has no pairs."""
    if not (fields and obj.pairs.exists()):
        return
    if TITLE.name in fields:
        with buckets.locked(obj.collection_id):
            search.reindex([obj.pk])
    depends = Q(pk__in=[])
    for field in fields:
        depends |= Q(field=field) | Q(field="", property__in=properties_of(field))
    # A corrected pair may no longer say what its claim does.
    still_true = Q(claim__current=True) & ~Q(status=Status.CORRECTED)
    pairs = Pair.objects.filter(depends, object=obj).exclude(still_true)
    may_move = ORIGIN.name in fields or (CULTURE.name in fields and obj.country)
    if may_move or pairs.exists():
        with buckets.locked(obj.collection_id):
            flag_for_fact(pairs, DOUBTED)
            if may_move:
                _follow_country(obj)


def _follow_country(obj: Object) -> None:
    """An entity that was published under several countries keeps them, until its own is changed."""
    pairs = Pair.objects.filter(object=obj).select_related("bucket").order_by("pk")
    if (first := pairs.first()) and first.bucket.country != obj.country:
        with buckets.recounting(obj.collection_id, [obj.pk]):
            buckets.move(list(pairs), obj.country)


def flag_for_fact(pairs: QuerySet[Pair], flags: int = Flag.FACT_CHANGED.value) -> list[Earlier]:
    """Send them back to review, accepted or not. The caller holds the lock.

    A rejected pair stays so, and keeps the flag in case its rejection is undone.
    """
    found = list(pairs.select_related("bucket"))
    earlier = [[pair.pk, pair.version + 1, pair.status, pair.flags] for pair in found]
    for pair in found:
        pair.status = Status.REJECTED if pair.status == Status.REJECTED else Status.FLAGGED
        pair.flags |= flags
        pair.version += 1
    buckets.move(found)
    return earlier


def unflag(pairs: QuerySet[Pair], approved: Collection[int]) -> None:
    """Reverse `flag_for_fact`, unless the catalogue has changed too. The ids in `approved` are so again."""
    found = [pair for pair in pairs.select_related("bucket") if pair.flags & DOUBTED == Flag.FACT_CHANGED]
    for pair in found:
        pair.flags &= ~DOUBTED
        pair.version += 1
        if pair.pk in approved and not pair.flags & AT_ODDS:
            pair.status, pair.flags = approved_status(pair), 0
    buckets.move(found)


def approved_status(pair: Pair) -> str:
    return Status.ACCEPTED if is_as_it_arrived(pair) else Status.CORRECTED
