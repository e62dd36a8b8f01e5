"""Writing a few rows without the ORM, which takes longer over each statement than the database does."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Field, Model

from curatorium.core.batches import batches
from curatorium.core.bulk import analyse
from curatorium.core.prepared import as_array, is_among, run

Row = TypeVar("Row", bound=Model)
_ROWS_AT_ONCE = 8  # each count is a statement of its own for the database to keep
# A plan that was kept for an empty table compares every row with every other, and autovacuum may come late.
_IDS_TO_PLAN_AGAIN_AT = {4**power for power in range(2, 7)}


def insert(*instances: Row, unless_there: bool = False) -> list[Row]:
    """As `bulk_create`. With `unless_there`, one that clashes with a unique key is left without an id."""
    database = connections[DEFAULT_DB_ALIAS]
    for some in batches(instances, 1 if unless_there else _ROWS_AT_ONCE):
        sql, fields = _insertion(type(some[0]), len(some), unless_there)
        values = [f.get_db_prep_save(f.pre_save(one, add=True), database) for one in some for f in fields]
        # Ids rise from row to row, but SQLite may return them in any order.
        for instance, (pk,) in zip(some, sorted(run(sql, values)), strict=not unless_there):
            instance.pk, instance._state.adding, instance._state.db = pk, False, DEFAULT_DB_ALIAS
    if any(one.pk in _IDS_TO_PLAN_AGAIN_AT for one in instances):
        transaction.on_commit(lambda: analyse(type(instances[0]), "id"), robust=True)
    return list(instances)


@cache
def _insertion(model: type[Model], count: int, unless_there: bool) -> tuple[str, Sequence[Field]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(_column(model, field.name) for field in fields)
    rows = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    clash = " ON CONFLICT DO NOTHING" if unless_there else ""
    return f"INSERT INTO {_table(model)} ({columns}) VALUES {rows}{clash} RETURNING id", fields


def save(instance: Model, *names: str) -> None:
    """As `save(update_fields=names)`."""
    model = type(instance)
    update(
        model, [instance.pk], **{name: _field(model, name).pre_save(instance, add=False) for name in names}
    )


def update(model: type[Model], ids: Collection[int], **values: Any) -> None:
    """Set plain values. A foreign key is given as its id."""
    if ids:
        _change(model, ids, values, "{0} = %s")


def add(model: type[Model], pk: int, **steps: int) -> None:
    _change(model, [pk], steps, "{0} = {0} + %s")


def _change(model: type[Model], ids: Collection[int], values: dict[str, Any], setting: str) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    stored = [_field(model, name).get_db_prep_save(value, database) for name, value in values.items()]
    run(_changing(model, setting, *values), [*stored, as_array(ids)])


@cache
def _changing(model: type[Model], setting: str, *names: str) -> str:
    settings = ", ".join(setting.format(_column(model, name)) for name in names)
    return f"UPDATE {_table(model)} SET {settings} WHERE {is_among('id')}"


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


def _column(model: type[Model], name: str) -> str:
    return connection.ops.quote_name(_field(model, name).column)


def _table(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)
