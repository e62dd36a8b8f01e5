"""Uploading, looking over and confirming, and the rejected rows' way out and back."""

import csv
import io
import json
import os
import zipfile
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from curatorium.catalog.models import Collection, Image, Object
from curatorium.core.storage import stored_path
from curatorium.imports.models import Import, Upload
from curatorium.imports.readers.spreadsheet_guards import guarded, own_cells
from tests.support.making import make_user, picture, values, work_off

TABLE = b"id,title,image,shelf\n1,Jar,photos/a.jpg,B4\n"
picture("a").save(_jpeg := io.BytesIO(), "JPEG")
JPEG = _jpeg.getvalue()


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture
def send(client, curator):
    client.force_login(curator)

    def post(files, **form):
        pieces = [ContentFile(content, "piece") for content in files.values()]
        return client.post("/imports/uploads/", {"piece": pieces, "path": list(files), **form}).json()

    return post


def confirm(client, page, **form):
    reply = client.post(page, {"collection": "Museum", "do": "import", **form})
    work_off()
    return reply


def kept_files():
    return [path for path in stored_path("uploads").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "files",
    [
        {"t.csv": TABLE, "a.jpg": JPEG},
        {"/Export/t.csv": TABLE, "/Export/photos/a.jpg": JPEG, "/Export/README.txt": b"Hello"},
        {"t.csv": TABLE, "photos.zip": zipped({"photos/a.jpg": JPEG, "list.csv": b"id,title\n9,Other\n"})},
        {"all.zip": zipped({"Export/t.csv": TABLE, "Export/photos/a.jpg": JPEG})},
        {"1.jpg": JPEG, "notes.txt": b"Photographed in May", "Thumbs.db": b"\x00"},
        {"1.jpg": JPEG},
    ],
    ids=lambda files: "+".join(files),
)
def test_nothing_is_created_until_confirmed_and_no_file_is_left_after(send, client, files):
    page = send(files, last="yes")["next"]
    [card] = client.get(page).context["preview"].cards
    assert client.get(f"{page}thumbnail/", {"path": card.images[0]})["Content-Type"] == "image/jpeg"
    assert not any(model.objects.exists() for model in (Collection, Import, Object, Image))
    assert confirm(client, page).url == confirm(client, page).url
    assert [(obj.external_id, obj.views.count()) for obj in Object.objects.all()] == [("1", 1)]
    assert (Import.objects.count(), kept_files()) == (1, [])


def test_a_file_comes_in_pieces_and_a_piece_may_come_twice(send, client):
    upload = send({"t.csv": TABLE[:9]})["upload"]
    for _ in range(2):
        send({"t.csv": TABLE[9:]}, upload=upload, offset=9)
    assert [path.read_bytes() for path in kept_files()] == [TABLE]
    assert "went missing" in send({"t.csv": b"x"}, upload=upload, offset=999)["error"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"../t.csv": TABLE}, "not a usable"),
        ({"x" * 300: TABLE}, "too long"),
        ({}, "Choose a file"),
        ({"t.zip": zipped({"t.csv": TABLE})[:40]}, "t.zip: it is damaged"),
    ],
)
def test_bad_uploads_are_explained_and_leave_nothing(send, files, said):
    assert said in send(files, last="yes")["error"]
    assert not (kept_files() or Upload.objects.exists())


def test_an_upload_that_broke_off_cannot_be_confirmed(send, client):
    sent = send({"1.jpg": JPEG}, last="yes")
    send({"t.csv": TABLE[:-9]}, upload=sent["upload"])
    assert "Not all of the files arrived" in confirm(client, sent["next"]).text
    assert not Import.objects.exists()


PHOTOS = zipped({"photos/a.jpg": JPEG})


@pytest.fixture
def mapped(send, client):
    """An upload with its images, for which columns and a collection have been chosen."""
    sent = send({"t.csv": b"Nr,Was,image\n1,Krug,photos/a.jpg\n", "photos.zip": PHOTOS}, last="yes")
    client.post(sent["next"], {"collection": "Museum", "map-id": "Nr", "map-title": "Was"})
    return sent


def assert_it_imports_as_mapped(client, mapped):
    assert client.get(mapped["next"]).context["upload"].collection == "Museum"
    confirm(client, mapped["next"])
    assert (values("1", "title"), Object.objects.get().views.count()) == (["Krug"], 1)


