"""Which language a page is in, and a museum's own catalogues."""

import pytest
from django.test import Client

from curatorium.site import languages
from curatorium.site.home import languages_in

pytestmark = pytest.mark.any_database
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


@pytest.fixture
def catalogue(settings, tmp_path):
    """`catalogue("cy", text)` is a file in the site's own folder, as it is found at the next start."""

    def write(locale, entries, encoding="utf-8"):
        path = tmp_path / "locale" / locale / "LC_MESSAGES/django.po"
        path.parent.mkdir(parents=True)
        path.write_text(HEADER + entries, encoding, newline="\r\n")
        settings.CURATORIUM_HOME, settings.LOCALE_PATHS = tmp_path, [tmp_path / "compiled"]
        settings.LANGUAGES = languages_in(languages.SHIPPED, tmp_path / "locale")
        languages.compile_catalogues.cache_clear()

    yield write
    languages.compile_catalogues.cache_clear()


def signed_in(user, accepted):
    client = Client(headers={"Accept-Language": accepted})
    client.force_login(user)
    return client


def test_the_browser_decides_until_the_person_does(catalogue, curator):
    catalogue("cy", 'msgid "Queues"\nmsgstr "Ciwiau"\n', "utf-8-sig")
    welsh = signed_in(curator, "cy-GB, en;q=0.5")
    page = welsh.get("/review/queues/")
    assert "<h1>Ciwiau</h1>" in page.text and '<html lang="cy" dir="ltr">' in page.text
    assert "Accept-Language" in page["Vary"]

    assert welsh.post("/language/", {"language": "en", "next": "/review/queues/"}).url == "/review/queues/"
    assert "<h1>Queues</h1>" in signed_in(curator, "cy").get("/review/queues/").text  # on another machine
    welsh.post("/language/", {"language": ""})
    assert "<h1>Ciwiau</h1>" in welsh.get("/review/queues/").text


def test_a_language_is_chosen_before_signing_in(catalogue, db, client):
    catalogue("he", "")
    assert client.post("/language/", {"language": "he", "next": "//elsewhere.example/"}).url == "/"
    assert '<html lang="he" dir="rtl">' in client.get("/sign-in/").text
    assert client.post("/language/", {"language": "xx"}).status_code == 400


def test_the_api_stays_english(catalogue, db, client):
    catalogue("de", "")  # in which the API's framework has words of its own
    reply = client.get("/api/v1/objects/", headers={"Accept-Language": "de"})
    assert reply.json()["detail"] == "Authentication credentials were not provided."


@pytest.mark.parametrize(
    "said",
    ["<script>x</script> %(name)s", "%(nom)s", "%(name)", 'Ail \\" onfocus=\\"x %(name)s', "100% %(name)s"],
)
def test_a_translation_that_would_break_a_page_is_passed_over(catalogue, museum, admin, caplog, said):
    catalogue("cy", f'msgid "Rename %(name)s"\nmsgstr "{said}"\n\nmsgid "Rename"\nmsgstr "Ailenwi"\n')
    assert 'aria-label="Rename Museum">Ailenwi<' in signed_in(admin, "cy").get("/collections/").text
    assert "django.po, line 4 is not used" in caplog.text


def test_a_file_that_cannot_be_read_is_named_and_the_site_goes_on(catalogue, curator, caplog):
    catalogue("cy", 'msgid "Queues"\nmsgstr "Ciwiâu"\n', "cp1252")
    assert "<h1>Queues</h1>" in signed_in(curator, "cy").get("/review/queues/").text
    assert "django.po is not used" in caplog.text
