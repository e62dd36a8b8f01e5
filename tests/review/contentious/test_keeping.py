"""Contentious terms and outdated names are left to a person, in objects and in pairs."""

import random
import uuid

import pytest

from curatorium.catalog.glossaries.actions import check_again
from curatorium.catalog.glossaries.models import ClaimOccurrence, PairOccurrence
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vqa.models import Pair
from curatorium.review.bulk import groups_in
from curatorium.review.contentious.queries import pairs_for, terms_in_claims, values_for
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.exclusions import held_back
from curatorium.review.models import Action, Item
from curatorium.review.undo import undo
from curatorium.review.workbench import bulk
from curatorium.review.workbench.decisions import set_policy
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.undo import undo as undo_pair
from tests.support.glossaries import TABLE, add_glossary, write_glossary
from tests.support.making import command, make_collection, make_run, make_user, values, work_off
from tests.support.pairs import annotator, make_pairs, record
from tests.support.vocabularies import add_vocabulary, concept

pytestmark = pytest.mark.usefixtures("db")
QUEUE = "/review/contentious/"


def key():
    return uuid.uuid4().hex


def waiting():
    return sorted(values_for(None).values_list("object__external_id", "claim__field", "term"))


def confirmed():
    return list(Claim.objects.filter(current=True, confirmed=True).values_list("wording", flat=True))


def catalogue(*rows):
    return make_collection(
        [{"id": name, **row} for name, row in zip("abcdef", rows, strict=False)], images=False
    )


def proposing(held, proposed):
    run = make_run(
        catalogue({"culture": held, "origin": "Canada"}), {"a": {"culture": proposed, "origin": "Canada"}}
    )
    assert command("judge", "--run", run.pk).status == 0
    return run


def on_the_desk(client, **sent):
    address = f"/review/{Item.objects.get().pk}/"
    page = client.get(address)
    shown = {f"shown-{row.field.name}": " ".join(row.shown.values()) for row in page.context["rows"]}
    reply = client.post(
        address, {"version": page.context["object"].version, "request_key": key(), **shown, **sent}
    )
    assert reply.status_code == 302, reply.context["refusal"]
    return page.text


def on_the_queue(client, name="a", **sent):
    card = next(one for one in client.get(QUEUE).context["cards"] if one.object.external_id == name)
    form = {"field": card.field.name, "seen": card.seen, "request_key": key(), **sent}
    return client.post(f"{QUEUE}{card.object.pk}/", form), form


@pytest.mark.parametrize(
    ("held", "proposed", "known"),
    [
        ("Eskimo", "Inuit", "nothing"),
        ("Eskimo", "Inuit", "glossary"),
        ("Eskimo", "Inuit", "vocabulary"),
        ("Berber", "Amazigh", "nothing"),
        ("Lapp", "Sámi", "vocabulary"),
    ],
)
def test_a_current_name_does_not_make_the_old_one_reviewed(
    client, api, curator, engine, held, proposed, known
):
    if known == "glossary":
        add_glossary()
    elif known == "vocabulary":
        add_vocabulary("culture", concept("people", proposed, held))
    made = proposing(held, proposed).proposals.get(field="culture")
    assert made.pk in held_back([made])
    assert list(groups_in(curator, Item.objects.all(), None, ())[0]) == [("origin", "Canada")]
    client.force_login(curator)
    assert "Accept and replace" in on_the_desk(client, accept_all="1")
    assert confirmed() == ["Canada"]
    chosen = [{"proposal": made.pk, "action": "accept", "keep_wording": True}]
    sent = {"version": Object.objects.get().version, "request_key": key(), "decisions": chosen}
    assert api(curator).post(f"/api/v1/review/{Item.objects.get().pk}/decide/", sent).status_code == 201
    assert confirmed() == ["Canada"]
    on_the_desk(client, **{"action-culture": "accept"})
    assert values("a", "culture") == [proposed]


@pytest.mark.parametrize("held", ["", "Primitive art"])
def test_a_proposed_term_takes_a_choice_on_its_own_field(client, api, curator, engine, held):
    add_glossary()
    made = proposing(held, "Primitive art").proposals.get(field="culture")
    client.force_login(curator)
    page = on_the_desk(client, accept_all="1")
    assert '<mark class="contentious">Primitive</mark> art' in page and "It ranks cultures." in page

    def by_api(**more):
        chosen = [{"proposal": made.pk, "action": "accept", **more}]
        sent = {"version": Object.objects.get().version, "request_key": key(), "decisions": chosen}
        return api(curator).post(f"/api/v1/review/{Item.objects.get().pk}/decide/", sent).status_code

    assert (by_api(), confirmed()) == (201 if held else 400, ["Canada"])
    assert by_api(keep_terms=True) == 201
    assert (sorted(confirmed()), waiting()) == (["Canada", "Primitive art"], [])


