"""A community on a phone, and a curator at the desk."""

from playwright.sync_api import expect

from curatorium.catalog.models import Object
from tests.support.browser import press
from tests.support.communities import new_reviewer
from tests.support.making import values


def test_a_name_is_suggested_declined_and_then_amended(museum, curator, open_page):
    jar = Object.objects.get(title="Moon jar")
    phone = open_page(new_reviewer(Object.objects.filter(pk=jar.pk)))
    phone.set_viewport_size({"width": 360, "height": 740})
    phone.get_by_role("link", name="Moon jar").click()
    phone.get_by_label("What the record should say").fill("달항아리")
    phone.get_by_label("The language that it is in").fill("Korean")
    phone.get_by_label("Why").fill("It is what we call it")
    phone.get_by_role("button", name="Send the suggestion").dblclick()
    expect(phone.get_by_text("Waiting for a curator")).to_have_count(1)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360

    desk = open_page(curator)
    desk.goto("/review/")
    press(desk, "r")
    desk.keyboard.type("Not sure")
    press(desk, "Enter")
    expect(desk.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    phone.reload()
    expect(phone.locator(".suggestion")).to_contain_text("Not sure")

    with desk.expect_navigation():
        press(desk, "u")
    expect(desk.locator(".field.here")).to_be_visible()
    press(desk, "c")
    desk.locator(".correction").fill("백자 달항아리")
    press(desk, "Enter")
    expect(desk.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    assert values(jar.external_id, "title") == ["Moon jar", "백자 달항아리"]
    phone.reload()
    expect(phone.locator(".suggestion")).to_contain_text("Accepted with a change")
