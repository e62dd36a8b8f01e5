import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.inference.proposals.models import Profile, Run
from curatorium_workers.engines.base import Reply
from tests.support.making import command, make_collection, review, work_off

MUSEUM = {"collection": "Museum"}


@pytest.fixture
def browser(client, curator, museum, engine):
    client.force_login(curator)
    return client


def start(browser, **choices):
    assert browser.post("/runs/start/", MUSEUM | choices).status_code == 302
    return Run.objects.latest("pk")


def press(browser, run, action):
    return browser.post(f"/runs/{run.pk}/control/", {"action": action}, follow=True)


def test_the_choices_of_the_form_are_what_the_run_records_and_shows(browser):
    make_collection([{"id": "other"}], "Reference")
    command("model", "add", "Big", "--model", "some/model", "--four-bit")
    filters = {"q": "jar", "region": "East Asia", "missing": "creator", "new": True, "limit": 5}
    assert "1 object." in browser.get("/runs/count/", MUSEUM | filters).text
    how = {
        "profile": Profile.objects.get().pk,
        "memory": "on",
        "memory_from": "Reference",
        "judge_at_once": "on",
    }
    run = start(browser, **filters, **how)
    assert (run.selection, run.memory_from.name, run.judge_at_once) == (filters, "Reference", True)
    work_off()
    assert {one.object.external_id for one in run.proposals.all()} == {"1990.1"}
    page = browser.get(f"/runs/{run.pk}/").text
    for recorded in (
        "some/model",
        "fake",
        "four_bit",
        "maker not recorded",
        "from East Asia",
        "Which country",
    ):
        assert recorded in page


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"q": "zebra"}, "Nothing chosen"),
        ({"limit": "0"}, "greater than"),
        ({"profile": "/tmp"}, "valid choice"),
    ],
)
def test_a_run_that_cannot_start_keeps_the_choices(browser, choices, said):
    reply = browser.post("/runs/start/", MUSEUM | {"missing": "title"} | choices)
    assert (reply.status_code, said in reply.text, Run.objects.count()) == (400, True, 0)
    assert 'value="title" selected' in reply.text


def test_a_closed_collection_is_neither_proposed_nor_recalled_nor_steered(browser, curator):
    run = start(browser)
    curator.sees_all_collections = False
    curator.save()
    curator.collections.add(make_collection([{"id": "mine"}], "Mine"))
    for choices in (MUSEUM, {"collection": "Mine", "memory": "on", "memory_from": "Museum"}):
        assert browser.post("/runs/start/", choices).status_code == 400
    assert "3 objects" not in browser.get("/runs/count/", MUSEUM).text
    assert press(browser, run, "cancel").status_code == 404


def test_pause_cancel_and_resume(browser):
    run = start(browser)
    assert "hx-get" in browser.get(f"/runs/{run.pk}/").text
    for action, said in (("pause", "Paused after 0 of 3"), ("cancel", "Cancelled after 0 of 3")):
        assert said in press(browser, run, action).text
        work_off()
    assert not run.proposals.exists()
    assert press(browser, run, "retry").status_code == press(browser, run, "dance").status_code == 400
    press(browser, run, "resume")
    work_off()
    assert "Finished: 3 objects" in press(browser, run, "cancel").text


def test_failures_are_listed_with_their_reasons_and_retried(browser, engine, curator):
    engine.reply = lambda request: (
        Reply(error="<Too> busy") if "country" in request.prompt else Reply(" Unknown")
    )
    run = start(browser)
    work_off()
    page = browser.get(f"/runs/{run.pk}/").text
    assert page.count('&lt;Too&gt; busy</bdi> <span class="hint">Origin') == 3 and "Moon jar" in page
    review(curator, run, "007", **dict.fromkeys(["title", "creator", "culture", "period"], "cannot_tell"))
    engine.reply = lambda request: Reply("Peru")
    press(browser, run, "retry")
    work_off()
    assert "What failed" not in browser.get(f"/runs/{run.pk}/").text
    assert [one.value for one in run.proposals.filter(field="origin")] == ["Peru"] * 3
    assert run.items.get(object__external_id="007").state != "done"


def test_the_pages_make_a_fixed_number_of_queries(browser, engine):
    engine.reply = lambda request: Reply(error="Busy")
    counts = []
    for limit in (1, 3):
        run = start(browser, limit=limit)
        work_off()
        with CaptureQueriesContext(connection) as queries:
            assert browser.get("/runs/").status_code == browser.get(f"/runs/{run.pk}/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
