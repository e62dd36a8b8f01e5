"""Working out what a batch of records changes in the catalogue. Nothing is written here."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from unicodedata import normalize

from django.db.models import F

from curatorium.catalog.claims import is_reviewed, repeats, source_claims
from curatorium.catalog.fields import FIELDS, OBJECT_TYPE
from curatorium.catalog.models import Claim, Collection, Object, ObjectImage
from curatorium.catalog.queries import ClaimsByField, current_claims
from curatorium.catalog.splits import first_group
from curatorium.core.translation import Message
from curatorium.imports.image_finder import is_images_alone
from curatorium.imports.models import WebImage
from curatorium.imports.readers import iiif
from curatorium.imports.readers.own_tables import EXACT, MACHINE_MADE, URI
from curatorium.imports.records import ImageRef, Record, Value, is_url
from curatorium.terms.image_names import is_label

DETAILS = ("accession_number", "object_type", "credit_line", "rights", "source_url", "knowledge_labels")
VIEWS, ADDRESSES, COLUMN = "views", "addresses", "column:"
_NO_DETAILS = Value("")[1:]
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass
class Merge:
    """One record's effect on its object, which is changed in memory only."""

    make_object: Callable[[], Object]
    is_new: bool
    addresses: list[ImageRef]
    stated: list[str] = field(default_factory=list)
    # By field, detail, VIEWS, ADDRESSES or COLUMN + name: what it "was", and for some what it is "now".
    # A field's are digests. Writing adds the ids of the source's "retired" and "added" claims, whether the
    # field was "reviewed" and so stood, and the source that "offered" another value, if it differed.
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    fields: dict[str, tuple[list[Claim], list[Value]]] = field(default_factory=dict)  # old and new
    reviewed: dict[str, list[Value]] = field(default_factory=dict)  # new values that are not taken
    offers: list[str] = field(default_factory=list)  # those of the reviewed fields that now differ
    views: list[ObjectImage] | None = None  # all of them, if they change
    web_images: list[WebImage] = field(default_factory=list)  # as they stand
    dropped: set[str] = field(default_factory=set)  # the images that the source named, and names no longer

    @cached_property
    def obj(self) -> Object:
        """A new one is made only as it is written, while the database is still indexing the last."""
        return self.make_object()

    @property
    def outcome(self) -> str:
        return "created" if self.is_new else "updated" if self.changes else "unchanged"


def _as_new(record: Record, mapped: Container[str]) -> Merge:
    """The record's effect if its object is not there yet, but for its views."""
    details = _stated_details(record, mapped)
    fields = {name: values for name, values in record.fields.items() if name in FIELDS}

    def new_object() -> Object:
        return Object(
            external_id=record.external_id,
            split_group=first_group(record.external_id),
            raw=_as_json(record.raw),
            source_digests={name: digest(values) for name, values in fields.items() if values},
            **details,
        )

    addresses = _addresses(record)
    stated = [*details, *fields, *[ADDRESSES] * bool(addresses)]
    return Merge(
        new_object, True, addresses, stated, fields={name: ([], values) for name, values in fields.items()}
    )


def _addresses(record: Record) -> list[ImageRef]:
    return [ref for ref in record.images if is_url(ref.location)]


def _merged(
    obj: Object,
    record: Record,
    mapped: Container[str],
    claims: ClaimsByField,
    views: list[ObjectImage],
    web_images: list[WebImage],
) -> Merge:
    merge, source_record = Merge(lambda: obj, False, _addresses(record)), obj.raw
    _merge_details(merge, record, mapped)
    if obj.raw != source_record:
        names = [*(view.name for view in views), *(one.url for one in web_images)]
        merge.dropped = {name for name in names if _names(source_record, name) and not _names(obj.raw, name)}
    _merge_fields(merge, record, claims)
    _merge_addresses(merge, web_images, views)
    return merge


def _names(source_record: str, image: str) -> bool:
    return bool(
        image and re.search(rf"(?<![\w.-]){re.escape(_as_json(image)[1:-1])}(?![\w.-])", source_record)
    )