def test_keeping_lasts_until_the_value_changes_and_can_be_undone(client, curator):
    museum = catalogue({"title": "Eskimo woman", "culture": "Inuit"}, {"title": "Two Eskimos"})
    obj = museum.holdings.get(external_id="a")
    decide(curator, key(), [Sheet(obj.pk, obj.version, [Choice("title", Action.KEEP)])])  # before any flag
    assert add_glossary()["objects"] == 2
    client.force_login(curator)
    reply, form = on_the_queue(client)
    assert client.post(f"{QUEUE}{obj.pk}/", form).status_code == reply.status_code == 302
    assert waiting() == [("b", "title", "eskimo")]
    assert f"Kept by <bdi>{curator}</bdi>" in client.get(f"/objects/{obj.pk}/").text
    add_glossary(TABLE + "woman,,\n")  # a new edition asks only about its new term
    assert waiting() == [("a", "title", "woman"), ("b", "title", "eskimo")]
    add_glossary()
    client.post(f"{QUEUE}undo/{client.get(reply.url).context['saved'].pk}/")
    assert len(waiting()) == 2
    on_the_queue(client)
    on_the_queue(client, "b", wording="Two Inuit")
    assert (waiting(), values("b", "title")) == ([], ["Two Inuit"])
    obj.refresh_from_db()
    decide(
        curator, key(), [Sheet(obj.pk, obj.version, [Choice("title", Action.CORRECT, value="Eskimo girl")])]
    )
    assert waiting() == [("a", "title", "eskimo")]


def test_a_colleagues_change_is_neither_kept_unseen_nor_overwritten(client, curator):
    catalogue({"title": "Eskimo woman"})
    add_glossary()
    client.force_login(curator)
    _, form = on_the_queue(client, wording="Primitive hut")
    address = f"{QUEUE}{Object.objects.get().pk}/"
    late = client.post(address, form | {"request_key": key(), "wording": "My own words"})
    assert late.status_code == 409 and "My own words" in late.text
    assert (
        client.post(address, {"field": "title", "seen": form["seen"], "request_key": key()}).status_code
        == 409
    )
    assert waiting() == [("a", "title", "primitive")]


def test_an_admin_says_where_a_term_is_harmless_and_that_outlasts_a_new_edition(client, admin):
    catalogue({"title": "Primitive hut", "style": "Primitive"}, {"title": "Hut"})
    client.force_login(admin)
    with write_glossary().open("rb") as file:
        assert client.post("/glossaries/", {"name": "House", "file": file}).url == QUEUE
    assert "has not all been checked" in client.get(QUEUE).text
    work_off()
    assert client.get("/objects/?contentious=primitive").context["total"] == 1
    client.post(f"{QUEUE}exceptions/?term=primitive", {"flagged_in": ["title"]})
    work_off()
    add_glossary(name="house")
    assert waiting() == [("a", "title", "primitive")]
    assert command("glossary", "remove", "HOUSE").status == 0
    assert not ClaimOccurrence.objects.exists()


def test_the_api_loads_lists_and_keeps_within_a_persons_collections(api, admin, curator):
    catalogue({"title": "Eskimo woman"})
    with write_glossary().open("rb") as file:
        loaded = api(admin).post("/api/v1/glossaries/", {"name": "House", "file": file}, format="multipart")
    assert (loaded.status_code, loaded.json()["terms"]) == (201, 2)
    work_off()
    term = api(curator).get("/api/v1/contentious-terms/").json()["results"][0]
    assert (term["term"], term["objects"], term["alternatives"]) == ("Eskimo", 1, ["Inuit", "Yupik"])
    (found,) = api(curator).get("/api/v1/contentious-values/?term=ESKIMO").json()["results"]
    keep, sent = (
        f"/api/v1/contentious-values/{found['id']}/keep/",
        {"version": found["version"], "request_key": "k"},
    )
    outsider = make_user("curator")
    outsider.sees_all_collections = False
    outsider.save()
    assert api(outsider).get("/api/v1/contentious-values/").json()["results"] == []
    assert api(outsider).get("/api/v1/contentious-terms/").json()["results"][0]["objects"] == 0
    assert api(outsider).post(keep, sent).status_code == 404
    assert (api(curator).post(keep, sent).status_code, waiting()) == (201, [])
    assert (
        api(curator).post("/api/v1/contentious-terms/", {"term": "Eskimo", "not_in": ["*"]}).status_code
        == 403
    )
    assert api(admin).delete(f"/api/v1/glossaries/{loaded.json()['id']}/").status_code == 202


