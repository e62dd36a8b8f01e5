"""Against a real provider. tests/browser/test_sign_on.py goes the same way in Chromium."""

import base64
import hashlib
import logging
import socket
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from django.test import Client
from django.utils import timezone

from curatorium.catalog.actions import ensure_collection
from curatorium.core.accounts.actions import issue_sign_in_path
from curatorium.core.accounts.models import AuditEntry, User
from curatorium.core.logs import without_secrets
from curatorium.site.operations.checkups.site import sign_on
from tests.support.making import command, make_user

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]
PASSWORD = "a long phrase 93"


def who(browser):
    user = browser.get("/account/").wsgi_request.user
    return user.username if user.is_authenticated else None


def access(name):
    user = User.objects.get(username=name)
    return user.role, "all" if user.sees_all_collections else sorted(map(str, user.collections.all()))


def local(name, role):
    (user := make_user(role, name)).set_password(PASSWORD)
    user.save()
    (browser := Client()).post("/sign-in/", {"username": name, "password": PASSWORD})
    return user, browser


def test_groups_give_the_role_and_collections_at_each_sign_in(provider):
    ensure_collection("Asia"), ensure_collection("Peru")
    for groups, given in [
        (["asia", "staff", "choir"], ("curator", ["Asia"])),
        (["asia", "peru"], ("curator", ["Asia", "Peru"])),
        (["it", "asia"], ("admin", "all")),
        (["staff"], ("viewer", "all")),
    ]:
        provider.knows("ada", *groups)
        reply = provider.sign_in("ada", then="/objects/?q=jar")
        assert (reply.url, who(reply.client), access("ada")) == ("/objects/?q=jar", "ada", given)
    assert 11 * 3600 < reply.client.session.get_expiry_age() <= 12 * 3600
    assert provider.sign_in("ada", then="//elsewhere.example/").url == "/"
    assert (
        "from “Admin · every collection” to “Viewer" in AuditEntry.objects.filter(event="rights").last().text
    )
    assert "Lost" in [*sign_on()][1].text


def test_someone_in_no_group_gets_no_account(provider):
    provider.knows("eve", "choir", "IT")
    reply = provider.sign_in("eve")
    assert (reply.status_code, who(reply.client), User.objects.count()) == (403, None, 0)
    assert "eve (eve) was refused" in AuditEntry.objects.get(event="failed_sign_in").text


def test_a_lost_group_ends_sessions_tokens_and_links_until_it_is_back(provider, api, admin):
    provider.knows("ada", "staff")
    earlier, ada = provider.sign_in("ada").client, User.objects.get(username="ada")
    script, link = api(ada), issue_sign_in_path(ada)
    provider.knows("ada")
    assert "in no group" in provider.sign_in("ada").text
    assert "in no group" in command("user", "link", "ada").json["error"]
    # An admin who changes something else neither lets her in nor shuts her out for good.
    assert api(admin).patch(f"/api/v1/people/{ada.pk}/", {"may_sign_in": True}).json()["lacks_group"]
    assert not User.objects.get(pk=ada.pk).is_active
    provider.knows("ada", "staff")
    assert who(provider.sign_in("ada").client) == "ada"
    assert (who(earlier), script.get("/api/v1/objects/").status_code) == (None, 401)
    assert Client().post(link).status_code == 403


@pytest.mark.parametrize("without_group", ["never", "before", "after"])
def test_groups_do_not_let_in_whom_an_admin_shut_out(provider, api, admin, without_group):
    def sign_in(*groups):
        provider.knows("ada", *groups)
        return provider.sign_in("ada")

    sign_in("staff")
    without_group == "before" and sign_in()
    api(admin).patch(f"/api/v1/people/{User.objects.get(username='ada').pk}/", {"may_sign_in": False})
    without_group == "after" and sign_in()
    reply = sign_in("it")
    assert ("shut you out" in reply.text, who(reply.client), access("ada")[0]) == (True, None, "viewer")


@pytest.mark.parametrize(
    "claims", [{"preferred_username": "ADA@m.org"}, {"preferred_username": "", "email": "ada@m.org"}]
)
def test_a_matching_name_or_address_takes_nothing_over(provider, claims):
    ada, _ = local("ada@m.org", "admin")
    provider.knows("stranger", "staff", email_verified=True, **claims)
    browser = (reply := provider.sign_in("stranger")).client
    assert "account here already" in browser.get(reply.url).text and who(browser) is None
    browser.post(reply.url)
    assert who(browser).lower() == "ada@m.org 2" and access(who(browser))[0] == "viewer"
    ada.refresh_from_db()
    assert (ada.role, ada.subject, ada.check_password(PASSWORD)) == ("admin", "", True)


