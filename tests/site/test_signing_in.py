from datetime import timedelta
from importlib import import_module

import pytest
from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.apps import apps
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.utils import timezone

from curatorium.core.accounts import throttle
from curatorium.core.accounts.actions import issue_sign_in_path, issue_token
from curatorium.core.accounts.models import SignInLink, Token, User
from tests.support.making import command

TRIES_PER_NAME = 5
PASSWORD = "a long phrase 93"


@pytest.fixture
def ada(admin):
    admin.set_password(PASSWORD)
    admin.save()
    return admin


def sign_in(name, password=PASSWORD, browser=None, **request):
    return (browser or Client()).post("/sign-in/", {"username": name, "password": password}, **request)


def guess(name, times=TRIES_PER_NAME, **more):
    return {sign_in(name, "wrong", **more).status_code for _ in range(times)}


def test_a_sign_in_link_works_once(curator):
    path = issue_sign_in_path(curator)
    assert path.split("/")[2] not in SignInLink.objects.get().digest
    assert Client().post(path, follow=True).wsgi_request.user == curator
    assert (Client().get(path).status_code, Client().post(path).status_code) == (403, 403)


def test_a_password_is_set_after_the_link_and_works_next_time(curator, client):
    client.post(issue_sign_in_path(curator))
    client.post("/account/", dict.fromkeys(["new_password1", "new_password2"], PASSWORD))
    assert [sign_in(curator.username, password).status_code for password in ("", PASSWORD)] == [200, 302]


def test_guesses_are_put_off_for_a_while_that_further_ones_do_not_lengthen(ada):
    for name in (ada.username, "nobody"):  # alike, so that the wait tells no names
        assert guess(name) == {200}
        reply = sign_in(f" {name} ", REMOTE_ADDR="127.0.0.2")
        assert (reply.status_code, "in 15 minutes" in reply.text) == (429, True)
        assert 890 < int(reply["Retry-After"]) <= 900
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=14))
    assert guess(ada.username) == {429}
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=1))
    assert sign_in(ada.username).status_code == 302 and not AccessAttempt.objects.exists()


def test_a_stranger_cannot_keep_someone_out(ada, curator):
    own, colleagues, new = Client(), Client(), Client()
    sign_in(ada.username, browser=own)
    own.post("/sign-out/")
    colleagues.post(issue_sign_in_path(curator))
    guess(ada.username)
    assert [sign_in(ada.username, browser=one).status_code for one in (new, colleagues, own)] == [
        429,
        429,
        302,
    ]
    assert new.post(issue_sign_in_path(ada), follow=True).wsgi_request.user == ada
    assert guess(ada.username, browser=new) == {200} and guess(ada.username, browser=new) == {429}


def test_tries_that_are_still_being_checked_count_too(db, rf):
    locked = [
        AxesProxyHandler.is_locked(rf.post("/"), {"username": "ada"}) for _ in range(TRIES_PER_NAME + 1)
    ]
    assert locked == [False] * TRIES_PER_NAME + [True]


def test_nothing_that_was_typed_is_kept_or_logged(ada, caplog):
    assert sign_in("nobody\0").status_code == 200
    statuses = [sign_in(PASSWORD, "another secret").status_code for _ in range(TRIES_PER_NAME + 1)]
    kept = f"{[*AccessAttempt.objects.values()]} {caplog.text}"
    assert statuses[-1] == 429 and "was put off" in kept
    assert PASSWORD not in kept and "another secret" not in kept


def test_signing_in_does_not_clear_the_count_of_an_address(ada, monkeypatch):
    monkeypatch.setattr(throttle, "TRIES_PER_ADDRESS", 3)
    guess("one", 2)
    assert sign_in(ada.username).status_code == 302
    assert [sign_in("another", "wrong").status_code for _ in range(2)] == [200, 429]


def test_a_session_of_the_first_release_goes_on_after_the_upgrade(client, curator):
    client.force_login(curator, backend="curatorium.accounts.sessions.Backend")
    Session.objects.create(
        session_key="x" * 32, session_data="of:another:key", expire_date=Session.objects.get().expire_date
    )
    assert client.get("/objects/").status_code == 302
    import_module("curatorium.core.accounts.migrations.0003_djangos_back_end").keep_people_signed_in(
        apps, None
    )
    assert client.get("/objects/").status_code == 200


def test_one_address_cannot_try_many_names(ada, settings, monkeypatch):
    settings.PUBLIC_URL = "http://127.0.0.1"
    monkeypatch.setattr(throttle, "TRIES_PER_ADDRESS", 3)

    def through_proxy(forwarded):
        return {"headers": {"X-Forwarded-For": forwarded}}

    for number in range(3):
        guess(f"name-{number}", 1, **through_proxy(f"claimed-{number}, 2001:db8::{number}"))
    assert sign_in(ada.username, **through_proxy("2001:db8::9")).status_code == 429
    assert sign_in(ada.username, **through_proxy("192.0.2.1")).status_code == 302


@pytest.mark.parametrize("way", ["own page", "people page", "command", "new token", "shut out"])
def test_a_token_is_kept_hashed_and_can_be_revoked(curator, admin, client, way):
    secret, link = issue_token(curator), issue_sign_in_path(curator)

    def status():
        return Client().get("/api/v1/objects/", headers={"Authorization": f"Token {secret}"}).status_code

    assert status() == 200 and secret not in str(Token.objects.values().get())
    client.force_login(curator if way in ("own page", "new token") else admin)
    if way == "own page":
        assert ">Revoke<" in client.get("/account/").text
        assert (
            "You have none"
            in client.post("/account/token/", {"revoke": Token.objects.get().pk}, follow=True).text
        )
    elif way == "new token":
        assert "no-store" in client.post("/account/token/")["Cache-Control"]
    elif way == "people page":
        client.post(f"/people/{curator.pk}/credentials/", {"revoke": ""})
    elif way == "shut out":
        client.post(f"/people/{curator.pk}/", {"role": "curator"})
    else:
        assert command("user", "revoke", curator.username).json["revoked"] == 2
        assert Client().get(link).status_code == 403
    assert status() == 401


@pytest.mark.parametrize("ending", ["expired", "switched off", "unknown key"])
def test_a_session_ends(client, curator, ending):
    client.force_login(curator)
    assert client.get("/objects/").status_code == 200
    if ending == "expired":
        Session.objects.update(expire_date=timezone.now())
    elif ending == "switched off":
        User.objects.update(is_active=False)
    else:
        client.cookies["sessionid"] = "no\x00such session"
    assert "sign-in" in client.get("/objects/").url
