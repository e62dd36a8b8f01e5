"""Runs for a field that has a vocabulary, and on a site that has a glossary."""

import json
import uuid
from types import SimpleNamespace

import pytest

from curatorium.catalog.actions import switch_on_fields
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vocabularies import services
from curatorium.catalog.vocabularies.models import Concept, Vocabulary
from curatorium.inference.facts import facts_of
from curatorium.learning.scope import Scope
from curatorium.learning.weighing.adviser import Adviser
from curatorium.review.decisions import Choice, Sheet, decide_by_policy
from curatorium.review.models import Action, Item
from curatorium.review.undo import undo
from curatorium_workers.engines.base import Reply
from tests.support.glossaries import add_glossary
from tests.support.look_alikes import offered, outside_test, proposal, propose
from tests.support.making import command, make_collection, review, scratch
from tests.support.vocabularies import BASE, add_vocabulary, concept

pytestmark = pytest.mark.usefixtures("db", "engine")
NEW = outside_test("new")
SEPIK = (
    concept("sepik", "Sepik peoples"),
    concept("iatmul", "Iatmul", "Yatmul", "Big Sepik", "Jatmul", broader="sepik"),
    concept("abelam", "Abelam", "Ambulas", broader="sepik"),
    concept("sawos", "Sawos", broader="sepik"),
)


def run_on(*cultures, model=("--model", "none"), images=False, **own):
    rows = [{"id": outside_test(f"o{n}"), "title": "Hook", "culture": one} for n, one in enumerate(cultures)]
    make_collection([*rows, {"id": NEW, "title": "Hook", **own}], images=images)
    return propose(*model, "--field", "culture")


def held():
    claims = Claim.objects.filter(object__external_id=NEW, field="culture", current=True)
    return list(claims.values_list("wording", "authority", "confirmed"))


def test_synonyms_pool_their_votes_and_the_identifier_reaches_the_desk_the_export_and_the_claim(
    client, curator
):
    add_vocabulary("culture", *SEPIK)
    run = run_on(*["Yatmul", "Big Sepik", "Jatmul"] * 2, "Abelam", "Abelam")
    made = proposal(run, NEW, "culture")
    assert (made.value, made.authority) == ("Iatmul", BASE + "iatmul")
    assert made.verdicts.get().support == "indirect"
    client.force_login(curator)
    page = client.get(f"/review/{Item.objects.get(object=made.object).pk}/").text
    assert f'href="{BASE}iatmul"' in page and "Sepik peoples" in page
    out = scratch() / "proposals.jsonl"
    assert (
        command(
            "export", "--collection", "Museum", "--format", "proposals", "--run", run.pk, "--out", out
        ).status
        == 0
    )
    lines = {line["external_id"]: line for line in map(json.loads, out.read_text().splitlines())}
    assert lines[NEW]["authority"] == BASE + "iatmul"
    saved = review(curator, run, NEW, culture="accept")
    assert held() == [("Iatmul", BASE + "iatmul", True)]
    undo(curator, saved)
    review(curator, run, NEW, culture=("correct", "Abelam"))
    assert held() == [("Abelam", BASE + "abelam", True)]


def test_another_systems_words_stay_and_get_its_identifier_or_else_the_vocabularys(curator):
    add_vocabulary("culture", *SEPIK)
    make_collection([{"id": one} for one in "1234"], images=False)
    aat, path, out = "http://vocab.getty.edu/aat/300017455", scratch() / "in.jsonl", scratch() / "out.jsonl"
    said = [("Yatmul", None), ("Inuit", aat), ("Abelam", "high"), ("Haida", {"rank": 1})]
    lines = [
        {"external_id": at, "field": "culture", "value": value, "authority": authority}
        for at, (value, authority) in enumerate(said, 1)
    ]
    path.write_text("\n".join(map(json.dumps, lines)))
    for name, file in (("First", path), ("Again", out)):
        run = command("import", file, "--collection", "Museum", "--as-run", name).json["run"]
        command("export", "--collection", "Museum", "--format", "proposals", "--run", run, "--out", out)
        rows = map(json.loads, out.read_text().splitlines())
        assert [(row["value"], row.get("authority")) for row in rows] == [
            ("Yatmul", BASE + "iatmul"),
            ("Inuit", aat),
            ("Abelam", BASE + "abelam"),
            ("Haida", None),
        ]


def test_each_term_of_a_list_is_reworded_shown_and_linked(client, curator, engine):
    command("field", "add", "subjects", "--label", "Subjects", "--kind", "term")
    add_vocabulary("subjects", concept("birds", "birds", "fowl"), concept("fish", "fish"))
    make_collection([{"id": NEW, "title": "Hook"}])
    engine.reply = lambda _: Reply("Fowl; fish; moon")
    run = propose("--field", "subjects", "--evidence", "image")
    assert proposal(run, NEW, "subjects").value == "birds; fish; moon"
    client.force_login(curator)
    page = client.get(f"/review/{Item.objects.get().pk}/").text
    assert f'href="{BASE}birds"' in page and f'href="{BASE}fish"' in page
    review(curator, run, NEW, subjects="accept")
    claims = Claim.objects.filter(field="subjects").values_list("wording", "authority")
    assert list(claims) == [("birds", BASE + "birds"), ("fish", BASE + "fish"), ("moon", "")]


