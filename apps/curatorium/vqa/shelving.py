"""Putting pairs on their shelves, and moving them. All of it runs inside `locked`."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

from curatorium.catalog.models import Collection
from curatorium.core.batches import batches
from curatorium.vqa.models import WAITING, EntityCount, Pair, Shelf, Status

Key = tuple[str, str, str, str, str, int]
_KEY = ("country", "language", "kind", "property", "status", "priority")
_CHANGING = ("shelf", "status", "flags", "version")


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
    """Add to these shelves' sizes, making those that are new. Returns their ids."""
    rows = _add(Shelf, _KEY, collection_id, [(*key, change) for key, change in changes.items()])
    return {row[1:]: row[0] for row in rows}


def count_entities(collection_id: int, changes: Mapping[str, int]) -> None:
    _add(EntityCount, ("country",), collection_id, list(changes.items()))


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


def reshelve(pairs: Sequence[Pair]) -> None:
    """Save the status and flags of some pairs of one collection. Each needs its `shelf` loaded."""
    if not pairs:
        return
    changes: Counter[Key] = Counter()
    for pair in pairs:
        if pair.status in WAITING:
            pair.status = waiting_status(pair.flags)
        changes[tuple(getattr(pair.shelf, name) for name in _KEY)] -= 1
        changes[key_of(pair, pair.shelf.country)] += 1
    shelves = Shelf.objects.in_bulk(resize(pairs[0].shelf.collection_id, changes).values())
    by_key = {tuple(getattr(shelf, name) for name in _KEY): shelf for shelf in shelves.values()}
    for pair in pairs:
        pair.shelf = by_key[key_of(pair, pair.shelf.country)]
    for batch in batches(pairs, 200):
        Pair.objects.bulk_update(batch, _CHANGING)
