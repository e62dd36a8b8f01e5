import csv
import io
import json

from playwright.sync_api import expect

from curatorium_workers import engines
from curatorium_workers.engines.base import Reply
from tests.support.accessibility import assert_accessible
from tests.support.browser import press
from tests.support.making import make_collection, work_off

TYPES = """uri,label,alt label,label@mi
https://t.example/basket,baskets,hamper,kete
https://t.example/cloak,cloaks,cape,kākahu
"""


def test_a_field_and_its_vocabulary_go_from_a_run_to_the_export(
    transactional_db, admin, curator, engine, open_page, monkeypatch
):
    make_collection([{"id": "1", "title": "Plaited flax"}, {"id": "2", "title": "Feathers on flax"}])
    page = open_page(admin)
    page.goto("/fields/")
    page.get_by_role("link", name="Add a field").click()
    page.get_by_label("Label").fill("Object type")
    page.get_by_label("Name in exports").fill("object_type")
    page.get_by_label("Guidance for reviewers").fill("Name the whole, not a part.")
    page.get_by_label("Question for the model").fill("What kind of thing is it?")
    assert_accessible(page)
    page.get_by_role("button", name="Add the field").dblclick()
    expect(page.get_by_role("heading", name="Object type")).to_be_visible()
    assert_accessible(page)

    page.goto("/vocabularies/")
    page.get_by_label("Name").fill("Types")
    page.get_by_role("checkbox", name="Object type").check()
    page.get_by_label("File").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": TYPES.encode()}
    )
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("heading", name="Types")).to_be_visible()
    work_off()

    def reply(request, usual=engine.reply):
        value = "Hamper" if "What kind of thing is it?" in request.prompt else "unknown"
        return usual(request) if request.choices else Reply(json.dumps({"value": value}))

    engine.reply = reply
    monkeypatch.setattr(engines, "gpu_fits_pangea", lambda: True)  # a small model's word alone is not offered
    page.goto("/runs/")
    page.get_by_role("button", name="Propose").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    work_off()

    desk = open_page(curator)
    desk.goto("/review/")
    row = desk.locator("#field-object_type")
    expect(row.locator(".model-text").first).to_have_text("baskets")
    expect(row).to_contain_text("Name the whole, not a part.")
    press(desk, "y")
    expect(desk.locator("h1")).to_have_text("Feathers on flax")
    press(desk, "c")
    row.locator(".correction").fill("kāka")
    expect(desk.get_by_role("option")).to_contain_text(["cloaks"])
    press(desk, "ArrowDown", "Tab")
    row.get_by_role("button", name="Add a value").click()
    row.locator(".correction").last.fill("korowai")
    row.get_by_label("Language").last.fill("Maori")
    with desk.expect_response(lambda reply: "/ahead" not in reply.url and reply.request.method == "POST"):
        press(desk, "Enter", "Enter")

    page.goto("/exports/")
    page.locator("[name=format][value=csv]").check()
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#live progress")).to_be_visible()
    work_off()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    first, second = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert (first["object_type"], second["object_type"]) == ("baskets", "cloaks | korowai")
    details = [json.loads(one["Curatorium details"])["object_type"] for one in (first, second)]
    assert details == [
        [{"wording": "baskets", "authority": "https://t.example/basket"}],
        [
            {"wording": "cloaks", "authority": "https://t.example/cloak"},
            {"wording": "korowai", "language": "mi"},
        ],
    ]
