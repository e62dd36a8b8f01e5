from playwright.sync_api import expect

from curatorium.core.accounts.actions import issue_sign_in_path


def test_a_link_outlasts_reloads_and_a_double_click(open_page, admin, curator):
    page, link = open_page(admin), issue_sign_in_path(curator)
    page.goto(link)
    expect(page.locator("h1")).to_have_text(f"This link is for {curator}")
    page.context.clear_cookies()
    page.goto(link)
    page.reload()
    page.get_by_role("button", name="Sign in").dblclick(delay=20)
    expect(page.locator("header")).to_contain_text(curator.username)
    page.go_back()
    expect(page).to_have_url("/")
    expect(page.locator("header")).to_contain_text(curator.username)
