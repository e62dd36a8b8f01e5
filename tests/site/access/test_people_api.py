from urllib.parse import urlsplit

import pytest
from django.test import Client

from curatorium.catalog.actions import ensure_collection
from curatorium.core.accounts.models import User

PEOPLE = "/api/v1/people/"


def test_a_script_adds_changes_and_shuts_out(api, admin):
    ensure_collection("Asia"), ensure_collection("Peru")
    script = api(admin)
    reply = script.post(
        PEOPLE, {"name": "Ada", "role": "annotator", "collections": ["asia"], "languages": ["Arabic"]}
    )
    added, page = reply.json(), f"{PEOPLE}{reply.json()['id']}/"
    assert (reply.status_code, added["collections"], added["languages"]) == (201, ["Asia"], ["ar"])
    (browser := Client()).post(urlsplit(added["sign_in"]).path)
    hers = api(User.objects.get(username="Ada"))

    def change(**changes):
        now = script.patch(page, changes).json()
        return now["role"], now["collections"], now["languages"], now["may_sign_in"]

    assert change(role="curator") == ("curator", ["Asia"], ["ar"], True)
    assert hers.get(PEOPLE).status_code == 403 and browser.get("/account/").status_code == 200
    assert change(collections=[], languages=[]) == ("curator", [], [], True)
    assert change(role="admin", may_sign_in=False) == ("admin", None, [], False)
    assert hers.get(PEOPLE).status_code == 401 and browser.get("/account/").status_code == 302
    assert [one["name"] for one in script.get(PEOPLE).json()["results"]] == [admin.username, "Ada"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"collection": ["Asia"]}, "no such option"),
        ({"collections": ["Atlantis"]}, "Atlantis"),
        ({"languages": ["Elvish tongue"]}, "not a known language"),
        ({"role": "admin", "collections": []}, "sees every collection"),
        ({"name": "a\tb"}, "printable"),
    ],
)
def test_a_mistake_adds_nobody(api, admin, body, cause):
    reply = api(admin).post(PEOPLE, {"name": "Ada", "role": "viewer"} | body)
    assert (reply.status_code, cause in reply.json()["detail"], User.objects.count()) == (400, True, 1)


def test_the_only_admin_stays_one(api, admin):
    for body in ({"role": "viewer"}, {"may_sign_in": False}):
        assert "only admin" in api(admin).patch(f"{PEOPLE}{admin.pk}/", body).json()["detail"]
