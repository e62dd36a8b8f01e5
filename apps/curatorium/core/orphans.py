"""For migrations that begin to check a foreign key, whose rows may point at nothing.

Migrations that have shipped use this, so what it does must not change.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import migrations
from django.db.models import CASCADE, Exists, OuterRef, QuerySet

# Given the models, the missing id and the rows that name it, gives a row for them to name instead.
StandIn = Callable[[Any, int, QuerySet[Any]], Any]


class CheckKey(migrations.AlterField):
    """Orphans first get a stand-in for what they have lost, or else an optional key is emptied.

    Only rows that should have been deleted with their parent are deleted.
    """

    reduces_to_sql = False

    def __init__(self, model_name: str, name: str, field: Any, stand_in: StandIn | None = None) -> None:
        super().__init__(model_name, name, field)
        self.stand_in = stand_in

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        model, connection = from_state.apps.get_model(app_label, self.model_name), schema_editor.connection
        if self._orphans(model).exists():
            from_state.clear_delayed_apps_cache()  # as RunPython does, so that related models are up to date
            self._mend(from_state.apps, from_state.apps.get_model(app_label, self.model_name))
        if connection.vendor == "postgresql":
            connection.check_constraints()  # it alters no table that has checks pending
        with _keeping_last_id(connection, model._meta.db_table):
            super().database_forwards(app_label, schema_editor, from_state, to_state)

    def _orphans(self, model: Any) -> QuerySet[Any]:
        key = self.name
        parents = model._meta.get_field(key).related_model._base_manager.filter(pk=OuterRef(key))
        return model._base_manager.filter(~Exists(parents), **{f"{key}__isnull": False}).order_by()

    def _mend(self, apps: Any, model: Any) -> None:
        key, rows, orphans = self.name, model._base_manager, self._orphans(model)
        field = model._meta.get_field(key)
        if self.stand_in:
            for missing in list(orphans.values_list(key, flat=True).distinct()):
                siblings = rows.filter(**{key: missing})
                siblings.update(**{key: self.stand_in(apps, missing, siblings).pk})
        elif field.null:
            orphans.update(**{key: None})
        else:
            assert field.remote_field.on_delete is CASCADE, f"{field} needs a stand-in."
            orphans.delete()


@contextmanager
def _keeping_last_id(connection: Any, table: str) -> Iterator[None]:
    """SQLite alters a table by copying it, and the copy would give out the ids of deleted rows again."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        counters = cursor.execute("SELECT name, seq FROM sqlite_sequence WHERE name = %s", [table]).fetchall()
        yield
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.executemany("INSERT INTO sqlite_sequence VALUES (%s, %s)", counters)


def unknown_source(apps: Any, missing: int, _: QuerySet[Any]) -> Any:
    """It counts as a model, so that a guess cannot pass as a fact. What a person confirmed stays so."""
    return apps.get_model("catalog.Source").objects.create(
        pk=missing, kind="policy", name="an unknown source"
    )


def unknown_run(apps: Any, missing: int, rows: QuerySet[Any]) -> Any:
    """For proposals or review items."""
    first = rows.earliest("pk")
    run = {"name": f"Recovered run {missing}", "collection_id": first.object.collection_id}
    if getattr(first, "pair_id", None):
        run |= {"task": "vqa", "job": apps.get_model("jobs.Job").objects.create(state="done")}
    return apps.get_model("proposals.Run").objects.create(pk=missing, **run)
