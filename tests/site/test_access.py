"""Walks every route, so that one added later is checked without anyone remembering to."""

import re
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from django.urls import resolve

from curatorium.catalog.actions import open_collections
from curatorium.catalog.models import Object
from curatorium.core.accounts.access import PUBLIC
from curatorium.core.accounts.roles import GRANTS
from curatorium.core.api import permission_for
from curatorium.datasets.actions import select, start_export
from curatorium.datasets.models import Export
from curatorium.evaluation.scoring.models import Score
from curatorium.site.middleware import POLICY
from curatorium.site.operations.records import lines_of
from curatorium.site.operations.schema import applied_migrations, models_after
from tests.support.busy_site import fill
from tests.support.look_alikes import collect, propose
from tests.support.making import command, make_user, review, work_off
from tests.support.routes import routes, text_of

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CLOSED = "Xanadu"


def test_every_route_declares_a_permission_and_few_are_public():
    assert [path for path, permission, _ in routes() if permission is None] == []
    public = {path for path, permission, _ in routes() if permission == PUBLIC}
    assert public == {
        "/language/",
        "/language/987654.js",
        "/healthz",
        "/healthz/",
        "/sign-in/",
        "/sign-in/987654/",
        "/sign-on/",
        "/sign-on/callback/",
        "/sign-on/confirm/",
        "/sign-out/",
    }


def test_strangers_get_nothing(db, client):
    for path, permission, _ in routes():
        for reply in () if permission == PUBLIC else (client.generic(method, path) for method in METHODS):
            assert reply.status_code == 401 or reply.url.startswith("/sign-in/"), path
    assert client.get("/healthz").json() == {"status": "ok"}


@pytest.mark.parametrize("role", GRANTS)
def test_a_role_opens_only_its_own_routes(db, client, api, role):
    client.force_login(user := make_user(role))
    script = api(user)
    for path, permission, _ in routes():
        if permission in GRANTS[role]:
            reply = client.get(path)
            assert reply.status_code not in (401, 403) and reply["Content-Security-Policy"] == POLICY, path
            view = getattr(resolve(path).func, "cls", None)
            for method in METHODS[1:] if view else ():
                if permission_for(view, method) not in GRANTS[role]:
                    assert script.generic(method, path).status_code == 403, (method, path)
        elif permission != PUBLIC:
            assert (client.get(path).status_code, client.post(path).status_code) == (403, 403), path
            assert script.post(path).status_code == 403, path


def test_no_route_takes_a_post_from_another_site(admin):
    (client := Client(enforce_csrf_checks=True)).force_login(admin)
    for path, _, _ in routes():
        reply = client.post(path)
        assert reply.status_code == 403 and (
            "CSRF" in reply.text or reply.templates[0].name == "403_csrf.html"
        )


def test_no_page_needs_what_the_policy_forbids():
    assert "unsafe" not in POLICY and "default-src 'self'" in POLICY
    forbidden = re.compile(
        r"<script(?![^>]*(src=|application/json))|\s(on[a-z]+|hx-on\S*)=[\"']|<(link|script)[^>]*//"
    )
    for template in Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html"):
        assert not forbidden.search(template.read_text()), template


def everything_of_the_catalogue():
    models = [one for one in models_after(applied_migrations()) if one._meta.app_label != "accounts"]
    return {model._meta.db_table: list(lines_of(model)) for model in models}


@pytest.mark.full
def test_a_closed_collection_shows_nowhere_and_cannot_be_changed(admin, engine, client):
    """Record 1 of every kind belongs to it. The other collection borrows its objects as precedents."""
    fill(admin, CLOSED)
    own = collect({"mine": ("jar", {"title": "My jar"})}, "Mine")
    borrowing = propose("--memory-from", CLOSED, collection="Mine")
    assert borrowing.proposals.filter(best_guess__contains=CLOSED).exists()
    assert command("score", "--run", borrowing.pk).status == 0
    start_export(select(own, "proposals", borrowing, False), "proposals", admin)
    work_off()
    review(admin, borrowing, "mine", culture="reject")
    command("lessons")  # or the first visit to their page would note how far it has read
    # An admin always sees everything, but the role shows that even downloads check for themselves.
    open_collections(admin, limited := make_user("admin"), [own])
    client.force_login(limited)
    asked = {"q": CLOSED[:4].lower(), "field": "creator", "run": 1, "queue": 1, "object": 1, "a": 1, "b": 1}

    def walk(number):
        return [one for one in routes(number) if one[1] not in (PUBLIC, "administer")]

    before = everything_of_the_catalogue()
    for (path, _, is_numbered), (absent, _, _) in zip(walk(1), walk(987654), strict=True):
        for send in (client.get, client.post) if is_numbered else ():
            status = (reply := send(path, asked)).status_code
            assert status in (400, 403, 404) or status == send(absent, asked).status_code, path
            assert CLOSED not in text_of(reply), path
    assert everything_of_the_catalogue() == before

    mine = {own.pk, own.holdings.get().pk, own.runs.get().pk, own.runs.get().items.get().pk}
    mine |= {Score.objects.latest("pk").pk, Export.objects.latest("pk").pk}
    paths = {path for number in mine for path, _, _ in walk(number)}
    asking = [(path, query) for path in sorted(paths) for query in ({}, asked)]
    assert [one for one in asking if CLOSED in text_of(client.get(*one, follow=True))] == []
    for path in ("/api/v1/objects/", "/api/v1/pairs/", "/objects/", "/objects/facets/", "/pairs/"):
        assert f"{CLOSED} title" not in client.get(path, {"collection": CLOSED}).text
    assert client.post("/api/v1/pairs/next/").status_code == 204
    assert client.post("/api/v1/review/next/").status_code == 204

    # The same walk finds it all for someone who may see it.
    client.force_login(admin)
    showing = {path for path, _, _ in walk(1) if CLOSED in text_of(client.get(path, asked, follow=True))}
    assert showing >= {"/objects/", "/review/terms/1/", "/objects/1/similar/", "/exports/1/download/"}
    assert len(showing) > 20 and client.get("/images/1/thumb.jpg").status_code == 200
    assert f"{CLOSED} title" in client.get(f"/review/{own.runs.get().items.get().pk}/").text


def test_a_closed_object_is_no_place_to_page_from(museum, admin, curator, client):
    open_collections(admin, curator, [collect({"a": ("jar", {"title": "Altar"})}, "Mine")])
    client.force_login(curator)
    closed = Object.objects.get(title="Moon jar")
    assert "Altar" in client.get("/objects/", {"sort": "title", "after": closed.pk}).text
