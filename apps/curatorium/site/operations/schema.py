"""Which migrations a database has had, and the tables that they left."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from filelock import FileLock

from curatorium.core.errors import Refused

Migration = tuple[str, str]  # its app and name
_ADVISORY_LOCK = 0x437572


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Also makes the search index, which belongs to no migration."""
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _libraries_apps() -> set[str]:
    """They hold sessions and counts of wrong passwords, and nothing that is worth keeping."""
    return {app.label for app in apps.get_app_configs() if not app.name.startswith("curatorium")}


def applied_migrations() -> list[Migration]:
    applied = MigrationRecorder(connection).applied_migrations()
    return sorted(key for key in applied if key[0] not in _libraries_apps())


def unknown_among(migrations: Collection[Migration]) -> list[str]:
    known = MigrationLoader(None).graph.nodes
    return [".".join(key) for key in migrations if key not in known]


def models_after(migrations: Collection[Migration]) -> list[type[Model]]:
    """The models as they were then, which a later release's code no longer describes."""
    return _models_after(tuple(migrations)) if migrations else []


@lru_cache(maxsize=2)
def _models_after(migrations: tuple[Migration, ...]) -> list[type[Model]]:
    state = MigrationLoader(None).project_state(list(migrations))
    ours = {app for app, _ in migrations}
    models = state.apps.get_models(include_auto_created=True)
    tabled = (one for one in models if one._meta.managed and not one._meta.proxy)
    return sorted((one for one in tabled if one._meta.app_label in ours), key=lambda one: one._meta.db_table)


def start_over_at(migrations: Collection[Migration]) -> None:
    """Drop the site's tables, and make them as those migrations did. Call it inside a transaction."""
    applied = applied_migrations()
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for model in models_after(applied):
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(model._meta.db_table)}{cascade}")
    if applied:
        MigrationRecorder(connection).migration_qs.filter(app__in={app for app, _ in applied}).delete()
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    targets = [*migrations, *(leaf for leaf in graph.leaf_nodes() if leaf[0] in _libraries_apps())]
    # Django's own plan would go backwards from a target that another had brought along.
    steps = dict.fromkeys(key for target in targets for key in graph.forwards_plan(target))
    plan = [(graph.nodes[key], False) for key in steps if key not in executor.loader.applied_migrations]
    executor.migrate(targets, plan)


def migrate_if_needed() -> None:
    with opening_database(), migrating_alone():
        if is_behind():
            migrate()


@contextmanager
def opening_database() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise Refused(f"The database cannot be used: {error}") from error


@contextmanager
def migrating_alone() -> Iterator[None]:
    """May be entered again by its holder."""
    if connection.vendor != "postgresql":
        with FileLock(settings.CURATORIUM_HOME / "migrate.lock", is_singleton=True):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
