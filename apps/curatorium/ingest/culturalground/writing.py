"""Writing a batch of pairs, less those that the collection holds already."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection

from curatorium.core import bulk
from curatorium.ingest.culturalground import entities
from curatorium.ingest.culturalground.entities import Entity, Held
from curatorium.ingest.culturalground.forms import LONGEST_NAME, Row
from curatorium.ingest.models import Import
from curatorium.vqa import shelving
from curatorium.vqa.flags import Flag, priority_of
from curatorium.vqa.models import NamedImage, Pair

_DUPLICATE = Flag.DUPLICATE.value
_COLUMNS = [
    "shelf",
    "object",
    "source",
    "image",
    "image_name",
    "language",
    "kind",
    "property",
    "question",
    "options",
    "answer",
    "turns",
    "status",
    "flags",
    "asked",
    "digest",
    "published",
]


def write_rows(record: Import, rows: Sequence[Row]) -> int:
    """Call with the collection locked. Returns how many pairs were new."""
    held = entities.ensure(record, _entities_in(rows))
    known = known_pairs(held, rows)
    questions = {key[:2] for key in known}
    pictured = [one.pk for one in held.values() if one.has_images]
    named = NamedImage.objects.filter(object__in=pictured).values_list("object", "name", "image")
    images = {(obj, name): image for obj, name, image in named}
    keys: list[shelving.Key] = []
    values: list[tuple[Any, ...]] = []
    source = record.source_id
    for entity, country, language, kind, property, name, _, wording, asked, digest, flags, published in rows:
        pk, _, _, _, its_country = held[entity]
        if (pk, asked) not in questions:
            questions.add((pk, asked))
        elif (pk, asked, digest) in known:
            continue
        else:
            flags |= _DUPLICATE
        known.add((pk, asked, digest))
        status = "flagged" if flags else "unreviewed"
        keys.append((country or its_country, language, kind, property, status, priority_of(flags)))
        question, answer, options, turns = wording
        values.append(
            (pk, source, images.get((pk, name)), name, language, kind, property, question, options or None,
             answer, turns or None, status, flags, asked, digest, published)
        )  # fmt: skip
    if values:
        shelves = shelving.resize(record.collection_id, Counter(keys))
        bulk.insert_values(
            Pair, _COLUMNS, ((shelves[key], *row) for key, row in zip(keys, values, strict=True))
        )
        first = Counter(one.country for one in held.values() if not one.has_pairs)
        shelving.count_entities(record.collection_id, first)
    return len(values)


def _entities_in(rows: Iterable[Row]) -> dict[str, Entity]:
    """An English label is preferred, since the pages are in English."""
    found: dict[str, Entity] = {}
    for row in rows:
        label = row.published and row.published.get("label")
        known = found.get(row.entity)
        if isinstance(label, str) and (
            not known or not known.label or row.language == "en" != known.language
        ):
            country = (known and known.country) or row.country
            found[row.entity] = Entity(country, label.strip()[:LONGEST_NAME], row.language)
        elif known is None:
            found[row.entity] = Entity(row.country)
        elif not known.country:
            found[row.entity] = known._replace(country=row.country)
    return found


def known_pairs(held: Mapping[str, Held], rows: Iterable[Row]) -> set[tuple[int, int, int]]:
    """The stored pairs that ask what one of these rows asks, each as its object and two hashes."""
    wanted = {(one.pk, row.asked) for row in rows if (one := held.get(row.entity)) and one.has_pairs}
    if not wanted:
        return set()
    given, pairs = shelving.json_table({"entity": "bigint", "hash": "integer"}), Pair._meta.db_table
    same = "object_id = entity AND asked = hash"
    # Both spellings keep the planner from scanning the whole table for each batch.
    if connection.vendor == "postgresql":
        tables = f"{given}, LATERAL (SELECT digest FROM {pairs} WHERE {same} OFFSET 0) AS stored"
    else:
        tables = f"{given} CROSS JOIN {pairs} WHERE {same}"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT entity, hash, digest FROM {tables}", [json.dumps(sorted(wanted))])
        return set(cursor.fetchall())