def test_auto_accept_brings_in_no_link_and_a_person_then_does(client, curator):
    add_vocabulary("culture", *SEPIK)
    made = proposal(run_on(*["Yatmul"] * 5), NEW, "culture")
    decide_by_policy(
        "Policy", [Sheet(made.object_id, made.object.version, [Choice("culture", Action.ACCEPT, made)])]
    )
    assert held() == [("Iatmul", "", False)]
    client.force_login(curator)
    sent = {"version": Object.objects.get(external_id=NEW).version, "request_key": uuid.uuid4().hex}
    client.post(f"/review/{Item.objects.get(object=made.object).pk}/", sent | {"action-culture": "accept"})
    assert held() == [("Iatmul", BASE + "iatmul", True)]


def test_where_the_precedents_differ_their_broader_concept_is_a_hint():
    add_vocabulary("culture", *SEPIK)
    made = proposal(run_on(*["Yatmul", "Ambulas", "Sawos"] * 4), NEW, "culture")
    assert (made.value, made.authority, made.evidence["hint"]) == ("", "", "Sepik peoples")


def test_a_models_answer_is_reworded_and_keeps_its_doubt(engine):
    add_vocabulary("culture", *SEPIK)
    engine.reply = lambda request: Reply("Probably Ambulas")
    made = proposal(run_on(model=("--evidence", "image"), images=True), NEW, "culture")
    assert (made.value, made.authority) == ("Probably Abelam", BASE + "abelam")


def test_the_records_own_words_are_looked_up(admin):
    add_vocabulary("culture", *SEPIK)
    add_vocabulary("technique", concept("ikat", "resist dyeing", "warp ikat"), concept("warp", "warp"))
    titles = {"a": "Ambulas mask", "b": "Cloth in warp ikat", "c": "Cloth, not warp ikat"}
    make_collection([{"id": one, "title": title} for one, title in titles.items()], images=False)
    switch_on_fields(admin, ["technique"])
    run = propose("--model", "none", "--field", "culture", "--field", "technique")
    assert proposal(run, "a", "culture").value == "Abelam"
    made = proposal(run, "b", "technique")
    assert (made.value, made.alternatives, made.evidence["items"][0]["text"]) == (
        "resist dyeing",
        [],
        "warp ikat",
    )
    assert made.verdicts.get().support == "stated"
    assert offered(run, "c", "technique") == set()


def test_a_contentious_term_is_never_taken_from_precedents_nor_does_a_runner_up_take_its_place():
    add_glossary()
    made = proposal(run_on(*["Eskimo"] * 7, "Aleut"), NEW, "culture")
    assert (made.value, made.best_guess) == ("", "")
    assert "Eskimo" not in str([made.alternatives, made.evidence]) and "contentious" in made.note


def test_the_model_is_not_shown_it_in_a_precedent():
    add_glossary()
    rows = [
        {"id": outside_test(f"o{n}"), "title": "Hook", "origin": "Canada", "culture": one}
        for n, one in enumerate(["Eskimo", "Aleut"])
    ]
    museum = make_collection([*rows, {"id": NEW, "title": "Hook"}], images=False)
    adviser, (facts,) = (
        Adviser(Scope(museum.pk), None),
        facts_of(museum.holdings.filter(external_id=NEW)).values(),
    )
    adviser.refresh()
    for field, count in (("culture", 1), ("origin", 2)):
        adviser.weigh([facts], field)
        shown = adviser.precedents(facts, field)
        assert len(shown) == count and "Aleut" in str(shown) and "Eskimo" not in str(shown)


@pytest.mark.parametrize("failure", ["", "It is not answering."])
def test_a_service_is_asked_about_the_value_and_its_failure_is_shown(client, curator, monkeypatch, failure):
    service = add_vocabulary("culture", concept("other", "Other"))
    Vocabulary.objects.update(service={"name": "A service"})
    known = Concept.objects.create(
        vocabulary=service, uri=BASE + "abelam", label="Abelam", preferred=[["Abelam", ""]]
    )
    found = [] if failure else [known]
    answer = SimpleNamespace(concepts=found, certain=found, failure=failure)
    monkeypatch.setattr(services, "look_up", lambda _, texts: dict.fromkeys(texts, answer))
    made = proposal(run_on(*["Ambulas"] * 5), NEW, "culture")
    assert (made.value, made.authority) == (("Ambulas", "") if failure else ("Abelam", known.uri))
    client.force_login(curator)
    page = client.get(f"/review/{Item.objects.get(object=made.object).pk}/").text
    assert ("look-up in the vocabulary failed" in page) == bool(failure)


def test_a_vocabulary_gives_the_precedents_a_wording_that_may_be_proposed():
    add_glossary()
    add_vocabulary("culture", concept("inuit", "Inuit", "Eskimo"))
    assert proposal(run_on(*["Eskimo"] * 5), NEW, "culture").value == "Inuit"


def test_no_wording_is_changed_into_a_contentious_term_but_the_records_own_is_proposed():
    add_glossary()
    add_vocabulary("culture", concept("eskimo", "Eskimo", "Inuit"))
    assert proposal(run_on(*["Inuit"] * 5), NEW, "culture").value == "Inuit"
    make_collection([{"id": "own", "description": "Culture: Eskimo"}], "Other", images=False)
    assert proposal(propose("--model", "none", collection="Other"), "own", "culture").value == "Eskimo"
