"""What PostgreSQL's planner is told on each connection."""

from typing import Any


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
