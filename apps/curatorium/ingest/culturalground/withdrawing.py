"""Taking out the pairs that an import added, but for those that anyone has worked on."""

from collections import Counter

from django.db.models import Exists, OuterRef, QuerySet

from curatorium.core.paging import page_of
from curatorium.ingest.models import Import, Problem
from curatorium.jobs.leases import Lease
from curatorium.vqa import shelving
from curatorium.vqa.models import Pair

OBJECTS_AT_ONCE = 250


def withdraw_pairs(lease: Lease, record: Import) -> None:
    objects, kept = record.collection.holdings.only("country"), 0
    after: int | None = 0
    while after is not None:
        page = page_of(objects, after, OBJECTS_AT_ONCE)
        theirs = Pair.objects.filter(object__in=page.rows)
        own = theirs.filter(source=record.source_id)
        with lease.checkpoint(), shelving.locked(record.collection_id):
            going = list(_untouched(own).select_related("shelf"))
            leaving = Counter(shelving.key_of(pair, pair.shelf.country) for pair in going)
            shelving.resize(record.collection_id, {key: -count for key, count in leaving.items()})
            _untouched(own).delete()
            emptied = {pair.object_id for pair in going} - set(theirs.values_list("object", flat=True))
            countries = Counter(obj.country for obj in page.rows if obj.pk in emptied)
            shelving.count_entities(record.collection_id, {name: -n for name, n in countries.items()})
            kept += own.count()
        after = page.after
    if kept:
        text = f"Pairs that stay, because a person has reviewed them or a model has answered them: {kept:,}."
        with lease.checkpoint():
            record.problems.get_or_create(kind=Problem.Kind.KEPT, text=text)


def _untouched(pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    for link in Pair._meta.related_objects:
        work = link.related_model._base_manager.filter(**{link.field.name: OuterRef("pk")})  # type: ignore[union-attr]
        pairs = pairs.filter(~Exists(work))
    return pairs
