"""Chromium, on a live server in this process."""

import shutil

import pytest


@pytest.fixture(scope="session")
def chromium():
    """The headless shell, where there is one, opens a page with a fifth of the work."""
    program = next(
        filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None
    )
    if program is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_page(chromium, live_server):
    """`open_page(user)` is a page on which they have signed in. A script or policy error fails the test."""
    contexts, errors = [], []

    def signed_in(user):
        contexts.append(
            chromium.new_context(base_url=live_server.url, viewport={"width": 1400, "height": 900})
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        sign_in(page, user)
        return page

    yield signed_in
    for context in contexts:
        context.close()
    assert errors == []


def sign_in(page, user):
    from curatorium.core.accounts.actions import issue_sign_in_path

    page.goto(issue_sign_in_path(user))
    with page.expect_navigation():
        # Not a click, which would leave the pointer hovering over later pages.
        page.get_by_role("button", name="Sign in").press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
