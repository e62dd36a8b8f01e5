"""axe-core, run on a Chromium page."""

import pytest


def faults_of(page, state):
    """The serious and critical ones, as the page now stands."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    return [
        f"{page.url} ({state}): {fault['help']}: {node['html'][:200]}"
        for fault in axe.run(page).response["violations"]
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


def assert_accessible(page):
    """In either theme."""
    faults = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        faults += faults_of(page, theme)
    assert not faults, "\n".join(faults)
