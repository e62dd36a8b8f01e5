"""Working out what a batch of records changes in the catalogue, and then changing it."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from curatorium.catalog.claims import draft_claim, supersede
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Collection, Object, Source, View
from curatorium.catalog.queries import ClaimsByField, current_claims
from curatorium.catalog.splits import first_group, join_duplicates
from curatorium.catalog.summaries import save_changed, summarise
from curatorium.ingest.records import Record, Value

_DETAILS = ("accession_number", "object_type", "credit_line", "rights", "source_url", "knowledge_labels")


@dataclass
class Merge:
    """One record's effect on its object, which is changed in memory only."""

    obj: Object
    outcome: str  # created, updated or unchanged
    fields: dict[str, tuple[list[Claim], list[Value]]] = field(default_factory=dict)  # old and new
    views: list[View] | None = None  # all of them, if they change


def plan(
    collection: Collection | None, records: Sequence[Record], views: Sequence[list[View]], lock: bool
) -> list[Merge]:
    """A conflict with a reviewed value joins that record's warnings."""
    known = Object.objects.filter(collection=collection, external_id__in=[r.external_id for r in records])
    known = known.order_by("pk").prefetch_related("views__image")
    objects = {obj.external_id: obj for obj in (known.select_for_update(no_key=True) if lock else known)}
    claims = current_claims(obj.pk for obj in objects.values())
    merges = []
    for record, its_views in zip(records, views, strict=True):
        name = record.external_id
        obj = objects.get(name) or Object(external_id=name, split_group=first_group(name))
        merge = Merge(obj, "unchanged", views=_changed_views(obj, record, its_views))
        changed = [_merge_details(obj, record), _merge_fields(merge, record, claims[obj.pk]), merge.views]
        if obj.pk is None or any(changed):
            merge.outcome = "updated" if obj.pk else "created"
        merges.append(merge)
    return merges


def _merge_details(obj: Object, record: Record) -> bool:
    """A file with fewer columns than the last takes nothing away."""
    details = {name: value for name in _DETAILS if (value := getattr(record, name))}
    details["raw"] = json.dumps({**obj.source_record, **record.raw}, ensure_ascii=False)
    changed = {name: value for name, value in details.items() if getattr(obj, name) != value}
    for name, value in changed.items():
        setattr(obj, name, value)
    return bool(changed)


def _merge_fields(merge: Merge, record: Record, claims: ClaimsByField) -> bool:
    changed = False
    for name, values in record.fields.items():
        digest = hashlib.sha256(repr([tuple(vars(value).values()) for value in values]).encode())
        said = digest.hexdigest()[:16] if values else ""
        if name not in FIELDS or merge.obj.source_digests.get(name, "") == said:
            continue
        merge.obj.source_digests[name], changed = said, True
        if not any(claim.confirmed for claim in claims[name]):
            merge.fields[name] = (claims[name], values)
        elif [claim.wording for claim in claims[name]] != [value.wording for value in values]:
            offered = "; ".join(value.wording for value in values)
            record.warnings.append(f"The reviewed {name} stands, though the file now says “{offered}”.")
    return changed


def _changed_views(obj: Object, record: Record, found: list[View]) -> list[View] | None:
    before = list(obj.views.all()) if obj.pk else []
    names, files = {view.name for view in found}, {view.image.sha256 for view in found}
    if record.fields and len(found) == len(record.images) > 0:
        after = found  # a table that names its images, and has them all, names them all
    elif files <= {view.image.sha256 for view in before}:
        return None
    else:
        after = [view for view in before if view.name not in names and view.image.sha256 not in files] + found
    old, new = ([(view.image.sha256, view.credit, view.licence) for view in side] for side in (before, after))
    return None if old == new else after


def apply(collection: Collection, source: Source, merges: Sequence[Merge]) -> None:
    def drafts(merge: Merge, name: str) -> list[Claim]:
        return [draft_claim(merge.obj, name, source=source, **vars(v)) for v in merge.fields[name][1]]

    fresh: list[Claim] = []
    for merge in merges:
        if merge.views:
            merge.obj.cover = merge.views[0].image
        if merge.outcome == "created":
            merge.obj.collection = collection
            claims = [claim for name in merge.fields for claim in drafts(merge, name)]
            summarise(merge.obj, claims)
            fresh += claims
        elif merge.outcome == "updated":
            for name, (old, _) in merge.fields.items():
                supersede(old, drafts(merge, name))
            save_changed(merge.obj)
    Object.objects.bulk_create(merge.obj for merge in merges if merge.outcome == "created")
    Claim.objects.bulk_create(fresh)
    _replace_views([merge for merge in merges if merge.views])


def _replace_views(merges: Sequence[Merge]) -> None:
    if not merges:
        return
    views = []
    for merge in merges:
        for position, view in enumerate(merge.views or []):
            view.pk, view.object, view.position = None, merge.obj, position
            views.append(view)
    View.objects.filter(object__in=[merge.obj for merge in merges]).delete()
    View.objects.bulk_create(views)
    join_duplicates([view.image for view in views])


def tally(merges: Sequence[Merge]) -> Counter[str]:
    return Counter(merge.outcome for merge in merges)
