"""Models, runs, proposals, verdicts and jobs."""

import json
import re

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.catalog.actions import open_collections
from curatorium.inference.proposals import confirmations
from curatorium.inference.proposals.models import Profile, Run
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.queries import HouseRules
from curatorium.review.statements import Statement
from tests.support.busy_site import fill
from tests.support.making import command, make_user, review, work_off, write_proposals
from tests.support.routes import routes
from tests.support.snapshots import edit

KEY = "sk-very-secret"


def test_a_key_goes_in_and_never_comes_out(script, admin, curator):
    call, served = script(admin), {"name": "Hosted", "model": "m", "base_url": "http://127.0.0.1:1/v1"}
    replies = [call("POST models/", 201, **served, api_key=KEY, parameters={"top_k": 1}, default=True)]
    at = f"models/{replies[0]['id']}/"
    replies += [
        call(f"PATCH {at}", timeout=9),
        call("GET models/"),
        call(f"PATCH {at}", 400, api_key=f"{KEY} x"),
    ]
    assert KEY not in json.dumps(replies) and Profile.objects.get().api_key == KEY
    assert [replies[1][name] for name in ("has_key", "default", "parameters")] == [True, True, {"top_k": 1}]
    assert set(script(curator)(f"GET {at}")) == {"id", "name", "model", "use", "default"}
    assert "four_bit" in call(f"PATCH {at}", 400, four_bit=True)
    assert "api_key" in call("POST models/", 400, name="Local", model="m", api_key=KEY)
    assert not call(f"PATCH {at}", base_url="http://127.0.0.1:2/v1")["has_key"]
    assert call(f"PATCH {at}", api_key=KEY)["has_key"] and not call(f"PATCH {at}", api_key="")["has_key"]
    assert not call(f"PATCH {at}", default=False)["default"]
    call(f"DELETE {at}", 204)


def test_an_outside_model_needs_a_confirmation(script, admin, museum, monkeypatch):
    monkeypatch.setattr(confirmations, "addresses_of", lambda host: [])
    call, host = script(admin), "models.invalid"
    at = f"models/{call('POST models/', 201, name='Far', model='m', base_url=f'https://{host}/v1')['id']}/"
    assert "outside this site" in call("POST runs/", 400, collection="Museum", model="Far")["detail"]
    call(f"POST {at}try/", 400)
    call(f"POST {at}confirm/", 409, host="other.invalid", collection="Museum")
    assert call(f"POST {at}confirm/", host=host, collection="Museum")["confirmed"] == ["Museum"]
    assert call("POST runs/", 202, collection="Museum", model="Far")["profile"] == "Far"
    assert call(f"POST {at}confirm/", host=host, collection="Museum", confirmed=False)["confirmed"] == []


def test_a_run_is_started_as_by_the_command_and_controlled(script, curator, admin, museum, engine):
    call, same = script(curator), ("selection", "evidence", "memory", "prompts", "judge_at_once", "saw")
    run = call(
        "POST runs/", 202, collection="Museum", fields=["origin"], memory=False, limit=2, region="east asia"
    )
    at, job = f"runs/{run['id']}/", f"jobs/{run['job']['id']}/"
    assert call(f"GET {job}")["unattended"]
    call(f"POST {at}control/", 202, action="pause")
    work_off()
    assert (call(f"GET {job}")["controls"], call(f"GET {at}")["proposed"]) == (["resume", "cancel"], 0)
    call(f"POST {job}control/", 202, action="resume")
    work_off()
    judging = call(f"POST {at}judge/", 202)
    call(f"POST jobs/{judging['id']}/control/", 400, action="pause")
    work_off()
    run = call(f"GET {at}")
    assert (run["proposed"], run["verdicts"]["incorrect"], run["judging"]["state"]) == (1, 1, "done")
    flags = ("--field", "origin", "--memory", "off", "--limit", 2, "--region", "east asia")
    command("propose", "--collection", "Museum", *flags)
    ours, theirs = Run.objects.order_by("pk").values(*same)
    assert ours == theirs
    script(admin)(f"DELETE {at}", 202)
    assert call("GET proposals/", 400, run=run["id"]) and len(call("GET proposals/")["results"]) == 1


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"model": "/etc"}, "no profile"),
        ({"field": "origin"}, "no such option"),
        ({"fields": ["colour"]}, "not a field"),
        ({"missing": "colour"}, "The fields are"),
        ({"within": "contry=Peru"}, "“contry” is not known"),
        ({"languages": ["en"]}, "does not go with"),
        ({"task": "vqa", "model": "none"}, "Only a model"),
    ],
)
def test_a_run_that_would_do_something_else_is_refused(script, curator, given, said):
    script(curator)("POST collections/", 201, name="Museum")
    assert said in script(curator)("POST runs/", 400, collection="Museum", **given)["detail"]


