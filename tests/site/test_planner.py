from django.db import connection

from curatorium.site.apps import expect_quick_reads


def test_the_planner_is_told_of_quick_reads_unless_someone_has_chosen(db):
    expect_quick_reads(connection)
    if connection.vendor != "postgresql":
        assert connection.is_usable()
        return
    ask = connection.connection.execute
    [(cost, source)] = ask("SELECT setting, source FROM pg_settings WHERE name = 'random_page_cost'")
    assert source != "default" and (cost == "1.1" or source != "session")
    ask("SET LOCAL random_page_cost = 3")
    expect_quick_reads(connection)
    assert ask("SHOW random_page_cost").fetchone() == ("3",)
