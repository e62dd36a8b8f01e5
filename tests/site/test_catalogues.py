"""The shipped translations, held against the messages that the source now has."""

import shutil
import subprocess
import sys

import pytest
from babel.messages.pofile import read_po

from curatorium.core.translation import century_name, translated
from curatorium.review.statements import qualifiers_offered
from curatorium.site.languages import DOMAINS, SHIPPED, fits, in_language
from tests.support.needs import ROOT


def entries(path):
    with path.open("rb") as file:
        return {(one.context, one.id): one for one in read_po(file, abort_invalid=True) if one.id}


def forms(text):
    return [text] if isinstance(text, str) else list(text)


@pytest.fixture(scope="module")
def in_the_source(tmp_path_factory):
    if not shutil.which("xgettext"):
        pytest.skip("no xgettext on PATH")
    folder = tmp_path_factory.mktemp("messages")
    subprocess.run([sys.executable, ROOT / "scripts/translations.py", "--template", folder], check=True)
    return {domain: entries(folder / f"{domain}.pot").keys() for domain in DOMAINS}


def test_every_catalogue_is_current_whole_and_fit_for_a_page(in_the_source):
    locales = sorted(path.name for path in SHIPPED.iterdir())
    assert set(locales) >= {"ar", "es", "fr", "ja", "zh_Hans"}
    for locale in locales:
        for domain in DOMAINS:
            shipped = entries(SHIPPED / locale / f"LC_MESSAGES/{domain}.po")
            assert not shipped.keys() ^ in_the_source[domain], (
                f"{locale} is stale: run scripts/translations.py"
            )
            unfit = [
                one.id
                for one in shipped.values()
                if one.fuzzy
                or not all(said and fits(said, "".join(forms(one.id))) for said in forms(one.string))
            ]
            assert not unfit, f"{locale} lacks a usable translation of these"


@pytest.mark.parametrize(
    ("code", "century", "probably"),
    [
        ("fr", "XIXe siècle", "probablement"),
        ("es", "siglo XIX", "probablemente"),
        ("ja", "19世紀", "推定"),
        ("zh-hans", "19世纪", "很可能"),
        ("ar", "القرن 19", "على الأرجح"),
    ],
)
def test_centuries_and_qualifiers_are_each_languages_own(code, century, probably):
    with in_language(code):
        assert translated(century_name(19)) == century
        assert probably in qualifiers_offered(code)
