import json
import zipfile

from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible
from tests.support.fixtures import OBJECTS
from tests.support.keyboard import fill, press
from tests.support.making import make_collection, make_user, work_off
from tests.support.snapshots import frozen, withhold


def test_an_admin_counts_freezes_exports_and_compares_by_keyboard(open_page):
    make_collection(OBJECTS)
    frozen("source")
    page = open_page(make_user("admin"))

    def finish(button):
        press(page, page.get_by_role("button", name=button).first)
        expect(page.locator("progress")).to_be_visible()
        work_off()

    page.goto("/snapshots/")
    assert_accessible(page)
    press(page, page.get_by_role("link", name="New snapshot"))
    press(page, page.get_by_label("Unreviewed source"), "Space")
    finish("Count")
    press(page, page.get_by_text("Countries: all"))
    press(page, page.get_by_label("Germany"), "Space")
    expect(page.get_by_role("button", name="Freeze")).to_be_hidden()
    finish("Count")
    expect(page.get_by_text("another country (4)")).to_be_visible()
    assert_accessible(page)
    fill(page, page.get_by_label("Name"), "German <b>")
    finish("Freeze")
    expect(page.get_by_role("heading", level=1)).to_have_text("German <b>")

    finish("Export")
    with page.expect_download() as download:
        press(page, page.get_by_role("link", name="Download"))
    archive = zipfile.ZipFile(download.value.path())
    rows = [
        row for name in archive.namelist() if name.endswith(".json") for row in json.loads(archive.read(name))
    ]
    assert [row["external_id"] for row in rows] == ["1990.10"] * 4
    assert_accessible(page)

    finish("Compare")
    expect(page.locator(".figures")).to_have_text("Removed4Unchanged4")
    assert_accessible(page)

    withhold("1990.10")
    press(page, page.get_by_role("link", name="German <b>"))
    expect(page.get_by_text("since been withheld")).to_be_visible()
    expect(page.get_by_role("link", name="Download")).to_have_count(0)
