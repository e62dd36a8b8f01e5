from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from curatorium.catalog.models import Collection, Object
from curatorium.core.bulk import Among
from curatorium.core.prepared import Prepared

TEXTS = ["", "007", "7", "100% 'sure' \"?\" %s", "北斎 🎨", "NULL", "{a,b}", " a\\", "\\n\n"]


@Prepared
def named(collection_id, external_id):
    objects = Object.objects.filter(external_id=external_id, withheld=False, collection=collection_id)
    return objects.select_related("collection")


@Prepared
def ids_among(external_ids):
    return (
        Object.objects.filter(Among("external_id", external_ids)).order_by("pk").values_list("pk", flat=True)
    )


def make_objects():
    collection = Collection.objects.create(name="Museum")
    return [collection.holdings.create(external_id=text, knowledge_labels=[text]) for text in TEXTS]


def test_each_call_reads_its_own_rows_afresh(db, django_assert_num_queries):
    objects = make_objects()
    for obj in objects:
        with django_assert_num_queries(1):
            [found] = named(obj.collection_id, obj.external_id)
            assert (found, found.knowledge_labels) == (obj, [obj.external_id])
            assert found.collection.created == obj.collection.created
        assert ids_among([obj.external_id, "absent"]) == [obj.pk]
    assert ids_among([]) == []
    Object.objects.update(withheld=True)
    assert named.first(objects[0].collection_id, "") is None


def test_threads_get_their_own_rows_through_their_own_connections(transactional_db):
    objects = make_objects()

    def read(obj):
        try:
            return {named.first(obj.collection_id, obj.external_id) for _ in range(20)}
        finally:
            connection.close()

    with ThreadPoolExecutor(len(objects)) as threads:
        assert list(threads.map(read, objects)) == [{obj} for obj in objects]


@Prepared
def sure_ones(collection_id):
    return Object.objects.filter(collection=collection_id, external_id__startswith="100% 'sure'")


def test_constants_stay_text_however_often_it_runs(db):
    objects = make_objects()
    assert [sure_ones(objects[0].collection_id) for _ in range(12)] == [[objects[3]]] * 12
    assert ids_among([*TEXTS, *map(str, range(1000, 2000))]) == [obj.pk for obj in objects]


def test_it_outlives_its_connection_and_a_rollback(transactional_db):
    obj = make_objects()[1]
    for _ in range(3):
        with transaction.atomic():
            assert {named.first(obj.collection_id, "007") for _ in range(4)} == {obj}
            transaction.set_rollback(True)
        assert named.first(obj.collection_id, "007") == obj
        connection.close()
