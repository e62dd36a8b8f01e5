from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core.signals import request_started
from django.db.backends.signals import connection_created
from stamina.instrumentation import set_on_retry_hooks

from curatorium.core.turns import show_waiting_writers
from curatorium.terms import extensions


def expect_quick_reads(connection: Any, **_: Any) -> None:
    """PostgreSQL's default suits spinning disks, and has a search read 30,000 objects to spare the index 300.

    A server's own setting stands.
    """
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute(
                "SELECT set_config(name, '1.1', false) FROM pg_settings "
                "WHERE name = 'random_page_cost' AND source = 'default'"
            )


class SiteConfig(AppConfig):
    name = "curatorium.site"

    def ready(self) -> None:
        from curatorium.catalog.queries import reread_fields
        from curatorium.core.jobs.working import chunk_started

        request_started.connect(reread_fields)
        chunk_started.connect(reread_fields)
        extensions.use_folder(settings.CURATORIUM_HOME / "terms")
        connection_created.connect(expect_quick_reads)
        connection_created.connect(show_waiting_writers)
        set_on_retry_hooks([])  # stamina would log each retry's arguments, and those may hold keys