@pytest.mark.parametrize("seed", range(3))
def test_the_queue_follows_any_sequence_of_imports_edits_and_undos(curator, seed):
    chance, saved, words = random.Random(seed), [], ["Eskimo", "Inuit", "primitive Eskimo", "Aleut"]
    add_glossary()
    for step in range(14):
        action = chance.choice(["import", "edit", "keep", "undo"]) if step else "import"
        if action == "import":
            catalogue(*({"culture": chance.choice(words)} for _ in range(chance.randint(1, 3))))
        elif action == "undo" and saved:
            undo(curator, saved.pop())
        else:
            obj = chance.choice(list(Object.objects.order_by("pk")))
            choice = Choice(
                "culture", Action.KEEP if action == "keep" else Action.CORRECT, None, chance.choice(words)
            )
            saved.append(decide(curator, key(), [Sheet(obj.pk, obj.version, [choice])]))
        afresh = terms_in_claims(Claim.objects.filter(current=True)).items()
        due = [
            (c.object.external_id, c.field, one.term.key)
            for c, own in afresh
            for one in own
            if not one.kept_by
        ]
        assert waiting() == sorted(due)
    before = waiting()
    check_again(None)
    work_off()
    assert waiting() == before


def test_a_new_field_that_earlier_imports_fill_is_checked():
    add_glossary()
    catalogue({"title": "Hook", "Subjects": "Eskimos"})
    assert command("field", "add", "subjects", "--label", "Subjects", "--kind", "term").status == 0
    work_off()
    assert waiting() == [("a", "subjects", "eskimo")]


def pairs():
    said = {"en": "The Eskimo made it.", "de": "Die Inuit haben es gemacht."}
    make_pairs([record(language, "Who made it?", text) for language, text in said.items()], images=False)
    return Pair.objects.get(language="en")


def decide_pair(client, user, pair, **sent):
    client.force_login(user)
    pair.refresh_from_db()
    reply = client.post(
        f"/pairs/{pair.pk}/", {"action": "accept", "version": pair.version, "request_key": key(), **sent}
    )
    assert reply.status_code == 302
    return user.pair_decisions.latest("pk")


@pytest.mark.parametrize("is_first", [True, False])
def test_a_pair_is_flagged_filtered_and_left_by_bulk_accept(client, api, curator, is_first):
    pair = (add_glossary() and pairs()) if is_first else pairs()
    if not is_first:
        assert add_glossary()["pairs"] == 1
    client.force_login(curator)
    assert client.get("/pairs/?term=*").context["pairs"] == [pair]
    assert "did not choose" in client.get(f"/pairs/{pair.pk}/").text
    change = bulk.preview(Scope.read(curator, {}), "accept", {"note": ""})
    assert (change.previewed["count"], change.outcomes) == (1, {"unfit": 1})
    sent = {"action": "accept", "version": pair.version, "request_key": key()}
    assert api(curator).post(f"/api/v1/pairs/{pair.pk}/decide/", sent).status_code == 400
    kept = decide_pair(client, curator, pair)
    assert not pairs_for(None).exists()
    undo_pair(curator, kept)
    assert pairs_for(None).count() == 1
    corrected = decide_pair(
        client, curator, pair, action="correct", question=pair.question, answer="The Yupik did."
    )
    assert not PairOccurrence.objects.exists()
    undo_pair(curator, corrected)
    decide_pair(client, curator, pair, action="correct", question=pair.question, answer="A primitive Eskimo.")
    assert list(pairs_for(None).values_list("term", flat=True)) == ["primitive"]


def test_one_of_two_blind_reviews_keeps_nothing_yet(client):
    add_glossary()
    pair = pairs()
    set_policy(None, pair.object.collection, reviews=2)
    decide_pair(client, annotator("en"), pair)
    client.force_login(second := annotator("en"))
    assert pairs_for(None).count() == 1 and "Kept by" not in client.get(f"/pairs/{pair.pk}/").text
    decide_pair(client, second, pair)
    assert not pairs_for(None).exists()


def test_a_glossary_that_comes_after_the_preview_still_stops_a_bulk_accept(curator):
    pair = pairs()
    change = bulk.preview(Scope.read(curator, {}), "accept", {"note": ""})
    add_glossary()
    bulk.start(curator, change)
    work_off()
    assert list(Pair.objects.exclude(status="accepted")) == [pair]
