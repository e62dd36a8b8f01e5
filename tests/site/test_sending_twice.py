"""Every form is safe to send twice. The walk finds them itself, so one added later is checked too."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urljoin

import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from curatorium.core import sent_forms
from curatorium.core.models import SentForm
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.run_form import RunForm
from tests.support.busy_site import fill
from tests.support.making import make_collection, make_user, write_proposals
from tests.support.routes import routes


class Forms(HTMLParser):
    """The address and the fields of a page's POST forms, once for each button."""

    def __init__(self, address, page):
        super().__init__()
        self.address, self.found, self.form, self.select = address, [], None, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value, kind = given.get("name"), given.get("value"), given.get("type")
        if tag == "form" and (given.get("method") == "post" or "hx-post" in given):
            self.form = urljoin(self.address, given.get("action") or given.get("hx-post") or ""), {}, []
        elif not self.form:
            return
        elif tag == "button" and kind != "button":
            self.form[2].append({name: value or ""} if name else {})
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select:
            self.form[1].setdefault(self.select, value or "")
        elif name and (kind not in ("checkbox", "radio") or "checked" in given):
            self.form[1][name] = value or ("Typed" if "required" in given or "checked" in given else "")

    def handle_endtag(self, tag):
        if tag == "form" and self.form:
            address, fields, buttons = self.form
            self.found += [(address, fields | button) for button in buttons]
            self.form = None


def browser_of(user):
    (browser := Client(enforce_csrf_checks=True)).force_login(user)
    return browser


def form_on(browser, page, address):
    return next(fields for to, fields in Forms(page, browser.get(page).text).found if to == address)


def with_cookies(cookies):
    (browser := Client(enforce_csrf_checks=True)).cookies = deepcopy(cookies)
    return browser


@pytest.fixture
def browser(curator, museum):
    return browser_of(curator)


@pytest.mark.any_database
@pytest.mark.full
def test_no_form_acts_twice(admin, engine):
    fill(admin, "Xanadu")
    make_collection([{"id": "not yet proposed"}], "Xanadu")
    browser, acted = browser_of(admin), set()
    pages = [browser.get(path, follow=True) for path, _, _ in routes(1) if not path.startswith("/api/")]
    forms = {
        (address, *sorted(item for item in fields.items() if item[0] != "csrfmiddlewaretoken")): fields
        for page in pages
        if page.status_code == 200 and page["Content-Type"].startswith("text/html") and not page.streaming
        for address, fields in Forms(page.request["PATH_INFO"], page.text).found
    }
    for (address, *_), fields in forms.items():
        with transaction.atomic():
            first = with_cookies(browser.cookies).post(address, fields)
            with CaptureQueriesContext(connection) as queries:
                second = with_cookies(browser.cookies).post(address, fields)
            assert first.status_code == second.status_code != 403, address
            if first.status_code < 400:
                assert (first.get("Location"), first.content) == (second.get("Location"), second.content)
                # Who is asking is read for the page's language.
                harmless = r'core_sentform|django_session|^SELECT .* FROM "accounts_user"'
                assert all(re.search(harmless, query["sql"]) for query in queries), address
                acted.add(address)
            transaction.set_rollback(True)
    assert acted >= {"/runs/start/", "/benchmarks/start/", "/exports/", "/objects/1/comment/", "/sign-out/"}
    assert len(acted) > 20


def test_every_form_in_a_template_carries_the_token_that_tells_its_page_load():
    folder = Path(settings.TEMPLATES[0]["DIRS"][0])

    def whole(text):
        return re.sub(r'{% include "(.+?)"', lambda name: (folder / name[1]).read_text(), text)

    forms = [
        (template, form)
        for template in folder.rglob("*.html")
        for form in re.findall(r'<form[^>]*(?:method="post"|hx-post).*?</form>', template.read_text(), re.S)
    ]
    assert len(forms) > 50
    assert [template for template, form in forms if "{% csrf_token %}" not in whole(form)] == []


def test_two_clicks_at_once_start_one_run(transactional_db, browser, monkeypatch):
    fields, start, waiting = form_on(browser, "/runs/", "/runs/start/"), RunForm.start, threading.Event()
    sleep = sent_forms.time.sleep
    monkeypatch.setattr(sent_forms.time, "sleep", lambda seconds: waiting.set() or sleep(seconds))
    monkeypatch.setattr(RunForm, "start", lambda form: (waiting.wait(10), start(form))[1])

    def click(_):
        try:
            return with_cookies(browser.cookies).post("/runs/start/", fields).url
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as clicks:
        assert set(clicks.map(click, range(2))) == {f"/runs/{Run.objects.get().pk}/"}
    assert waiting.is_set()


