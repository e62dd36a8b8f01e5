from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from curatorium.core.accounts.actions import issue_token
from curatorium.core.accounts.models import Token
from curatorium.site.operations.records import lines_of
from curatorium.site.operations.schema import applied_migrations, models_after
from tests.support.busy_site import fill
from tests.support.making import command
from tests.support.routes import routes


def with_token(secret):
    return Client(headers={"Authorization": f"Token {secret}"})


def statuses(*secrets):
    return [with_token(secret).get("/api/v1/objects/").status_code for secret in secrets]


def test_a_person_has_several_and_revokes_one_of_their_own(client, curator, admin):
    anothers = issue_token(admin)
    client.force_login(curator)

    def make(**form):
        return client.post("/account/token/", form).context["token"]

    old, nightly, site = (
        make(name="Nightly"),
        make(name=" Nightly "),
        make(name="<b>Site", days=7, read_only="on"),
    )
    assert statuses(old, nightly, site) == [401, 200, 200]
    token = Token.objects.get(read_only=True)
    assert token.last_used and round((token.expires - token.created) / timedelta(days=1)) == 7
    assert "&lt;b&gt;Site" in client.get("/account/").text
    for pk in (admin.tokens.get().pk, "x", token.pk):
        client.post("/account/token/", {"revoke": pk})
    assert statuses(anothers, nightly, site) == [200, 200, 401]
    client.force_login(admin)
    client.post(f"/people/{curator.pk}/credentials/", {"revoke": curator.tokens.get().pk})
    assert statuses(nightly) == [401]


def test_by_command(db):
    def user(*words):
        return command("user", words[0], "ada", *words[1:]).json

    first = user("add", "--role", "curator")["token"]
    named = user("token", "--token-name", "Nightly", "--read-only", "--days", 30)["token"]
    second = user("token")["token"]
    assert statuses(first, named, second) == [401, 200, 200]
    listed = [
        (one["name"], one["read_only"], bool(one["expires"]), bool(one["last_used"]))
        for one in user("tokens")["tokens"]
    ]
    assert listed == [("Nightly", True, True, True), ("", False, False, True)]
    assert "at most 3,650" in user("token", "--days", 10**9)["error"]
    assert "takes no --token-name" in user("revoke", "--token-name", "Nightly")["error"]
    assert "has no token" in user("revoke", "--token", "Weekly")["error"]
    assert user("revoke", "--token", "Nightly")["revoked"] == 1 and statuses(named, second) == [401, 200]


def test_a_token_expires(curator):
    secret = issue_token(curator, days=1)
    assert statuses(secret) == [200]
    Token.objects.update(expires=timezone.now())
    assert with_token(secret).get("/api/v1/objects/").json() == {"detail": "This token has expired."}


@pytest.mark.any_database
def test_a_read_only_token_changes_nothing_by_any_route(admin, engine):
    fill(admin, "Xanadu")
    script, read = with_token(issue_token(admin, read_only=True)), 0

    def everything():
        noted = ("accounts_token", "accounts_auditentry")  # its last use, and what it downloaded
        models = [one for one in models_after(applied_migrations()) if one._meta.db_table not in noted]
        return {model._meta.db_table: list(lines_of(model)) for model in models}

    for name in ("decisions", "lessons"):  # whose first reader notes how far they go
        script.get(f"/api/v1/{name}/")
    before = everything()
    for path in (path for path, _, _ in routes(1) if path.startswith("/api/v1/") and "schema" not in path):
        read += script.get(path, {"collection": "Xanadu"} if path.count("/") == 4 else {}).status_code == 200
        for method in ("POST", "PUT", "PATCH", "DELETE") if path != "/api/v1/" else ():
            assert script.generic(method, path).json() == {"detail": "This token is read-only."}, path
    assert everything() == before and read > 10
    assert script.post("/account/token/").url.startswith("/sign-in/")
