"""One object for each entity, found or made a batch at a time."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Case, F, OuterRef, Q, When

from curatorium.catalog.claims import sort_key, summarise
from curatorium.catalog.fields import ORIGIN, TITLE
from curatorium.catalog.glossaries.occurrences import follow_objects
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.splits import first_group
from curatorium.catalog.vqa import search
from curatorium.catalog.vqa.models import Pair
from curatorium.core import bulk
from curatorium.imports.culturalground.names import ENTITY
from curatorium.imports.models import Entry, Import
from curatorium.terms.places import region_of
from curatorium.terms.text import searchable

_region = lru_cache(maxsize=1024)(region_of)


class Entity(NamedTuple):
    country: str
    label: str = ""
    language: str = ""  # of the label


class Held(NamedTuple):
    pk: int
    has_pairs: bool
    has_images: bool
    wants_title: bool  # it has none, and nobody has edited it
    country: str
    is_placed: bool = False  # its origin was changed or confirmed here, so an image's folder no longer counts
    is_edited: bool = False


def find(collection_id: int, names: Iterable[str]) -> dict[str, Held]:
    # The "+ 0" keeps the planner from reading through a collection that it believes to be empty.
    named = Object.objects.filter(external_id__in=names).alias(held_by=F("collection") + 0)
    # Only a pair that was taken back has a negative `asked`, which the index holds.
    pairs = Pair.objects.filter(object=OuterRef("pk"), asked__gte=0)
    origins = Claim.objects.filter(
        Q(confirmed=True) | Q(current=False), object=OuterRef("pk"), field=ORIGIN.name
    )
    # Not Exists, which PostgreSQL may answer by hashing the whole table.
    found = named.filter(held_by=collection_id).annotate(
        pair=pairs.order_by().values("object")[:1],
        placed=Case(When(version__gt=1, then=origins.order_by().values("object")[:1])),
    )
    columns = ("external_id", "pk", "pair", "cover", "title", "version", "country", "placed")
    return {
        name: Held(
            pk, bool(pair), bool(cover), not title and version == 1, country, bool(placed), version > 1
        )
        for name, pk, pair, cover, title, version, country, placed in found.values_list(*columns)
    }


def ensure(record: Import, entities: Mapping[str, Entity]) -> dict[str, Held]:
    """Call with the collection locked. `has_pairs` tells of the time before this call."""
    held = find(record.collection_id, entities)
    _add_titles(record, {one.pk: entities[name] for name, one in held.items() if one.wants_title})
    names = [name for name in entities if name not in held]
    objects, claims = [], []
    for name, pk in zip(names, bulk.reserve_ids(Object, len(names)), strict=True):
        country, label, language = entities[name]
        held[name] = Held(pk, False, False, False, country)
        url = f"https://www.wikidata.org/wiki/{name}" if ENTITY.fullmatch(name) else ""
        # As `summarise` would set them, without making an instance.
        words = searchable(" ".join(filter(None, (name, label, country))))
        derived = (label, sort_key(label) if label else None, country, _region(country) or "", words)
        objects.append((pk, record.collection_id, name, url, first_group(name), *derived))
        if label:
            claims.append((pk, TITLE.name, label, language, record.source_id))
        if country:
            claims.append((pk, ORIGIN.name, country, "", record.source_id))
    if objects:
        columns = (
            "id collection external_id source_url split_group title title_key country region search_text"
        )
        bulk.insert_values(Object, columns.split(), objects)
        bulk.insert_values(Claim, ["object", "field", "wording", "language", "source"], claims)
        follow_objects([row[0] for row in objects])
        bulk.insert_values(Entry, ["of", "object", "created"], ((record.pk, row[0], True) for row in objects))
    return held


def share(record: Import, object_ids: Iterable[int]) -> None:
    """Note that this import has these objects too, so that they outlast the one that made them."""
    ids = set(object_ids)
    ids -= {
        pk for pk, of in Entry.objects.filter(object__in=ids).values_list("object", "of") if of == record.pk
    }
    Entry.objects.bulk_create(Entry(of=record, object_id=pk) for pk in sorted(ids))


def _add_titles(record: Import, entities: Mapping[int, Entity]) -> None:
    """Only some files carry labels, and they need not be the first to be imported."""
    labelled = {pk: entity for pk, entity in entities.items() if entity.label}
    if not labelled:
        return
    rows = [(pk, TITLE.name, one.label, one.language, record.source_id) for pk, one in labelled.items()]
    bulk.insert_values(Claim, ["object", "field", "wording", "language", "source"], rows)
    follow_objects(list(labelled))
    objects = Object.objects.filter(pk__in=labelled).defer("raw").prefetch_related("claims__source")
    for obj in objects:
        summarise(obj, (claim for claim in obj.claims.all() if claim.current))
        obj.version += 1
    Object.objects.bulk_update(objects, ["title", "title_key", "search_text", "version"], batch_size=200)
    search.reindex(list(labelled))
