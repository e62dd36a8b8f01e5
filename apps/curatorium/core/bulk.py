"""Inserting many rows without the ORM's work on each field: COPY on PostgreSQL, executemany on SQLite.

Values go in as they are, so give text that is `storable`. A clash with a unique key raises IntegrityError.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from django.db import connection, transaction
from django.db.models import Field, JSONField, Model

from curatorium.core.message_field import MessageField, MessageJSONField, pack

# By how the name of a field's type ends. Told these, psycopg writes a row in half the time.
_PLAIN_TYPES = {
    "CharField": "text",
    "TextField": "text",
    "IntegerField": "int8",
    "AutoField": "int8",
    "BooleanField": "bool",
    "FloatField": "float8",
}
_CONVERTED_TYPES = {"JSONField": "text", "BinaryField": "bytea", "DateTimeField": "timestamptz"}


def insert(instances: Sequence[Model]) -> None:
    """Like `bulk_create`, ids and all. A foreign key's target must have had its id when it was assigned."""
    if not instances:
        return
    model = type(instances[0])
    columns = [field.attname for field in _fields(model)]
    with transaction.atomic(savepoint=False):
        key = model._meta.pk.attname
        new = [values for values in map(vars, instances) if values[key] is None]
        for values, pk in zip(new, reserve_ids(model, len(new)), strict=True):
            values[key] = pk
        for instance in instances:
            instance._state.adding = False
        for field in filter(_is_clock, _fields(model)):
            for instance in instances:
                field.pre_save(instance, add=True)
        insert_values(model, columns, map(itemgetter(*columns), map(vars, instances)))


def insert_values(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows as tuples, without making instances. Other columns get their default. `rows` may not query."""
    given = [next(f for f in _fields(model) if name in (f.name, f.attname)) for name in columns]
    others = [field for field in _fields(model) if field not in given and not field.primary_key]
    blank = model()
    defaults = next(_completed([[field.pre_save(blank, add=True) for field in others]], others, []))
    names = [str(field.column) for field in given + others]
    types = [_plain_type(one) or _CONVERTED_TYPES.get(one.get_internal_type(), "") for one in given + others]
    insert_rows(model._meta.db_table, names, _completed(rows, given, defaults), types if all(types) else ())


def insert_rows(
    table: str, names: Sequence[str], whole: Iterable[Sequence[Any]], types: Sequence[str] = ()
) -> None:
    """Values as the database takes them."""
    quote = connection.ops.quote_name
    into = f"{quote(table)} ({', '.join(map(quote, names))})"
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            marks = ", ".join(["%s"] * len(names))
            cursor.executemany(f"INSERT INTO {into} VALUES ({marks})", whole)  # type: ignore[arg-type]
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {into} FROM STDIN") as copy:
            if types:
                copy.set_types(types)
            for row in whole:
                copy.write_row(row)


def reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """Ascending ids that no other row has had or will get, for rows that others must point to."""
    if not count:
        return []
    table = model._meta.db_table
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT array_agg(nextval(counter)) FROM CAST(pg_get_serial_sequence(%s, %s) AS regclass) "
                "counter, generate_series(1, %s)",
                [table, model._meta.pk.column, count],
            )
            return sorted(cursor.fetchone()[0])
        cursor.execute("UPDATE sqlite_sequence SET seq = seq + %s WHERE name = %s", [count, table])
        if not cursor.rowcount:
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, count])
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        last = cursor.fetchone()[0]
        return range(last - count + 1, last + 1)


def analyse(model: type[Model], *columns: str) -> None:
    """Tell PostgreSQL's planner that a table has grown. Otherwise it scans as if it were still small."""
    if connection.vendor == "postgresql":
        table, *names = map(connection.ops.quote_name, (model._meta.db_table, *columns))
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table} ({', '.join(names)})")


def _fields(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.concrete_fields if not field.generated]


def _is_clock(field: Field) -> bool:
    return getattr(field, "auto_now_add", False) or getattr(field, "auto_now", False)


def _completed(
    rows: Iterable[Sequence[Any]], fields: list[Field], defaults: list[Any]
) -> Iterator[list[Any]]:
    converters = [(at, convert) for at, field in enumerate(fields) if (convert := _converter(field))]
    for row in rows:
        values = [*row, *defaults]
        for at, convert in converters:
            if values[at] is not None:
                values[at] = convert(values[at])
        yield values


def _as_json(value: Any) -> str:
    return "{}" if value == {} else "[]" if value == [] else json.dumps(value)


def _plain_type(field: Field) -> str | None:
    name = "AutoField" if field.is_relation else field.get_internal_type()
    return next((told for ending, told in _PLAIN_TYPES.items() if name.endswith(ending)), None)


def _converter(field: Field) -> Callable[[Any], Any] | None:
    if isinstance(field, MessageField):
        return pack
    if _plain_type(field):
        return None
    if isinstance(field, MessageJSONField):
        return lambda value: _as_json(field.get_prep_value(value))
    if isinstance(field, JSONField):
        return _as_json
    if field.get_internal_type() == "BinaryField":
        return bytes
    return lambda value: field.get_db_prep_save(value, connection)
