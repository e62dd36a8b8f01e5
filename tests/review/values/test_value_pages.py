import re
from types import SimpleNamespace

import pytest

from curatorium.catalog.actions import open_collections
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vocabularies import services
from curatorium.catalog.vocabularies.matching import Match
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.learning.lessons.actions import write_lesson
from curatorium.learning.lessons.style.rules import Kind, Rule
from curatorium.review.models import Replacement
from curatorium.review.statements import Statement, edited
from curatorium.review.values import reconciling_views
from curatorium.review.values.reconciling import preferred_wording
from tests.support.glossaries import add_glossary
from tests.support.making import make_user, work_off
from tests.support.replacing import cultures, held, replaced
from tests.support.vocabularies import BASE, add_vocabulary, concept


@pytest.fixture
def browser(client, curator):
    client.force_login(curator)
    return client


def send(browser, page, **more):
    hidden = dict(
        re.findall(
            r'type="hidden" name="(request_key|previewed|count|as_of|looked_up)" value="(\w+)"', page.text
        )
    )
    return browser.post(page.wsgi_request.get_full_path(), hidden | more, follow=True)


def test_near_duplicates_are_merged_after_a_preview(browser):
    cultures("Māori", "Māori", "Maori", "maori", "<b>Haida</b>")
    page = browser.get("/values/")
    group = page.context["page"][0]
    assert [(one.wording, one.objects) for one in group] == [("Māori", 2), ("Maori", 1), ("maori", 1)]
    assert "<b>" not in page.text and len(browser.get("/values/?q=haida").context["page"]) == 1
    asked = {"value": [one.claim for one in group]}
    assert browser.get("/values/replace/", asked).context["form"]["new"].value() == "Māori"
    preview = browser.get("/values/replace/", asked | {"new": "Māori"})
    assert "2 objects would change" in preview.text and held()[2] == "Maori"
    done = send(browser, preview)
    assert "2 values merged into “Māori”" in done.text and held()[:4] == ["Māori"] * 4
    shown = browser.get(f"/objects/{Object.objects.get(external_id='2').pk}/").text
    assert "Replaced “Maori” by “Māori”" in shown and "Former term: “Maori”" in shown
    assert "Objects restored" in send(browser, done, action="undo").text and held()[2:4] == ["Maori", "maori"]


def test_no_more_is_replaced_than_was_previewed(browser):
    cultures("Eskimo")
    preview = browser.get("/values/replace/", {"old": "Eskimo", "new": "Inuit"})
    cultures("Eskimo", "Eskimo")
    again = send(browser, preview)
    assert (again.status_code, held()) == (409, ["Eskimo"] * 2) and "2 objects would change" in again.text
    assert (send(browser, again).status_code, held()) == (200, ["Inuit"] * 2)


def test_a_lesson_is_applied_to_the_catalogue(browser, curator):
    cultures("Eskimo", "Alaskan Eskimo", "Paleo Eskimo", "Haida")
    lesson = write_lesson(curator, "culture", Rule(Kind.PHRASE, "Inuit", "Eskimo"), "", None)
    assert f"/lessons/{lesson.pk}/apply/" in browser.get("/lessons/").text
    [(scope, values, objects)] = browser.get(f"/lessons/{lesson.pk}/apply/").context["places"]
    assert (values, objects) == (3, 3)
    send(browser, browser.get(f"/lessons/{lesson.pk}/apply/?{scope.query}"), leave="2")
    assert held() == ["Inuit", "Alaskan Inuit", "Paleo Eskimo", "Haida"]


@pytest.fixture
def peoples(db):
    return add_vocabulary(
        "culture",
        concept("inuit", "Inuit", "Eskimo"),
        concept("haida", "Haida"),
        concept("ghana", "Ghana"),
        concept("liberia", "Liberia"),
        concept("dan-1", "Dan", broader="ghana"),
        concept("dan-2", "Dan", broader="liberia"),
    )


def test_values_are_reconciled_commonest_first(browser, curator, peoples):
    cultures("Dan", "Dan", "Dan", "Dan", "Eskimo", "Eskimo", "Zzyzx")
    page = browser.get("/values/reconcile/")
    assert held(part="authority") == [""] * 7
    offers = {one.candidate.broader: one.token for one in page.context["offers"]}
    assert (page.context["value"].wording, sorted(offers)) == ("Dan", ["Ghana", "Liberia"])
    rival = browser.get("/values/reconcile/")
    page = send(browser, page, link=offers["Liberia"])
    assert "No object would change" in send(browser, rival, link=offers["Ghana"]).text
    assert held(part="authority")[:4] == [BASE + "dan-2"] * 4 and held(part="confirmed")[0] == "False"
    page = send(browser, page, link=page.context["offers"][0].token, preferred="1")
    assert (held()[4], page.context["value"].wording, page.context["offers"]) == ("Inuit", "Zzyzx", [])
    claim = page.context["value"].claim
    searched = browser.get("/values/reconcile/", {"value": claim, "q": "hai"})
    assert [one.candidate.concept.label for one in searched.context["offers"]] == ["Haida"]
    page = send(browser, page, no_match=claim)
    assert "No value is waiting" in page.text
    assert browser.get("/values/reconcile/?unmatched=1").context["value"].wording == "Zzyzx"
    for wording in ("Zzyzx", "Eskimo"):
        undo = {"action": "undo", "reconciling": 1}
        page = browser.post(f"/values/replacements/{page.context['last'].pk}/", undo, follow=True)
        assert page.context["value"].wording == wording
    assert "not a link" in send(browser, page, link=offers["Ghana"] + "x").text


