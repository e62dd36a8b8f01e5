from playwright.sync_api import expect

from curatorium.catalog.models import Claim
from tests.support.browser import press
from tests.support.making import work_off

PLACES = """uri,label,label@ja,broader
https://t.example/es,Spain,,
https://t.example/ar,Argentina,,
https://t.example/1,Córdoba,コルドバ,Spain
https://t.example/2,Córdoba,,Argentina
"""


def origin(external_id):
    claims = Claim.objects.filter(object__external_id=external_id, field="origin", current=True)
    return claims.values_list("wording", "authority").get()


def test_an_admin_adds_a_vocabulary_whose_concepts_are_then_chosen_by_keyboard(run, admin, open_page):
    page = open_page(admin)
    page.goto("/vocabularies/")
    page.get_by_label("Name").fill("Places")
    page.get_by_role("checkbox", name="Origin").check()
    page.get_by_label("File").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": PLACES.encode()}
    )
    page.get_by_role("button", name="Add").dblclick()
    expect(page.get_by_role("heading", name="Places")).to_be_visible()
    work_off()
    page.reload()
    expect(page.locator("#count")).to_have_text("4")

    item = run.items.get(object__external_id="1990.1")
    page.goto(f"/objects/{item.object_id}/")
    page.locator("#origin summary").click()
    box = page.locator("#origin [name=wording]").first
    box.fill("コル")
    expect(page.get_by_role("option")).to_have_text(["Córdoba コルドバ · Spain"])
    for key in ("ArrowDown", "Enter"):  # an input method's own keys
        box.dispatch_event("keydown", {"key": key, "isComposing": True})
    expect(page.get_by_role("option", selected=True)).to_have_count(0)
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".notice.success")).to_be_visible()
    assert origin("1990.1") == ("Córdoba", "https://t.example/1")

    page.locator("#origin summary").click()
    box.fill("cordoba, arg")
    page.get_by_role("option", name="Córdoba Argentina").click()
    page.reload()  # the draft keeps the identifier
    page.locator("#origin").get_by_role("button", name="Save").click()
    expect(page.locator("#origin .claims")).to_contain_text("t.example/2")

    page.goto(f"/review/{run.items.get(object__external_id='007').pk}/")
    page.locator("label:has([name=action-origin][value=correct])").click()
    page.locator("[name=value-origin]").fill("cord")
    expect(page.get_by_role("option")).to_have_text(["Córdoba Spain", "Córdoba Argentina"])
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        press(page, "ArrowDown", "ArrowDown", "Enter", "Enter")
    assert origin("007") == ("Córdoba", "https://t.example/2")
