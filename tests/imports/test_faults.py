"""The faults that users of such tools meet, from the command through the database to the export."""

import io
import json
import re

import pytest
from PIL import Image

from curatorium.catalog.models import Claim, Collection, Object
from curatorium.core.pictures import open_picture
from tests.imports.readers.test_published_files import ENTITIES, EXPECTED, NOT_RECORDS
from tests.support.making import command, values
from tests.support.needs import shared_data

pytestmark = pytest.mark.every_case


@pytest.fixture
def exported(tmp_path):
    def export():
        out = tmp_path / "out" / "objects.jsonl"
        out.parent.mkdir(exist_ok=True)
        assert command("export", "--collection", "Museum", "--format", "jsonl", "--out", out).status == 0
        return {line["external_id"]: line for line in map(json.loads, out.read_bytes().splitlines())}

    return export


def counts(result):
    return tuple(result.json[name] for name in ("created", "updated", "unchanged", "rejected"))


def test_ids_and_makers_stay_as_typed(bring, exported):
    assert counts(bring("id,creator\n1990.10,NA\n1990.1,None\n007,null\n7,N/A\n")) == (4, 0, 0, 0)
    makers = {name: line["fields"]["creator"] for name, line in exported().items()}
    assert makers == {"1990.10": ["NA"], "1990.1": ["None"], "007": ["null"], "7": ["N/A"]}


def test_importing_twice_duplicates_nothing(bring):
    table = "id,title,note\n1,Bowl,a\n2,Jar,b\n3,Cup,c\n"
    bring(table)
    assert counts(bring(table)) == (0, 0, 3, 0)
    assert (Claim.objects.count(), {obj.version for obj in Object.objects.all()}) == (3, {1})
    assert counts(bring("id,title,note\n1,Dish,a\n2,Jar,z\n3,Cup,c\n4,Lid,d\n")) == (1, 2, 1, 0)
    assert values("1", "title") == ["Dish"]
    assert Object.objects.get(external_id="2").source_record["note"] == "z"


def test_windows_1252_and_ragged_rows(bring, exported):
    result = bring(
        "id;title;creator\r\n1;Œuvre – €5;Dürer\r\n2;a;b;c\r\n3;x\r\n4;Café;Érard\r\n".encode("cp1252"),
        "--encoding",
        "windows-1252",
    )
    assert (result.status, counts(result)) == (1, (2, 0, 0, 2))
    assert [text[:6] for text in result.json["warnings"] if "where the header has" in text] == [
        "line 3",
        "line 4",
    ]
    assert [line["fields"]["title"] for line in exported().values()] == [["Œuvre – €5"], ["Café"]]


@pytest.mark.parametrize("in_memory", [0, 1, 100])
def test_a_repeated_id_is_rejected_and_names_the_first(bring, monkeypatch, in_memory):
    monkeypatch.setattr("curatorium.imports.material.IDS_IN_MEMORY", in_memory)
    result = bring("id,title\n1,Bowl\n1,Jar\n")
    assert result.json["warnings"] == ["line 3: The id “1” was used at line 2."]
    assert values("1", "title") == ["Bowl"]


def test_nul_and_lone_surrogates_are_cleaned_and_named(bring, exported, client, curator):
    lines = (
        r'{"id": "1", "title": "a\u0000b", "n\u0000": {"x": "\udc00"}}',
        r'{"id": "2", "title": "c\ud800"}',
    )
    for result in [bring("\n".join([*lines, r'{"title": "\ud800\u0000"}']), suffix="jsonl") for _ in "12"]:
        assert {text[:6] for text in result.json["warnings"]} == {"line 1", "line 2", "line 3"}
    bring(b"id,title\n3,e\x00f\n4,long enough to be no UTF-16\n")
    assert [line["fields"]["title"] for line in exported().values()][:3] == [["a�b"], ["c�"], ["e�f"]]
    client.force_login(curator)
    assert "a�b" in client.get(f"/objects/{Object.objects.get(external_id='1').pk}/").text
    assert "��" in client.get(f"/imports/{result.json['import']}/rejected/").getvalue().decode()