def test_the_same_subject_at_another_issuer_is_another_person(provider):
    provider.knows("ada", "staff")
    provider.sign_in("ada")
    provider.knows("ada", "staff", preferred_username="Ada Lovelace")
    assert who(provider.sign_in("ada").client) == "ada"
    User.objects.update(issuer="https://earlier.example")
    assert who(provider.sign_in("ada").client) == "Ada Lovelace"


def test_a_person_connects_their_own_account_by_being_signed_in_to_both(provider, admin):
    ada, browser = local("ada", "curator")
    provider.knows("u-17", "staff")
    page = provider.sign_in("u-17", browser).url
    assert "Viewer · every collection" in browser.get(page).text and not User.objects.get(pk=ada.pk).subject
    assert Client().post(page).url == "/" and browser.post(page).status_code == 302
    assert (who(browser), who(provider.sign_in("u-17").client), access("ada")[0]) == ("ada", "ada", "viewer")
    # A password would get round the groups.
    assert Client().post("/sign-in/", {"username": "ada", "password": PASSWORD}).status_code == 200
    assert (
        browser.post("/account/", dict.fromkeys(["new_password1", "new_password2"], PASSWORD)).status_code
        == 400
    )
    _, others = local("bo", "viewer")
    assert "belongs to the account ada" in provider.sign_in("u-17", others).text and who(others) == "bo"


def test_what_a_stranger_left_waiting_is_not_connected_to_whoever_signs_in_next(provider):
    ada, _ = local("ada", "curator")
    provider.knows("stranger", "staff", preferred_username="ada")
    browser = (reply := provider.sign_in("stranger")).client
    browser.post("/sign-in/", {"username": "ada", "password": PASSWORD})
    assert browser.post(reply.url).url == "/" and not User.objects.get(pk=ada.pk).subject


def test_connecting_does_not_cost_the_site_its_only_admin(provider):
    ada, browser = local("ada", "admin")
    provider.knows("u-17", "staff")
    assert "only admin" in browser.post(provider.sign_in("u-17", browser).url).text
    assert (who(browser), access("ada")[0], User.objects.get(pk=ada.pk).subject) == ("ada", "admin", "")


def test_an_admin_connects_and_disconnects_and_cannot_overrule_the_groups(provider, api, admin):
    ada, browser = local("ada", "curator")
    provider.knows("u-17", "staff")
    assert command("user", "connect", "ada", "--subject", "u-17").status == 0 and who(browser) is None
    assert "belongs to" in command("user", "connect", admin.username, "--subject", "u-17").json["error"]
    browser, page = provider.sign_in("u-17").client, f"/api/v1/people/{ada.pk}/"
    assert "follow their groups" in api(admin).patch(page, {"role": "admin"}).json()["detail"]
    (office := Client()).force_login(admin)
    office.post(f"/people/{ada.pk}/", {"role": "admin", "languages": "Japanese", "is_active": "on"})
    assert (who(browser), access("ada")[0], api(admin).get(page).json()["languages"]) == (
        "ada",
        "viewer",
        ["ja"],
    )
    office.post(f"/people/{ada.pk}/credentials/", {"disconnect": ""})
    assert who(browser) is None and who(provider.sign_in("u-17").client) == "u-17"


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider):
    provider.knows("ada", "staff")
    back = provider.way_back(browser := Client(), "ada")
    for other, address in [
        (Client(), back),
        (browser, back + "x"),
        (browser, "/sign-on/callback/?error=Call+us"),
    ]:
        reply = other.get(address)
        assert (reply.status_code, "not started in this browser" in reply.text, who(other)) == (
            400,
            True,
            None,
        )
    assert AuditEntry.objects.filter(event="failed_sign_in").count() == 1
    assert [browser.get(back).url for _ in range(2)] == ["/", "/"] and who(browser) == "ada"
    browser.post("/sign-out/")
    assert browser.get(back).status_code == 400
    assert parse_qs(urlsplit(back).query)["code"][0] not in without_secrets(back)


