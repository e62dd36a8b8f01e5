"""Filling a field that was added later from the source records that objects already have.

Each of an object's imports is played again for that field, so that a withdrawal finds what it expects.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product
from typing import Any, NamedTuple

from django.db.models import F

from curatorium.catalog.claims import draft_claim, is_reviewed, replace_claims, summarise
from curatorium.catalog.fields import FIELDS, OBJECT_TYPE, name_key
from curatorium.catalog.glossaries.occurrences import follow_objects
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import current_claims
from curatorium.catalog.term_lists import is_list, terms_listed
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.imports.merge_plan import COLUMN, digest
from curatorium.imports.models import Entry, Import
from curatorium.imports.readers.column_names import own_field_named
from curatorium.imports.readers.columns import NestedColumns, SourceRow
from curatorium.imports.readers.json_records import STANDARDS
from curatorium.imports.readers.nested import read_nested
from curatorium.imports.readers.own_tables import EXACT, own_records
from curatorium.imports.records import Record, Value

BATCH = 200
Raw = dict[str, Any]


class _Step(NamedTuple):
    """What one import did to one object's field."""

    entry: Entry
    digest: str  # of what the source had said before
    old: list[Claim]
    new: list[Claim]  # the same list, if nothing changed


def fill_field(lease: Lease) -> None:
    """An object that has been given the field is passed over, so the job may begin again at any time."""
    name, after = lease.job.params["field"], 0
    collections = {
        one.collection_id for one in Import.objects.filter(withdrawal=None) if _may_fill(one, name)
    }
    objects = Object.objects.filter(collection__in=collections).order_by("pk")
    lease.report(total=objects.count(), done=0)
    while ids := list(objects.filter(pk__gt=after).values_list("pk", flat=True)[:BATCH]):
        with lease.checkpoint(done=F("done") + len(ids)):
            lease.count([""] * _fill(name, ids))
        after = ids[-1]


def _may_fill(record: Import, name: str) -> bool:
    """A standard's records, and our own tables, list no columns."""
    return name == OBJECT_TYPE or not record.columns or name in map(own_field_named, record.columns)


def _fill(name: str, ids: list[int]) -> int:
    """Returns how many objects now have a value."""
    locked = Object.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
    objects = {obj.pk: obj for obj in locked if name not in obj.source_digests}
    entries = defaultdict(list)
    for entry in Entry.objects.filter(object__in=objects).order_by("pk").prefetch_related("of__source"):
        entries[entry.object_id].append(entry)
    past = [one for pk, own in entries.items() for one in reversed(list(_after_each(objects[pk], own)))]
    read = _values(name, [raw for _, raw, _ in past], {entry.of for entry, *_ in past})
    said: dict[int, list[Claim]] = {}  # by object, what the source stands by
    steps = []
    for (entry, _, object_type), values in zip(past, read, strict=True):
        obj = objects[entry.object_id]
        if name == OBJECT_TYPE and object_type and not values:
            values = [*map(Value, terms_listed(object_type) if is_list(name) else [object_type])]
        was, old = obj.source_digests.get(name, ""), said.get(obj.pk, [])
        if was != digest(values):
            obj.source_digests[name] = digest(values)
            said[obj.pk] = [draft_claim(obj, name, source=entry.of.source, **one._asdict()) for one in values]
            for claim in old:
                claim.current, claim.retracted = False, True
        if obj.pk in said:
            steps.append(_Step(entry, was, old, said[obj.pk]))
    held = current_claims(said)
    for pk, claims in said.items():
        stands = is_reviewed(objects[pk], name, held[pk][name])
        for at, claim in enumerate(claims):
            claim.current, claim.position = not stands, at
        if not stands:
            if guessed := held[pk][name]:
                replace_claims(guessed, [])
            held[pk][name] = claims
    Claim.objects.bulk_create(claim for step in steps if step.new is not step.old for claim in step.new)
    follow_objects(list(said))
    for step in steps:
        _note(step, name)
    for pk in said:
        summarise(obj := objects[pk], chain(*held[pk].values()))
        obj.version += 1
        obj.save(update_fields=["source_digests", "search_text", "object_type", "version"])
    return sum(map(bool, said.values()))


def _after_each(obj: Object, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Raw, str]]:
    """The source record and the object's type as each import left them, the latest first."""
    raw, object_type = obj.source_record, obj.object_type
    for entry in reversed(entries):
        yield entry, raw, object_type
        was = {key[len(COLUMN) :]: one["was"] for key, one in entry.changes.items() if key.startswith(COLUMN)}
        raw = {column: cell for column, cell in raw.items() if column not in was}
        raw |= {column: json.loads(cell) for column, cell in was.items() if cell is not None}
        object_type = entry.changes.get(OBJECT_TYPE, {}).get("was", object_type)


def _values(name: str, raws: Sequence[Raw], imports: set[Import]) -> Iterator[list[Value]]:
    """What each record says of the field. The imports learn which of their columns it was read from."""
    columns = NestedColumns(".")
    for raw in raws:
        columns.learn(raw)
    keys = {one.path[0] for one in columns.by_name.values() if own_field_named(one.name) == name}
    starts = tuple(FIELDS[name].keys)  # as those of its identifiers do
    keys |= {one.path[0] for one in columns.by_name.values() if name_key(one.name).startswith(starts)}
    keys |= {"external_id", "images", "languages", "identifiers"}  # of our own JSON
    rows = [SourceRow("", {key: raw[key] for key in raw if key in keys} | {"id": "1"}) for raw in raws]
    if not rows:
        return
    reading = read_nested("", ".", iter(rows), lambda _: None, {"id": ["id"]}, [])
    for record, target in product(imports, (name, f"{name}_authority")):
        used = [one for one in reading.mapping.get(target, []) if one in record.columns]
        if used and target not in record.mapping:
            record.mapping[target], record.unused = used, [one for one in record.unused if one not in used]
            record.separators |= {one: mark for one, mark in reading.separators.items() if one in used}
            record.save(update_fields=["mapping", "unused", "separators"])
    for raw, read in zip(raws, reading.records, strict=True):
        if EXACT in raw:
            read = next(own_records(list(raw), [SourceRow("", raw)]))
        elif standard := next((one for one in STANDARDS if one.recognises(raw)), None):
            with suppress(Refused):
                read = next(iter(standard.records(SourceRow("", raw), [])), read)
        yield read.fields.get(name, []) if isinstance(read, Record) else []


def _note(step: _Step, name: str) -> None:
    """Make the entry what the import would have left. That of an object's first lists no changes."""
    entry = step.entry
    if entry.created and not entry.changes:
        return
    entry.changes.pop(name, None)  # of the object's type, from when it was no field
    if step.new is not step.old:
        retired, added = ([claim.pk for claim in claims] for claims in (step.old, step.new))
        entry.changes[name] = {"was": step.digest, "retired": retired, "added": added}
    if name in entry.of.mapping and name not in entry.stated.split():
        entry.stated += f" {name}"
    entry.save(update_fields=["changes", "stated"])
