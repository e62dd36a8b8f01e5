"""Objects, edits, second reviews, pairs, the team and lessons."""

import uuid

import pytest

from curatorium.catalog.models import Community, Note, Object
from curatorium.review.workbench.decisions import set_policy
from tests.support.making import command, make_user, review, values, work_off
from tests.support.pairs import CITY, annotator, make_pairs, pair_in, rule, statuses
from tests.support.snapshots import withhold

KYOTO = "It stands in Kyoto."


def key():
    return uuid.uuid4().hex


def test_an_edit_is_checked_saved_once_and_undone(script, curator, museum):
    call, at = script(curator), f"objects/{Object.objects.get(external_id='1990.1').pk}/"
    obj = call(f"GET {at}")
    (korea,) = (one["id"] for one in obj["claims"] if one["field"] == "origin")

    def edit(status, *said, version=None, request_key=None):
        sent = {"version": version or call(f"GET {at}")["version"], "request_key": request_key or key()}
        return call(f"POST {at}edit/", status, **sent, changes=[{"field": "origin", "values": said}])

    gwangju, first = (
        {"wording": "Gwangju", "citation": "Kim 1990"},
        {"version": obj["version"], "request_key": "k"},
    )
    saved = edit(201, gwangju, **first)
    edit(409, {"wording": "Seoul"}, version=obj["version"])
    edit(409, {"wording": "Seoul"}, request_key="k")
    edit(400, {"claim": korea, "wording": "Seoul"})
    edit(400, {"claim": next(one["id"] for one in obj["claims"] if one["field"] == "title")})
    latest = edit(201, {"wording": "Gwangju"}, {"claim": korea})
    assert edit(201, gwangju, **first) == saved
    obj = call(f"GET {at}")
    held = [one for one in obj["claims"] if one["current"] and one["field"] == "origin"]
    assert [(one["citation"], one["source_kind"]) for one in held] == [("Kim 1990", "person"), ("", "import")]
    assert obj["history"][0]["changes"][0]["claims"] == [one["id"] for one in held]
    call(f"POST submissions/{latest['submission']}/undo/", 201)
    assert values("1990.1", "origin") == ["Gwangju"] and call(f"GET {at}")["history"][1]["undone"]
    edit(201, {"wording": "Corée", "language": "French"}, {"wording": "Korea", "language": "en"})
    assert call(f"GET {at}")["languages"] == {"origin": ["fr", "en"]}
    edit(201)
    assert values("1990.1", "origin") == []

    call(f"POST {at}comment/", 204, text="Cracked")
    viewer = script(make_user("viewer"))
    assert viewer(f"GET {at}")["comments"][0]["by"] == curator.username
    community = Community.objects.create(name="Haenyeo")
    Note.objects.update(community=community)
    assert (viewer(f"GET {at}")["comments"], len(call(f"GET {at}")["comments"])) == ([], 1)
    withhold("1990.1")
    viewer(f"GET {at}", 404)
    viewer(f"GET {obj['images'][0]['path'][1:]}", 404)
    assert viewer("GET collections/")["results"][0]["objects"] == 2


def test_a_second_review_is_blind_and_a_third_person_settles_it(script, run, curator, admin):
    assert script(admin)("PATCH review/rules/", second_share=1)["audit_share"] == 0
    review(curator, run, "1990.1", origin=("correct", "Gwangju"), period="keep")
    script(curator)("POST review/next/", 204, queue="second")
    call = script(make_user("curator"))
    item = call("POST review/next/", queue="second")
    assert item["part"] == "second" and "Gwangju" not in str(item)
    said = {"origin": {"action": "correct", "value": "Seoul"}, "period": {"action": "keep"}}
    view = {
        "request_key": key(),
        "decisions": [{"proposal": p["id"], **said[p["field"]]} for p in item["proposals"]],
    }
    at = f"review/{item['item']}/"
    script(curator)(f"POST {at}second/", 409, **view)
    assert call(f"POST {at}second/", 201, **view) == call(f"POST {at}second/", 201, **view)
    assert values("1990.1", "origin") == ["Gwangju"]

    item = script(admin)("POST review/next/", queue="disputes")
    (dispute,) = item["disputes"]
    assert (item["part"], dispute["first"], dispute["second"]) == ("settle", ["Gwangju"], ["Seoul"])
    ruling = {"field": "origin", "seen": dispute["seen"], "take": "second"}
    sent = {"version": item["version"], "request_key": key()}
    call(f"POST {at}settle/", 409, **sent, rulings=[ruling])
    script(admin)(f"POST {at}settle/", 409, **sent, rulings=[ruling | {"seen": "0"}])
    for _ in range(2):
        script(admin)(f"POST {at}settle/", 201, **sent, rulings=[ruling])
    assert values("1990.1", "origin") == ["Seoul"]
    team = call("GET team/", collection="Museum")
    assert team == command("team").json and team["agreement"]["value"] == 0.5


