"""A table as lines of JSON, alike on both databases: its columns, then its records in their keys' order."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from django.db import DatabaseError, connection, models
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast, Collate
from django.utils.duration import duration_iso_string

from curatorium.core import bulk
from curatorium.core.errors import Refused

Progress = Callable[[int], object]
_PLAIN = (models.IntegerField, models.FloatField, models.BooleanField, models.CharField, TextField)


def _fields(model: type[Model]) -> list[Field]:
    """The key comes first."""
    stored = [one for one in model._meta.local_concrete_fields if not one.generated]
    return sorted(stored, key=lambda one: (not one.primary_key, str(one.column)))


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


_encode = json.JSONEncoder(default=_as_text, ensure_ascii=False, separators=(",", ":")).encode


def lines_of(model: type[Model]) -> Iterator[bytes]:
    """A JSON column is kept as its text, so that a JSON null stays apart from no value."""

    def read(field: Field) -> Any:
        return Cast(field.attname, TextField()) if isinstance(field, models.JSONField) else field.attname

    fields = _fields(model)
    order: Any = "pk"
    if isinstance(model._meta.pk, models.CharField | TextField) and connection.vendor == "postgresql":
        order = Collate("pk", "C")  # as SQLite sorts, whatever the server's locale
    yield _encode([field.column for field in fields]).encode() + b"\n"
    for record in model._base_manager.order_by(order).values_list(*map(read, fields)).iterator(500):
        yield _encode(record).encode() + b"\n"


def load(model: type[Model], lines: Iterator[bytes], progress: Progress) -> None:
    table, fields, last = model._meta.db_table, _fields(model), None
    columns = [str(field.column) for field in fields]
    if json.loads(next(lines)) != columns:
        raise Refused(f"The columns of {table} in this backup are not those that its migrations make.")
    converted = [
        (at, field)
        for at, field in enumerate(fields)
        if not isinstance(getattr(field, "target_field", field), (*_PLAIN, models.JSONField))
    ]

    def rows() -> Iterator[list[Any]]:
        nonlocal last
        for row in map(json.loads, lines):
            last = row[0]
            for at, field in converted:
                if (value := field.to_python(row[at])) is not None:
                    is_binary = isinstance(field, models.BinaryField)
                    row[at] = bytes(value) if is_binary else field.get_db_prep_save(value, connection)
            progress(1)
            yield row

    try:
        bulk.insert_rows(table, columns, rows())
    except DatabaseError as error:
        # PostgreSQL reports late, and names the line itself.
        place = "" if f"COPY {table}" in str(error) else f" at record {last}"
        raise Refused(f"This database cannot take {table}{place}: {' '.join(str(error).split())}") from error


def verify(model: type[Model], lines: Iterable[bytes], progress: Progress) -> int:
    """Reads the table back, and refuses unless it holds exactly those records. Returns how many."""
    fields, count = _fields(model), 0
    pairs = zip_longest(lines, lines_of(model))
    next(pairs)
    for kept, restored in pairs:
        if kept != restored and (fault := _difference(fields, kept, restored)):
            key = json.loads(kept or restored)[0]
            raise Refused(f"Record {key} of {model._meta.db_table} was not restored as it was: {fault}.")
        count += 1
        progress(1)
    return count


def _difference(fields: Sequence[Field], kept: bytes | None, restored: bytes | None) -> str:
    if kept is None or restored is None:
        return "it is missing" if kept else "it is not in the backup"
    for field, one, other in zip(fields, json.loads(kept), json.loads(restored), strict=True):
        is_json = isinstance(field, models.JSONField) and None not in (one, other)
        if (_meaning(one) != _meaning(other)) if is_json else (one != other and str(one) != str(other)):
            return f"its {field.column} differs"
    return ""


def _meaning(text: str) -> Any:
    """PostgreSQL orders the keys of JSON, and writes 1e30 out in full. A tag keeps 1 apart from true."""

    def number(digits: str) -> tuple[str, Decimal]:
        return "number", Decimal(digits)

    return json.loads(text, parse_int=number, parse_float=number)
