"""Collections, uploads and imports."""

import io
import zipfile

import pytest
from django.core.files.base import ContentFile

from curatorium.catalog.actions import open_collections
from curatorium.catalog.models import Collection, Object
from curatorium.imports.models import Upload
from tests.support.making import make_user, values, work_off, write_table
from tests.support.pairs import CITY, record, statuses, write_records

TABLE = "Ref,Who,title\nA1,Hokusai,Wave\nA2,Hiroshige,Rain\nA1,Again,Twice\n"


def file(text=TABLE, name="objects.csv"):
    return ContentFile(text, name)


def test_a_collection_is_made_set_renamed_and_deleted(script, curator, admin):
    call = script(curator)
    made = call("POST collections/", 201, name="Prints")
    at = f"collections/{made['id']}/"
    assert "already" in call("POST collections/", 400, name="PRINTS")["detail"]
    assert call(f"PATCH {at}", pair_reviews=2)["pair_reviews"] == 2
    assert "pair_reviews" not in script(make_user("annotator"))(f"GET {at}")
    call(f"PATCH {at}", 403, name="Mine")
    call(f"DELETE {at}?name=Prints", 403)
    call = script(admin)
    call(f"PATCH {at}", 400, name="Half", pair_reviews=9)
    assert "pair_review: There is no such option" in call(f"PATCH {at}", 400, pair_review=1)["detail"]
    assert call(f"GET {at}")["name"] == "Prints"
    assert call(f"PATCH {at}", name="Ukiyo-e")["pair_reviews"] == 2
    call(f"DELETE {at}", 400)
    call(f"DELETE {at}?name=Prints", 400)
    job = call(f"DELETE {at}?name=Ukiyo-e", 202)
    assert call(f"DELETE {at}?name=Ukiyo-e", 202)["id"] == job["id"]
    work_off()
    assert (call(f"GET jobs/{job['id']}/")["state"], call("GET collections/")["results"]) == ("done", [])


def test_a_zip_is_previewed_imported_and_withdrawn(script, curator):
    call, packed = script(curator), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in write_table([{"id": "1", "title": "Jar"}, {"id": "2"}]).parent.iterdir():
            archive.write(path, path.name)
    upload = call("POST uploads/", 201, files=[file(packed.getvalue(), "all.zip")])
    preview = upload["preview"]
    assert (preview["ready"], preview["new"], preview["pictured"]) == (True, 2, 2)
    assert preview["records"][0]["values"]["title"] == ["Jar"] and not Object.objects.exists()
    assert "collection" in call("POST imports/", 400, upload=upload["id"])
    call("POST imports/", 400, upload=upload["id"], collection="Museum", limit=1)
    started = call("POST imports/", 202, upload=upload["id"], collection="Museum")
    at = f"imports/{started['id']}/"
    assert call("POST imports/", 202, upload=upload["id"])["id"] == started["id"]
    call("POST imports/", 409, upload=upload["id"], collection="Other")
    call(f"DELETE uploads/{upload['id']}/", 409)
    assert call(f"POST {at}control/", 202, action="pause")["job"]["state"] == "paused"
    assert call(f"POST jobs/{started['job']['id']}/control/", 202, action="resume")["controls"] == ["pause"]
    work_off()
    assert (call(f"GET {at}")["created"], call("GET collections/")["results"][0]["objects"]) == (2, 2)
    (image,) = call("GET objects/")["results"][0]["images"]
    assert call(f"GET {image['path'][1:]}").startswith(b"\xff\xd8")
    call(f"POST {at}withdraw/", 202)
    work_off()
    assert call(f"GET {at}")["removed"] == 2 and not Object.objects.exists()


def test_a_mapping_is_chosen_and_remembered_and_problems_are_listed(script, curator):
    call = script(curator)
    at = f"uploads/{(upload := call('POST uploads/', 201, files=[file()]))['id']}/"
    assert "Nope" in call(f"PATCH {at}", 400, mapping={"id": ["Nope"]})["detail"]
    mapping = {"id": ["Ref"], "creator": ["Who"]}
    preview = call(f"PATCH {at}", mapping=mapping, collection="Prints")["preview"]
    assert (preview["mapping"]["creator"], preview["rejected"]) == (["Who"], 1)
    script(make_user("admin"))(f"GET {at}", 404)
    at = f"imports/{call('POST imports/', 202, upload=upload['id'])['id']}/"
    work_off()
    assert values("A1", "creator") == ["Hokusai"]
    (problem,) = call(f"GET {at}problems/", kind="rejected")["results"]
    assert problem["place"] == "line 4" and b"Twice" in call(f"GET {at}rejected/")
    assert call("POST uploads/", 201, files=[file()])["preview"]["mapping"]["creator"] == ["Who"]


def test_a_file_comes_in_pieces_and_a_fault_keeps_what_was_complete(script, curator):
    call, text = script(curator), "id,title\n1,Jar\n2,Bowl\n"
    upload = call("POST uploads/", 201, files=[file(text[:12])], complete=False)
    more = f"POST uploads/{upload['id']}/files/"
    call("POST imports/", 400, upload=upload["id"], collection="Museum")
    for _ in range(2):
        call(more, files=[file(text[12:17])], offset=12, complete=False)
    assert call(more, files=[file(text[17:])], offset=17)["preview"]["new"] == 2
    call(more, 400, files=[file()], paths=["../outside.csv"])
    assert call(more, files=[file("x", "notes.txt")])["parts"] == ["notes.txt", "objects.csv"]
    assert call(f"PATCH uploads/{upload['id']}/", without="notes.txt")["preview"]["new"] == 2
    call(f"DELETE uploads/{upload['id']}/", 204)
    call("POST uploads/", 400, files=[file()], paths=["../outside.csv"])
    assert "several" in call("POST uploads/", 400, files=[file() for _ in range(101)])["detail"]
    assert not Upload.objects.exists()


@pytest.mark.any_database
def test_pairs_are_chosen_by_language(script, curator):
    call = script(curator)
    upload = call(
        "POST uploads/", 201, files=[file(write_records([*map(record, CITY)]).read_text(), "p.json")]
    )
    assert len(upload["preview"]["pairs"]) == 4
    call("POST imports/", 202, upload=upload["id"], collection="Ground", languages=["Japanese"])
    work_off()
    assert list(statuses()) == ["ja"]


def test_nothing_is_imported_into_a_closed_or_new_collection(script, museum, curator, admin):
    open_collections(admin, curator, [])
    call = script(curator)
    upload = call("POST uploads/", 201, files=[file("id\n007\n")])["id"]
    assert call(f"PATCH uploads/{upload}/", collection="Museum")["preview"]["known"] == 0
    for name in ("Museum", "New"):
        call("POST imports/", 400, upload=upload, collection=name)
    call("POST collections/", 403, name="New")
    assert Collection.objects.count() == 1 and call("GET jobs/")["results"] == []
