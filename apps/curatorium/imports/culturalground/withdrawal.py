"""Taking out the pairs that an import added, but for those that another holds or anyone has worked on."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from curatorium.catalog.vqa import buckets, search
from curatorium.catalog.vqa.models import Pair, Repeat
from curatorium.core.batches import batches
from curatorium.core.erasing import erase, links_to, unreferenced
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.paging import page_of
from curatorium.core.translation import Message
from curatorium.imports.culturalground import PAIR_IMPORT, entities
from curatorium.imports.culturalground.pair_writer import known_pairs, note_repeats
from curatorium.imports.culturalground.plans import PairReading, Plan
from curatorium.imports.models import Entry, Import
from curatorium.imports.pipeline import step
from curatorium.imports.withdrawal import UNDECIDED, note_kept

OBJECTS_AT_ONCE, PAIRS_AT_ONCE = 250, 2000


def withdraw_pairs(lease: Lease, record: Import) -> None:
    unread = [one for one in _unrecorded(record) if not _read_again(lease, one)]
    objects, kept, last_repeat = record.collection.holdings.only("pk"), 0, 0
    after: int | None = 0
    while after is not None:
        with step(lease, record):
            # Asked anew under each lock, since another import may be running.
            if repeat := _repeats(record).filter(pk__gt=last_repeat).order_by("pk").first():
                _hand_over(record, repeat)
                last_repeat = repeat.pk
                continue
            page = page_of(objects, after, OBJECTS_AT_ONCE)
            kept += _take_out(record, [obj.pk for obj in page.rows], unread[0] if unread else None)
        after = page.after
    with lease.checkpoint():
        Repeat.objects.filter(source=record.source_id).delete()
        if kept:
            note_kept(
                record,
                Message("Pairs that stay, because a person has worked on them: %(count)s.", count=kept),
            )
        if unread:
            note_kept(
                record,
                Message(
                    "Its pairs stay, because a later import, %(source)s, may hold them too, and that "
                    "file is no longer there to be read. Withdraw it as well, and then import its file "
                    "again.",
                    source=unread[0],
                ),
            )


def _others(record: Import) -> QuerySet[Import]:
    return Import.objects.filter(collection=record.collection_id, job__kind=PAIR_IMPORT, withdrawal=None)


def _repeats(record: Import) -> QuerySet[Repeat]:
    """Its own pairs include those that it took over from imports withdrawn before it."""
    withdrawn = Import.objects.filter(collection=record.collection_id).exclude(withdrawal=None)
    return Repeat.objects.filter(
        source__in=_others(record).values("source"), added_by__in=withdrawn.values("source")
    )


def _hand_over(record: Import, repeat: Repeat) -> None:
    moved = 0
    for ids in batches(repeat.pairs or (), PAIRS_AT_ONCE):
        moved += Pair.objects.filter(pk__in=ids, source=record.source_id).update(source=repeat.source_id)
    if moved:
        note_kept(
            record,
            Message(
                "Some pairs stay, because another import, %(source)s, has them too.",
                source=repeat.source.name,
            ),
        )


def _take_out(record: Import, object_ids: Sequence[int], heir: Import | None) -> int:
    """Returns how many stay because they were worked on."""
    theirs = Pair.objects.filter(object__in=object_ids)
    own = theirs.filter(source=record.source_id)
    if heir:
        own.update(source=heir.source_id)
    if going := list(_untouched(own).select_related("bucket")):
        buckets.remove(record.collection_id, going)
        with buckets.recounting(record.collection_id, object_ids):
            erase(Pair.objects.filter(pk__in=[pair.pk for pair in going]))
        search.reindex({pair.object_id for pair in going})
    made = [
        pk
        for pk, of in Entry.objects.filter(object__in=object_ids).values_list("object", "of")
        if of == record.pk
    ]
    by_source = defaultdict(list)
    for source, pk in Pair.objects.filter(object__in=made).values_list("source", "object").distinct():
        by_source[source].append(pk)
    for other in _others(record).filter(source__in=list(by_source)).order_by("pk"):
        entities.share(other, by_source[other.source_id])
    return own.count()


def _untouched(pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    work = [link for link in links_to(Pair) if link.model._meta.label not in UNDECIDED]
    return unreferenced(pairs, work)


def _unrecorded(record: Import) -> QuerySet[Import]:
    """The later imports that repeated some pairs, and kept no record of which."""
    sources = Repeat.objects.filter(added_by=None).values("source")
    return _others(record).filter(pk__gt=record.pk, source__in=sources).order_by("pk")


def _read_again(lease: Lease, later: Import) -> bool:
    """Make that record from its files, if they are as they were."""
    try:
        plan = Plan.stored(later.job.params).on_this_host()
        if plan.fingerprint() != later.fingerprint:
            return False
        for rows in (batch.rows.chosen for batch in PairReading(plan).batches()):
            with step(lease, later):
                held = entities.find(later.collection_id, {row.entity for row in rows})
                note_repeats(later, held, rows, known_pairs(held, rows))
    except (Refused, OSError):
        return False
    with lease.checkpoint():
        Repeat.objects.filter(source=later.source_id, added_by=None).delete()
    return True