@pytest.mark.parametrize("spoilt", ["nonce", "audience", "signature", "no ID token"])
def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, monkeypatch, caplog, spoilt):
    provider.knows("ada", "staff")
    there = (browser := Client()).get("/sign-on/").url
    there = there.replace("nonce=", "nonce=x") if spoilt == "nonce" else there
    back, real = provider.http.post(there, data={"sub": "ada"}).headers["Location"], requests.Response.json

    def changed(response):
        found = real(response)
        if "id_token" in found and spoilt == "no ID token":
            del found["id_token"]
        elif "id_token" in found and spoilt == "signature":
            found["id_token"] = found["id_token"][:-12] + "A" * 12
        elif "id_token" in found and spoilt == "audience":
            other = there.replace("client_id=site", "client_id=other")
            sent = parse_qs(
                urlsplit(provider.http.post(other, data={"sub": "ada"}).headers["Location"]).query
            )
            form = {
                "grant_type": "authorization_code",
                "code": sent["code"],
                "redirect_uri": back.split("?")[0],
            }
            return (
                provider.http.post("/oauth2/token", data=form, auth=("other", "x")).raise_for_status().json()
            )
        return found

    monkeypatch.setattr(requests.Response, "json", changed)
    reply = browser.get(back)
    assert ("could not be accepted" in reply.text, who(browser), User.objects.count()) == (True, None, 0)
    (cause,) = (line for line in caplog.messages if line.startswith("Single sign-on failed"))
    assert {"audience": "'aud'", "no ID token": "userinfo"}.get(spoilt, spoilt) in cause


def test_the_code_is_exchanged_with_the_verifier_of_its_challenge(provider, monkeypatch, caplog):
    provider.knows("ada", "staff")
    caplog.set_level(logging.INFO, "curatorium")
    there, sent, send = (browser := Client()).get("/sign-on/").url, {}, requests.Session.send

    def watched(session, request, **options):
        sent.update(parse_qs(request.body or ""))
        return send(session, request, **options)

    monkeypatch.setattr(requests.Session, "send", watched)
    browser.get(provider.http.post(there, data={"sub": "ada"}).headers["Location"])
    asked, digest = (
        parse_qs(urlsplit(there).query),
        hashlib.sha256(sent["code_verifier"][0].encode()).digest(),
    )
    assert asked["code_challenge"] == [base64.urlsafe_b64encode(digest).decode().rstrip("=")]
    assert asked["code_challenge_method"] == ["S256"] and sent["code"][0] not in caplog.text


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["it"]}}),
        ("https://museum.example/roles", {"https://museum.example/roles": "it"}),
    ],
)
def test_groups_are_found_where_providers_put_them(provider, claim, claims):
    provider.configure(GROUPS_CLAIM=claim)
    provider.knows("ada", "staff", preferred_username=" Ada\0\n L ", **claims)
    assert access(who(provider.sign_in("ada").client)) == ("admin", "all")


def test_groups_that_the_provider_would_not_list_take_nothing_away(provider):
    provider.knows("ada", "staff")
    earlier = provider.sign_in("ada").client
    provider.http.put("/users/ada", json={"_claim_names": {"groups": "src1"}})
    assert "more groups than" in provider.sign_in("ada").text and who(earlier) == "ada"


def test_a_provider_that_is_down_is_said_to_be_and_takes_nothing_away(provider):
    provider.knows("ada", "staff")
    earlier, back = provider.sign_in("ada").client, provider.way_back(browser := Client(), "ada")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        provider.configure(ISSUER=f"http://127.0.0.1:{closed.getsockname()[1]}")
        for reply in (browser.get("/sign-on/"), browser.get(back)):
            assert (reply.status_code, "Museum ID cannot be reached" in reply.text) == (503, True)
        assert next(sign_on()).status == "failed"
    provider.configure()
    assert who(earlier) == "ada" and who(browser.get(back).client) == "ada"


def test_with_passwords_off_a_command_still_lets_an_admin_in(provider):
    _, earlier = local("ada", "admin")
    provider.turn_passwords_off()
    assert who(earlier) is None and 'type="password"' not in Client().get("/sign-in/").text
    reply = Client().post("/sign-in/", {"username": "ada", "password": PASSWORD})
    assert (reply.status_code, who(reply.client)) == (400, None)
    (browser := Client()).post(urlsplit(command("user", "link", "ada").json["sign_in"]).path)
    assert who(browser) == "ada" and 'type="password"' not in browser.get("/account/").text


def test_the_token_of_someone_who_no_longer_signs_in_stops(provider, api):
    provider.knows("ada", "staff")
    provider.sign_in("ada")
    script = api(User.objects.get())
    User.objects.update(last_login=timezone.now() - timedelta(days=91))
    assert "has signed in" in script.get("/api/v1/objects/").json()["detail"]
    provider.sign_in("ada")
    assert script.get("/api/v1/objects/").status_code == 200
