import json
import re
import zipfile

from playwright.sync_api import expect

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import User
from curatorium.inference.proposals.models import Run
from tests.support.accessibility import assert_accessible
from tests.support.keyboard import fill, press, tab_to
from tests.support.making import command, make_collection, picture, scratch, values, work_off, write_table


def link(page, name):
    return page.get_by_role("link", name=name).first


def button(page, name):
    return page.get_by_role("button", name=name).first


def summary(page, text):
    return page.locator("summary", has_text=text).first


def test_narrowing_down_and_using_the_selection(open_page, run, admin):
    page = open_page(admin)
    assert_accessible(page)
    page.goto("/objects/")
    page.keyboard.press("/")
    page.keyboard.type("durer\n")
    expect(page.locator(".grid .name")).to_have_text(["Melencolia I"])
    press(page, link(page, "Words: durer"))
    fill(page, page.get_by_label("Made from"), "500 BCE")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("2 objects")
    assert_accessible(page)
    press(page, link(page, "East Asia"))
    expect(page.locator(".grid .name")).to_have_text(["Moon jar"])
    press(page, link(page, "Show as table"))
    expect(page).to_have_url(re.compile(r"\?from=500\+BCE&region=East\+Asia&view=table$"))
    assert_accessible(page)
    selection = page.url

    def use(control, name):
        page.goto(selection)
        press(page, summary(page, "Use this selection"))
        press(page, control(page.locator(".tools"), name))

    use(button, "Make a review queue")
    expect(page.locator("h1")).to_have_text("Moon jar")

    use(link, "Export")
    press(page, page.get_by_role("radio").first, "ArrowDown")
    press(page, button(page, "Export"))
    expect(page.locator("#live progress")).to_be_visible()
    work_off()
    with page.expect_download() as download:
        press(page, link(page, "Download"))
    assert json.loads(zipfile.ZipFile(download.value.path()).read("jsonl.jsonl"))["external_id"] == "1990.1"
    assert_accessible(page)

    use(link, "Ask for proposals")
    press(page, button(page, re.compile("^Propose")))
    expect(page.locator("main")).to_contain_text("Region: East Asia")
    assert Run.objects.latest("pk").job.total == 1


def test_editing_restoring_commenting_and_withholding(open_page, museum, curator):
    page = open_page(curator)
    page.goto("/objects/")
    press(page, link(page, "Melencolia I"), "ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Moon jar")

    press(page, summary(page, "Edit origin"))
    expect(page.locator("#origin textarea").first).to_be_focused()
    fill(page, page.locator("#origin textarea").last, "القاهرة (Cairo)")
    fill(page, page.locator("#origin [name=citation]").last, "Catalogue of 1911")
    fill(page, page.locator("#origin [name=authority]").last, "Q85")
    assert_accessible(page)
    page.reload()  # the typing outlives the page
    press(page, page.locator("#origin textarea").last)
    expect(page.locator("#origin .catalogue-text")).to_have_text(["Korea", "القاهرة (Cairo)"])
    expect(page.locator("#origin .catalogue-text").last).to_have_css("direction", "rtl")
    expect(page.locator("#origin .claims")).to_contain_text("wikidata.org/entity/Q85")
    first, second = (one.bounding_box() for one in page.locator("#origin .claims > div").all())
    assert first["y"] == second["y"]
    expect(page.locator("#origin form")).to_be_hidden()

    press(page, summary(page, "Edit title"))
    fill(page, page.locator("#title textarea").first, "つぼ")
    page.locator("#title textarea").first.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    assert values("1990.1", "title") == ["Moon jar"]
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("つぼ")
    press(page, summary(page, "History"))
    assert_accessible(page)
    press(page, button(page, "Restore this title"))
    expect(page.locator("h1")).to_have_text("Moon jar")

    fill(page, page.get_by_label("Your comment"), "Compare the <Leeum> jar")
    press(page, button(page, "Comment"))
    expect(page.locator("#comments .remark")).to_contain_text("Compare the <Leeum> jar")
    expect(page.get_by_label("Your comment")).to_have_value("")

    press(page, summary(page, "Withhold from"))
    fill(page, page.get_by_label("Reason"), "Sacred")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.warning")).to_have_text("Withheld from models and exports. Sacred")


def test_views_zoom_and_pan(open_page, curator):
    folder = scratch()
    for name in ("front", "back"):
        picture(name, (600, 400)).save(folder / f"{name}.jpg")
    command("import", write_table([{"id": "1", "image": "front.jpg|back.jpg"}], folder), "--collection", "C")
    page = open_page(curator)
    page.goto(f"/objects/{Object.objects.get().pk}/")
    press(page, button(page, "View 2"))
    page.keyboard.press("z")
    image = page.locator(".viewer img")
    expect(image).to_have_attribute("alt", "1, view 2")
    whole = image.bounding_box()
    page.keyboard.press("+")
    zoomed = image.bounding_box()
    page.keyboard.press("ArrowRight")
    assert (zoomed["width"], image.bounding_box()["x"]) == (whole["width"] * 1.5, zoomed["x"] - 80)
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(image).to_have_count(0)


def test_an_admin_invites_an_annotator(open_page, run, admin):
    make_collection([{"id": "x"}], "Rwanda")
    page = open_page(admin)
    press(page, link(page, "Invite a colleague"))
    fill(page, page.get_by_label("Name"), "annotator-1")
    tab_to(page, page.get_by_label("Role"))
    page.keyboard.type("Ann")
    fill(page, page.get_by_label("Languages"), "Arabic, iw")
    press(page, page.get_by_label("Rwanda"), "Space")
    assert_accessible(page)
    press(page, button(page, "Make their sign-in link"))
    invitation = page.locator("#link").inner_text()
    person = User.objects.get(username="annotator-1")
    assert (person.role, person.languages) == ("annotator", ["ar", "he"])
    for path in (
        f"/people/{person.pk}/",
        "/fields/",
        "/account/",
        f"/scores/{run.pk}/",
        "/nowhere/",
        "/sign-in/",
    ):
        page.goto(path)
        assert_accessible(page)

    page.goto(invitation)
    assert_accessible(page)
    press(page, button(page, "Sign out, to use it here"))
    expect(button(page, "Sign in")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("Rwanda")
    expect(page.locator("main")).not_to_contain_text("Museum")