def test_clear_matches_are_linked_together_with_one_undo(browser, peoples):
    cultures("Dan", "Eskimo; Haida", "Haida")
    page = browser.get("/values/reconcile/clear/")
    assert [one.value.wording for one in page.context["offers"]] == ["Haida", "Eskimo"]
    send(browser, page, link=[one.token for one in page.context["offers"]])
    assert held(part="authority") == ["", f"{BASE}inuit; {BASE}haida", f"{BASE}haida"]
    assert (held()[1], Replacement.objects.get().changed) == ("Eskimo; Haida", 2)


@pytest.mark.any_database
def test_a_failed_look_up_is_not_offered_as_no_match(browser, peoples, monkeypatch):
    cultures("Haida")
    failed = {"Haida": Match(failure="The service did not answer.")}
    monkeypatch.setattr(reconciling_views, "match", lambda *_, **__: failed)
    for path in ("/values/reconcile/", "/values/reconcile/clear/"):
        text = browser.get(path).text
        assert "did not answer" in text and not re.search("no_match|No clear match|No concept", text)


@pytest.mark.any_database
def test_the_preferred_wording_never_drops_a_doubt_or_a_detail(peoples):
    inuit = peoples.concepts.get(label="Inuit")
    assert {preferred_wording(one, inuit) for one in ("Eskimo", "inuit", "Eskimos")} == {"Inuit"}
    for value in ("Probably Inuit", "Inuit?", "Inuit, Greenland", "Inuit (style)"):
        assert preferred_wording(value, inuit) == value


def test_what_is_typed_about_withheld_objects_is_not_sent_to_a_service(browser, monkeypatch):
    cultures("Secret society", "Haida")
    Object.objects.filter(external_id="0").update(withheld=True)
    add_vocabulary("culture", concept("other", "Other"))
    Vocabulary.objects.update(service={"name": "A service"})
    sent, answer = set(), SimpleNamespace(concepts=[], certain=[], failure="")
    monkeypatch.setattr(
        services, "look_up", lambda _, texts: sent.update(texts) or dict.fromkeys(texts, answer)
    )
    for claim in Claim.objects.filter(field="culture"):
        page = browser.get("/values/reconcile/", {"value": claim.pk, "q": f"{claim.wording}s"})
        assert ("Not looked up outside" in page.text) == claim.object.withheld
    assert sent == {"Haidas"}


def test_linking_brings_in_no_contentious_wording(browser):
    cultures("Inuit")
    add_vocabulary("culture", concept("old", "Eskimo", "Inuit"))
    add_glossary()
    page = browser.get("/values/reconcile/clear/")
    send(browser, page, link=page.context["offers"][0].token, preferred=1)
    assert (held(), held(part="authority")) == (["Inuit"], [f"{BASE}old"])


def test_an_example_shows_its_origin_and_no_country_guessed_from_it(browser):
    cultures("", origin="Paris")
    add_vocabulary("origin", concept("tx", "Paris (Texas)"))
    examples = browser.get("/values/reconcile/?field=origin").text.partition('class="examples"')[2]
    assert "Paris" in examples and "France" not in examples


@pytest.mark.any_database
def test_a_value_edited_into_another_loses_the_identifier_left_in_its_box(curator, peoples):
    def kept(old, new, uri=f"{BASE}inuit"):
        claim = Claim(field="culture", wording=old, authority=uri)
        return bool(edited(claim, Statement(new, authority=uri)).authority)

    assert (
        kept("Eskimo", "Inuit") and kept("Inuit", "Probably Inuit") and kept("Japanse", "Japanese", "urn:j")
    )
    assert not (kept("Inuit", "Haida") or kept("Inuit", "Yupik") or kept("Japanese", "Korean", "urn:j"))


def test_the_api_lists_replaces_and_undoes(api, curator, admin):
    cultures("Eskimo", "Eskimo", "Eskimos")
    script, scope = api(curator), {"collection": "Museum", "field": "culture"}
    listed = script.get("/api/v1/values/", scope).json()["results"]
    assert [(one["value"], one["objects"], one["near"]) for one in listed] == [
        ("Eskimo", 2, None),
        ("Eskimos", 1, "Eskimo"),
    ]
    asked = scope | {"old": ["Eskimo", "Eskimos"], "new": "Inuit", "request_key": "k"}
    assert script.post("/api/v1/replacements/preview/", asked, format="json").json()["changed"] == 3
    reply = script.post("/api/v1/replacements/", asked, format="json")
    assert (reply.status_code, reply.json()["job"]["total"], reply.json()["undo"]) == (202, 3, None)
    work_off()
    again = script.post("/api/v1/replacements/", asked, format="json").json()
    assert (again["id"], again["changed"], held()) == (reply.json()["id"], 3, ["Inuit"] * 3)
    assert (
        script.post("/api/v1/replacements/", asked | {"request_key": "j"}, format="json").status_code == 409
    )
    assert script.post(f"/api/v1/replacements/{again['id']}/undo/").status_code == 202
    work_off()
    assert script.get("/api/v1/replacements/").json()["results"][0]["undo"]["restored"] == 3


def test_a_closed_collections_values_stay_closed(client, api, admin):
    museum, mine = cultures("Xanadu"), cultures("Haida", name="Mine")
    made, claim = replaced(admin, "Xanadu", "Xanadu people"), museum.holdings.get().claims.latest("pk")
    open_collections(admin, limited := make_user("curator"), [mine])
    client.force_login(limited)
    for path in (f"/values/?collection={museum.pk}", f"/values/replacements/{made.pk}/"):
        assert client.get(path).status_code == 404
    assert "Xanadu" not in client.get("/values/replace/", {"value": claim.pk, "new": "x"}).text
    assert api(limited).get("/api/v1/replacements/").json()["results"] == []
    assert (
        api(limited).get("/api/v1/values/", {"collection": "Museum", "field": "culture"}).status_code == 400
    )
