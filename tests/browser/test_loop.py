import json
import zipfile

from playwright.sync_api import expect

from curatorium.catalog.splits import SPLITS
from tests.support.making import command, work_off


def test_a_correction_reaches_the_training_file_and_the_score(open_page, run, admin, engine):
    command("judge", "--run", run.pk)
    page = open_page(admin)
    page.goto("/scores/")
    expect(page.locator("#field-origin strong")).to_have_text("50%†")

    page.goto("/review/")
    expect(page.locator("h1")).to_have_text("Melencolia I")
    for key in ("k", "c"):  # keep the maker, and correct the origin
        page.keyboard.press(key)
    page.keyboard.type("Kraków <b>")
    for _ in ("finish typing", "save"):
        page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Moon jar")

    page.goto("/scores/")
    expect(page.locator("#field-origin strong")).to_have_text("0%†")

    page.goto("/exports/")
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#live progress")).to_be_visible()
    work_off()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        rows = [row for name in SPLITS for row in json.loads(archive.read(f"{name}.json"))]
        assert {row["image"] for row in rows} <= set(archive.namelist())
    assert [row["conversations"][1]["value"] for row in rows] == ["Albrecht Dürer", "Kraków <b>"]
