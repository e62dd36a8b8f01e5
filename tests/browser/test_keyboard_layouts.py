"""Shortcuts on keyboards other than the English one, and the desk on a phone."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

# What is typed, the key's place, Shift, and the shortcut that it must be.
PRESSES = [
    ("ф", "KeyA", False, "a"),  # Russian
    ("لا", "KeyB", False, "b"),  # Arabic, two letters on one key
    ("؟", "Slash", True, "?"),
    ("ظ", "Slash", False, "/"),
    (";", "KeyQ", False, "q"),  # Greek
    ("ो", "KeyA", False, "a"),  # Hindi, a vowel sign
    ("é", "Digit2", False, "2"),  # French
    ("a", "KeyQ", False, "a"),
    ("A", "KeyA", False, "a"),  # Caps Lock
]
NO_SHORTCUTS = [
    ("ı", "KeyR", False, "r"),
    (".", "KeyE", False, "e"),
    ("!", "Digit1", True, "1"),
    ("a", "KeyQ", False, "q"),
]


def test_the_desk_suits_any_keyboard_and_a_phone(open_page, run, curator):
    page = open_page(curator)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/review/")
    names = "([key, code, shiftKey, name]) => shortcutsOf({key, code, shiftKey}).includes(name)"
    assert [one for one in PRESSES if not page.evaluate(names, one)] == []
    assert [one for one in NO_SHORTCUTS if page.evaluate(names, one)] == []

    page.locator(".here").dispatch_event("keydown", {"key": "ؤ", "code": "KeyC", "bubbles": True})
    expect(page.locator(".here .correction")).to_be_focused()
    page.keyboard.insert_text("Long" * 40)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_choosing_a_language_stays_on_the_object_in_hand(open_page, run, curator):
    page = open_page(curator)
    page.goto("/review/")
    page.keyboard.press("s")
    expect(page.locator("#said")).not_to_be_empty()
    address = page.url
    page.locator("#site-language summary").click()
    page.get_by_role("button", name="Français").dblclick()
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    page.wait_for_load_state()
    assert page.url == address
    page.keyboard.press("Enter")
    expect(page.locator("#said")).to_contain_text("Rien")