@pytest.mark.parametrize(
    ("files", "form", "said"),
    [
        ({"more.zip": PHOTOS[:-30]}, {}, "more.zip: it is damaged"),
        ({"photos.zip": PHOTOS[:-30]}, {}, "photos.zip: it is damaged"),
        ({"more.zip": b"<html>Not found</html>"}, {}, "more.zip: it is damaged"),
        ({"more.zip": zipped({"../a.jpg": JPEG})}, {}, "outside"),
        ({"t.csv": b"id\n", "../b.jpg": JPEG}, {}, "not a usable"),
        ({"t.csv": b"9,Other\n"}, {"offset": 5}, "went missing"),
    ],
)
def test_a_bad_addition_costs_only_itself(send, client, mapped, files, form, said):
    error = send(files, upload=mapped["upload"], last="yes", **form)["error"]
    assert said in error and "are kept" in error
    assert_it_imports_as_mapped(client, mapped)


def test_files_that_came_with_a_damaged_archive_are_kept(send, client):
    page = send({"t.csv": TABLE, "a.jpg": JPEG, "more.zip": PHOTOS[:-30]}, last="yes")["next"]
    assert "more.zip: it is damaged" in client.get(page).text
    confirm(client, page)
    assert Object.objects.get().views.count() == 1


def test_an_archive_adds_to_its_namesake(send, mapped):
    send({"photos.zip": zipped({"photos/b.jpg": JPEG})}, upload=mapped["upload"], last="yes")
    assert {path.name for path in kept_files()} == {"t.csv", "a.jpg", "b.jpg"}


@pytest.mark.parametrize("way_on", ["button", "other files"])
def test_half_a_file_replaces_nothing(send, client, mapped, way_on):
    send({"t.csv": b"Nr,Was,image\n1,Kr"}, upload=mapped["upload"])
    if way_on == "button":
        assert "Go on with the earlier files" in client.get(mapped["next"]).text
        client.post(mapped["next"], {"without": ""})
    else:
        send({"b.jpg": JPEG}, upload=mapped["upload"], first="yes", last="yes")
    assert_it_imports_as_mapped(client, mapped)


def test_an_addition_that_cannot_be_read_with_the_rest_can_be_taken_out(send, client, mapped):
    send({"u.csv": b"Nr,Was,image,Regal\n2,Topf,,B4\n"}, upload=mapped["upload"], last="yes")
    assert "Go on without <bdi>u.csv" in client.get(mapped["next"]).text
    for name in ("u.csv", "u.csv", "..", "photos.zip/photos"):
        client.post(mapped["next"], {"without": name})
    assert_it_imports_as_mapped(client, mapped)


def test_a_file_without_records_cannot_be_confirmed(send, client):
    page = send({"reply.json": b'{"message": "Not found"}'}, last="yes")["next"]
    assert "an error message from an API" in confirm(client, page).text
    client.post(page, {"do": "discard"})
    assert not (kept_files() or Collection.objects.exists())


def test_an_upload_is_its_senders_alone_and_shows_only_its_own_images(send, client):
    page = send({"1.jpg": JPEG}, last="yes")["next"]
    stored_path("other.jpg").write_bytes(JPEG)
    for path in ("../../other.jpg", stored_path("other.jpg"), "", "\x00"):
        assert client.get(f"{page}thumbnail/", {"path": path}).status_code == 404
    client.force_login(make_user("curator"))
    assert {client.get(path).status_code for path in (page, f"{page}thumbnail/?path=1.jpg")} == {404}


def test_a_mapping_is_asked_for_and_remembered_for_the_next_file(send, client):
    table = {"t.csv": b"Fach,Was,Title\n007,Krug,Dr.\n"}
    page = send(table, last="yes")["next"]
    assert "Which column identifies" in confirm(client, page).text
    chosen = {"map-id": "Fach", "map-title": ["Was", ""], "was-title": "Title"}
    assert ">Title</bdi>" in client.get(confirm(client, page, **chosen).url).text
    assert (values("007", "title"), Object.objects.get().source_record["Title"]) == (["Krug"], "Dr.")
    assert client.get(send(table, last="yes")["next"]).context["preview"].mapping == {
        "id": ["Fach"],
        "title": ["Was"],
    }


