"""axe-core, run on a Chromium page."""

import pytest


def assert_accessible(page):
    """Fail on any serious or critical fault of the page as it now stands, in either theme."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    faults = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        faults += [
            f"{page.url} ({theme}): {fault['help']}: {node['html'][:200]}"
            for fault in axe.run(page).response["violations"]
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]
    assert not faults, "\n".join(faults)
