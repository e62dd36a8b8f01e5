"""Who gets in, as whom, and to what."""

import re
import subprocess
import threading

import pytest
from django.db import connection
from django.test import Client

from curatorium.catalog.actions import ensure_collection
from curatorium.core.accounts import actions
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.site.operations.checkups.site import access
from tests.support.making import command
from tests.support.processes import Installation

PASSWORD = "a long phrase 93"


def who(browser):
    return browser.get("/account/").wsgi_request.user


def signed_in(user):
    (browser := Client()).post(actions.issue_sign_in_path(user))
    assert who(browser) == user
    return browser


def with_password(name):
    user = User(username=name, role="curator")
    user.set_password(PASSWORD)
    user.save()
    return user


def by_password(name, password=PASSWORD):
    return Client().post("/sign-in/", {"username": name, "password": password})


def token_works(secret):
    return Client().get("/api/v1/objects/", headers={"Authorization": f"Token {secret}"}).status_code == 200


def test_a_preview_neither_spends_a_link_nor_signs_in(curator):
    path, preview = actions.issue_sign_in_path(curator), Client(enforce_csrf_checks=True)
    assert [ask(path).status_code for ask in (preview.head, preview.get, preview.post)] == [200, 200, 403]
    assert who(preview).is_anonymous
    assert Client().post(path, follow=True).wsgi_request.user == curator


def test_an_admin_who_opens_a_link_stays_herself_and_leaves_it_unused(admin, curator):
    browser, path = signed_in(admin), actions.issue_sign_in_path(curator)
    assert "This link is for" in browser.get(path).text and browser.post(path).status_code == 409
    assert who(browser) == admin
    assert Client().post(path, follow=True).wsgi_request.user == curator


@pytest.mark.parametrize("way", ["command", "people page", "shut out and let in", "shut out earlier"])
def test_revoking_ends_every_session_token_and_link_for_good(admin, way):
    ada, office = with_password("ada"), signed_in(admin)
    browsers, token = [signed_in(ada), signed_in(ada)], actions.issue_token(ada)
    link = actions.issue_sign_in_path(ada)
    if way == "command":
        assert command("user", "revoke", "ada").json["revoked"] == 2
    elif way == "people page":
        office.post(f"/people/{ada.pk}/credentials/", {"revoke": ""})
    else:
        if way == "shut out earlier":
            User.objects.filter(pk=ada.pk).update(is_active=False)
        else:
            office.post(f"/people/{ada.pk}/", {"role": "curator"})
        assert "is shut out" in command("user", "link", "ada").json["error"]
        office.post(f"/people/{ada.pk}/", {"role": "curator", "is_active": "on"})
    assert browsers[0].post("/account/token/").url.startswith("/sign-in/") and not ada.tokens.exists()
    assert browsers[1].get("/api/v1/objects/").status_code == 401
    assert not token_works(token) and Client().post(link).status_code == 403
    assert who(office) == admin and who(by_password("ada").client) == ada


def test_changing_a_role_signs_nobody_out(admin, curator):
    browser, token = signed_in(curator), actions.issue_token(curator)
    signed_in(admin).post(f"/people/{curator.pk}/", {"role": "viewer", "is_active": "on"})
    assert who(browser).role == "viewer" and token_works(token)


def test_an_old_page_does_not_let_someone_back_in(admin, curator):
    office, page = signed_in(admin), f"/people/{curator.pk}/"
    form = {"role": "curator", "seen": re.search('name="seen" value="(.*?)"', office.get(page).text)[1]}
    assert [office.post(page, form).status_code for _ in range(2)] == [302, 302]
    reply = office.post(page, form | {"is_active": "on", "languages": "ja"})
    curator.refresh_from_db()
    assert (reply.status_code, "changed meanwhile" in reply.text, curator.is_active) == (409, True, False)


def test_ticking_a_collection_limits_a_person_to_it(admin):
    office, (rwanda, peru) = signed_in(admin), map(ensure_collection, ("Rwanda", "Peru"))
    form = {"name": "ada", "role": "viewer", "sees_all_collections": "on", "is_active": "on"}

    def sees(page, *ticked, **changes):
        reply = office.post(page, form | {"collections": [one.pk for one in ticked]} | changes)
        ada = User.objects.get(username="ada")
        return reply.status_code, "all" if ada.sees_all_collections else [*ada.collections.all()]

    assert sees("/people/", rwanda) == (200, [rwanda])
    page = f"/people/{User.objects.get(username='ada').pk}/"
    assert sees(page, rwanda) == (302, "all")  # only “every collection” was ticked this time
    assert sees(page, peru) == (302, [peru])
    assert sees(page, rwanda, role="admin") == (400, [peru])
    assert sees("/people/", peru, name="bo", role="admin")[0] == 400 and not User.objects.named("bo")


def test_a_narrowing_that_is_sent_twice_stays_narrow(admin, curator):
    office, page = signed_in(admin), f"/people/{curator.pk}/"
    seen = re.search('name="seen" value="(.*?)"', office.get(page).text)[1]
    form = {"role": "curator", "is_active": "on", "sees_all_collections": "on", "seen": seen}
    form["collections"] = [ensure_collection("Rwanda").pk]
    assert [office.post(page, form).status_code for _ in range(2)] == [302, 409]
    assert not User.objects.get(pk=curator.pk).sees_all_collections


@pytest.mark.parametrize(
    ("name", "other"), [("Ada", "ada"), ("Émile", "éMILE"), ("Strauß", "STRAUSS"), ("Ада Л", "ада  л")]
)
def test_a_name_is_one_name_in_any_letter_case(db, settings, name, other):
    user = with_password(name)
    assert (
        f"already someone called “{name}”" in command("user", "add", other, "--role", "admin").json["error"]
    )
    assert command("user", "link", other).json["name"] == name and who(by_password(other).client) == user
    for _ in range(settings.AXES_FAILURE_LIMIT):
        by_password(other, "wrong")
    assert by_password(name).status_code == 429


def test_two_spellings_that_are_added_together_make_one_person(transactional_db, admin):
    together, refused = threading.Barrier(2), []

    def add(name):
        together.wait()
        try:
            actions.add_user(name, "viewer")
        except Refused:
            refused.append(name)
        connection.close()

    threads = [threading.Thread(target=add, args=[name]) for name in ("Ada", "ada")]
    [one.start() for one in threads]
    [one.join() for one in threads]
    assert len(refused) == len(User.objects.named_like("ADA")) == 1


def test_stored_names_that_differ_in_case_stay_two_people(db):
    for user in (with_password("Admin"), with_password("admin")):
        assert who(by_password(user.username).client) == user
        assert command("user", "token", user.username).json["name"] == user.username
    assert who(by_password("ADMIN").client).is_anonymous
    assert "“Admin” or “admin”" in command("user", "revoke", "ADMIN").json["error"]
    assert any("“Admin”" in one.text and one.status == "warning" for one in access())
    assert actions.first_admin().username.startswith("admin-")


def test_https_binds_only_the_sites_own_host(tmp_path):
    site = Installation(tmp_path, "")
    script = (
        "from django.core.management import call_command; from django.test import Client\n"
        "call_command('check', '--deploy', '--fail-level', 'WARNING')\n"
        "reply = Client().get('/static/icon.svg', secure=True, headers={'Host': 'museum.example'})\n"
        "print(reply['Strict-Transport-Security'])"
    )
    env = site.env | {"CURATORIUM_URL": "https://museum.example", "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
    said = subprocess.check_output([*site.program, "shell", "-c", script], env=env, text=True)
    assert said.splitlines()[-1] == "max-age=31536000"
