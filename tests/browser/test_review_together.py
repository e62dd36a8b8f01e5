"""Queues, bulk review, second review and the judge's pages, by keyboard alone."""

import pytest
from playwright.sync_api import expect

from curatorium.review.models import Item
from curatorium.review.queries import house_rules
from tests.support.accessibility import assert_accessible
from tests.support.browser import press
from tests.support.keyboard import tab_to
from tests.support.making import command, make_collection, make_run, make_user, review, values

pytestmark = pytest.mark.full


def test_bulk_review_with_an_exception_is_undone_as_one(open_page, curator):
    make_run(make_collection([{"id": one} for one in "abc"]), {one: {"origin": "Peru"} for one in "abc"})
    page = open_page(curator)
    page.goto("/review/bulk/")
    assert_accessible(page)
    with page.expect_navigation():
        press(page, "Enter")
    assert_accessible(page)
    press(page, "ArrowRight", "Space")
    expect(page.locator("[data-ticked]")).to_have_text("2")
    with page.expect_navigation():
        press(page, "Enter")
    assert [values(one, "origin") for one in "abc"] == [["Peru"], [], ["Peru"]]
    with page.expect_navigation():
        press(page, "u")
    assert [values(one, "origin") for one in "abc"] == [[], [], []]


def test_a_second_review_goes_to_a_third_who_keeps_both(open_page, run, curator, admin):
    page = open_page(admin)
    page.goto("/judge/auto-accept/")
    tab_to(page, page.locator("#id_second_share"))
    page.keyboard.type("100")
    with page.expect_navigation():
        press(page, "Enter")
    assert house_rules().second_share == 1
    review(curator, run, "007", origin=("correct", "Chile"))
    page.goto("/review/")
    expect(page.get_by_text("Second review.")).to_be_visible()
    press(page, "y")
    expect(page.locator("#said")).to_contain_text("second review is recorded")

    page = open_page(make_user("curator"))
    page.goto("/review/?queue=disputes")
    assert_accessible(page)
    with page.expect_navigation():
        press(page, "b", "Enter")
    assert values("007", "origin") == ["Chile", "Peru"]
    assert_accessible(page)
    page.goto("/review/progress/")
    expect(page.locator("#agreement")).to_contain_text("Origin")
    assert_accessible(page)


def test_an_assigned_audit_reaches_the_judges_pages(open_page, run, admin, engine):
    command("judge", "--run", run.pk)
    Item.objects.filter(object__external_id="1990.10").update(draw=0)
    page = open_page(admin)
    page.goto("/review/queues/")
    tab_to(page, page.locator("#queue-audit summary"))
    press(page, "Enter", "Tab", "Space", "Tab")
    assert_accessible(page)
    with page.expect_navigation():
        press(page, "Enter")
    page.goto("/review/")
    expect(page.get_by_text("Random audit.")).to_be_visible()
    press(page, "y", "a", "r", "a", "Enter")
    expect(page.locator("#said")).to_contain_text("Saved")
    page.goto("/judge/?sample=audit")
    expect(page.locator("#samples")).to_contain_text("Blind random audit 67%", use_inner_text=True)
    assert_accessible(page)
    page.goto("/judge/auto-accept/")
    assert_accessible(page)
