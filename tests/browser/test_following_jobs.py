"""Starting a job with a double click, and pages that wait for one."""

import threading

import pytest
from playwright.sync_api import expect

from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.working import work
from curatorium.core.models import SentForm
from curatorium.evaluation.benchmarks.models import BenchmarkRun
from curatorium.inference.proposals.models import Run
from curatorium_workers.engines.base import Reply
from tests.support.making import work_off

pytestmark = pytest.mark.full


@pytest.mark.parametrize(("form", "model"), [("/runs/start/", Run), ("/benchmarks/start/", BenchmarkRun)])
def test_a_double_click_starts_one_run(
    transactional_db, museum, curator, open_page, monkeypatch, form, model
):
    page, address = open_page(curator), form.removesuffix("start/")
    page.goto(address)
    # The first reply is held back until the second click has come.
    came, both, find = [], threading.Event(), SentForm.objects.get_or_create

    def find_together(**given):
        came.append(given)
        both.set() if len(came) > 1 else both.wait(10)
        return find(**given)

    monkeypatch.setattr(SentForm.objects, "get_or_create", find_together)
    button = page.locator(f'form[action="{form}"] button').first
    button.evaluate("button => { button.click(); setTimeout(() => button.click(), 150); }")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert both.is_set() and model.objects.count() == 1
    page.goto(address)
    button.click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert model.objects.count() == 2


def test_keeping_a_score_goes_on_to_the_score(transactional_db, run, curator, engine, open_page):
    page = open_page(curator)
    page.goto(f"/scores/{run.pk}/")
    page.get_by_role("button", name="Keep a score").click()
    expect(page.get_by_role("heading", name="Scoring")).to_be_visible()
    work_off()
    page.wait_for_url("**/scores/kept/*/")


def test_a_paused_run_catches_up(transactional_db, museum, curator, engine, open_page, monkeypatch):
    monkeypatch.setattr("curatorium.inference.proposals.actions.OBJECTS_PER_CHUNK", 2)
    engine.reply = lambda request: Reply(error="Out of memory.")
    page = open_page(curator)
    page.goto("/runs/")
    page.get_by_role("button", name="Propose").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    lease = take(free_chunks(Queue.MODELS))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Paused after 0 of 3")).to_be_visible()
    work(lease)
    expect(page.get_by_text("Paused after 2 of 3")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    work_off()
    expect(page.get_by_text("nothing succeeded")).to_be_visible()
