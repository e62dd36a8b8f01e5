import pytest
from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible
from tests.support.making import work_off


@pytest.mark.full
def test_an_admin_sets_up_a_model_runs_it_and_asks_it(transactional_db, museum, admin, engine, open_page):
    page = open_page(admin)
    page.goto("/models/")
    page.get_by_role("link", name="Add a model for proposing").click()
    expect(page.get_by_label("Address")).to_be_hidden()
    page.get_by_label("Name", exact=True).fill("Ours")
    page.get_by_label("Model", exact=True).fill("llava")
    page.get_by_label("OpenAI-compatible server").check()
    page.get_by_label("Address").fill("http://127.0.0.1:9/v1")
    page.get_by_role("button", name="Save").click()
    assert_accessible(page)
    page.get_by_role("button", name="Make it the default").click()

    page.goto("/runs/")
    expect(page.locator("#start").get_by_role("status")).to_have_text("3 objects.")
    page.get_by_label("With the words").fill("jar")
    expect(page.locator("#start").get_by_role("status")).to_have_text("1 object.")
    assert_accessible(page)
    page.get_by_role("button", name="Propose").click()
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    work_off()
    expect(page.get_by_text("Finished: 1")).to_be_visible()
    assert_accessible(page)

    page.goto(f"/objects/{museum.holdings.first().pk}/")
    page.get_by_label("Your question").fill("من صنع هذا؟")
    page.keyboard.press("Enter")
    expect(page.locator("#ask .card")).to_contain_text("من صنع هذا؟")
    expect(page.get_by_label("Your question")).to_be_focused()
    work_off()
    expect(page.locator("#ask .model-text")).to_have_text("Japan")