def test_queues_are_made_assigned_and_served(script, run, curator, admin):
    call = script(curator)
    queue = call("POST queues/", 201, name="Jars", within="q=moon&sort=title")
    at = f"queues/{queue['key']}/"
    call(f"PUT {at}", 400, people=[make_user("viewer").username])
    call(f"PUT {at}", people=[admin.username])
    assert call("GET queues/")["results"][-1] == queue | {"people": [admin.username], "size": 1}
    item = call("POST review/next/", queue=queue["key"])
    assert item["object"]["external_id"] == "1990.1"
    call(f"POST review/{item['item']}/skip/", 204)
    call("POST review/next/", 204, queue=queue["key"])
    call(f"POST review/{item['item']}/flag/", 400, to="nobody")
    call(f"POST review/{item['item']}/flag/", 204, to=admin.username, note="Yours?")
    assert script(admin)("POST review/next/", queue="flagged")["item"] == item["item"]
    call("DELETE queues/all/", 400)
    call(f"DELETE {at}", 204)


def test_a_pair_tells_its_past_only_once_its_blind_reviews_are_in(script, curator, engine):
    set_policy(None, make_pairs(), reviews=2)
    run = script(curator)("POST runs/", 202, collection="Ground", task="vqa", languages=["en"], judge=True)
    work_off()
    at, first, second = f"GET pairs/{pair_in('en').pk}/", annotator("en"), annotator("en")
    (answer,) = script(curator)(at)["answers"]
    assert (answer["run"], answer["answer"]) == (run["id"], "Japan") and answer["verdict"]
    assert script(curator)("GET proposals/")["results"][0]["verdict"] == answer["verdict"]
    rule(first, "en", answer=KYOTO)
    assert script(first)(at)["history"][0]["wording"]["answer"] == KYOTO
    for other in (second, curator):
        assert (pair := script(other)(at))["history"] == pair["reviewers"] == []
    rule(second, "en", answer=KYOTO)
    pair = script(make_user("viewer"))(at)
    assert (pair["original"]["answer"], pair["answer"]) == (CITY["en"][1], KYOTO)
    assert pair["reviewers"] == [first.username, second.username] and pair["answers"][0]["verdict"] is None


def test_a_check_looks_like_any_waiting_pair(script, curator, monkeypatch):
    set_policy(None, make_pairs(), reviews=2, check_share=0.5)
    (
        rule(annotator(), "en", "accept"),
        rule(annotator(), "en", answer=KYOTO),
        rule(curator, "en", answer=KYOTO),
    )
    monkeypatch.setattr("curatorium.review.workbench.checks.draw", lambda *ids: 0)
    call = script(annotator())
    assert (pair := call("POST pairs/next/"))["language"] == "en"
    assert pair["history"] == [] and "Kyoto" not in str([pair, call(f"GET pairs/{pair['id']}/")])


def test_batches_and_bulk_changes_of_pairs(script, curator):
    make_pairs()
    call, person, japanese = script(curator), annotator("ja"), {"language": "ja"}
    call("POST pair-batches/", 400, name="B", selection={"langauge": "ja"}, people=[])
    call("POST pair-batches/", 400, name="B", selection={"language": "ar"}, people=[person.username])
    batch = call("POST pair-batches/", 201, name="B", selection=japanese, people=[person.username])
    assert (batch["left"], batch["people"]) == (1, [person.username])
    pair = script(person)("POST pairs/next/")["id"]
    script(person)(f"POST pairs/{pair}/comment/", 204, request_key=key(), text="Unsure")
    assert call(f"GET pairs/{pair}/")["comments"][0]["text"] == "Unsure"
    assert script(annotator())(f"GET pairs/{pair}/")["comments"] == []
    script(person)(f"POST pairs/{pair}/skip/", 204)
    script(person)("POST pairs/next/", 204)
    call("POST pair-changes/", 400, selection=japanese, action="reject")
    change = call("POST pair-changes/", 201, selection=japanese, action="accept")
    at = f"pair-changes/{change['id']}/"
    assert (change["sample"], change["job"]) == ([pair], None)
    call(f"POST {at}start/", 202)
    work_off()
    assert (statuses()["ja"], call(f"GET pair-batches/{batch['id']}/")["done"]) == ("accepted", 1)
    call(f"POST {at}undo/", 202)
    work_off()
    assert (statuses()["ja"], call(f"GET {at}")["undo_outcomes"]) == ("unreviewed", {"done": 1})
    call(f"DELETE pair-batches/{batch['id']}/", 204)
    assert call("GET pair-batches/")["results"] == []


@pytest.mark.any_database
def test_a_lesson_is_written_edited_and_retired(script, curator):
    call = script(curator)
    first = call("POST lessons/", 201, field="period", find="c.", write="about")["id"]
    call("POST lessons/", 400, kind="case", write="wavy")
    edited = call("POST lessons/", 201, find="c.", write="circa", replaces=first)
    assert (edited["field"], edited["state"]) == ("period", "in_use")
    call(f"POST lessons/{edited['id']}/change/", action="retire")
    assert [one["state"] for one in call("GET lessons/")["results"]] == ["retired"] * 2
    assert "no corrections" in call("POST lessons/reflect/", 400)["detail"]