def test_verdicts_lapse_and_wait_for_an_audit(script, curator, admin, museum, engine):
    call = script(curator)
    lines = write_proposals({"1990.1": {"origin": "Japan"}, "nobody": {"origin": "Peru"}}).read_text()
    arrival = call(
        "POST runs/upload/", 201, file=ContentFile(lines, "p.jsonl"), collection="Museum", name="X"
    )
    assert (arrival["created"], len(arrival["rejected"])) == (1, 1)
    command("judge", "--run", "X")

    def shown():
        verdicts = [(one["label"], one["lapsed"]) for one in call("GET verdicts/", run="X")["results"]]
        served = call("POST review/next/", all=True)["proposals"][0]["verdict"]
        assert call("GET proposals/", field="origin")["results"][0]["verdict"] == served
        return served, verdicts

    set_house_rules(admin, HouseRules(audit_share=1))
    assert shown() == (None, [])
    assert call("GET verdicts/", label="incorrect")["results"] == []
    Run.objects.get(name="X").items.update(audit=False)
    assert shown() == ("incorrect", [("incorrect", False)])
    edit(curator, "1990.1", "origin", Statement("Japan"))
    assert shown() == (None, [("incorrect", True)])


def test_the_judges_accuracy_and_an_assessment(script, curator, run, engine):
    command("judge", "--run", run.pk)
    review(curator, run, "1990.10", origin="accept")
    call = script(curator)
    whole, *parts = call("GET judge/")["decisions"]
    assert (whole["precision"]["value"], whole["precision"]["n"], parts[0]["value"]) == (1, 1, "origin")
    started = call("POST assessments/", 202, collection="Museum")
    work_off()
    assert call(f"GET assessments/{started['id']}/")["fields"]["creator"]["gaps"] == 2


def test_no_list_asks_for_each_row_and_none_shows_a_closed_collection(api, script, admin, engine):
    fill(admin, "Xanadu")
    for name in ("One", "Two"):
        script(admin)("POST models/", 201, name=name, model="m")
        script(admin)("POST uploads/", 201, files=[ContentFile("id\n1\n", "a.csv")])
        script(admin)("POST lessons/", 201, find=name, write="x")
        selection = {"collection": "Xanadu pairs"}
        script(admin)("POST pair-batches/", 201, name=name, selection=selection, people=[admin.username])
    names = "collections uploads imports models runs proposals verdicts decisions jobs lessons pair-batches"
    lists = {f"/api/v1/{name}/" for name in [*names.split(), "queues"]}
    assert lists <= {path for path, _, _ in routes()}
    client = api(admin)
    for path in sorted(lists):
        client.get(path)  # which may first bring something up to date
        with CaptureQueriesContext(connection) as made:
            assert len(client.get(path).json()["results"]) > 1, path
        shapes = [re.sub(r"\b\d+\b|'[^']*'", "", one["sql"]) for one in made]
        assert len(set(shapes)) == len(shapes), path

    open_collections(admin, limited := make_user("curator"), [])
    for path in lists - {"/api/v1/models/", "/api/v1/lessons/", "/api/v1/queues/"}:
        assert api(limited).get(path).json()["results"] == [], path
    script(limited)("POST runs/", 400, collection="Xanadu")