def test_a_collection_needs_a_name_and_must_be_open_to_the_sender(send, client, curator):
    page = send({"t.csv": TABLE}, last="yes")["next"]
    assert confirm(client, page, collection=" ").status_code == 400
    Collection.objects.create(name="Museum")
    curator.sees_all_collections = False
    curator.save()
    assert (confirm(client, page).status_code, Import.objects.exists()) == (400, False)


def test_abandoned_uploads_are_swept_but_not_those_waiting_for_a_worker(send, client):
    client.post(send({"waiting.csv": TABLE}, last="yes")["next"], {"collection": "Museum", "do": "import"})
    send({"abandoned.csv": TABLE})
    Upload.objects.update(touched=timezone.now() - timedelta(days=30))
    for upload in Upload.objects.all():
        os.utime(upload.folder, (0, 0))
    send({"fresh.csv": TABLE})
    assert {path.name for path in kept_files()} == {"waiting.csv", "fresh.csv"}


def test_pausing_and_resuming(send, client):
    page = client.post(
        send({"t.csv": TABLE}, last="yes")["next"], {"collection": "Museum", "do": "import"}
    ).url
    for do, count in (("pause", 0), ("resume", 1)):
        client.post(f"{page}act/", {"do": do})
        work_off()
        assert Object.objects.count() == count


def test_rejected_rows_run_no_formula_and_import_again_once_mended(bring, client, curator):
    result = bring("id;title;=note\n1;Jar;\n;=1+1;-500\n1990.10;@Bowl; blue;007\n")
    client.force_login(curator)
    download = client.get(f"/imports/{result.json['import']}/rejected/").getvalue().decode("utf-8-sig")
    header, no_id, ragged = csv.reader(io.StringIO(download))
    assert header == ["Why it was rejected", "Where it was", "id", "title", "'=note"]
    assert no_id == ["It has no id.", "line 3", "", "'=1+1", "'-500"]
    assert ragged[1:] == ["line 4", "'1990.10", "'@Bowl", " blue", "'007"]
    unmended = (
        client.get(f"/imports/{bring(download).json['import']}/rejected/").getvalue().decode("utf-8-sig")
    )
    assert [row[2:] for row in csv.reader(io.StringIO(unmended))] == [header[2:], no_id[2:], ragged[2:]]
    no_id[2], ragged[3:5] = "2", ["'@Bowl; blue"]
    csv.writer(mended := io.StringIO()).writerows([header, no_id, ragged])
    assert bring(mended.getvalue()).json["created"] == 2
    assert [obj.source_record for obj in Object.objects.order_by("pk")[1:]] == [
        {"id": "2", "title": "=1+1", "=note": "-500"},
        {"id": "1990.10", "title": "@Bowl; blue", "=note": "007"},
    ]


def test_rejected_json_records_come_back_as_json(bring, tmp_path):
    out = tmp_path / "rejected.jsonl"
    bring('{"id": "1"}\n{"title": "Jar", "size": {"cm": 3}}\n', "--rejected", out, suffix="jsonl")
    record = json.loads(out.read_text())
    assert record["Why it was rejected"] == "It has no id."
    bring(json.dumps(record | {"id": "2"}), suffix="jsonl")
    assert Object.objects.get(external_id="2").source_record == {"id": "2", "title": "Jar", "size": {"cm": 3}}
    assert bring("id\n3\n", "--rejected", out).status == 2


@given(st.text("=+-@'\t\r 01.E/a", max_size=6))
def test_guarding_hides_every_formula_and_loses_nothing(cell):
    assert not guarded(cell).lstrip().startswith(("=", "+", "-", "@"))
    assert own_cells({"cell": guarded(cell)}) == {"cell": cell}


def test_a_chosen_encoding_is_previewed_remembered_and_imported(client, send):
    page = send({"t.csv": b"id,title\n1,\xc8apek\n"}, last="yes")["next"]
    assert "Иapek" in client.post(page, {"encoding": "cp1251"}).text
    assert '"cp1251" selected' in client.get(page).text
    assert confirm(client, page, encoding="nothing").status_code == 400
    confirm(client, page, encoding="cp1250")
    assert Object.objects.get().title == "Čapek"
