"""Queries that are turned into SQL once. For a few rows, that step costs more than the database's answer."""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Field, QuerySet

Row = TypeVar("Row")
Argument = int | str | datetime | Collection[int] | Collection[str]
_LONG = 1000  # characters in an argument: a long list deserves a plan of its own
_MOST_KEPT = 200


class Slot(Expression):
    """Stands for an argument of a prepared query."""

    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def as_array(values: Collection[int] | Collection[str]) -> str:
    """The parameter for `bulk.Among`. PostgreSQL reads it as an array of the column's type."""
    if connection.vendor != "postgresql":
        return json.dumps(list(values))
    # psycopg would write the same, at ten times the cost.
    return "{" + ",".join([_quoted(one) if isinstance(one, str) else str(one) for one in values]) + "}"


def is_among(column: str) -> str:
    """The condition that takes an `as_array`."""
    test = "= ANY(%s)" if connection.vendor == "postgresql" else "IN (SELECT value FROM json_each(%s))"
    return f"{column} {test}"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Prepared(Generic[Row]):
    """Decorates a function that makes a queryset, whose shape may not depend on the arguments.

    Calling it gives the rows. Arguments go to the database as they are: give stored ids, `storable` text,
    a collection of either for `Among`, or a time.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> tuple[Any, Any, str, Sequence[Any]]:
        rows = self._build(*map(Slot, range(len(signature(self._build).parameters))))
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = _with_constants(*compiler.as_sql())
        columns = [selected[0] for selected in compiler.select[: compiler.col_count]]
        converters = compiler.get_converters(columns)
        compiler.get_converters, compiler.has_composite_fields = lambda _: converters, lambda _: False
        return rows, compiler, sql, params

    def __call__(self, *arguments: Argument) -> list[Row]:
        given = list(map(_as_parameter, arguments))
        shared_rows, shared_compiler, sql, params = self._compiled
        found = run(sql, [given[one.place] if isinstance(one, Slot) else one for one in params])
        if not found:
            return []
        # Django makes the instances as usual, on copies, since threads share the originals.
        rows, compiler = _copy(shared_rows), _copy(shared_compiler)
        compiler.connection, compiler.execute_sql = connections[DEFAULT_DB_ALIAS], lambda *_, **__: [found]
        rows._query = _copy(shared_rows.query)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    def first(self, *arguments: Argument) -> Row | None:
        return next(iter(self(*arguments)), None)


def _as_parameter(argument: Argument) -> Any:
    if isinstance(argument, datetime):
        return connection.ops.adapt_datetimefield_value(argument)
    return argument if isinstance(argument, int | str) else as_array(argument)


def _copy(original: Any) -> Any:
    """`copy.copy` would evaluate a queryset."""
    twin = object.__new__(type(original))
    vars(twin).update(vars(original))
    return twin


def _with_constants(sql: str, params: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Written into the text, since a kept plan for an unknown `state` would use no index on it."""
    if connection.vendor != "postgresql":
        return sql, params
    ops: Any = connection.ops
    written = (
        "%s" if isinstance(one, Slot) else ops.compose_sql("%s", [one]).replace("%", "%%") for one in params
    )
    return sql.replace("%%", "%%%%") % tuple(written), [one for one in params if isinstance(one, Slot)]


def run(sql: str, params: Sequence[Any]) -> list[tuple[Any, ...]]:
    """The statement's rows, if it gives any. PostgreSQL keeps the plan of one that comes often."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    is_long = any(isinstance(one, str) and len(one) > _LONG for one in params)
    if database.vendor != "postgresql" or is_long or database.queries_logged:  # the log needs the whole text
        with database.cursor() as cursor:
            cursor.execute(sql, params)
            return cursor.fetchall() if cursor.description else []
    cursor = _kept_cursor(database, sql)
    cursor.execute(sql, params)
    return [] if cursor.cursor.rownumber is None else cursor.cursor.fetchall()


def _kept_cursor(database: Any, sql: str) -> Any:
    """Django's own cursors never prepare, and a new one would work out the columns' types again."""
    import psycopg  # slow to import, and SQLite does without

    database.close_if_health_check_failed()
    database.ensure_connection()
    kept = vars(database.connection).setdefault("kept_cursors", {})
    if sql not in kept:
        if len(kept) == _MOST_KEPT:
            kept.clear()
        kept[sql] = psycopg.Cursor(database.connection)
    return database._prepare_cursor(kept[sql])
