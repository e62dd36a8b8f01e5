"""Counting pairs in buckets, and moving them. All of it runs inside `locked`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import Min

from curatorium.catalog.models import Collection
from curatorium.catalog.vqa.models import WAITING, Bucket, EntityCount, Pair, Status
from curatorium.core.batches import batches

Key = tuple[str, str, str, str, str, int]
_KEY = ("country", "language", "kind", "property", "status", "priority")
_CHANGING = ("bucket", "status", "flags", "version")


@contextmanager
def locked(collection_id: int) -> Iterator[None]:
    """A transaction in which nobody else changes this collection's pairs. Read them inside it."""
    with transaction.atomic():
        list(Collection.objects.filter(pk=collection_id).select_for_update(no_key=True).values_list("pk"))
        yield


def waiting_status(flags: int) -> str:
    return Status.FLAGGED.value if flags else Status.UNREVIEWED.value


def key_of(pair: Pair, country: str) -> Key:
    return (country, pair.language, pair.kind, pair.property, pair.status, pair.priority)


def resize(collection_id: int, changes: Mapping[Key, int]) -> dict[Key, int]:
    """Add to these buckets' sizes, making those that are new. Returns their ids."""
    rows = _add(Bucket, _KEY, collection_id, [(*key, change) for key, change in changes.items()])
    return {row[1:]: row[0] for row in rows}


def count_entities(collection_id: int, changes: Mapping[str, int]) -> None:
    _add(EntityCount, ("country",), collection_id, list(changes.items()))


@contextmanager
def recounting(collection_id: int, object_ids: Sequence[int]) -> Iterator[None]:
    """Around a change that may move or remove the first pairs of these objects."""

    def countries() -> Counter[str]:
        firsts = Pair.objects.filter(object__in=object_ids).values("object").annotate(first=Min("pk"))
        pairs = Pair.objects.filter(pk__in=[row["first"] for row in firsts])
        return Counter(pairs.values_list("bucket__country", flat=True))

    before = countries()
    yield
    (changes := countries()).subtract(before)
    count_entities(collection_id, {country: change for country, change in changes.items() if change})


def remove(collection_id: int, pairs: Iterable[Pair]) -> None:
    """Stop counting pairs that are about to go. Each needs its `bucket` loaded."""
    leaving = Counter(key_of(pair, pair.bucket.country) for pair in pairs)
    resize(collection_id, {key: -count for key, count in leaving.items()})


def _add(model: Any, key: Sequence[str], collection_id: int, rows: list[tuple[Any, ...]]) -> list[Any]:
    if not rows:
        return []
    table, columns = model._meta.db_table, ", ".join(key)
    given = json_table(
        {name: "integer" if name in ("priority", "size") else "text" for name in (*key, "size")}
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (collection_id, {columns}, size) SELECT %s, {columns}, size FROM {given} "
            f"WHERE true ON CONFLICT (collection_id, {columns}) "
            f"DO UPDATE SET size = {table}.size + excluded.size RETURNING id, {columns}",
            [collection_id, json.dumps(rows)],
        )
        return cursor.fetchall()


def json_table(types: Mapping[str, str]) -> str:
    """SQL for a table called `given`, with these columns, whose rows are the lists in one JSON parameter."""
    if connection.vendor == "postgresql":
        cell, rows = "value ->> {}", "jsonb_array_elements(%s::jsonb)"
    else:
        cell, rows = "json_extract(value, '$[{}]')", "json_each(%s)"
    columns = (f"CAST({cell.format(at)} AS {types[name]}) AS {name}" for at, name in enumerate(types))
    return f"(SELECT {', '.join(columns)} FROM {rows}) AS given"


def move(pairs: Sequence[Pair], country: str | None = None) -> None:
    """Save the status and flags of some pairs of one collection. Each needs its `bucket` loaded."""
    if not pairs:
        return
    changes: Counter[Key] = Counter()
    keys = []
    for pair in pairs:
        if pair.status in WAITING:
            pair.status = waiting_status(pair.flags)
        changes[tuple(getattr(pair.bucket, name) for name in _KEY)] -= 1
        keys.append(key_of(pair, pair.bucket.country if country is None else country))
    changes.update(keys)
    buckets = Bucket.objects.in_bulk(resize(pairs[0].bucket.collection_id, changes).values())
    by_key = {tuple(getattr(bucket, name) for name in _KEY): bucket for bucket in buckets.values()}
    for pair, key in zip(pairs, keys, strict=True):
        pair.bucket = by_key[key]
    for batch in batches(pairs, 200):
        Pair.objects.bulk_update(batch, _CHANGING)
