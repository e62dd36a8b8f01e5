"""Editing on an object's page, with a colleague, a second open field and a lost reply."""

import pytest
from playwright.sync_api import expect

from curatorium.catalog.models import Object
from curatorium.review.decisions import Statement
from tests.support.making import values
from tests.support.snapshots import edit


@pytest.fixture
def page(open_page, museum, curator):
    page = open_page(curator)
    page.goto(f"/objects/{Object.objects.get(external_id='1990.1').pk}/")
    return page


def type_in(page, field, text):
    if not page.locator(f"#{field} textarea").first.is_visible():
        page.locator(f"#{field} summary").click()
    page.locator(f"#{field} textarea").first.fill(text)


def save(page, field):
    with page.expect_navigation():
        page.locator(f"#{field} button.primary").click()


def test_her_own_save_of_one_field_is_no_conflict_for_another(page):
    type_in(page, "origin", "Gwangju")
    type_in(page, "culture", "Joseon")
    save(page, "origin")
    save(page, "culture")
    assert (values("1990.1", "origin"), values("1990.1", "culture")) == (["Gwangju"], ["Joseon"])


def test_a_draft_does_not_revert_a_colleagues_value(page, admin):
    type_in(page, "origin", "Gwangju")
    edit(admin, "1990.1", "origin", Statement("Seoul"))
    page.reload()
    save(page, "origin")
    expect(page.locator("#origin .claims")).to_contain_text("Seoul")
    expect(page.locator("#origin textarea").first).to_have_value("Gwangju")
    assert values("1990.1", "origin") == ["Seoul"]
    save(page, "origin")
    assert values("1990.1", "origin") == ["Gwangju"]


def test_a_value_amended_after_a_lost_reply_is_not_called_saved(page):
    def lose_the_reply(route):
        route.fetch(max_redirects=0)
        route.fulfill(status=204)  # the page stays, as Back would give it

    page.route("**/edit/origin/", lose_the_reply, times=1)
    type_in(page, "origin", "Kyotto")
    with page.expect_response("**/edit/origin/"):
        page.locator("#origin button.primary").click()
    type_in(page, "origin", "Kyoto")
    save(page, "origin")
    expect(page.locator("#origin [role=alert]")).to_be_visible()
    expect(page.locator("#origin .claims")).to_contain_text("Kyotto")
    save(page, "origin")
    assert values("1990.1", "origin") == ["Kyoto"]
