import json

import pytest

from curatorium.catalog.actions import open_collections
from curatorium.catalog.vqa.models import Pair
from curatorium.core.options import get_option
from curatorium.pairmaking.models import Batch
from tests.support.making import make_user, work_off
from tests.support.wikimedia import entity

START = "/make-pairs/"
ASKED = {
    "collection": "Museum",
    "languages": ["en"],
    "include_imported": "on",
    "refine": "on",
    "filter": "on",
}


@pytest.fixture
def site(client, curator):
    client.force_login(curator)
    return client


def test_a_batch_is_paused_resumed_and_reported(site, works, django_assert_max_num_queries):
    page = site.post(START, ASKED).url
    site.post(f"{page}control/")
    work_off()
    assert not Pair.objects.exists() and "Resume" in site.get(page).text
    site.post(f"{page}control/", {"resume": ""})
    assert 'value="pause"' in site.get(page).text
    site.post(f"{page}control/", {"action": "pause"})
    assert site.post(f"{page}control/", {"action": "cancel"}).status_code == 400
    site.post(f"{page}control/", {"action": "resume"})
    work_off()
    with django_assert_max_num_queries(12):
        shown = site.get(page).text
    assert "Review the 80 new pairs" in shown and "Free text, of which no other value" in shown


def test_a_refusal_keeps_the_form(site, works):
    reply = site.post(START, {**ASKED, "include_imported": "", "words": "Work"})
    assert reply.status_code == 400 and "reviewed value yet" in reply.text and 'value="Work"' in reply.text


def test_a_bad_template_file_is_named_on_the_page(site, works, home):
    (home / "pair-templates").mkdir()
    (home / "pair-templates" / "templates.csv").write_text("language,property,question,answer\nen,origin,?,!")
    assert "templates.csv, line 2" in site.get(START).text


def test_only_a_dump_in_the_home_can_be_chosen(site, wikimedia, models, home):
    (home / "dumps").mkdir()
    for path in (home / "dumps" / "some.json", home / "other.json"):
        path.write_text(json.dumps(entity("Q1", "<b>Vase</b>")))
    assert site.post(f"{START}?from=wikidata", {**ASKED, "dump": "../other.json"}).status_code == 400
    page = site.post(f"{START}?from=wikidata", {**ASKED, "dump": "some.json"}).url
    work_off()
    shown = site.get(page).text
    assert "stopped before the filter" in shown and "&lt;b&gt;Vase" in shown and "<b>Vase" not in shown


def test_roles_and_collections_are_kept_to(site, works, curator, admin):
    page = site.post(START, ASKED).url
    assert site.post(f"{START}addresses/").status_code == 403
    open_collections(admin, curator, [])
    assert (site.get(page).status_code, site.post(START, ASKED).status_code) == (404, 400)
    site.force_login(make_user("annotator"))
    assert site.post(START, ASKED).status_code == 403 and Batch.objects.count() == 1


def test_an_admin_sets_the_addresses(client, admin, wikimedia):
    client.force_login(admin)
    given = {"wikidata_api": f"{wikimedia.url}/mirror", "commons_api": f"{wikimedia.url}/commons"}
    assert client.post(f"{START}addresses/", {**given, "commons_api": "commons"}).status_code == 400
    client.post(f"{START}addresses/", given)
    assert get_option("wikidata_api", "") == given["wikidata_api"]
