import pytest

from curatorium.catalog.actions import withhold
from curatorium.catalog.models import Object
from curatorium.core.errors import Refused
from curatorium.datasets.actions import select, write_export
from tests.support.making import command, make_collection, picture, scratch, write_table
from tests.support.snapshots import files_in, frozen, written


@pytest.mark.parametrize("first, second", [("jsonl", "jsonl"), ("llava", "llava"), ("llava", "parquet")])
def test_a_withheld_object_leaves_the_place_of_an_earlier_export(museum, curator, first, second):
    source, jar = ("--collection", "Museum", "--include-imported"), Object.objects.get(title="Moon jar")
    out = written(first, *source)
    (own := next(out.parent.rglob(f"{jar.cover.sha256}.jpg")).with_name("mine.jpg")).write_text("mine")
    withhold(curator, jar, "Asked")
    assert command("export", *source, "--format", second, "--out", out).status == 0
    left = files_in(out.parent)
    assert [
        name for name, content in left.items() if jar.cover.sha256 in name or b"Moon jar" in content
    ] == []
    assert own.exists() and (second == "parquet" or sum(name.endswith(".jpg") for name in left) > 1)


def test_an_object_withheld_during_an_export_is_not_written(museum, monkeypatch):
    monkeypatch.setattr(
        "curatorium.datasets.actions.withheld_objects", lambda: list(Object.objects.all()[:1])
    )
    with pytest.raises(Refused, match="export again"):
        write_export(
            select(museum, "jsonl", None, False), "jsonl", (folder := scratch()) / "a", lambda _: None
        )
    assert files_in(folder) == {}


def test_a_snapshot_gives_out_no_withheld_photograph_that_its_object_has_lost(museum, curator):
    snapshot, jar = frozen("source"), Object.objects.get(title="Moon jar")
    picture("new").save((folder := scratch()) / "new.jpg")
    table = write_table([{"id": "1990.1", "title": "Moon jar", "image": "new.jpg"}], folder)
    assert command("import", table, "--collection", "Museum").status == 0
    withhold(curator, make_collection([{"id": "1990.1"}], "Other").holdings.get(), "Asked")
    images = [
        name for name in files_in(written("llava", "--snapshot", snapshot.name)) if name.endswith(".jpg")
    ]
    assert images == [f"images/{Object.objects.get(title='Melencolia I').cover.sha256}.jpg"]
    assert jar.cover.sha256 not in images[0]


def test_the_page_keeps_its_choices(museum, admin, client):
    make_collection([{"id": "a", "title": "Drum"}], "Zither & co")
    client.force_login(admin)
    chosen = {"collection": "Zither & co", "format": "csv", "imported": "on", "within": "q=drum"}
    page = client.post("/exports/", chosen, follow=True).text
    for kept in ('co" selected', '"csv" checked', '"imported" checked', 'name="within" value="q=drum"'):
        assert kept in page
    assert page.count(" checked") == 2
