"""A trigram index over Object.search_text. It changes how fast a search is, and never what it finds."""

import logging
import sqlite3
from typing import Any

from django.db import DatabaseError, connection, transaction

SQLITE_HAS_TRIGRAMS = sqlite3.sqlite_version_info >= (3, 34)
log = logging.getLogger(__name__)

BLOCK = "ARRAY[{} >> 17]"  # see queries.py. An array, since GIN takes no plain number without an extension.
_POSTGRES_INDEXES = (
    f"search_index ON catalog_object USING gin (search_text gin_trgm_ops, ({BLOCK.format('id')}))",
    f"search_blocks ON catalog_object (({BLOCK.format('id')}), id)",
)
_ADD = "INSERT INTO search_index (rowid, search_text) VALUES (new.id, new.search_text);"
_REMOVE = (
    "INSERT INTO search_index (search_index, rowid, search_text) VALUES ('delete', old.id, old.search_text);"
)
_TRIGGERS = {
    "search_added": f"AFTER INSERT ON catalog_object BEGIN {_ADD} END",
    "search_removed": f"AFTER DELETE ON catalog_object BEGIN {_REMOVE} END",
    "search_changed": "AFTER UPDATE OF search_text ON catalog_object "
    f"WHEN old.search_text != new.search_text BEGIN {_REMOVE} {_ADD} END",
}


def ensure_index(**_: Any) -> None:
    """Runs after every migration, since one that rebuilds a SQLite table drops its triggers silently."""
    if "catalog_object" not in connection.introspection.table_names():
        return
    if connection.vendor == "postgresql":
        _ensure_postgres()
    elif SQLITE_HAS_TRIGRAMS:
        _ensure_sqlite()


def _ensure_postgres() -> None:
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            for index in _POSTGRES_INDEXES:
                cursor.execute(f"CREATE INDEX IF NOT EXISTS {index}")
            # With the usual 100 samples, a word that one object in a hundred holds is taken for a rare one.
            cursor.execute("ALTER TABLE catalog_object ALTER search_text SET STATISTICS 1000")
    except DatabaseError as error:
        log.warning("Search will work without an index, until pg_trgm can be installed: %s", error)


@transaction.atomic
def _ensure_sqlite() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        if _TRIGGERS.keys() <= {name for (name,) in cursor.fetchall()}:
            return
        cursor.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS search_index USING fts5(search_text, content=catalog_object, "
            "content_rowid=id, tokenize='trigram case_sensitive 1', columnsize=0)"
        )
        for name, trigger in _TRIGGERS.items():
            cursor.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {trigger}")
        cursor.execute("INSERT INTO search_index (search_index) VALUES ('rebuild')")
