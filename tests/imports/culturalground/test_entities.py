from django.db import connection

from curatorium.catalog.models import Collection, Object
from curatorium.core import bulk
from curatorium.imports.culturalground import entities

NAMES = [f"Q{number}" for number in range(2000)]


def filled(name):
    collection = Collection.objects.create(name=name)
    bulk.insert_values(Object, ["collection", "external_id"], [(collection.pk, one) for one in NAMES])
    return collection


def index_entries_read():
    if connection.vendor != "postgresql":
        return 0
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index "
            "WHERE indrelid = 'catalog_object'::regclass"
        )
        return cursor.fetchone()[0]


def test_entities_are_found_without_reading_a_collection_that_the_planner_has_not_met(db):
    filled("Older")
    bulk.analyse(Object, "collection_id", "external_id")
    newer, before = filled("Newer"), index_entries_read()
    found = entities.find(newer.pk, [*NAMES[-50:], "Q-absent"])
    assert index_entries_read() - before < 500
    assert {name: one.pk for name, one in found.items()} == dict(
        newer.holdings.filter(external_id__in=NAMES[-50:]).values_list("external_id", "pk")
    )
