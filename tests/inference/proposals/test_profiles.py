"""Model profiles, in the browser and by command."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.apps import apps
from django.utils import timezone

from curatorium.core.jobs.models import Worker
from curatorium.inference.proposals.actions import RunControls, start_run
from curatorium.inference.proposals.models import Profile, Proposal, Run
from curatorium.inference.proposals.profiles import choose_model
from curatorium_workers.engines.base import EngineUnavailable
from tests.support.making import command, work_off

KEY = "sk-very-secret-123"
LOCAL = {"name": "Small", "use": "proposing", "model": "some/model"}
SERVED = {**LOCAL, "name": "Served", "served": "on", "base_url": "http://127.0.0.1:9/v1", "api_key": KEY}


@pytest.fixture
def browser(client, admin):
    client.force_login(admin)
    return client


def save(browser, fields, profile=None):
    reply = browser.post(f"/models/{profile.pk if profile else 'new'}/", fields)
    assert reply.status_code == 302, reply.context["form"].errors
    return Profile.objects.get(name=fields["name"])


def start(museum, name):
    return start_run(museum, museum.holdings.all(), choose_model(name), None, memory=False)


def test_a_profile_keeps_only_the_settings_of_its_kind(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights").mkdir()
    local = save(browser, {**SERVED, "served": "", "model": "weights", "four_bit": "on", "concurrency": "0"})
    assert (local.engine, local.api_key) == ({"model": str(tmp_path / "weights"), "four_bit": True}, "")
    served = save(browser, {**SERVED, "model": "weights", "device": "abacus", "timeout": "30"}, local)
    assert served.engine == {"model": "weights", "base_url": SERVED["base_url"], "timeout": 30}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"name": "Small"}, "Another profile has this name"),
        ({"model": ""}, "required"),
        ({"base_url": "localhost:8000"}, "must look like"),
        ({"base_url": "http://127.0.0.1:port/"}, "must look like"),
        ({"base_url": f"http://me:{KEY}@127.0.0.1/v1"}, "give the secret as the key"),
        ({"base_url": f"http://127.0.0.1/v1?api_key={KEY}"}, "give the secret as the key"),
        ({"api_key": f"Bearer {KEY}"}, "holds a space"),
        ({"timeout": "nan"}, "Enter a number"),
        ({"served": "", "base_url": "", "device": "gpu"}, "not a device"),
    ],
)
def test_bad_settings_are_named_and_the_key_is_not_shown_back(browser, change, said):
    save(browser, LOCAL)
    reply = browser.post("/models/new/", SERVED | change)
    assert (reply.status_code, said in reply.text, KEY in reply.text) == (400, True, False)
    assert Profile.objects.count() == 1


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"name": "Renamed"}, KEY),
        ({"api_key": "another"}, "another"),
        ({"forget_key": "on"}, ""),
        ({"base_url": "http://127.0.0.1:10/v1"}, ""),
        ({"served": ""}, ""),
    ],
)
def test_a_stored_key_stays_only_with_its_address(browser, change, key):
    assert save(browser, SERVED | {"api_key": ""} | change, save(browser, SERVED)).api_key == key


def test_a_run_does_not_take_a_new_servers_key_to_the_old_one(browser, museum, engine):
    profile = save(browser, SERVED)
    start(museum, "Served")
    save(browser, SERVED | {"base_url": "http://127.0.0.1:10/v1", "api_key": "the-new-key"}, profile)
    work_off()
    assert [(spec.base_url, spec.api_key) for spec in engine.specs] == [(SERVED["base_url"], "")]


def test_a_run_that_never_began_takes_up_the_mended_profile(browser, museum, engine):
    def reply(request, usual=engine.reply):
        if engine.specs[-1].model == "some/model":
            raise EngineUnavailable("There is no such model.")
        return usual(request)

    engine.reply = reply
    profile, run = save(browser, LOCAL), start(museum, "Small")
    work_off()
    save(browser, LOCAL | {"model": "right/model"}, profile)
    RunControls(Run.objects.get(), None).resume()
    work_off()
    assert (Run.objects.get().engine, run.proposals.count()) == ({"model": "right/model"}, 15)


@pytest.fixture
def server():
    """Quotes the key back, in answers and in errors, as a careless server might."""

    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            asked, key = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Authorization"]
            httpd.keys.add(key)
            fails = b"artist" in asked
            reply = {"error": {"message": key}} if fails else {"choices": [{"message": {"content": key}}]}
            self.send_response(400 if fails else 200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as httpd:
        httpd.keys = set()
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield httpd
        httpd.shutdown()


def test_the_key_reaches_its_server_and_nothing_else(browser, museum, server, tmp_path, caplog, capfd):
    caplog.set_level("DEBUG")
    profile = save(browser, SERVED | {"base_url": f"http://127.0.0.1:{server.server_port}/v1"})
    obj = museum.holdings.first()
    browser.post("/models/default/", {"use": "proposing", "profile": profile.pk})
    browser.post(f"/models/{profile.pk}/try/")
    browser.post(f"/objects/{obj.pk}/ask/", {"question": "What?"})
    result = command("propose", "--collection", "Museum", "--memory", "off")
    work_off()
    assert (server.keys, result.json["failed"]) == ({f"Bearer {KEY}"}, 3)
    out = tmp_path / "proposals.jsonl"
    command(
        "export", "--collection", "Museum", "--format", "proposals", "--run", result.json["run"], "--out", out
    )
    pages = [
        "/models/",
        f"/models/{profile.pk}/",
        "/runs/",
        f"/runs/{result.json['run']}/",
        f"/objects/{obj.pk}/",
    ]
    rows = [list(model.objects.values()) for model in apps.get_models() if model is not Profile]
    shown = [result, command("model", "list"), rows, out.read_text(), caplog.text, capfd.readouterr()]
    everything = repr([shown, [browser.get(page).text for page in pages]])
    assert "Bearer [key]" in everything
    assert KEY not in everything


@pytest.mark.parametrize(
    ("gpus", "said"),
    [
        ([], "No worker is up"),
        ([True], "Every worker has a GPU that fits it"),
        ([False], "Trial model"),
        ([True, False], "Only some workers"),
    ],
)
def test_the_pages_say_which_default_applies_and_why(browser, museum, gpus, said):
    for at, fits in enumerate(gpus):
        Worker.objects.create(name=f"host:{at}", queue="models", seen=timezone.now(), fits_pangea=fits)
    assert said in browser.get("/models/").text
    assert said in browser.get("/runs/").text


def test_each_use_has_one_default_and_can_go_back_to_the_built_in_one(browser):
    first, second = save(browser, LOCAL), save(browser, SERVED)
    judge = save(browser, LOCAL | {"name": "Judge", "use": "judging"})
    for profile in (first, judge, second):
        browser.post("/models/default/", {"use": profile.use, "profile": profile.pk})
    assert (choose_model().profile, choose_model(use="judging").profile) == (second, judge)
    save(browser, SERVED | {"use": "judging"}, second)
    assert (choose_model().profile, choose_model(use="judging").profile) == (None, judge)
    browser.post("/models/default/", {"use": "judging"})
    assert choose_model(use="judging").profile is None


def test_a_tryout_asks_afresh_on_the_chosen_object_and_proposes_nothing(browser, museum, engine):
    page = f"/models/{save(browser, LOCAL).pk}/"
    assert "No such object" in browser.post(f"{page}try/", {"object": "zebra"}, follow=True).text
    for wanted in ("007", "moon"):
        assert "No worker is up" in browser.post(f"{page}try/", {"object": "moon"}, follow=True).text
        browser.post(f"{page}try/", {"object": wanted})
        work_off()
    browser.post(f"{page}try/", {"object": "moon"})
    work_off()
    shown = browser.get(page).text
    assert "Moon jar" in shown and 'class="model-text">Japan' in shown
    assert (len(engine.requests), Proposal.objects.count()) == (15, 0)


def test_a_judge_is_tried_on_its_own_questions(browser, engine):
    page = f"/models/{save(browser, LOCAL | {'use': 'judging'}).pk}/"
    browser.post(f"{page}try/")
    work_off()
    assert "Margin of Yes over No: -29.0" in browser.get(page).text


def test_a_tryout_says_why_a_model_cannot_be_loaded(browser, museum):
    page = f"/models/{save(browser, LOCAL | {'model': './gone'}).pk}/"
    browser.post(f"{page}try/")
    work_off()
    assert "There is no folder “./gone”" in browser.get(page).text


def test_deleting_waits_for_its_runs_and_keeps_them(browser, museum, engine):
    profile, run = save(browser, LOCAL), start(museum, "Small")
    assert "still needs" in browser.post(f"/models/{profile.pk}/delete/").text
    work_off()
    browser.post(f"/models/{profile.pk}/try/")
    browser.post(f"/models/{profile.pk}/delete/")
    assert not Profile.objects.exists()
    assert "some/model" in browser.get(f"/runs/{run.pk}/").text


def test_profiles_by_command(db, monkeypatch):
    monkeypatch.setenv("SERVER_KEY", KEY)
    served = ["model", "add", "Served", "--model", "llava", "--url", SERVED["base_url"], "--key-env"]
    assert command(*served, "UNSET_VARIABLE").status == 2
    assert command(*served, "SERVER_KEY", "--four-bit").status == 2
    assert "Model: This field is required" in command("model", "add", "Bare").json["error"]
    assert command(*served, "SERVER_KEY", "--default").json["profiles"][0]["has_key"]
    assert choose_model().profile.api_key == KEY
    assert command("model", "default", "Other").status == 2
    assert command("model", "remove", "Served").json == {"profiles": []}