def test_a_year_stays_a_year(bring, exported):
    bring("id,date\n1,1889\n2,500 BCE\n")
    assert [line["fields"]["period"] for line in exported().values()] == [["1889"], ["500 BCE"]]
    assert list(Object.objects.order_by("pk").values_list("year_begin", "year_end")) == [
        (1889, 1889),
        (-500, -500),
    ]


def scan(kind, path):
    """Upright, it is 120 by 80 and light grey, with a dark corner at the top left."""
    upright = Image.new("L", (120, 80), 200)
    upright.paste(60, (0, 0, 40, 40))
    if kind.startswith("16-bit"):
        upright.convert("I").point(lambda tone: tone * 257).convert("I;16").save(path)
    elif kind.startswith("cmyk"):
        upright.convert("RGB").convert("CMYK").save(path)
    elif kind.startswith("rotated"):
        exif = Image.Exif()
        exif[274] = 6
        upright.convert("RGB").transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    else:
        upright.convert("RGB").save(path)


def test_pages_the_model_and_the_export_see_the_same_upright_picture(
    bring, exported, tmp_path, client, curator, engine
):
    names = ["plain.tif", "16-bit.tif", "16-bit.png", "cmyk.jpg", "cmyk.tif", "rotated.jpg", "rotated.tif"]
    for name in names:
        scan(name, tmp_path / name)
    assert bring("id,image\n" + "".join(f"{name},{name}\n" for name in names)).json["warnings"] == []
    client.force_login(curator)
    seen = [
        Image.open(io.BytesIO(client.get(f"/images/{obj.cover_id}/{size}.jpg").getvalue()))
        for obj in Object.objects.all()
        for size in ("thumb", "large")
    ]
    copies = [line["images"][0] for line in exported().values()]
    assert {(copy["width"], copy["height"]) for copy in copies} == {(120, 80)}
    seen += [Image.open(tmp_path / "out" / copy["path"]) for copy in copies]
    assert command("propose", "--collection", "Museum", "--memory", "off").status == 0
    seen += [open_picture(path).pixels for path in {request.image for request in engine.requests}]
    assert len(seen) == 4 * len(names)
    for picture in seen:
        assert (picture.mode, picture.size, picture.getexif().get(274, 1)) == ("RGB", (120, 80), 1)
        assert [*picture.getpixel((9, 9)), *picture.getpixel((110, 9))] == pytest.approx(
            [60] * 3 + [200] * 3, abs=6
        )


def test_a_missing_or_broken_image_is_reported_and_its_record_goes_in(bring, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8 no picture")
    result = bring("id,image\n1,gone.jpg\n2,broken.jpg\n")
    assert (result.status, counts(result)) == (0, (2, 0, 0, 0))
    missing, broken = result.json["warnings"]
    assert "“gone.jpg” was not found" in missing and "“broken.jpg” was left out" in broken


@pytest.mark.parametrize("name", [*EXPECTED, *ENTITIES])
def test_a_published_file_arrives_in_the_catalogue(db, name):
    result = command("import", shared_data(f"formats/{name}"), "--collection", "Museum")
    if name in ENTITIES:
        assert Object.objects.get().title == ENTITIES[name][0]
        return
    total, external_id, row = EXPECTED[name]
    assert (result.status, counts(result)) == (0, (int(total), 0, 0, 0))
    stored = [" + ".join(values(external_id, f)) for f in ("title", "creator", "period", "origin", "culture")]
    expected = [cell.strip() for cell in row.split("|")]
    assert [" ".join(cell.split()) for cell in stored] == expected


@pytest.mark.parametrize("name", NOT_RECORDS)
def test_other_published_files_are_refused_for_what_they_are(db, name):
    result = command("import", shared_data(f"formats/{name}"), "--collection", "Museum")
    assert (result.status, Collection.objects.exists()) == (2, False)
    assert re.search(NOT_RECORDS[name], result.json["error"])


def test_no_published_file_is_overlooked():
    root = shared_data("formats")
    assert {path.relative_to(root).as_posix() for path in root.glob("*/*")} == {
        *EXPECTED,
        *ENTITIES,
        *NOT_RECORDS,
    }
