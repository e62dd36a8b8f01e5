"""The database, and whether it and this host can hold every script."""

import sqlite3
import sys
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import Error, connection
from django.utils import timezone

from curatorium.core.translation import Message
from curatorium.site.operations.checkups import Finding, failed, gist, ok, warning
from curatorium.site.operations.schema import applied_migrations, is_behind, unknown_among

MOST_SKEW = timedelta(seconds=5)
_NEW_DATABASE = Message(
    "Run `createdb --template template0 --encoding UTF8 --locale C.UTF-8 NAME`, then "
    "`curatorium backup`, and `curatorium restore` with DATABASE_URL naming the new "
    "database."
)


def _ask(query: str, *values: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        return cursor.fetchone()[0]


def database() -> Iterator[Finding]:
    is_postgres = connection.vendor == "postgresql"
    try:
        migrations, behind = applied_migrations(), is_behind()
    except Error as error:
        mend = (
            Message("Start PostgreSQL, and check the host, name, user and password in DATABASE_URL.")
            if is_postgres
            else Message(
                "Check that this user may write to %(path)s and its folder. If the file is damaged, "
                "restore a backup into a new home.",
                path=connection.settings_dict["NAME"],
            )
        )
        yield failed(Message("It cannot be opened: %(error)s.", error=gist(error)), mend)
        return
    engine = (
        f"PostgreSQL {_ask('SHOW server_version')}" if is_postgres else f"SQLite {sqlite3.sqlite_version}"
    )
    if unknown := unknown_among(migrations):
        yield failed(
            Message("A newer release has changed it (%(migration)s).", migration=unknown[0]),
            Message("Upgrade Curatorium on this host."),
        )
    elif behind:
        yield failed(
            Message("%(engine)s answers, but its tables are not up to date.", engine=engine),
            Message(
                "Run `curatorium migrate`, which says why. The database’s user must be allowed to "
                "make tables."
            ),
        )
    else:
        yield ok(Message("%(engine)s answers, and its tables are up to date.", engine=engine))
        yield from _search_index(is_postgres)
    if is_postgres and (skew := abs(_ask("SELECT clock_timestamp()") - timezone.now())) > MOST_SKEW:
        yield failed(
            Message(
                "This host’s clock is %(seconds)s seconds from the database’s.",
                seconds=round(skew.total_seconds()),
            ),
            Message(
                "Keep every host’s clock by NTP. Otherwise workers take each other’s work, or seem to"
                " be down."
            ),
        )


def _search_index(is_postgres: bool) -> Iterator[Finding]:
    if is_postgres and not _ask("SELECT to_regclass('search_index')"):
        mend = Message(
            "As its owner, run `CREATE EXTENSION pg_trgm` in the database, then `curatorium migrate`."
        )
    elif not is_postgres and not _ask("SELECT count(*) FROM sqlite_master WHERE name = 'search_added'"):
        mend = Message("Run `curatorium migrate`, with a Python whose SQLite is 3.35 or later.")
    else:
        return
    yield warning(Message("Search has no index, so it is slow in a large collection."), mend)


def locale() -> Iterator[Finding]:
    if (names := sys.getfilesystemencoding()) != "utf-8":
        yield failed(
            Message("File names are read as %(encoding)s, not UTF-8.", encoding=names),
            Message("Set LANG=C.UTF-8, or PYTHONUTF8=1."),
        )
    if connection.vendor != "postgresql":
        yield ok(Message("The database keeps text as UTF-8."))
        return
    letters = _ask("SELECT datctype FROM pg_database WHERE datname = current_database()")
    if (encoding := _ask("SHOW server_encoding")) != "UTF8":
        yield failed(
            Message("The database’s encoding is %(encoding)s, not UTF-8.", encoding=encoding), _NEW_DATABASE
        )
    elif letters in ("C", "POSIX"):
        yield warning(
            Message(
                "The database’s locale is %(locale)s, so the search index leaves out Chinese, Arabic "
                "and other scripts, and they are searched slowly.",
                locale=letters,
            ),
            _NEW_DATABASE,
        )
    else:
        yield ok(Message("The database keeps text as UTF-8, in the locale %(locale)s.", locale=letters))
