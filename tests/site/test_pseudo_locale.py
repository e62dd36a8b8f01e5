"""Every page in a made-up language, where any word left in Latin letters has escaped translation."""

import re
import socket
from collections import Counter
from copy import deepcopy
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest
from django.db import transaction
from django.template.base import DebugLexer, TokenType
from django.template.loader import render_to_string
from django.test import Client
from django.urls import Resolver404, resolve

from curatorium.core.accounts.actions import issue_sign_in_path
from curatorium.core.accounts.roles import Role
from curatorium.core.jobs.kinds import kinds
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message
from curatorium.imports.harvesting import start_harvest
from curatorium.pairmaking.wikidata.criteria import KINDS
from curatorium.site.access.configuration import sign_on_from
from curatorium.site.access.sign_on import _WAITING
from curatorium.site.languages import in_language
from curatorium.site.operations.job_names import work_of
from tests.support.full_site import LATIN, fill
from tests.support.making import make_user
from tests.support.pseudo_locale import (  # noqa: F401
    CODE,
    ROOT,
    Page,
    pseudo_catalogues,
    pseudo_locale,
    words_in,
)
from tests.support.routes import routes

pytestmark = pytest.mark.any_database
TEMPLATES = {
    path.relative_to(ROOT / "templates").as_posix(): path for path in ROOT.glob("templates/**/*.html")
}
CHANGE_THE_PAGE = ("queue",)  # names in a query, of which every value is tried
MOST_PAGES = 900
_SERVICES = "Ollama Studio Gemini Anthropic Mistral OpenRouter"
# Names, words to be typed as they are, and quoted wordings, where they stand in a sentence or an option.
VERBATIM = {
    "inference/proposals/profiles.html": _SERVICES,
    "inference/proposals/profile.html": f"{_SERVICES} auto low",
    "imports/upload.html": "Mac Roman",
    "learning/lessons/write.html": "value",
    "learning/lessons/findings.html": "cent century ca circa United States present-day "
    "avant notre av vers auj",
    "pairmaking/start.html": " ".join(["dumps", *KINDS]),
    "pairmaking/batch.html": "title",
    "refused.html": "html json csv answers",
    "site/access/log.html": "jsonl",
    "site/reference.html": " ".join(Role.values),
}
NOT_PAGES = {
    "imports/uploads/<int:pk>/thumbnail/",
    "sign-on/",
    "sign-on/callback/",
}  # a picture, and two redirections


class Crawl:
    """Follows links, and sends each form as it was drawn. What a form did is then rolled back."""

    def __init__(self):
        self.untranslated, self.templates, self.answered, self.sent = {}, set(), set(), set()
        self.opened = 0

    def walk(self, user, paths, times=1):
        """A link is followed until its route has been opened so many `times` with each name in its query."""
        client, seen, alike, pending = self.client_of(user), set(), Counter(), list(paths)
        for path in pending:
            if path in seen or not (route := route_of(path)):
                continue
            seen.add(path)
            names = [one if one[0] in CHANGE_THE_PAGE else one[0] for one in query_of(path)] or [""]
            if path not in paths and all(alike[route, name] >= times for name in names):
                continue
            self.opened += 1
            assert self.opened < MOST_PAGES, f"The crawl does not end: {alike.most_common(3)}"
            reply = client.get(path, follow=True)
            alike.update((route, name) for name in names if path not in paths or reply.status_code == 200)
            if (page := self.read(reply, path)) is not None:
                here = reply.redirect_chain[-1][0] if reply.redirect_chain else path
                pending += [urljoin(here, link) for link in page.links]
                self.send_forms(client, here, page)

    def client_of(self, user, **options):
        client = Client(headers={"Accept-Language": CODE}, **options)
        if user:
            client.force_login(user)
        return client

    def send_forms(self, client, here, page):
        for form in page.forms:
            for button in form.buttons if form.method == "post" else ():
                path = urljoin(here, button.get("formaction") or form.action)
                pressed = {button["name"]: button.get("value", "")} if "name" in button else {}
                kind = route_of(path), re.sub(r"\d+", "", str(pressed))
                if kind not in self.sent and kind[0] != "language/":
                    self.sent.add(kind)
                    self.send(client, path, form.values | pressed)

    def send(self, client, path, form):
        cookies = deepcopy(client.cookies)
        with transaction.atomic():
            self.read(client.post(path, form, follow=True), f"POST {path}")
            transaction.set_rollback(True)
        client.cookies = cookies

    def read(self, reply, place):
        if reply.status_code < 400 or reply.status_code == 405:
            self.answered |= {route_of(place.removeprefix("POST ")), route_of(reply.request["PATH_INFO"])}
        if "html" not in reply.get("Content-Type", "") or "Content-Disposition" in reply:
            return None
        return self.check(reply.text, place, [one.name for one in reply.templates])

    def check(self, html, place, templates):
        self.templates.update(templates)
        allowed = LATIN.union(*(VERBATIM.get(name, "").split() for name in templates))
        for text in (page := Page(html)).texts:
            if words := [word for word in words_in(text) if word not in allowed]:
                self.untranslated.setdefault(f"{' '.join(words)[:80]} in {templates[:1]}", place)
        return page


def route_of(path):
    """None for another site, and for the API, which is English."""
    if (address := urlsplit(path)).netloc or re.match("/api/v1/.", address.path):
        return None
    try:
        return resolve(address.path).route
    except Resolver404:
        return None


