from playwright.sync_api import expect

from tests.support.making import command, make_collection, make_user, work_off, write_table


def test_two_people_and_a_labelled_object(open_page, admin):
    rows = [
        {"id": "1", "title": "Initiation mask", "tk_labels": "TK Secret / Sacred"},
        {"id": "2", "title": "Basket", "tk_labels": "TK Attribution"},
    ]
    make_collection([{"id": "3", "title": "Altar"}], "Altars")
    number = command("import", write_table(rows), "--collection", "Museum").json["import"]
    page, viewer = open_page(admin), open_page(make_user("viewer"))
    viewer.goto("/objects/")
    expect(viewer.get_by_text("Basket")).to_be_visible()
    expect(viewer.get_by_text("Initiation mask")).to_have_count(0)

    page.goto(f"/imports/{number}/")
    page.get_by_role("link", name="See it").click()
    expect(page.get_by_text("Basket")).to_have_count(0)
    page.get_by_text("Initiation mask").click()
    expect(page.get_by_text("A label restricts its use: TK Secret / Sacred.")).to_be_visible()
    page.locator("#withholding summary").click()
    page.get_by_role("button", name="Release this object").dblclick()
    expect(page.get_by_text("A label restricts its use")).to_have_count(0)
    viewer.reload()
    expect(viewer.get_by_text("Initiation mask")).to_be_visible()

    page.goto("/exports/")
    page.get_by_label("Collection").first.select_option("Museum")
    page.get_by_label("Catalogue (CSV)").check()
    page.get_by_role("button", name="Export", exact=True).click()
    work_off()
    with page.expect_download():
        page.get_by_role("link", name="Download").click()
    page.reload()
    expect(page.locator("select[name=collection]")).to_have_value("Museum")
    expect(page.get_by_label("Catalogue (CSV)")).to_be_checked()