def test_a_fresh_page_or_other_content_starts_another(browser):
    fields = form_on(browser, "/runs/", "/runs/start/")
    for sent, runs in [
        (fields, 1),
        (fields, 1),
        (fields | {"limit": 1}, 2),
        (fields | {"limit": 1}, 2),
        (fields, 3),  # changed back
        (form_on(browser, "/runs/", "/runs/start/"), 4),
    ]:
        assert browser.post("/runs/start/", sent).url == f"/runs/{Run.objects.latest('pk').pk}/"
        assert Run.objects.count() == runs


def test_a_late_repeat_is_remarked_on_and_keeps_the_first_replys_messages(browser):
    fields = form_on(browser, "/runs/", "/runs/upload/") | {"collection": "Museum"}

    def send(value):
        lines = write_proposals({"007": {"origin": value}, "nobody": {"origin": "Peru"}}).read_bytes()
        sent = fields | {"proposals": ContentFile(lines, "run.jsonl")}
        return with_cookies(browser.cookies).post("/runs/upload/", sent, follow=True).text

    assert "already been sent" not in send("Peru")
    SentForm.objects.update(sent=F("sent") - timedelta(minutes=5))
    assert "already been sent" in (page := send("Peru")) and "1 lines were rejected" in page
    assert "came from another file" in send("Mali")


def test_what_was_refused_can_be_sent_again(browser):
    fields = form_on(browser, "/runs/", "/runs/start/") | {"q": "zebra"}
    assert browser.post("/runs/start/", fields).status_code == 400
    make_collection([{"id": "new", "title": "Zebra"}])
    assert browser.post("/runs/start/", fields).status_code == 302


def test_a_request_whose_server_died_is_not_done_again(browser):
    fields = form_on(browser, "/runs/", "/runs/start/")
    browser.post("/runs/start/", fields)
    SentForm.objects.update(reply=None, sent=F("sent") - sent_forms.LONGEST_WAIT)
    reply = browser.post("/runs/start/", fields)
    assert (reply.status_code, "already sent" in reply.text, Run.objects.count()) == (409, True, 1)


def test_old_replies_are_dropped(browser):
    browser.post("/runs/start/", form_on(browser, "/runs/", "/runs/start/"))
    SentForm.objects.update(sent=F("sent") - sent_forms.KEPT_FOR)
    browser.post("/runs/start/", form_on(browser, "/runs/", "/runs/start/"))
    assert (Run.objects.count(), SentForm.objects.count()) == (2, 1)


def test_a_double_click_that_renews_the_session_keeps_the_person_signed_in(browser):
    fields = form_on(browser, "/account/", "/account/")
    fields |= dict.fromkeys(["new_password1", "new_password2"], "a long phrase 93")
    first, second = (with_cookies(browser.cookies) for _ in range(2))
    assert [one.post("/account/", fields).status_code for one in (first, second)] == [302, 302]
    assert second.get("/account/").status_code == 200


def test_a_secret_reply_is_given_again_to_that_session_alone(browser, curator):
    fields = form_on(browser, "/account/", "/account/token/")
    first, second = (browser.post("/account/token/", fields) for _ in range(2))
    token = first.context["token"]
    assert token in second.text and token.encode() not in bytes(SentForm.objects.get().reply)
    assert Client().get("/api/v1/objects/", headers={"Authorization": f"Token {token}"}).status_code == 200
    browser.force_login(make_user("curator"))
    assert token not in browser.post("/account/token/", fields).text


@pytest.mark.parametrize("has_first_reply", [False, True])
def test_signing_in_twice_signs_in(curator, has_first_reply):
    curator.set_password("a long password")
    curator.save()
    browser, typed = Client(enforce_csrf_checks=True), {"password": "a long password"}
    fields = form_on(browser, "/sign-in/", "/sign-in/") | typed | {"username": curator.username}
    (browser if has_first_reply else with_cookies(browser.cookies)).post("/sign-in/", fields)
    assert browser.post("/sign-in/", fields).status_code == 302
    assert browser.get("/runs/").status_code == 200
