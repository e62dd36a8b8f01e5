import pytest
from django.db import IntegrityError, transaction

from curatorium.catalog.models import Collection, Image, Object, Source
from curatorium.core import bulk

AWKWARD = ["", "\\N", "\\.", "tab\tline\nreturn\r", "100% 'sure' \"?\" %s", "北斎 🎨", "NULL"]


def test_instances_come_back_as_they_went_in(db):
    collection = Collection.objects.create(name="Museum")
    objects = [
        Object(collection=collection, external_id=text, knowledge_labels=[text], withheld=True, year_begin=-5)
        for text in AWKWARD
    ]
    bulk.insert(objects)
    stored = Object.objects.order_by("pk")
    assert [
        (o.pk, o.external_id, o.knowledge_labels, o.withheld, o.year_begin, o.year_end) for o in stored
    ] == [(obj.pk, text, [text], True, -5, None) for obj, text in zip(objects, AWKWARD, strict=True)]


def test_other_columns_get_their_defaults_and_the_time(db):
    bulk.insert_values(Source, ["kind"], [("import",)])
    bulk.insert([Source(kind="person")])
    first, second = Source.objects.order_by("pk")
    assert (first.name, first.user) == ("", None)
    assert first.created <= second.created <= Source.objects.create().created


def test_bytes_survive(db):
    numbers = dict.fromkeys(["width", "height", "band_0", "band_1", "band_2"], 1)
    bulk.insert([Image(sha256="a", colours=b"\x00\\\xff", **numbers)])
    assert bytes(Image.objects.get().colours) == b"\x00\\\xff"


def test_reserved_ids_are_never_given_again(db):
    reserved = list(bulk.reserve_ids(Source, 3))
    later = Source.objects.create().pk
    assert [*reserved, later, *bulk.reserve_ids(Source, 1)] == list(range(reserved[0], reserved[0] + 5))


def test_a_clash_inserts_nothing(db):
    with pytest.raises(IntegrityError), transaction.atomic():
        bulk.insert_values(Collection, ["name"], [("One",), ("Two",), ("One",)])
    assert not Collection.objects.exists()
