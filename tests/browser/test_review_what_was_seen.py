"""Drafts, lost replies and small windows: a save applies only to what was on screen."""

import pytest
from playwright.sync_api import expect

from curatorium.review.models import Submission
from curatorium.review.statements import Statement
from tests.support.accessibility import assert_accessible
from tests.support.browser import press
from tests.support.making import make_collection, make_run, values
from tests.support.snapshots import edit

pytestmark = pytest.mark.full


@pytest.fixture
def page(open_page, run, curator):
    page = open_page(curator)
    page.goto(f"/review/{run.items.get(object__external_id='007').pk}/")
    page.wait_for_selector(".field.here")
    return page


def correct(page, text):
    press(page, "c")
    page.keyboard.type(text)


@pytest.mark.parametrize("has_version", [True, False])
def test_a_restored_draft_does_not_revert_a_newer_value(page, admin, has_version):
    correct(page, "Chile")
    if not has_version:  # as the first release stored it
        page.evaluate(
            "Object.keys(localStorage).forEach((key) => {"
            " const { seen, part, ...old } = JSON.parse(localStorage[key]);"
            " localStorage[key] = JSON.stringify(old) })"
        )
    edit(admin, "007", "origin", Statement("Bolivia"))
    page.reload()
    expect(page.get_by_text("has changed since you made them")).to_be_visible()
    correct(page, "Chile, Arica")  # which stores the draft again
    page.reload()
    page.wait_for_selector(".field.here")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("has changed since you opened it")
    assert values("007", "origin") == ["Bolivia"]
    assert_accessible(page)
    press(page, "Enter")
    expect(page.locator("#undoes")).to_have_text("U undoes your review of “007”")
    assert values("007", "origin") == ["Chile, Arica"]


def test_a_save_whose_reply_was_lost_is_amended_after_back(page):
    page.route(page.url, lambda route: (route.fetch(), route.abort()), times=1)
    correct(page, "Kyotto")
    press(page, "Enter")
    expect(page.locator("#unsent")).to_be_visible()
    page.goto("/review/queues/")
    page.go_back()
    expect(page.locator("[name=value-origin]")).to_have_value("Kyotto")
    correct(page, "Kyoto")
    press(page, "Enter")
    expect(page.locator("[data-refused] [name=value-origin]")).to_have_value("Kyoto")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator("#said")).not_to_be_empty()
    assert (values("007", "origin"), Submission.objects.count()) == (["Kyoto"], 2)


def test_accept_all_first_shows_what_was_out_of_view(open_page, museum, curator):
    proposed = {"title": "Bowl", "creator": "Kim", "culture": "Inca", "origin": "Peru", "period": "1500"}
    make_run(museum, {"007": proposed})
    page = open_page(curator)
    page.set_viewport_size({"width": 1200, "height": 400})
    page.goto("/review/")
    page.wait_for_selector(".field.here")
    expect(page.locator("#field-period .sides .model-text")).not_to_be_in_viewport()
    press(page, "y")
    expect(page.locator("#field-period .sides .model-text")).to_be_in_viewport()
    assert not Submission.objects.exists()
    with page.expect_navigation():
        press(page, "y")
    assert values("007", "period") == ["1500"]


def test_a_second_enter_on_a_refused_grid_replaces_nothing(open_page, curator, admin):
    run = make_run(
        make_collection([{"id": one} for one in "abc"]), {one: {"origin": "Europe"} for one in "abc"}
    )
    page = open_page(curator)
    page.goto(f"/review/bulk/{run.proposals.first().pk}/")
    edit(admin, "c", "origin", Statement("France"))
    with page.expect_navigation():
        press(page, "Enter")
    expect(page.locator(".ticks li").first).to_contain_text("Changed meanwhile")
    assert_accessible(page)
    with page.expect_navigation():
        press(page, "Enter")
    assert [values(one, "origin") for one in "abc"] == [["Europe"], ["Europe"], ["France"]]


def test_a_grid_whose_reply_was_lost_is_amended_after_back(open_page, curator):
    run = make_run(make_collection([{"id": one} for one in "ab"]), {one: {"origin": "Peru"} for one in "ab"})
    page = open_page(curator)
    page.goto(f"/review/bulk/{run.proposals.first().pk}/")
    page.route(
        page.url,
        lambda route: (route.fetch(max_redirects=0), route.fulfill(status=504, body="Lost")),
        times=1,
    )
    with page.expect_navigation():
        press(page, "ArrowRight", "Space", "Enter")
    assert [values(one, "origin") for one in "ab"] == [["Peru"], []]
    page.go_back()
    expect(page.get_by_role("checkbox")).not_to_be_checked()
    page.get_by_role("checkbox").check()
    with page.expect_navigation():
        press(page, "Enter")
    assert [values(one, "origin") for one in "ab"] == [["Peru"], ["Peru"]]
