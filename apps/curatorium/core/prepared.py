"""Queries that are turned into SQL once. For a few rows, that step costs more than the database's answer."""

import json
from collections.abc import Callable, Collection
from copy import copy
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Field, QuerySet

Row = TypeVar("Row")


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


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Prepared(Generic[Row]):
    """Decorates a function that makes a queryset, whose shape may not depend on the arguments.

    Calling it gives the rows. Arguments go to the database as they are: give stored ids, `storable` text,
    or a collection of either for `Among`.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> tuple[Any, Any, str, Any]:
        rows = self._build(*map(Slot, range(len(signature(self._build).parameters))))
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        return rows, compiler, sql, params

    def __call__(self, *arguments: int | str | Collection[int] | Collection[str]) -> list[Row]:
        given = [one if isinstance(one, int | str) else as_array(one) for one in arguments]
        shared_rows, shared_compiler, sql, params = self._compiled
        filled = tuple(given[one.place] if isinstance(one, Slot) else one for one in params)
        # Django runs it and makes the instances as usual, on copies, since threads share the originals.
        rows, compiler = shared_rows.__class__.__new__(shared_rows.__class__), copy(shared_compiler)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, filled)
        vars(rows).update(vars(shared_rows), _query=copy(shared_rows.query))
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    def first(self, *arguments: int | str) -> Row | None:
        return next(iter(self(*arguments)), None)
