import pytest

from curatorium.catalog.vqa.models import Pair
from curatorium.imports.models import Import
from curatorium.review import undo
from tests.support.making import command, scratch
from tests.support.pairs import (
    assert_buckets_are_true,
    correct_origin,
    exported,
    import_pairs,
    make_pairs,
    record,
    rule,
)

pytestmark = pytest.mark.django_db


def countries():
    assert_buckets_are_true()
    return set(Pair.objects.values_list("bucket__country", flat=True))


def test_pairs_follow_a_corrected_origin_and_its_undo(client, curator):
    make_pairs()
    rule(curator, "en", "accept")
    submission = correct_origin(curator, "Peru")
    import_pairs([record("sw", "Hii ni nini?", "Hekalu")])
    assert countries() == {"Peru"} and exported()[0]["country"] == "Peru"
    client.force_login(curator)
    assert "5 pairs about 1 entity" in client.get("/pairs/?country=Peru").text
    undo.undo(curator, submission)
    assert countries() == {"Japan"}


def test_pairs_follow_an_import_of_records_and_its_withdrawal():
    make_pairs()
    (path := scratch() / "objects.csv").write_text("id,origin\nQ1,Peru\n")
    assert command("import", path, "--collection", "Ground").json["updated"] == 1
    assert countries() == {"Peru"}
    command("withdraw", Import.objects.latest("pk").pk)
    assert countries() == {"Japan"}


def test_an_entity_of_two_countries_keeps_both_until_its_own_changes(curator):
    make_pairs([record(), record(image="china/Q1_other.jpg")])
    correct_origin(curator, "Kyoto, Japan")
    assert countries() == {"Japan", "China"}
    correct_origin(curator, "Peru")
    assert countries() == {"Peru"}
