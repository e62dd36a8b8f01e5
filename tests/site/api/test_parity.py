"""A script can do what the pages do, and is held to the same rules."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.catalog.actions import open_collections
from curatorium.catalog.holds import withhold_all
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.vqa.models import Pair
from curatorium.core.translation import Message
from curatorium.datasets.models import Export, Snapshot
from curatorium.inference.proposals.models import Run
from tests.support.busy_site import fill
from tests.support.communities import new_reviewer, signed_in
from tests.support.glossaries import add_glossary
from tests.support.making import command, make_collection, make_user, review, work_off
from tests.support.routes import routes
from tests.support.snapshots import frozen, withhold
from tests.support.vocabularies import BASE, add_vocabulary, concept


def test_a_misspelt_selection_exports_and_freezes_nothing(museum, admin, script, tmp_path):
    call, out = script(admin), tmp_path / "a.csv"
    export = ("export", "--collection", "Museum", "--format", "csv", "--out", out, "--within")
    for within in ("cultur=Korean", "jar", "missing=creatr"):
        call("POST exports/", 400, collection="Museum", format="csv", within=within)
        call("POST snapshots/", 400, collections=["Museum"], name="s", within=within)
        assert command(*export, within).status == 2
        assert command("snapshot", "freeze", "s", "--collection", "Museum", "--within", within).status == 2
    call("POST exports/", 400, collection="Museum", format="csv", witin="q=jar")
    call("POST snapshots/", 400, collections=["Museum"], name="s", licence=["CC0"])
    assert not (out.exists() or Export.objects.exists() or Snapshot.objects.exists())
    assert command(*export, "https://museum.example/objects/?culture=Korean&sort=title").json["rows"] == 1


def test_pairs_are_made_from_facts(engine, museum, admin, curator, script):
    call, asked = script(curator), {"collection": "Museum", "include_imported": True, "refine": False}
    for wrong in ({"model": "/etc"}, {"countries": ["Japan"]}, {"languages": ["zz"]}):
        call("POST make-pairs/", 400, **asked, **wrong)
    call("POST make-pairs/", 400, collection="Museum", wikidata=True, dump="../secret_key")
    batch = call("POST make-pairs/", 202, **asked, filter=False)
    colleague, job = make_user("curator"), f"jobs/{batch['job']['id']}/"
    assert script(colleague)(f"POST {job}control/", 202, action="pause")["controls"]
    call(f"POST {job}control/", 202, action="resume")
    work_off()
    assert call(f"GET make-pairs/{batch['id']}/")["made"] == Pair.objects.count() > 0
    assert any(isinstance(stage["note"], Message) for stage in Pair.objects.first().stages)
    open_collections(admin, curator, [])
    assert call("GET make-pairs/")["results"] == [] and call(f"GET {job}", 404)


def test_a_snapshot_that_holds_a_withheld_object_is_copied_without_it(museum, admin, script):
    call, snapshot = script(admin), frozen("source")
    withhold("1990.1")
    call("POST exports/", 400, format="llava", snapshot=snapshot.name)
    call(f"POST snapshots/{snapshot.pk}/copy/", 202, name="Without")
    work_off()
    call("POST exports/", 202, format="llava", snapshot="Without")


def test_a_label_is_released_and_a_communitys_hold_is_not(db, curator, admin, script):
    drums = make_collection([{"id": "drum", "rights": "TK Secret / Sacred"}]).holdings.all()
    release = f"POST objects/{drums.get().pk}/release/"
    assert script(curator)(release) == {"withheld": False, "why": ""}
    withhold_all(new_reviewer(drums), drums, "Ours")
    assert "Haida Nation" in script(curator)(release)["why"]
    script(curator)(release, 403, reason="Agreed")
    assert not script(admin)(release, reason="Agreed")["withheld"]


def test_an_answer_to_a_community_is_for_it_and_the_curators(museum, curator, script):
    reviewer, path = new_reviewer(museum.holdings.all()), f"objects/{Object.objects.first().pk}/"
    script(curator)(f"POST {path}comment/", 400, text="Thank you", community="Haida")
    script(curator)(f"POST {path}comment/", 400, text="Thank you", comunity="Haida Nation")
    script(curator)(f"POST {path}comment/", 204, text="Thank you", community="Haida Nation")
    assert [one["community"] for one in script(curator)(f"GET {path}")["comments"]] == ["Haida Nation"]
    assert script(make_user("viewer"))(f"GET {path}")["comments"] == []
    assert "Thank you" in signed_in(reviewer).get(f"/community/{path}").text


def test_a_value_is_reconciled(museum, curator, script):
    call, asked = script(curator), {"collection": "Museum", "field": "culture"}
    call("GET values/matches/", 400, **asked)
    add_vocabulary("culture", concept("korean", "Korean"))
    (found,) = call("GET values/matches/", **asked)["results"]
    assert [found] == command("reconcile", "--collection", "Museum", "--field", "culture").json["matches"]
    call(
        "POST replacements/", 202, **asked, old=[found["value"]], new=found["label"], identifier=found["uri"]
    )
    work_off()
    assert Claim.objects.get(field="culture", current=True).authority == BASE + "korean"


def test_an_optional_field_is_switched_on_and_off(admin, script):
    call = script(admin)
    for name, in_use in (("medium", True), ("style", True), ("medium", False)):
        assert call(f"PATCH fields/{name}/", in_use=in_use)["in_use"] == in_use
    assert call("GET fields/style/")["in_use"] and call("PATCH fields/title/", 400, in_use=False)


def test_an_admin_makes_a_link_and_revokes_credentials(admin, curator, script, client):
    theirs, link = script(curator), script(admin)(f"POST people/{curator.pk}/link/", 201)["sign_in"]
    assert client.post(link).status_code == 302 and theirs("GET collections/")
    script(admin)(f"POST people/{curator.pk}/revoke/", 204)
    assert theirs("GET collections/", 401) and client.get("/objects/").status_code == 302


@pytest.mark.full
def test_lists_are_pages_in_plain_english_with_no_query_for_each_row(engine, admin, api):
    admin.language = "fr"
    admin.save()
    client = api(admin)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    add_glossary()
    for word in ("Museum", "Gallery"):
        new_reviewer(fill(admin, word).holdings.all(), word)
        for path, body in {
            "withholdings/": {"external_ids": [f"{word}-2"], "reason": "Asked"},
            "replacements/": {"field": "creator", "old": [f"{word} creator"], "new": "Anon"},
        }.items():
            assert client.post(f"/api/v1/{path}", {"collection": word, **body}).status_code in (201, 202)
    work_off()
    compared = set()
    for path in (path for path, _, _ in routes(1) if path.startswith("/api/v1/") and "download" not in path):
        reply = client.get(path)
        if reply.get("Content-Type") != "application/json" or "schema" in path:
            continue
        assert "\\u001e" not in reply.text and "@messages" not in reply.text and "%(" not in reply.text, path
        assert isinstance(reply.json(), dict), path
        if len(reply.json().get("results", ())) > 1 and path.split("/")[3] not in (
            "fields",
            "contentious-terms",
        ):
            with CaptureQueriesContext(connection) as for_all:
                rows = len(client.get(path).json()["results"])
            most = len(for_all)
            with CaptureQueriesContext(connection) as for_one:
                first = client.get(path, {"page_size": 1}).json()
            assert first["next"] or path == "/api/v1/queues/", path
            assert most - len(for_one) < max(1, rows // 4), (path, most, len(for_one), rows)
            compared.add(path.split("/")[3])
    assert compared >= {"communities", "jobs", "log", "make-pairs", "pairs", "proposals", "runs", "scores"}


def test_a_score_knows_its_own_accepted_values_however_their_source_was_stored(run, curator, script):
    Run.objects.update(name="")  # so that a message names it
    review(curator, Run.objects.get(), "1990.1", origin="accept")
    with_message = Source.objects.filter(kind=Source.Kind.ACCEPTED)
    name = with_message.get().name
    assert isinstance(name, Message)
    for stored in (name, name[:]):
        with_message.update(name=stored)
        answers = script(curator)(f"GET scores/run-{run.pk}/answers/")["results"]
        assert [one["object"] for one in answers if one["own_reference"]] == ["1990.1"]
