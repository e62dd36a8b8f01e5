"""What PostgreSQL's planner is told on each connection."""

from typing import Any


def keep_plans(connection: Any, **_: Any) -> None:
    """Prepared queries fetch a few rows by their keys, and planning one takes longer than running it."""
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute("SET plan_cache_mode = force_generic_plan")


def expect_quick_reads(connection: Any, **_: Any) -> None:
    """Its default is for spinning disks, and has a search read 30,000 objects to spare the index 300.

    A server's own setting stands.
    """
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute(
                "SELECT set_config(name, '1.1', false) FROM pg_settings "
                "WHERE name = 'random_page_cost' AND source = 'default'"
            )
