"""Merging values, and reconciling them by keyboard."""

from playwright.sync_api import expect

from tests.support.replacing import cultures, held
from tests.support.vocabularies import BASE, add_vocabulary, concept


def test_values_are_merged_and_then_reconciled_by_keyboard(open_page, curator):
    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    cultures("Māori", "Māori", "Maori", "Eskimo", "Eskimo", "Haida Gwaii people")
    terms = concept("maori", "Māori", broader="polynesian"), concept("polynesian", "Polynesian")
    add_vocabulary("culture", *terms, concept("inuit", "Inuit", "Eskimo"), concept("haida", "Haida"))
    page = open_page(curator)
    page.goto("/values/")
    with page.expect_navigation():
        page.get_by_role("link", name="Merge the group").click()
    page.get_by_label("New wording").focus()
    press("Enter")
    page.get_by_role("button", name="Replace").dblclick()
    expect(page.locator("h1")).to_have_text("“Maori” replaced by “Māori”")
    page.goto("/values/reconcile/")
    expect(page.locator(".candidates")).to_contain_text("Polynesian")
    with page.expect_navigation():  # the first key of the top row, on a French layout
        page.dispatch_event("body", "keydown", {"key": "&", "code": "Digit1"})
    page.keyboard.press("p")
    expect(page.get_by_text("The wording becomes “Inuit”.")).to_be_visible()
    press("1")
    press("n")
    press("u")
    page.keyboard.press("f")
    page.keyboard.type("hai")
    press("Enter")
    press("1")
    expect(page.get_by_text("No value is waiting.")).to_be_visible()
    assert held()[2:] == ["Māori", "Inuit", "Inuit", "Haida Gwaii people"]
    assert held(part="authority")[2:] == [BASE + key for key in ("maori", "inuit", "inuit", "haida")]
