from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible
from tests.support.browser import press
from tests.support.making import make_user
from tests.support.pairs import exported, make_pairs


def go(page, key):
    with page.expect_navigation():
        press(page, key)


def test_a_lead_assigns_two_annotators_disagree_and_the_settled_text_is_exported(open_page):
    make_pairs()
    lead = open_page(make_user("curator", "Lena"))
    pages = [open_page(make_user("annotator", name)) for name in ("Aiko", "Bunta")]
    lead.goto("/pairs/")
    lead.get_by_role("link", name="Review rules").click()
    lead.fill("[name=reviews]", "2")
    lead.get_by_role("button", name="Save").click()
    expect(lead.locator("#total")).to_be_visible()
    lead.goto("/pairs/?language=ja")
    lead.click("#new-batch")
    lead.fill("[name=name]", "Japanese")
    for name in ("Aiko", "Bunta"):
        lead.get_by_label(name).check()
    lead.get_by_role("button", name="Make the batch").click()
    expect(lead.locator("#batches")).to_contain_text("0 of 1 decided")

    for page, answer in zip(pages, ("奈良にあります。", "京都にあります。"), strict=True):
        page.goto("/")
        page.get_by_role("link", name="Check these").click()
        expect(page.locator("#answer")).to_have_text("大阪にあります。")
        assert "奈良" not in page.content()
        page.wait_for_load_state()
        press(page, "c")
        page.keyboard.insert_text(f"I am sure: {answer}")
        go(page, "Control+Enter")
        expect(page.locator("#comment")).to_be_hidden()
        press(page, "e", "Control+a")
        page.keyboard.insert_text(answer)
        go(page, "Control+Enter")
        assert exported() == []

    lead.reload()
    lead.get_by_role("link", name="1 to settle").click()
    expect(lead.locator("#sides ins")).to_have_text(["奈良", "京都"])
    expect(lead.locator(".comment")).to_have_count(2)
    assert_accessible(lead)
    go(lead, "2")
    assert [row["conversations"][1]["value"] for row in exported()] == ["京都にあります。"]

    lead.goto("/team/")
    expect(lead.locator("[data-person=Bunta] td").nth(4)).to_contain_text("100%")
    expect(lead.locator("[data-person=Aiko] td").nth(4)).to_contain_text("0%† 0–")
    assert_accessible(lead)
    lead.get_by_role("link", name="Comments").click()
    lead.get_by_role("button", name="Close").first.click()
    expect(lead.get_by_role("button", name="Close")).to_have_count(1)
