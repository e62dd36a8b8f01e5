"""The main pages, from left to right and mirrored."""

import pytest

from curatorium.core.accounts.models import User
from tests.support.accessibility import faults_of
from tests.support.full_site import fill
from tests.support.pseudo_locale import CODE, pseudo_catalogues, pseudo_locale  # noqa: F401

PAGES = (
    "/ /objects/ /objects/1/ /review/ /review/queues/ /pairs/next/ /scores/1/ /people/ "
    "/values/ /vocabularies/ /communities/ /review/contentious/"
)


@pytest.mark.full
def test_pages_are_accessible_and_fit_a_phone_in_both_directions(engine, open_page, pseudo_locale):  # noqa: F811
    page, faults = open_page(fill(engine)["admin"]), []
    page.set_viewport_size({"width": 375, "height": 740})
    for language, direction in (("en", "ltr"), (CODE, "rtl")):
        User.objects.update(language=language)
        for path in PAGES.split():
            assert page.goto(path).ok, path
            assert page.evaluate("document.dir") == direction
            if (width := page.evaluate("document.documentElement.scrollWidth")) > 375:
                faults.append(f"{path} ({direction}) is {width} pixels wide")
            faults += faults_of(page, direction)
    assert not faults, "\n".join(faults)