def plan(
    collection: Collection | None,
    records: Sequence[Record],
    views: Sequence[list[ObjectImage]],
    mapped: Container[str],
    lock: bool,
) -> list[Merge]:
    """`mapped` names the targets that the file has a column for. A conflict joins its record's warnings."""
    objects = known_objects(collection, records, lock)
    ids = [obj.pk for obj in objects.values()]
    claims = current_claims(ids)
    shown, web_images = defaultdict(list), defaultdict(list)
    for view in ObjectImage.objects.filter(object__in=ids).select_related("image"):
        shown[view.object_id].append(view)
    for web_image in WebImage.objects.filter(object__in=ids):
        web_images[web_image.object_id].append(web_image)
    merges, has_type_field = [], OBJECT_TYPE in FIELDS
    if has_type_field:  # from which the object's own column then follows
        mapped = {name for name in DETAILS if name in mapped and name != OBJECT_TYPE}
    for record, beside in zip(records, views, strict=True):
        if has_type_field and record.object_type:
            record.fields[OBJECT_TYPE] = record.fields.get(OBJECT_TYPE) or [Value(record.object_type)]
            record.object_type = ""
        found = beside
        if obj := objects.get(record.external_id):
            if EXACT in record.raw:
                _keep_only_edits(record, obj, claims[obj.pk], shown[obj.pk])
                found = beside if record.images else []
            elif iiif.is_stub(record.raw) and not iiif.is_stub(obj.source_record):
                record.fields, record.images, record.raw = {}, [], {}  # the full manifest is already in
            merge = _merged(obj, record, mapped, claims[obj.pk], shown[obj.pk], web_images[obj.pk])
        else:
            merge = _as_new(record, mapped)
        if found or merge.dropped:
            _merge_views(merge, record, shown[merge.obj.pk], found)
        merges.append(merge)
    return merges


def _keep_only_edits(record: Record, obj: Object, claims: ClaimsByField, views: list[ObjectImage]) -> None:
    """What our own export merely repeats is no word from the source, and must not pass for one."""
    same = {name for name in DETAILS if getattr(record, name) == getattr(obj, name)}
    for name, values in list(record.fields.items()):
        current = [claim for claim in claims[name] if not claim.machine_made]
        # An export from before a review repeats the source, which has not changed its mind by that.
        if _says(current, values) or (
            is_reviewed(obj, name, current) and _says(source_claims(obj, name), values)
        ):
            same.add(name)
            del record.fields[name]
    if [ref.location for ref in record.images] == [view.name for view in views if view.name]:
        missing = tuple(f"The image “{ref.location[:300]}”" for ref in record.images)
        record.images, record.warnings = [], [one for one in record.warnings if not one.startswith(missing)]
        same.add("image")
    same |= {"id", EXACT, MACHINE_MADE, *(name for name in FIELDS if name not in record.fields)}
    same |= {name + URI for name in same}
    known = {*obj.source_record, *FIELDS, *DETAILS, "image"}
    record.raw = {
        column: cell
        for column, cell in record.raw.items()
        if column not in same and (cell or column in known)
    }


def _says(claims: Sequence[Claim], values: Sequence[Value]) -> bool:
    held = [tuple(getattr(claim, part) for part in Value._fields) for claim in claims]
    return normalize("NFC", _as_json(held)) == normalize("NFC", _as_json(values))


def known_objects(collection: Collection | None, records: Sequence[Record], lock: bool) -> dict[str, Object]:
    """By the records' ids."""
    if collection is None:
        return {}
    # Locked in the order of their ids, but a plain "pk" tempts planners to walk the whole collection.
    held = collection.holdings.order_by(F("pk") + 0)
    held = held.select_for_update(no_key=True) if lock else held
    named = held.filter(external_id__in=[record.external_id for record in records])
    return {obj.external_id: obj for obj in named}


def _stated_details(record: Record, mapped: Container[str]) -> dict[str, Any]:
    """A file with fewer columns than the last takes nothing away, and no file takes a community's labels."""
    said = vars(record)
    return {
        name: said[name] for name in DETAILS if said[name] or (name in mapped and name != "knowledge_labels")
    }


