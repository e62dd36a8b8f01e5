import pytest
from django.db import IntegrityError, connection, transaction
from django.forms import model_to_dict

from curatorium.catalog.models import Collection, Object
from curatorium.core import plain_writes
from curatorium.core.bulk import analyse

TEXT = "100% 'sure' %s \\ 北斎"


def test_rows_are_stored_as_the_orm_would_store_them(db):
    [collection] = plain_writes.insert(Collection(name=TEXT))
    assert Collection.objects.get(name=TEXT).created == collection.created
    one, other = plain_writes.insert(
        *(Object(collection=collection, external_id=name, knowledge_labels=[TEXT]) for name in ("007", "7"))
    )
    one.title, one.year_begin, one.source_digests, one.withheld = TEXT, -500, {TEXT: None}, True
    plain_writes.save(one, "title", "year_begin", "source_digests", "withheld", "cover")
    assert list(map(model_to_dict, Object.objects.order_by("pk"))) == [
        model_to_dict(one),
        model_to_dict(other),
    ]

    plain_writes.update(Object, [], title="Nobody's")
    plain_writes.update(Object, [one.pk, other.pk], year_begin=None)
    plain_writes.add(Object, other.pk, version=2)
    stored = Object.objects.order_by("pk").values_list("title", "year_begin", "version")
    assert list(stored) == [(TEXT, None, 1), ("", None, 3)]


def test_a_clash_raises_unless_it_is_expected(db):
    Collection.objects.create(name="Museum")
    with pytest.raises(IntegrityError), transaction.atomic():
        plain_writes.insert(Collection(name="Museum"))
    again, new = plain_writes.insert(Collection(name="Museum"), Collection(name="New"), unless_there=True)
    assert (again.pk, new.pk) == (None, Collection.objects.get(name="New").pk)


def test_each_of_many_rows_gets_its_own_id(db):
    made = plain_writes.insert(*(Collection(name=str(number)) for number in range(19)))
    assert {one.pk: one.name for one in made} == dict(Collection.objects.values_list("pk", "name"))
    assert len({one.pk for one in made}) == 19


def test_the_planner_learns_that_an_empty_table_has_grown(db, django_capture_on_commit_callbacks):
    analyse(Collection, "id")
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("ALTER TABLE catalog_collection ALTER id RESTART")
        with django_capture_on_commit_callbacks(execute=True) as done:
            for number in range(70):
                plain_writes.insert(Collection(name=str(number)))
        assert len(done) == 2
        if connection.vendor == "postgresql":
            cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'catalog_collection'")
            assert cursor.fetchone() == (70,)
