"""What review and imports say is stored once, and read in each person's own language."""

import pytest
from django.utils import translation

from curatorium.catalog.models import Object
from curatorium.core.translation import century_name, script_name, translated
from curatorium.imports.models import Import, Problem
from curatorium.review.models import Item, NamedQueue
from curatorium.review.statements import qualifiers_offered
from tests.support.making import command

FRENCH = {
    "It has no id.": "Elle n’a pas d’identifiant.",
    "line %(number)s": "ligne %(number)s",
    "Skipped “%(object)s”.": "« %(object)s » est passé.",
    "Country": "Pays",
    "%(nth)s century": "%(nth)se siècle",
    "%(name)s script": "écriture %(name)s",
    "attributed to": "attribué à",
    "workshop of": "fabrique inouïe",
}
IN_FRENCH = {"Accept-Language": "fr"}


@pytest.fixture
def french(monkeypatch, settings):
    settings.LANGUAGES = [("en", "English"), ("fr", "Français")]

    def gettext(text):
        return FRENCH.get(text, text) if translation.get_language() == "fr" else text

    monkeypatch.setattr(translation, "gettext", gettext)
    yield
    qualifiers_offered.cache_clear()


def test_a_rejected_row_is_read_in_french_and_downloaded_in_english(french, client, admin, tmp_path):
    (path := tmp_path / "objects.csv").write_text("id,title\n1,Bowl\n,Jar\n")
    command("import", path, "--collection", "Museum")
    record = Import.objects.get()
    Problem.objects.create(of=record, kind="rejected", place="line 9", text="An old reason.", raw="{}")
    client.force_login(admin)
    page = client.get(f"/imports/{record.pk}/", headers=IN_FRENCH).text
    assert all(said in page for said in ("ligne 3", FRENCH["It has no id."], "ligne 9", "An old reason."))
    download = client.get(f"/imports/{record.pk}/rejected/", headers=IN_FRENCH)
    assert '"It has no id.","line 3"' in b"".join(download.streaming_content).decode()


def test_the_desk_answers_a_script_in_french(french, client, curator, run):
    item = Item.objects.earliest("pk")
    client.force_login(curator)
    headers = IN_FRENCH | {"Accept": "application/json"}
    reply = client.post(f"/review/{item.pk}/", {"skip": ""}, headers=headers)
    assert reply.json()["said"] == f"« {item.object} » est passé."


def test_a_queue_made_in_french_is_named_in_each_reader_s_language(french, client, curator, run):
    assert Object.objects.filter(country="Germany").exists()
    client.force_login(curator)
    for _ in range(2):
        client.post("/objects/review/", {"within": "country=Germany"}, headers=IN_FRENCH)
    assert NamedQueue.objects.get().name == "Country: Germany"
    assert "Pays: Allemagne" in client.get("/review/queues/?all=1", headers=IN_FRENCH).text


def test_a_translated_qualifier_is_offered_only_if_it_still_qualifies(french):
    offered = qualifiers_offered("fr")
    assert {"attribué à", "attributed to", "workshop of"} <= set(offered)
    assert FRENCH["workshop of"] not in offered


def test_centuries_and_scripts_are_named_in_either_language(french):
    english = ["1st century", "12th century", "22nd century", "3rd century BCE"]
    assert [century_name(one) for one in (1, 12, 22, -3)] == english
    with translation.override("fr"):
        assert translated(century_name(18)) == "XVIIIe siècle"
        assert translated(script_name("Cyrillic")) == "écriture cyrillique"