def _merge_details(merge: Merge, record: Record, mapped: Container[str]) -> None:
    obj = merge.obj
    for name, value in _stated_details(record, mapped).items():
        merge.stated.append(name)
        if value != getattr(obj, name):
            merge.changes[name] = {"was": getattr(obj, name), "now": value}
            setattr(obj, name, value)
    if (raw := _as_json(record.raw)) != obj.raw:
        old, new = obj.source_record, json.loads(raw)
        for column, value in new.items():
            if column not in old or json.dumps(old[column]) != json.dumps(value):
                # As text, since PostgreSQL's JSON keeps no order and holds no NaN.
                merge.changes[COLUMN + column] = {"was": json.dumps(old[column]) if column in old else None}
        obj.raw = _as_json(old | new)


def _merge_fields(merge: Merge, record: Record, claims: ClaimsByField) -> None:
    digests = merge.obj.source_digests
    for name, values in record.fields.items():
        if name not in FIELDS:
            continue
        merge.stated.append(name)
        was, said = digests.get(name, ""), digest(values)
        if was == said:
            continue
        digests[name], merge.changes[name], current = said, {"was": was}, claims[name]
        if not is_reviewed(merge.obj, name, current):
            merge.fields[name] = (current, values)
            continue
        merge.reviewed[name] = values
        if not repeats(values, current):
            given = [value.wording for value in values]
            merge.offers.append(name)
            label = FIELDS[name].label.lower()
            record.warnings.append(
                Message(
                    "The reviewed %(field)s stands. The file now says “%(wording)s”, which goes to review.",
                    field=label,
                    wording="; ".join(given)[:200],
                )
                if values
                else Message(
                    "The reviewed %(field)s stands. The file has emptied it, which goes to review.",
                    field=label,
                )
            )


def digest(values: Sequence[Value]) -> str:
    if not values:
        return ""
    # Most fields hold one bare wording. No other spelling begins with a NUL.
    is_bare = len(values) == 1 and values[0][1:] == _NO_DETAILS
    said = values[0].wording if is_bare else f"\0{list(map(tuple, values))!r}"
    return hashlib.blake2s(said.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _merge_views(merge: Merge, record: Record, before: list[ObjectImage], found: list[ObjectImage]) -> None:
    merge.stated.append(VIEWS)
    names, files = {view.name for view in found}, {view.image.sha256 for view in found}
    named = {ref.location for ref in record.images}
    left = [view for view in before if view.name not in merge.dropped]
    if not is_images_alone(record) and named and named <= names:
        # A table that names its images, and has them all, names all but the labels.
        labels = (view for view in left if is_label(view.name))
        after = found + [view for view in labels if view.name not in names and view.image.sha256 not in files]
    else:
        after = left if named <= names | {view.name for view in before} else before
        if not files <= {view.image.sha256 for view in after}:
            fresh = {view.name: view for view in found}
            stay = [view for view in after if view.name in names or view.image.sha256 not in files]
            after = [fresh.pop(view.name, view) for view in stay] + list(fresh.values())
    after = sorted(after, key=lambda view: is_label(view.name))  # the first is the cover
    old, new = ([(view.image.sha256, view.credit, view.licence) for view in side] for side in (before, after))
    if old != new:
        merge.views = after
        if not after:
            record.warnings.append(Message("The file no longer names an image, so the object has none now."))
        merge.changes[VIEWS] = {
            "was": [[view.image_id, view.name, view.credit, view.licence] for view in before],
            "now": [view.image_id for view in after],
        }


def _merge_addresses(merge: Merge, web_images: list[WebImage], views: list[ObjectImage]) -> None:
    if not (merge.addresses or any(one.url in merge.dropped for one in web_images)):
        return
    merge.stated.append(ADDRESSES)
    merge.web_images = web_images
    if {ref.location for ref in merge.addresses} != {one.url for one in web_images}:
        fetched = {view.name: view.image_id for view in views}
        merge.changes[ADDRESSES] = {
            "was": [
                [one.url, one.position, one.credit, one.licence, fetched.get(one.url)] for one in web_images
            ]
        }


def tally(merges: Sequence[Merge]) -> Counter[str]:
    return Counter(merge.outcome for merge in merges)
