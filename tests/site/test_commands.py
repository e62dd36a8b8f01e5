import socket

import pytest
from django.core.management import call_command

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import Token
from curatorium.site.samples import draw_samples
from tests.support.making import command


def test_user_add_gives_a_token_that_is_not_stored(db, client):
    token = command("user", "add", "Zoë", "--role", "viewer").json["token"]
    assert client.get("/api/v1/objects/", headers={"Authorization": f"Token {token}"}).status_code == 200
    assert Token.objects.get().digest != token
    again = command("user", "add", "Zoë", "--role", "admin")
    assert (again.status, again.json) == (2, {"error": "There is already someone called “Zoë”."})


@pytest.mark.parametrize("name", ["serve", "demo"])
def test_a_port_in_use_is_refused(db, name):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command(name, "--port", taken.getsockname()[1])
    assert result.status == 2
    assert "--port" in result.stderr
    assert not Object.objects.exists()


def test_the_samples_say_that_they_are_samples(db, tmp_path):
    assert command("import", draw_samples(tmp_path), "--collection", "Samples").json["created"] == 16
    assert all("sample" in str(obj).lower() and obj.cover for obj in Object.objects.all())
    assert Object.objects.get(external_id="sample-ash-glaze-jar").views.count() == 2


@pytest.mark.full
@pytest.mark.any_database
def test_the_samples_gaps_are_filled_and_their_error_caught(db, tmp_path):
    command("import", draw_samples(tmp_path), "--collection", "Samples")
    assert command("propose", "--collection", "Samples", "--model", "none").json["queued"] == 4
    for name, field, value, kind in [
        ("ash-glaze-vase", "creator", "Ilse Marwick (1921–1998)", "record"),
        ("ash-glaze-jar", "creator", "Oswin Tarrant", "label"),
        ("turquoise-bottle", "origin", "Iran", "precedent"),
        ("black-and-red-jar", "origin", "Greece", "implied"),
    ]:
        obj = Object.objects.get(external_id=f"sample-{name}")
        proposal = obj.proposals.get(field=field)
        assert (proposal.value, obj.items.get().asks(field)) == (value, True)
        assert kind in {item["kind"] for item in proposal.evidence["items"]}


@pytest.mark.any_database  # tests/faults/test_outages.py starts on an empty PostgreSQL
def test_an_empty_home_is_migrated_by_any_command(empty_installation):
    assert "none yet" in empty_installation.run("score", "--run", "1", status=2)["error"]


def test_the_models_have_their_migrations(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_the_api_describes_itself_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/review/next/" in (tmp_path / "schema.yaml").read_text()
