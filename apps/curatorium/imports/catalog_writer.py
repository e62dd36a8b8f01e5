"""Writing a batch of merges to the catalogue, with the entries from which they can be reversed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from curatorium.catalog import withholding
from curatorium.catalog.claims import (
    READ_KINDS,
    Draft,
    draft,
    draft_claim,
    replace_claims,
    save_changed,
    source_claims,
    summarise,
)
from curatorium.catalog.fields import fields_of
from curatorium.catalog.glossaries.occurrences import follow_objects
from curatorium.catalog.image_text import index_text
from curatorium.catalog.models import Claim, Object, ObjectImage
from curatorium.catalog.splits import join_duplicates
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.core import bulk
from curatorium.imports.merge_plan import Merge
from curatorium.imports.models import Entry, Import, WebImage
from curatorium.imports.records import Value

_OBJECT_COLUMNS = [field.attname for field in Object._meta.concrete_fields]
_object_row = attrgetter(*_OBJECT_COLUMNS)


def write(record: Import, merges: Sequence[Merge]) -> None:
    for merge in merges:
        if merge.views is not None:
            merge.obj.cover = merge.views[0].image if merge.views else None
    _create(record, [merge for merge in merges if merge.is_new])
    for merge in merges:
        if merge.outcome == "updated":
            _update(record, merge)
    replace_views([(merge.obj, merge.views) for merge in merges if merge.views is not None])
    _note_addresses(record, [merge for merge in merges if merge.addresses or merge.web_images])
    of = record.pk
    bulk.insert_values(
        Entry,
        ["of", "object", "created", "stated", "changes"],
        ((of, m.obj.id, m.is_new, " ".join(m.stated), {} if m.is_new else m.changes) for m in merges),
    )
    withholding.follow_import([merge.obj for merge in merges])


@lru_cache(maxsize=32768)
def _read(name: str, value: Value) -> Draft:
    """Most makers and dates come again and again, and reading one is slow."""
    return draft(name, **value._asdict())


def _create(record: Import, merges: Sequence[Merge]) -> None:
    claims: list[tuple[object, ...]] = []
    read = set(fields_of(*READ_KINDS))
    source, collection, ids = record.source_id, record.collection_id, bulk.reserve_ids(Object, len(merges))

    def objects() -> Iterator[tuple[object, ...]]:
        """One at a time, so that the database indexes the first while the wordings of the next are read."""
        for merge, pk in zip(merges, ids, strict=True):
            merge.obj.id, merge.obj.collection_id = pk, collection
            drafts = [
                _read(name, one) if name in read else Draft(name, *one)
                for name, (_, values) in merge.fields.items()
                for one in values
            ]
            summarise(merge.obj, drafts)
            claims.extend(map((pk, source).__add__, drafts))
            yield _object_row(merge.obj)

    bulk.insert_values(Object, _OBJECT_COLUMNS, objects())
    bulk.insert_values(Claim, ["object", "source", *Draft._fields], claims)
    follow_objects(ids)


def _update(record: Import, merge: Merge) -> None:
    def drafts(name: str, values: Sequence[Value]) -> list[Claim]:
        return [draft_claim(merge.obj, name, source=record.source, **one._asdict()) for one in values]

    for name, (current, values) in merge.fields.items():
        old = source_claims(merge.obj, name)  # a replacement may have put others in their place
        replace_claims(current, new := drafts(name, values))
        _retract(merge.changes[name], old, new)
    for name, values in merge.reviewed.items():
        old, new = source_claims(merge.obj, name), drafts(name, values)
        for claim in new:
            claim.current = False
        _retract(merge.changes[name], old, Claim.objects.bulk_create(new))
        merge.changes[name].update(reviewed=True, offered=record.source_id if name in merge.offers else None)
    save_changed(merge.obj)
    if merge.fields:
        fact_changed(merge.obj, list(merge.fields))


def _retract(change: dict[str, Any], old: Sequence[Claim], new: Sequence[Claim]) -> None:
    change.update(retired=[claim.pk for claim in old], added=[claim.pk for claim in new])
    Claim.objects.filter(pk__in=change["retired"]).update(retracted=True)


def replace_views(wanted: Sequence[tuple[Object, list[ObjectImage]]]) -> None:
    """Give each object just these views, in this order. The caller sets its cover."""
    if not wanted:
        return
    rows = [
        (obj.pk, view.image_id, position, view.name, view.credit, view.licence)
        for obj, views in wanted
        for position, view in enumerate(views)
    ]
    ObjectImage.objects.filter(object__in=[obj.pk for obj, _ in wanted]).delete()
    bulk.insert_values(ObjectImage, ["object", "image", "position", "name", "credit", "licence"], rows)
    index_text([obj for obj, _ in wanted])
    if images := [view.image for _, views in wanted for view in views]:
        join_duplicates(images)


def _note_addresses(record: Import, merges: Sequence[Merge]) -> None:
    """An address that the source has dropped is forgotten. Its picture stays until the next is fetched."""
    of, rows, still, gone = record.pk, [], [], set[int]()
    for merge in merges:
        known = {one.url: one.pk for one in merge.web_images}
        for position, (url, ref) in enumerate({ref.location: ref for ref in merge.addresses}.items()):
            if url in known:
                still.append(known.pop(url))
            else:
                rows.append((of, merge.obj.id, url, position, ref.credit, ref.licence))
        gone.update(known.values())
    WebImage.objects.filter(pk__in=gone).delete()
    WebImage.objects.filter(pk__in=still).update(of=record)
    if rows:
        bulk.insert_values(WebImage, ["of", "object", "url", "position", "credit", "licence"], rows)
