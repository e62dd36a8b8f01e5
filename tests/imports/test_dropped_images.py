import json

import pytest

from curatorium.catalog.models import Object
from tests.support.making import command, picture
from tests.support.snapshots import written


@pytest.fixture(autouse=True)
def pictures(tmp_path):
    for name in ("a", "b"):
        picture(name).save(tmp_path / f"{name}.jpg")


def shown():
    obj = Object.objects.get()
    assert bool(obj.cover_id) == obj.views.exists()
    return [view.name for view in obj.views.all()]


def test_an_emptied_cell_takes_the_image_away_and_says_so(bring):
    bring("id,title,image\n1,Jar,a.jpg\n")
    result = bring("id,title,image\n1,Jar,\n").json
    assert "no longer names an image" in str(result["warnings"]) and shown() == []
    assert json.loads(written("jsonl", name="all.jsonl").read_text())["images"] == []
    command("withdraw", result["import"])
    assert shown() == ["a.jpg"]


@pytest.mark.parametrize("later", ["id,title\n1,Pot\n", "id,title,image\n1,Pot,misspelt.jpg\n"])
def test_a_missing_column_or_file_takes_nothing_away(bring, later):
    bring("id,title,image\n1,Jar,a.jpg\n")
    bring(later)
    assert shown() == ["a.jpg"]


def test_an_image_that_came_apart_from_the_table_stays(bring, tmp_path_factory):
    bring("id,title,image\n1,Jar,\n")
    picture("c").save((folder := tmp_path_factory.mktemp("scans")) / "1.jpg")
    command("import", folder, "--collection", "Museum")
    bring("id,title,image\n1,Pot,\n")
    assert shown() == ["1.jpg"]


def test_an_emptied_address_is_not_fetched(bring):
    bring("id,title,image\n1,Jar,http://images.test/1\n")
    bring("id,title,image\n1,Jar,\n")
    assert not Object.objects.get().web_images.exists()
