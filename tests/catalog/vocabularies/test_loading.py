import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curatorium.catalog.models import Claim
from curatorium.catalog.vocabularies import editions
from curatorium.catalog.vocabularies.models import Concept, Key, Vocabulary
from curatorium.catalog.vocabularies.queries import concepts_at, concepts_named
from curatorium.core.storage import stored_path
from tests.support.making import command, work_off

pytestmark = pytest.mark.django_db
PLACES = "id,label,broader\nes,Spain,\nco,Córdoba,es\n"


@pytest.fixture
def add(tmp_path):
    def adding(text, *options, name="Places"):
        (tmp_path / "places.csv").write_text(text)
        return command("vocabulary", "add", name, tmp_path / "places.csv", *options)

    return adding


def upload(text):
    return SimpleUploadedFile("places.csv", text.encode())


def uris(text):
    return [one.uri for one in concepts_named("origin", [text]).get(text, [])]


def test_adding_listing_and_removing_by_command(add, museum):
    assert add(PLACES, "--field", "origin").json["concepts"] == 2
    Claim.objects.filter(field="origin").update(authority=(uri := uris("Córdoba")[0]))
    again = add("id,label\nes,Kingdom of Spain\npe,Peru\n", "--field", "Culture", name="PLACES").json
    assert [again[key] for key in ("edition", "added", "changed", "dropped")] == [2, 1, 1, 1]
    assert uris("Córdoba") == [] and concepts_at([uri])[uri].label == "Córdoba"
    assert [(one["name"], one["fields"]) for one in command("vocabulary", "list").json] == [
        ("Places", ["origin", "culture"])
    ]
    assert command("vocabulary", "remove", "places").status == 0
    assert not any(model.objects.exists() for model in (Vocabulary, Concept, Key))
    assert set(Claim.objects.filter(field="origin").values_list("authority", flat=True)) == {uri}


def test_a_refusal_changes_nothing(add):
    for text, options in [
        ("a,b\n1,2\n", ["--field", "origin"]),
        (PLACES, ["--field", "colour"]),
        (PLACES, []),
    ]:
        assert add(text, *options).status == 2 and not Vocabulary.objects.exists()
    assert "no file" in command("vocabulary", "add", "A", "absent.ttl", "--field", "origin").json["error"]
    add(PLACES, "--field", "origin")
    assert add("id,label\n", "--field", "culture").status == 2
    assert Vocabulary.objects.values_list("edition", "fields").get() == (1, ["origin"]) and uris("Spain")


def test_without_ids_a_concept_keeps_its_identifier_from_edition_to_edition(add):
    add("term,broader,used for\nSpain,,\nCórdoba,Spain,\nEskimo,,\n", "--field", "origin")
    (spanish,), (people,) = uris("Córdoba"), uris("Eskimo")
    add("term,broader,used for\nPeru,,\nCórdoba,Peru,\nSpain,,\nCórdoba,Spain,\nInuit,,Eskimo\n")
    assert uris("Inuit") == [people] and len(uris("Córdoba")) == 2
    assert concepts_at([spanish])[spanish].broader == uris("Spain")
    (peruvian,) = set(uris("Córdoba")) - {spanish}
    add("term,broader\nPeru,\nCórdoba,Peru\n")
    assert uris("Córdoba") == [peruvian] and concepts_at([spanish])[spanish].retired


def test_an_interrupted_load_is_not_in_use_and_can_be_run_again(add, monkeypatch):
    monkeypatch.setattr(editions, "_AT_ONCE", 1)
    write = editions._write

    def interrupted(concepts, keys):
        if Concept.objects.exists():
            raise KeyboardInterrupt
        write(concepts, keys)

    with (
        monkeypatch.context() as patch,
        pytest.raises(Exception, match="Expecting value"),
    ):  # it prints no JSON
        patch.setattr(editions, "_write", interrupted)
        add(PLACES, "--field", "origin")
    assert Concept.objects.count() == 1 and uris("Spain") == []
    assert add(PLACES, "--field", "origin").json["concepts"] == 2 and len(uris("Spain")) == 1


def test_the_pages(admin, curator, client):
    client.force_login(admin)
    refused = client.post("/vocabularies/", {"name": "Places", "field": "origin"})
    assert refused.status_code == 400 and 'value="Places"' in refused.text
    page = client.post(
        "/vocabularies/", {"name": "Places", "field": "origin", "file": upload("a,b\n1,2")}
    ).url
    assert "still loading" in client.post(page, {"file": upload(PLACES)}).text
    work_off()
    assert "No column holds the terms" in client.get(page).text
    client.post(page, {"file": upload(PLACES.replace("Spain", "<b>Spain"))})
    work_off()
    assert "&lt;b&gt;Spain" in client.get(page, {"q": "cord"}).text
    assert (
        "already"
        in client.post("/vocabularies/", {"name": "places", "field": "origin", "file": upload(PLACES)}).text
    )
    client.post(f"{page}change/", {"action": "fields", "field": ["culture"]})
    assert Vocabulary.objects.get().fields == ["culture"]
    client.force_login(curator)
    assert "Córdoba" in client.get(f"/vocabularies/concepts/{Concept.objects.earliest('pk').pk}/").text
    client.force_login(admin)
    client.post(f"{page}change/", {"action": "remove"})
    assert "Being removed" in client.get("/vocabularies/").text
    work_off()
    assert client.get(page).status_code == 404


def test_the_api(admin, curator, api):
    script, reader, root = api(admin), api(curator), "/api/v1/vocabularies/"
    assert reader.post(root, {}).status_code == 403
    assert script.post(root, {"name": "Places", "fields": ["origin"]}).status_code == 400
    added = script.post(
        root, {"name": "Places", "fields": "origin", "file": upload(PLACES)}, format="multipart"
    )
    assert (added.status_code, added.json()["job"]["state"]) == (202, "running")
    work_off()
    assert list(stored_path("vocabularies").iterdir()) == []
    one = f"{root}{added.json()['id']}/"
    assert [(each["concepts"], each["fields"]) for each in reader.get(root).json()["results"]] == [
        (2, ["origin"])
    ]
    (found,) = reader.get(f"{one}concepts/", {"q": "cor"}).json()["results"]
    assert (found["label"], found["within"], found["preferred"]) == (
        "Córdoba",
        "Spain",
        [{"text": "Córdoba", "language": ""}],
    )
    first = reader.get(f"{one}concepts/", {"page_size": 1}).json()
    assert reader.get(first["next"]).json()["results"] == [found]
    assert script.patch(one, {"fields": ["culture"]}).json()["fields"] == ["culture"]
    assert (
        script.post(f"{one}editions/", {"file": upload("label\nPeru\n")}, format="multipart").status_code
        == 202
    )
    work_off()
    assert reader.get(one).json()["edition"] == 2 and script.delete(one).status_code == 202
    work_off()
    assert reader.get(one).status_code == 404
