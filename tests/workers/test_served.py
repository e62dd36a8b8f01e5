"""Runs and the judge through a server: what may leave the site, what it costs, and where the model is."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.leases import HELD, Lease
from curatorium.core.jobs.models import Job, Queue
from curatorium.inference.proposals import confirmations
from curatorium.inference.proposals.actions import start_run
from curatorium.inference.proposals.models import Profile, Proposal, Run, Usage
from curatorium.inference.proposals.profiles import choose_model
from curatorium.inference.proposals.questions import ask_about
from curatorium.judging.calibration import calibration_cases
from curatorium.judging.cases import Label
from curatorium.judging.questions import questions_about, references_to_ask
from curatorium_workers import loaded
from curatorium_workers.engines.base import EngineUnavailable, Request
from curatorium_workers.engines.server import ServerEngine
from curatorium_workers.served import ServedEngine
from curatorium_workers.verdicts import judge_spec, rule_on
from tests.support import stand_ins
from tests.support.making import command, make_collection, work_off
from tests.support.snapshots import frozen
from tests.support.stand_ins import READ, prompt_of, refusal, stand_in, written
from tests.workers.test_withholding import MUSEUM, ROWS, outside_run, pairs

PROPOSE = ("propose", *MUSEUM, "--memory", "off")
PRICES = ("--price-input", 1000, "--price-output", 0, "--currency", "EUR")  # so that a request costs 1


@pytest.fixture
def server(db, embedder):
    """It is the default for proposing and for judging."""
    with stand_in() as server:
        for name, use in (("Far", "proposing"), ("Judge", "judging")):
            added = command(
                "model", "add", name, "--model", "m", "--url", server.url, "--use", use, "--default"
            )
            assert added.status == 0
        yield server
    loaded.engine_for.cache_clear()


@pytest.fixture
def outside(server, monkeypatch):
    """Loopback is said to be a public host. Nothing is sent anywhere else."""
    monkeypatch.setattr(confirmations, "is_public", lambda address: True)
    return server


@pytest.fixture
def browser(client, admin):
    client.force_login(admin)
    return client


def far():
    return Profile.objects.get(name="Far")


def confirm(collection="Museum"):
    assert command("model", "confirm", "Far", "--collection", collection).status == 0


@pytest.mark.parametrize(
    ("host", "addresses", "model", "expected"),
    [
        ("localhost", ["127.0.0.1", "::1"], "m", ""),
        ("gpu.museum.test", ["10.0.0.7"], "m", ""),
        ("gpu.museum.test", ["fd00::7", "100.64.0.7"], "m", ""),
        ("vllm", [], "m", ""),
        ("API.Hosted.test.", ["192.168.0.7", "93.184.215.14"], "m", "api.hosted.test"),
        ("bare", ["::ffff:93.184.215.14"], "m", "bare"),
        ("only.by.proxy.test", [], "m", "only.by.proxy.test"),
        ("localhost", ["127.0.0.1"], "qwen3-vl:235b-cloud", "ollama.com"),
    ],
)
def test_a_host_is_outside_unless_it_is_on_a_private_network(monkeypatch, host, addresses, model, expected):
    monkeypatch.setattr(confirmations, "addresses_of", lambda host: addresses)
    assert confirmations.outside_host({"model": model, "base_url": f"http://{host}:1/v1"}) == expected


@pytest.mark.parametrize(
    ("prepare", "arguments"),
    [
        (None, PROPOSE),
        (None, ("benchmark", "probe", *MUSEUM)),
        (None, ("make-pairs", *MUSEUM, "--language", "en", "--include-imported")),
        (None, ("sandbox", *MUSEUM, "--episodes", 1, "--objects-per-episode", 2, "--unseen", 2)),
        (pairs, ("propose", "--collection", "Pairs", "--task", "vqa")),
        (outside_run, ("judge", "--run", "Outside")),
        (outside_run, ("score", "--run", "Outside", "--snapshot", "SNAPSHOT")),
    ],
    ids=["propose", "benchmark", "make pairs", "sandbox", "answer pairs", "judge", "judge frozen"],
)
def test_no_kind_of_job_sends_an_unconfirmed_collection(outside, monkeypatch, prepare, arguments):
    make_collection(ROWS)
    if prepare:
        prepare()
    arguments = [frozen("source").name if one == "SNAPSHOT" else one for one in arguments]
    assert "An admin must confirm" in str(command(*arguments))
    # Workers hold by themselves too, as they must when a confirmation is withdrawn.
    check = confirmations.check_host
    monkeypatch.setattr(confirmations, "check_host", lambda *given: HELD.get() and check(*given))
    assert "An admin must confirm" in str(command(*arguments))
    assert not outside.seen


def test_a_lender_needs_confirming_too_and_a_withdrawal_stops_the_run(outside):
    make_collection(ROWS), make_collection(ROWS[:1], "Lender")
    confirm()
    assert "“Lender” to 127.0.0.1" in command("propose", *MUSEUM, "--memory-from", "Lender").json["error"]
    confirm("Lender")
    lender, museum = Collection.objects.order_by("name")
    run = start_run(museum, museum.holdings.all(), choose_model(), None, memory_from=lender)
    assert command("model", "withdraw", "Far", "--collection", "Lender").status == 0
    work_off()
    assert "“Lender”" in Job.objects.get(pk=run.job_id).error and not outside.seen
    confirm("Lender")
    assert command("propose", "--resume", run.pk).status == 0 and outside.seen


def test_an_admin_confirms_on_the_page_before_questions_and_tryouts(outside, museum, browser, curator):
    page, obj = f"/models/{far().pk}/", museum.holdings.exclude(cover=None).first()
    given = {"host": "127.0.0.1", "confirm": museum.pk}
    with pytest.raises(Refused, match="An admin must confirm"):
        ask_about(obj, "What is it?", curator)
    assert "An admin must confirm" in browser.post(f"{page}try/", follow=True).text
    assert "Withdraw" in browser.post(f"{page}confirm/", given, follow=True).text
    ask_about(obj, "What is it?", curator)
    work_off()
    assert "China" in obj.questions.get().answer
    browser.force_login(curator)
    assert browser.post(f"{page}confirm/", {"host": "127.0.0.1", "withdraw": museum.pk}).status_code == 403


def test_work_that_does_not_say_what_it_is_about_sends_nothing_outside(outside):
    with pytest.raises(LookupError):
        loaded.engine_for(judge_spec()).answer([Request("A record")])
    assert not outside.seen


def test_try_it_shows_what_a_server_supports_and_other_workers_know_it(server, museum, browser):
    server.behave = stand_ins.gpt_5_mini
    browser.post(f"/models/{far().pk}/try/")
    work_off()
    shown = " ".join(browser.get(f"/models/{far().pk}/").text.split())
    for line in (
        "(logprobs)</dt> <dd>No",
        "(prefill)</dt> <dd>No",
        "output</dt> <dd>Yes",
        "at least 3",
        "4,096",
    ):
        assert line in shown
    loaded.engine_for.cache_clear()
    server.sent.clear()
    assert command(*PROPOSE).status == 0
    assert {status for status, _ in server.sent} == {200}
    assert set(Proposal.objects.filter(field="origin").values_list("value", flat=True)) == {"China"}


def test_a_model_without_logprobs_gets_a_confidence_all_the_same(server, museum):
    server.behave = lambda body: written(body, '{"value": "China"}', logprobs=False)
    assert command("propose", *MUSEUM, "--field", "origin").status == 0
    proposal = Proposal.objects.get(object__external_id="007")
    assert proposal.best_guess == "China" and 0 < proposal.confidence < 1


def test_an_empty_account_stops_a_run_early(server):
    make_collection(ROWS)
    server.behave = lambda body: refusal(400, "Your credit balance is too low.")
    result = command(*PROPOSE)
    assert (result.status, "out of credit" in result.json["error"], len(server.seen) <= 5) == (2, True, True)


def test_a_judge_without_logprobs_is_trusted_as_far_as_its_record_goes(server, monkeypatch):
    known = [(case, label) for case, label in calibration_cases() if case.field == "creator"]
    monkeypatch.setattr("curatorium_workers.judge.calibration_cases", lambda: known)
    same = {
        question.prompt
        for case, label in known
        for reference in references_to_ask(case)
        for question in questions_about(case, reference).sameness
        if label is Label.CORRECT
    }

    def rulings(says):
        command("model", "change", "Judge", "--model", says.__name__)
        server.behave = lambda body: written(body, says(prompt_of(body).partition("\n\n")[0]), logprobs=False)
        ruled = zip(rule_on([case for case, _ in known[::4]], judge_spec()), known[::4], strict=True)
        return [(one.label, label) for one, (_, label) in ruled if one.method == "model"]

    def knowing(prompt):
        return "**Yes**, they are." if prompt in same else "No."

    def agreeable(prompt):
        return "Yes"

    assert {pair for pair in rulings(knowing) if pair[0] is not Label.UNSURE} == {
        (Label.CORRECT, Label.CORRECT),
        (Label.INCORRECT, Label.INCORRECT),
    }
    assert {label for label, _ in rulings(agreeable)} == {Label.UNSURE}


def test_a_run_shows_its_tokens_and_stops_at_its_cap_until_that_is_raised(server, browser):
    make_collection(ROWS)
    assert command("model", "change", "Far", *PRICES, "--cap", 12).status == 0
    counted = browser.get("/runs/count/", {"collection": "Museum", "evidence": "image"}).text
    assert f"About {len(ROWS) * 5 * 1.5:.2f} EUR" in counted and "cap of 12.00 EUR" in counted
    result = command(*PROPOSE)
    run, sent = Run.objects.get(), len(server.seen)
    assert result.status == 1 and "spending cap" in " ".join(result.json["warnings"])
    assert 9 <= sent <= 12 and run.proposals.exclude(status="failed").count() == sent
    assert (result.json["tokens"]["input"], result.json["cost"]) == (sent * READ, pytest.approx(sent))
    assert f"{sent * READ:,} tokens read" in browser.get(f"/runs/{run.pk}/").text
    command("model", "change", "Far", "--cap", "")
    command("propose", "--resume", run.pk)
    assert command("propose", "--retry", run.pk).json["failed"] == 0
    assert len(server.seen) == len(ROWS) * 5
    counted = browser.get("/runs/count/", {"collection": "Museum", "evidence": "image"}).text
    assert f"About {len(ROWS) * 5:.2f} EUR, going by its latest run" in counted


@pytest.mark.parametrize("counts", [True, False])
def test_the_cap_holds_with_several_workers(transactional_db, counts):
    def behave(body):
        status, reply = stand_ins.plain(body)
        return status, reply if counts else {"choices": reply["choices"]}

    def worker(number):
        HELD.set(Lease(chunk))
        together.wait()
        try:
            requests = [Request(f"{number} {at}", answer_start="Country:") for at in range(200)]
            return ServedEngine(ServerEngine(spec), spec).answer(requests)[-1].error
        except EngineUnavailable as error:
            return str(error)
        finally:
            connection.close()

    with stand_in(behave) as server:
        command("model", "add", "Far", "--model", "m", "--url", server.url, *PRICES, "--cap", 5.5)
        spec, together = loaded.spec_of(choose_model("Far")), threading.Barrier(3)
        chunk = start_job("propose", Queue.MODELS, {}, None).chunks.select_related("job").get()
        with ThreadPoolExecutor(3) as workers:
            said = list(workers.map(worker, range(3)))
        assert all("spending cap" in one for one in said), said
    usage = Usage.objects.get()
    assert 4.9 < usage.cost <= 5.5 and not usage.holds
    assert len(server.seen) == (5 if counts else usage.uncounted) < 200  # so no worker can finish first


def test_a_run_follows_its_model_once_an_admin_confirms(server, browser, monkeypatch):
    make_collection(ROWS)
    monkeypatch.setattr("curatorium.inference.proposals.actions.OBJECTS_PER_CHUNK", 1)
    server.behave = lambda body: stand_ins.plain(body) if len(server.seen) <= 5 else (404, "Gone")
    run = Run.objects.get(pk=command(*PROPOSE).json["run"])
    with stand_in() as moved:
        monkeypatch.setenv("KEY", "the-new-key")
        command("model", "change", "Far", "--url", moved.url, "--key-env", "KEY")
        assert command("propose", "--resume", run.pk).status == 1 and not moved.seen
        assert "has moved to another address" in browser.get(f"/runs/{run.pk}/").text
        assert f"{run}</bdi> began at another address" in browser.get(f"/models/{far().pk}/").text
        browser.post(f"/models/{far().pk}/follow/", {"address": server.url})
        assert not far().followed
        browser.post(f"/models/{far().pk}/follow/", {"address": moved.url})
        result = command("propose", "--resume", run.pk)
    assert (result.status, len(moved.seen)) == (0, (len(ROWS) - 1) * 5)
    assert {body["key"] for body in moved.seen} == {"Bearer the-new-key"}
    assert f"This began at {server.url}" in result.json["warnings"][0]
    command("model", "change", "Far", "--url", server.url)
    assert not far().followed


@pytest.mark.parametrize(
    ("listing", "status"),
    [
        ((200, {"data": [{"id": "m:latest"}]}), "ok"),
        ((200, {"data": [{"id": "models/m"}]}), "ok"),
        ((200, {"data": [{"id": "m:7b"}]}), "warning"),
        ((200, "<html>Welcome</html>"), "warning"),
        ((404, "404 page not found"), "warning"),
        (refusal(400, "API key not valid."), "failed"),
    ],
)
def test_doctor_reads_a_server_s_list_of_models(server, listing, status):
    from curatorium_workers.checkups import models

    server.listing = listing
    assert {one.status for one in models() if "the server at" in one.text} == {status}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--parameters", "{top_k: 1}"), "not JSON"),
        (("--parameters", '{"a": NaN}'), "not JSON"),
        (("--parameters", "[1]"), "names and values"),
        (("--parameters", '{"stream": true}'), "cannot be set"),
        (("--parameters", '{"api_key": "x"}'), "as the key"),
        (("--cap", 5), "both prices"),
        (("--price-output", 5), "both prices"),
        (("--price-input", "nan", "--price-output", 5), "Enter a number"),
    ],
)
def test_a_bad_setting_is_refused(db, options, said):
    assert said in command("model", "add", "P", "--server", "ollama", "--model", "m", *options).json["error"]


def test_a_ready_profile_fills_in_the_form_and_the_command(browser):
    assert 'value="http://localhost:11434/v1"' in browser.get("/models/new/?server=ollama").text
    [row] = command("model", "add", "P", "--server", "compose", "--concurrency", 2).json["profiles"]
    assert (row["name"], row["base_url"], row["concurrency"]) == ("P", "http://vllm:8001/v1", 2)
