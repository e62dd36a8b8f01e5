"""What loading whole tables takes on each database: one transaction, checks put off, and counters set."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import AutoField, Model

Models = Sequence[type[Model]]


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction in which tables may be made. SQLite allows that only with its key checks off."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def lock(models: Models) -> None:
    """Keep other writers out until this transaction ends, as SQLite does by itself."""
    if connection.vendor == "postgresql" and connection.in_atomic_block and models:
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK {tables} IN EXCLUSIVE MODE")


@contextmanager
def checked_afterwards(models: Models) -> Iterator[None]:
    """Triggers would repeat what the records already show, and key checks would queue up for every row."""
    tables, quote = [model._meta.db_table for model in models], connection.ops.quote_name
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint "
                "WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
                [[*map(quote, tables)]],
            )
            keys = [(f"ALTER TABLE {table}", quote(name), rule) for table, name, rule in cursor.fetchall()]
            before = [f"{alter} DROP CONSTRAINT {name}" for alter, name, _ in keys]
            before += [f"ALTER TABLE {quote(table)} DISABLE TRIGGER USER" for table in tables]
            after = [f"{alter} ADD CONSTRAINT {name} {rule}" for alter, name, rule in keys]
            after += [f"ALTER TABLE {quote(table)} ENABLE TRIGGER USER" for table in tables]
            after += [f"ANALYZE {quote(table)}" for table in tables]
        else:
            cursor.execute("SELECT name, sql, tbl_name FROM sqlite_master WHERE type = 'trigger'")
            triggers = [(name, sql) for name, sql, table in cursor.fetchall() if table in tables]
            before, after = (
                [f"DROP TRIGGER {quote(name)}" for name, _ in triggers],
                [*dict(triggers).values()],
            )
        # A migration may have put rows in, which the backup holds too.
        for statement in [*before, *(f"DELETE FROM {quote(table)}" for table in tables)]:
            cursor.execute(statement)
        yield
        for statement in after:
            cursor.execute(statement)
    if connection.vendor != "postgresql":
        connection.check_constraints(tables)


def _counted(models: Models) -> list[tuple[str, str]]:
    keys = [(model._meta.db_table, model._meta.pk) for model in models]
    return [(table, str(key.column)) for table, key in keys if isinstance(key, AutoField)]


def last_ids(models: Models) -> dict[str, int]:
    """The last that each table gave out, which may have been deleted since."""
    found = {}
    with connection.cursor() as cursor:
        for table, column in _counted(models):
            if connection.vendor == "postgresql":
                cursor.execute(
                    "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, column]
                )
            else:
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
            found[table] = cursor.fetchone()[0] or 0
    return found


def count_on_from(models: Models, ids: Mapping[str, int]) -> None:
    """No id is given out twice, since files and other people's scripts are named by them."""
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for table, column in _counted(models):
            cursor.execute(f"SELECT max({quote(column)}) FROM {quote(table)}")
            if not (last := max(cursor.fetchone()[0] or 0, ids.get(table, 0))):
                continue
            if connection.vendor == "postgresql":
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, column, last])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