def query_of(path):
    return parse_qsl(urlsplit(path).query)


@pytest.fixture
def offline(monkeypatch):
    """Some forms would ask a service."""

    def refuse(*_, **__):
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.mark.full
def test_no_page_holds_untranslated_text(db, engine, offline, settings, pseudo_locale):  # noqa: F811
    crawl, every = Crawl(), [path for path, _, _ in routes(1) if route_of(path)]
    with transaction.atomic():
        crawl.walk(make_user("admin", "Первая"), [path for path, _, numbered in routes() if not numbered])
        transaction.set_rollback(True)

    people = fill(engine)
    crawl.walk(people["admin"], every)
    crawl.walk(people["community"], ["/", "/people/"])
    for role in ("annotator", "viewer"):
        crawl.walk(people[role], ["/"], times=0 if role == "viewer" else 1)
    harvest = start_harvest("https://museum.example/oai", people["admin"])
    crawl.walk(people["admin"], [f"/imports/harvests/{harvest.pk}/"], times=0)
    link = issue_sign_in_path(people["viewer"])
    crawl.walk(None, ["/sign-in/", "/sign-in/1/", link, f"/language/{CODE}.js"], times=0)
    crawl.send(crawl.client_of(people["admin"], enforce_csrf_checks=True), "/people/", {})

    provider = {"ISSUER": "https://login.example.org", "CLIENT_ID": "1", "GROUPS": "staff=curator"}
    settings.SIGN_ON = sign_on_from({f"CURATORIUM_OIDC_{name}": value for name, value in provider.items()})
    crawl.walk(people["admin"], ["/account/", "/people/", "/people/2/"], times=0)
    session = (client := crawl.client_of(people["curator"])).session
    session[_WAITING] = [
        {"subject": "1", "name": "Борис", "groups": ["staff"]},
        "/",
        people["curator"].pk,
        2**40,
    ]
    session.save()
    crawl.read(client.get("/sign-on/confirm/"), "/sign-on/confirm/")
    crawl.walk(None, ["/sign-in/"], times=0)

    with in_language(CODE):
        for name in ("500.html", "sent_before.html"):
            crawl.check(render_to_string(name), name, [name])

    pages = {name for name, path in TEMPLATES.items() if "{% extends" in path.read_text("utf-8")}
    faults = [f"Untranslated: {words} | {place}" for words, place in crawl.untranslated.items()]
    faults += [
        f"Never answered: {one}" for one in sorted({*map(route_of, every)} - crawl.answered - NOT_PAGES)
    ]
    faults += [f"Never shown: {one}" for one in sorted(pages - crawl.templates)]
    assert not faults, "\n".join(faults)


def outside_translation_tags(source):
    """A template as HTML, with a gap for each of its tags and messages."""
    kept, inside = [], False
    for token in DebugLexer(source).tokenize():
        if token.token_type is TokenType.TEXT:
            kept.append("" if inside else token.contents)
            continue
        tag = token.contents.partition(" ")[0] * (token.token_type is TokenType.BLOCK)
        if tag.removeprefix("end") in ("blocktranslate", "comment"):
            inside = not tag.startswith("end")
        kept.append("0" if token.token_type is TokenType.VAR else " ")
    return "".join(kept)


def test_no_template_holds_words_of_its_own():
    """This reaches the branches that no crawl does."""
    found = []
    for name, path in TEMPLATES.items():
        source = re.sub(r"{% block layout %}[^{]*", "", path.read_text("utf-8"))  # CSS classes
        if '<html lang="en">' in source:  # a report to download
            continue
        texts = Page(outside_translation_tags(source)).texts
        # Given to a filter or an include: a capital or a space tells words from a name.
        literals = re.findall(
            r'(?:\|(?:default|default_if_none|yesno|add):|\w=)"([^"{}]*)"',
            " ".join(re.findall(r"\{[{%].*?[%}]\}", source)),
        )
        texts += [one for one in literals if re.search(r"\b[A-Z][a-z]|[a-z] [a-z]", one)]
        texts += re.findall(r"\|(pluralize|ordinal|naturaltime|naturalday|intcomma)\b", source)
        found += [f"{name}: {text.strip()}" for text in texts if words_in(text)]
        found += [
            f"{name}: {one}"
            for one in re.findall(r'\|(?:date|time):"([^"]*)"', source)
            if not re.fullmatch(r"\w+_FORMAT|[cU]", one)
        ]
    assert not found, "\n".join(found)


def test_no_script_holds_words_of_its_own():
    found = []
    for path in ROOT.glob("static/js/*.js"):
        tokens = re.findall(
            r"""//.*|/\*[\s\S]*?\*/|n?gettext\(\s*(?:"[^"]*",?\s*)+|"[^"\n]*"|'[^'\n]*'|`[^`]*`""",
            path.read_text("utf-8"),
        )
        literals = [re.sub(r"\$\{[^}]*\}", "0", one[1:-1]) for one in tokens if one[0] in "\"'`"]
        found += [
            f"{path.name}: {one}"
            for one in literals
            if re.search(r"\b[A-Z][a-z]* [a-z]|[a-z]{2}[.…?]$| [a-z]+ [a-z]+ ", one)
        ]
    assert not found, "\n".join(found)


def test_every_kind_of_job_has_a_name_to_translate():
    ours = [name for name, kind in kinds().items() if kind.handle.__module__.startswith("curatorium")]
    assert [name for name in ours if not isinstance(work_of(Job(kind=name)), Message)] == []
