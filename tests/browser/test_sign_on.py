import re

import pytest
from playwright.sync_api import expect

from curatorium.core.accounts.models import User
from tests.support.accessibility import assert_accessible

pytestmark = pytest.mark.any_database


def at_the_provider(page, subject):
    page.locator("input[name=sub]").fill(subject)
    page.get_by_role("button", name="Authorize").click()


def test_signing_on_connecting_and_being_kept_out(open_page, provider, admin, curator):
    office, page = open_page(admin), open_page(curator)
    page.context.route(re.compile("^https://"), lambda route: route.abort())  # the provider's style sheet

    def sign_on_afresh(*groups):
        provider.knows("u-17", *groups, preferred_username="Ada")
        page.context.clear_cookies()
        page.goto("/account/")
        page.get_by_role("link", name="Sign in with Museum ID").click()

    provider.knows("u-17", "staff", preferred_username="Ada")
    page.goto("/account/")
    page.get_by_role("link", name="Connect to Museum ID").click()
    at_the_provider(page, "u-17")
    page.get_by_role("button", name="Connect").dblclick()
    expect(page.get_by_text("Your role: Viewer")).to_be_visible()

    sign_on_afresh("asia")
    page.goto(page.url.replace("state=", "state=x"))
    at_the_provider(page, "u-17")
    expect(page.get_by_text("not started in this browser")).to_be_visible()
    assert_accessible(page)

    sign_on_afresh("asia")
    page.get_by_role("button", name="Deny").click()
    expect(page.get_by_role("alert").filter(visible=True)).to_be_visible()

    sign_on_afresh()
    at_the_provider(page, "u-17")
    expect(page.get_by_text("You are in no group")).to_be_visible()

    sign_on_afresh("asia")
    at_the_provider(page, "u-17")
    expect(page.get_by_text("Your role: Curator")).to_be_visible()

    office.goto(f"/people/{curator.pk}/")
    office.get_by_label("May sign in").uncheck()
    with office.expect_navigation():
        office.get_by_role("button", name="Save").click()
    page.reload()
    page.get_by_role("link", name="Sign in with Museum ID").click()
    at_the_provider(page, "u-17")
    expect(page.get_by_text("An admin has shut you out")).to_be_visible()

    office.goto("/log/")
    office.get_by_label("Event").select_option("failed_sign_in")
    office.get_by_role("button", name="Filter").click()
    expect(office.get_by_role("row").filter(has_text="was refused")).to_have_count(2)
    assert User.objects.count() == 2
