"""The review desk, by keyboard alone."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from curatorium.catalog.models import Claim
from curatorium.inference.proposals.models import Proposal
from curatorium.review.models import Decision, Submission
from tests.support.accessibility import assert_accessible
from tests.support.browser import press, sign_in
from tests.support.making import command, review, values


@pytest.fixture
def page(open_page, run, curator, engine):
    command("judge", "--run", run.pk)
    Proposal.objects.filter(value="Peru").update(alternatives=["Chile", "Bolivia"])
    page = open_page(curator)
    with page.expect_response("**/ahead/"):
        page.goto("/review/")
    return page


def shows(page, title):
    expect(page.locator("h1")).to_have_text(title)
    page.wait_for_selector(".field.here")


def correct_maker(page, text):
    press(page, "c")
    page.keyboard.type(text)


def test_one_key_accepts_takes_an_offer_and_undoes(page):
    asked = []
    page.on("request", lambda request: asked.append((request.method, request.resource_type)))
    press(page, "y")
    shows(page, "Moon jar")
    assert not {("GET", "document"), ("GET", "fetch")} & set(asked)  # it was there already
    press(page, "ArrowDown", "k", "a", "Enter")
    shows(page, "007")
    press(page, "2", "Enter")
    expect(page.locator("h1")).to_have_text("Nothing is waiting for you")
    assert [values(one, "origin") for one in ("1990.10", "1990.1", "007")] == [
        ["Germany"],
        ["Korea"],
        ["Bolivia"],
    ]
    page.wait_for_load_state()
    press(page, "u")
    shows(page, "007")
    press(page, "u")
    shows(page, "Moon jar")
    assert values("007", "origin") == []


def test_a_correction_with_a_term_a_source_and_a_second_value(page):
    correct_maker(page, "durer")
    expect(page.get_by_role("option", name="Albrecht Dürer")).to_be_visible()
    assert_accessible(page)
    press(page, "ArrowDown", "Tab")
    for text in ("workshop of", "Meder 1932", "Q5580", ""):
        page.keyboard.type(text)
        press(page, "Tab")
    press(page, "Enter")
    page.keyboard.type("Hans Baldung")
    press(page, "Enter", "k", "c")
    page.keyboard.type("late 15th century")
    expect(page.locator("#field-period output")).to_contain_text("Understood as 14")
    press(page, "Enter")
    shows(page, "Moon jar")
    expect(page.locator("#elsewhere")).to_be_hidden()  # what was saved is no unsaved typing
    assert [(one.wording, one.citation) for one in Claim.objects.filter(field="creator", current=True)] == [
        *(("Workshop of Albrecht Dürer", "Meder 1932"), ("Hans Baldung", ""))
    ]


@pytest.mark.full
def test_keys_are_listed_and_objects_skipped_and_flagged(page):
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo your last save")
    assert_accessible(page)
    press(page, "y", "Escape", "r", "ArrowUp", "Backspace", "Enter")
    expect(page.locator("#said")).to_contain_text("Nothing is chosen")
    press(page, "s")
    shows(page, "Moon jar")
    press(page, "f")
    page.keyboard.type("Ask Yuna")
    press(page, "Enter")
    expect(page.locator("#said")).to_contain_text("Flagged “Moon jar”")
    assert not Decision.objects.exists()


@pytest.mark.full
def test_input_methods_keep_their_keys(page):
    press(page, "k", "k", "c")
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "えど", "selectionStart": 2, "selectionEnd": 2})
    for key in ("y", "ArrowUp", "Escape", "Enter"):
        session.send(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
        )
    session.send("Input.insertText", {"text": "江戸時代"})
    expect(page.locator("[name=value-period]")).to_be_focused()
    assert page.locator("#sheet").get_attribute("aria-busy") is None
    press(page, "Enter")
    shows(page, "Moon jar")
    assert (values("1990.10", "period"), Submission.objects.count()) == (["江戸時代"], 1)


@pytest.mark.full
def test_keys_work_on_a_cyrillic_keyboard_and_rest_while_zooming(page):
    press(page, "z")
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "s", "Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    pressed = {"type": "rawKeyDown", "key": "н", "code": "KeyY"}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", pressed)
    expect(page.locator("#said")).to_have_text("Saved “Melencolia I”.")


@pytest.mark.full
def test_arabic_runs_right_to_left(page, run, admin):
    review(admin, run, "1990.10", origin=("correct", "القاهرة (Cairo) 12"))
    page.reload()
    correct_maker(page, "محمد bin Ali")
    for selector in ("#field-origin .catalogue-text", "[name=value-creator]"):
        expect(page.locator(selector).first).to_have_css("direction", "rtl")


@pytest.mark.full
def test_a_stale_save_shows_both_values_and_keeps_the_typing(page, run, admin):
    correct_maker(page, "Mine")
    review(admin, run, "1990.10", creator=("correct", "Theirs"))
    press(page, "Escape", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("has changed since you opened it")
    expect(page.locator("#field-creator")).to_contain_text(f"Theirs Entered by {admin}", use_inner_text=True)
    expect(page.locator("[name=value-creator]")).to_have_value("Mine")
    assert values("1990.10", "creator") == ["Theirs"]
    press(page, "Enter")
    shows(page, "Moon jar")
    assert values("1990.10", "creator") == ["Mine"]


@pytest.mark.full
def test_saving_twice_is_one_decision_and_a_lost_reply_swallows_nothing(page):
    page.route(page.url, lambda route: (route.fetch(), route.abort()), times=2)
    correct_maker(page, "Hans")
    press(page, "Escape")
    for _ in range(2):
        with page.expect_event("requestfailed", lambda request: request.method == "POST"):
            press(page, "Enter")
        expect(page.locator("#sheet:not([aria-busy])")).to_be_visible()
    assert Submission.objects.count() == 1
    correct_maker(page, "Hans Baldung")
    press(page, "Escape", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("already saved something else")
    expect(page.locator("[name=value-creator]")).to_have_value("Hans Baldung")
    press(page, "Enter")
    shows(page, "Moon jar")
    assert values("1990.10", "creator") == ["Hans Baldung"]


@pytest.mark.full
def test_typing_outlives_a_dropped_connection_and_an_expired_sign_in(page, curator):
    correct_maker(page, "Hans Baldung")
    page.context.set_offline(True)
    press(page, "Escape", "Enter")
    expect(page.locator("#unsent")).to_be_visible()
    page.context.set_offline(False)
    Session.objects.all().delete()
    press(page, "Enter")
    expect(page.locator("#signed-out")).to_be_visible()
    sign_in(page, curator)
    page.goto("/review/")
    expect(page.locator("[name=value-creator]")).to_have_value("Hans Baldung")
    press(page, "Enter")
    shows(page, "Moon jar")
    assert values("1990.10", "creator") == ["Hans Baldung"]


def test_the_page_is_light_and_fits_the_screen(page):
    sizes = page.evaluate(
        "performance.getEntriesByType('resource').filter(one => one.name.endsWith('.js'))"
        ".map(one => one.decodedBodySize)"
    )
    assert all(sizes)
    assert 0 < sum(sizes) < 150_000
    assert page.evaluate("document.documentElement.scrollHeight") <= 900
