"""A job's page says what failed and why, and keeps looking for as long as something can change."""

import json
from importlib import import_module

import pytest
from django.apps import apps

from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.jobs.working import work
from curatorium.inference.proposals.actions import RunControls
from curatorium.inference.proposals.models import CachedReply, Proposal, Run
from curatorium_workers import loaded
from curatorium_workers.engines.base import Reply, Request
from curatorium_workers.engines.server_replies import EMPTY, read_completion
from tests.support import model_server as served
from tests.support.making import command, make_run, work_off
from tests.support.pairs import import_pairs, record, write_archive

PROPOSE = ("propose", "--collection", "Museum", "--memory", "off")


@pytest.fixture
def page(client, admin):
    client.force_login(admin)
    return lambda path: client.get(path, follow=True).text


def completion(content, ending="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": ending}]}


@pytest.fixture
def server(museum, monkeypatch):
    """Its version is stated, so its replies are remembered. Call it with what it is to say."""
    with served.model_server() as server:
        options = ("--model", "m", "--url", server.url, "--revision", "1")
        assert command("model", "add", "Served", *options).status == 0
        yield lambda said: monkeypatch.setattr(served, "ANSWER", json.dumps(completion(said)).encode())
    loaded.engine_for.cache_clear()


@pytest.mark.parametrize("content", ["", None, " \n", [], "The artist is"])
@pytest.mark.parametrize("ending", ["stop", "length"])
@pytest.mark.parametrize("choices", [(), ("Yes", "No")])
def test_an_empty_reply_is_a_failure(content, ending, choices):
    request = Request("Who?", answer_start="The artist is", choices=choices)
    assert read_completion(request, completion(content, ending)).error.startswith(EMPTY)


def test_a_mended_server_is_asked_again(server, page):
    server("")
    result = command(*PROPOSE, "--model", "Served")
    assert (result.status, result.json["failed"], result.json["abstained"]) == (1, 15, 0)
    shown = page(f"/runs/{result.json['run']}/")
    assert "nothing succeeded" in shown and "reply was empty" in shown
    assert "Finished" not in shown + page("/runs/")
    server("Peru")
    assert command("propose", "--retry", result.json["run"]).json["failed"] == 0
    assert "Finished: 3 objects" in page(f"/runs/{result.json['run']}/")


def test_empty_replies_that_were_remembered_or_recorded_earlier_are_asked_again(server):
    server("Japan")
    command(*PROPOSE, "--model", "Served")
    assert CachedReply.objects.update(reply={"text": ""}) == 15
    Proposal.objects.update(status="abstained", value="", raw_output="")
    server("Peru")
    run = command(*PROPOSE, "--model", "Served", "--new").json["run"]
    assert {one.raw_output for one in Run.objects.get(pk=run).proposals.all()} == {"Peru"}
    assert [one.reply["text"] for one in CachedReply.objects.all()] == ["Peru"] * 15


def test_answers_and_benchmarks_in_which_everything_failed_say_so(museum, engine, page):
    engine.reply = lambda request: Reply(error="<Out> of memory")
    import_pairs([record("en")], "--images", write_archive(), collection="Pairs")
    run = command("propose", "--collection", "Pairs", "--task", "vqa").json["run"]
    assert "nothing succeeded" in (shown := page(f"/runs/{run}/")) and "&lt;Out&gt; of memory" in shown
    command("benchmark", "probe", "--collection", "Museum")
    assert "<td>Failed</td>" in page("/benchmarks/")
    assert Job.objects.get(kind="ask benchmark").failure == "<Out> of memory"


def test_items_that_were_set_aside_count_as_failures(museum, engine):
    engine.reply = lambda request: 1 / 0
    command(*PROPOSE)
    job = Run.objects.get().job
    assert (job.get_state_display(), job.failed, "ZeroDivisionError" in job.failure) == ("Failed", 3, True)


def test_a_few_failures_are_counted_and_stored_runs_get_their_counts(museum, engine, page):
    engine.reply = lambda request: Reply(error="Busy") if "country" in request.prompt else Reply("Peru")
    run = command(*PROPOSE).json["run"]
    assert "Finished with failures: 3 objects" in page(f"/runs/{run}/")
    Job.objects.update(succeeded=0, failed=0, failure="")
    import_module("curatorium.core.jobs.migrations.0003_count_earlier_failures").count(apps, None)
    job = Run.objects.get(pk=run).job
    assert (job.succeeded, job.failed, job.failure) == (12, 3, "Busy")


def test_the_judges_failures_give_their_cause(museum, engine, page):
    engine.reply = lambda request: Reply(error="<Out> of memory")
    run = make_run(museum, {"1990.1": {"title": "A white pot"}})
    result = command("judge", "--run", run.pk)
    assert result.json["failed"] == 1 and "<Out> of memory" in result.stderr
    shown = page(f"/runs/{run.pk}/")
    assert "nothing succeeded" in shown and shown.count("&lt;Out&gt; of memory") == 1


def test_a_paused_run_is_followed_until_the_objects_in_hand_are_done(
    museum, engine, page, client, monkeypatch
):
    monkeypatch.setattr("curatorium.inference.proposals.actions.OBJECTS_PER_CHUNK", 2)
    client.post("/runs/start/", {"collection": "Museum"})
    lease, run = take(free_chunks(Queue.MODELS)), Run.objects.get()
    RunControls(run, None).pause()
    pages = (f"/runs/{run.pk}/", "/runs/")
    assert all('hx-trigger="every' in page(path) for path in pages)
    work(lease)
    work_off()
    assert run.job.is_changing  # as it was read before the work ended
    assert not any('hx-trigger="every' in page(path) for path in pages)
    assert "Paused after 2 of 3" in page(pages[0])
