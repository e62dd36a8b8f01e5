"""Walks every route, so that one added later is checked without anyone remembering to."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from curatorium.accounts.access import PUBLIC, declared_permission
from curatorium.accounts.actions import issue_sign_in_path, issue_token, revoke_tokens
from curatorium.accounts.roles import GRANTS
from curatorium.catalog.models import Object
from curatorium.review.models import Item
from tests.support.making import make_collection, make_user


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield (
                re.sub("<[^>]+>", "987654", prefix + str(pattern.pattern)),
                declared_permission(pattern.callback),
            )


def test_every_route_declares_a_permission_and_few_are_public():
    assert [path for path, permission in routes() if permission is None] == []
    assert {path for path, permission in routes() if permission == PUBLIC} == {
        "/healthz",
        "/healthz/",
        "/sign-in/",
        "/sign-in/987654/",
        "/sign-out/",
    }


def test_strangers_get_nothing(db, client):
    for path, permission in routes():
        for reply in () if permission == PUBLIC else (client.get(path), client.post(path)):
            assert reply.status_code == 401 or reply.url.startswith("/sign-in/"), path
    assert client.get("/healthz").json() == {"status": "ok"}


@pytest.mark.parametrize("role", GRANTS)
def test_a_role_opens_only_its_own_routes(db, client, role):
    client.force_login(make_user(role))
    for path, permission in routes():
        if permission != PUBLIC:
            assert (client.get(path).status_code == 403) == (permission not in GRANTS[role]), path
            assert client.post(path).status_code == 403 or permission in GRANTS[role], path


def test_a_closed_collection_shows_nowhere(run, client, curator, api):
    curator.sees_all_collections = False
    curator.save()
    curator.collections.add(make_collection([{"id": "mine"}], "Mine"))
    client.force_login(curator)
    hidden, item = Object.objects.get(external_id="1990.10"), Item.objects.first()
    closed = [f"/objects/{hidden.pk}/", f"/images/{hidden.cover_id}/thumb.jpg", f"/review/{item.pk}/"]
    assert {client.get(path).status_code for path in [*closed, f"/runs/{run.pk}/", f"/scores/{run.pk}/"]} == {
        404
    }
    assert "Melencolia" not in client.get("/objects/?q=durer").text + client.get("/").text
    assert [one["external_id"] for one in api(curator).get("/api/v1/objects/").json()["results"]] == ["mine"]
    assert api(curator).post("/api/v1/review/next/").status_code == 204


def test_a_sign_in_link_works_once(curator):
    path = issue_sign_in_path(curator)
    assert Client().get(path, follow=True).wsgi_request.user == curator
    assert Client().get(path).status_code == 403


def test_a_password_is_set_after_the_link_and_works_next_time(curator, client):
    client.get(issue_sign_in_path(curator))
    client.post("/account/", dict.fromkeys(["new_password1", "new_password2"], "a long phrase 93"))
    for password, status in (("", 200), ("a long phrase 93", 302)):
        assert (
            Client().post("/sign-in/", {"username": curator.username, "password": password}).status_code
            == status
        )


def test_a_revoked_token_is_refused(curator, client):
    headers = {"Authorization": f"Token {issue_token(curator)}"}
    assert client.get("/api/v1/objects/", headers=headers).status_code == 200
    revoke_tokens(curator)
    assert client.get("/api/v1/objects/", headers=headers).status_code == 401
