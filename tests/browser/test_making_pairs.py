import pytest

from tests.support.accessibility import assert_accessible
from tests.support.keyboard import fill, press
from tests.support.making import make_collection, work_off
from tests.support.pair_models import WORKS, obliging
from tests.support.wikimedia import entity, wikimedia  # noqa: F401


@pytest.fixture
def page(open_page, admin, engine):
    engine.reply = obliging
    return open_page(admin)


def make_pairs(page):
    press(page, page.get_by_role("button", name="Make pairs"))
    page.get_by_role("button", name="Pause").wait_for()
    work_off()
    page.locator("#review").wait_for()
    assert_accessible(page)


def test_a_curator_makes_arabic_pairs_by_keyboard(page):
    make_collection(WORKS)
    page.goto("/make-pairs/")
    assert_accessible(page)
    press(page, page.get_by_label("nobody has reviewed"), "Space")
    press(page, page.get_by_label("Arabic"), "Space")
    make_pairs(page)
    assert "56 passed, 8 dropped" in page.locator("#stage-fill").inner_text()
    press(page, page.locator("#review"))
    assert "152 pairs" in page.locator("#total").inner_text()
    page.goto("/make-pairs/templates/")
    press(page, page.get_by_text("Arabic: 17 templates, 17 written by a model"))
    assert page.get_by_text("من صنع هذه القطعة؟").is_visible()
    assert_accessible(page)


@pytest.mark.usefixtures("wikimedia")
def test_wikidatas_entities_without_images_say_so(page, request):
    request.getfixturevalue("wikimedia").add(
        entity("Q1", "Wave", P495="Q17"), entity("Q17", "Japan", P297="JP")
    )
    page.goto("/make-pairs/")
    press(page, page.get_by_role("link", name="From Wikidata"))
    fill(page, page.get_by_label("Countries"), "Japan")
    assert_accessible(page)
    make_pairs(page)
    assert page.get_by_text("4 pairs have no image, so they stopped before the filter").is_visible()
