import json

import pytest

from tests.support.accessibility import assert_accessible
from tests.support.making import make_user

expect = pytest.importorskip("playwright.sync_api").expect
PAIR = {"id": "Q5", "language": "cs", "question": "Kdo to napsal?", "answer": "Čapek"}


@pytest.mark.parametrize(
    ("name", "text"), [("t.csv", "id,title\n1,Čapek\n"), ("t.jsonl", json.dumps(PAIR, ensure_ascii=False))]
)
def test_choosing_an_encoding_renews_the_preview(open_page, transactional_db, name, text):
    page = open_page(make_user("curator"))
    page.goto("/imports/")
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode("cp1250")}
    page.locator("input[type=file]").first.set_input_files(file)
    for codec, shown in (("cp1251", "Иapek"), ("cp1250", "Čapek")):
        page.get_by_label("Text encoding").select_option(codec)
        expect(page.get_by_label("Preview")).to_contain_text(shown)
    assert_accessible(page)
