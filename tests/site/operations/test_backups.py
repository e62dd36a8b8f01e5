import gzip
import hashlib
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import threading
from contextlib import closing
from unittest.mock import Mock

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import JSONField, Value

from curatorium.catalog.images import original_path
from curatorium.catalog.models import Claim, Image, Object
from curatorium.catalog.search.queries import matching
from curatorium.core import migrations as core_migrations
from curatorium.core.accounts.actions import issue_sign_in_path, issue_token
from curatorium.core.errors import Refused
from curatorium.core.models import Option
from curatorium.core.storage import finished_files, stored_path
from curatorium.inference.proposals.models import Profile
from curatorium.site.operations import archive, records, restore
from curatorium.site.operations.schema import applied_migrations, is_behind, models_after
from tests.support.busy_site import fill
from tests.support.keys import files_holding, key_in
from tests.support.making import command, make_collection, make_user, review
from tests.support.processes import Installation

KEY = "sk-very-secret-123"
AWKWARD = {"b": [1e30, 1.0, True, None, -0.5], "a": '北斎 \\ " \t\n \u2028 😀', "": {}}


def parts_of(path):
    with tarfile.open(path) as tar:
        return {one.name: tar.extractfile(one).read() for one in tar}


def text_of(path):
    return b"".join(
        gzip.decompress(part) if name.endswith(".gz") else part for name, part in parts_of(path).items()
    )


def rewrite(path, changes, sums=False):
    """A part that is changed to None is left out. With `sums`, the checksums are made to fit."""
    parts = parts_of(path)
    checksums = parts.pop(archive.CHECKSUMS)
    parts = {name: part for name, part in (parts | changes).items() if part is not None}
    if sums:
        checksums = "".join(
            f"{hashlib.sha256(part).hexdigest()}  {name}\n" for name, part in parts.items()
        ).encode()
    with tarfile.open(changed := path.with_name("changed.tar"), "w") as tar:
        for name, part in (parts | {archive.CHECKSUMS: checksums}).items():
            (member := tarfile.TarInfo(name)).size = len(part)
            tar.addfile(member, io.BytesIO(part))
    return changed


def back_up(path, *options):
    result = command("backup", path, *options)
    assert result.status == 0, result
    return result.json


def lose_everything(settings, tmp_path):
    call_command("flush", interactive=False, verbosity=0)
    settings.CURATORIUM_HOME, settings.MEDIA_ROOT = tmp_path / "new", tmp_path / "new" / "files"
    settings.CURATORIUM_HOME.mkdir()


def everything():
    models = models_after(applied_migrations())
    return {model._meta.db_table: list(model._base_manager.order_by("pk").values()) for model in models}


def test_secrets_stay_out_unless_asked_for_and_it_says_which(curator, client, tmp_path, settings):
    Profile.objects.create(name="Served", engine={}, api_key=KEY)
    client.force_login(curator)
    link = issue_sign_in_path(curator)
    plain = back_up(tmp_path)
    (path,) = tmp_path.iterdir()
    assert (plain["path"], plain["keys_left_out"], plain["keys_held"]) == (str(path), ["Served"], [])
    for secret in (KEY, settings.SECRET_KEY, client.session.session_key, link.split("/")[2]):
        assert secret.encode() not in text_of(path)
    assert back_up(path, "--with-keys")["keys_held"] == ["Served"] and KEY.encode() in text_of(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_no_kept_record_points_into_a_table_that_is_left_out(db, tmp_path):
    kept, models = back_up(tmp_path)["tables"], models_after(applied_migrations())
    for model in (one for one in models if one._meta.db_table in kept):
        assert {key.related_model._meta.db_table for key in model._meta.fields if key.is_relation} <= {*kept}


def test_lost_and_changed_files_are_named(museum, tmp_path):
    lost, changed, _ = (original_path(image.sha256) for image in Image.objects.all())
    lost.unlink()
    changed.write_bytes(b"other")
    result = command("backup", tmp_path / "b.tar")
    assert (result.status, result.json["files"]) == (1, 2)
    assert [result.json[kind][0].rpartition("/")[2] for kind in ("missing", "damaged")] == [
        lost.name,
        changed.name,
    ]


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_bytes(b"other")])
def test_a_backup_that_lacks_a_file_does_not_replace_the_whole_one(museum, tmp_path, harm):
    back_up(path := tmp_path / "b.tar")
    whole = path.read_bytes()
    harm(original_path(Image.objects.first().sha256))
    for _ in range(2):
        result = command("backup", path)
        assert (result.status, result.json["kept"], path.read_bytes()) == (1, str(path), whole)
    assert {*map(str, tmp_path.iterdir())} == {str(path), result.json["path"]}
    assert b"Moon jar" in text_of(result.json["path"])


@pytest.mark.any_database
@pytest.mark.full
def test_a_folder_restores_its_latest_whole_backup_and_an_empty_site_replaces_none(
    transactional_db, museum, tmp_path, settings
):
    whole = back_up(tmp_path)["path"]
    (lost := original_path(digest := Image.objects.first().sha256)).unlink()
    later = command("backup", tmp_path).json
    assert later["missing"] == [f"files/{lost.relative_to(stored_path())}"] and later["path"] != whole
    lose_everything(settings, tmp_path)
    assert "This site is empty" in command("backup", whole).json["error"]
    restored = command("restore", tmp_path)
    assert (restored.status, restored.json["path"], restored.json["passed_over"]) == (
        1,
        whole,
        [later["path"]],
    )
    assert original_path(digest).exists()


def test_a_backup_that_fails_leaves_what_was_there(museum, tmp_path, monkeypatch):
    (notes := tmp_path / "notes.txt").write_text("mine")
    for place in (notes, notes / "under", stored_path("b.tar"), "/dev/null"):
        assert command("backup", place).status == 2
    back_up(path := tmp_path / "b.tar")
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(28, "No space left on device")))
    assert "No space left" in command("backup", path).json["error"]
    assert (notes.read_text(), path.read_bytes(), len([*tmp_path.iterdir()])) == ("mine", before, 2)


def test_it_holds_one_moment_and_keeps_no_writer_waiting(
    transactional_db, run, curator, tmp_path, monkeypatch
):
    def write():
        review(curator, run, "007", origin=("correct", "Written meanwhile"))
        connection.close()

    def lines_of(model, **options):
        if model._meta.db_table == "catalog_object":  # after the claims were read, and before the decisions
            (writer := threading.Thread(target=write)).start()
            writer.join()
        return usual(model, **options)

    usual = records.lines_of
    monkeypatch.setattr(records, "lines_of", lines_of)
    made = back_up(tmp_path / "b.tar")
    assert Claim.objects.filter(wording="Written meanwhile").exists()
    assert b"meanwhile" not in text_of(tmp_path / "b.tar") and made["tables"]["review_decision"] == 0


def test_what_cannot_be_restored_is_refused_with_nothing_changed(
    transactional_db, museum, tmp_path, settings
):
    back_up(path := tmp_path / "b.tar")
    assert "already holds data" in command("restore", path).json["error"] and Object.objects.count() == 3
    lose_everything(settings, tmp_path)
    parts = parts_of(path)
    image, about = next(name for name in parts if "originals" in name), json.loads(parts[archive.DESCRIPTION])

    def refusal(given):
        result = command("restore", given)
        assert result.status == 2 and not any(everything().values()) and not [*finished_files(stored_path())]
        return result.json["error"]

    def described(**changes):
        return rewrite(path, {archive.DESCRIPTION: json.dumps(about | changes).encode()}, sums=True)

    def holding(content):
        (tmp_path / "other").write_bytes(content)
        return tmp_path / "other"

    assert "cannot be read" in refusal(tmp_path / "absent") and "holds no file named" in refusal(tmp_path)
    assert all("not a backup" in refusal(holding(content)) for content in (b"", b"id,title\n" * 99))
    whole = path.read_bytes()
    for end in (700, len(whole) // 2, whole.index(b"SHA256SUMS"), len(whole.rstrip(b"\0")) - 9):
        assert "damaged" in refusal(holding(whole[:end]))
    assert "damaged" in refusal(holding(gzip.compress(whole)[:-2000] + b"\xff" * 2000))
    for changes in ({image: b"rot"}, {image: None}, {"files/more": b""}, {archive.CONTENTS: b"{}"}):
        assert "does not match its checksum" in refusal(rewrite(path, changes))
    for name in ("../outside", f"{tmp_path}/outside"):
        assert "no backup holds" in refusal(rewrite(path, {name: b""}, sums=True))
    assert not [*tmp_path.rglob("outside")] and "damaged" in refusal(described(migrations=None))
    assert "newer release" in refusal(described(format=archive.FORMAT + 1))
    assert "newer release" in refusal(described(migrations=[*about["migrations"], ["catalog", "9999_later"]]))
    stored_path("exports").mkdir()
    stored_path("exports", "1.zip").write_text("of another site")
    assert "1.zip is not the backup’s" in command("restore", path).json["error"]


def test_verifying_names_the_record_that_differs(db):
    Option.objects.bulk_create([Option("a", {"n": 1}), Option("b", AWKWARD)])
    kept = list(records.lines_of(Option))
    assert records.verify(Option, kept, int) == 2
    Option.objects.filter(key="a").update(value={"n": True})
    with pytest.raises(Refused, match=r"Record a of core_option .* its value differs"):
        records.verify(Option, kept, int)
    with pytest.raises(Refused, match=r"Record b .* not in the backup"):
        records.verify(Option, list(records.lines_of(Option))[:2], int)


@pytest.mark.full
def test_a_site_comes_back_whole_and_goes_on_working(
    transactional_db, engine, admin, tmp_path, settings, client
):
    fill(admin, "Dürer")
    Option.objects.bulk_create([Option("B", AWKWARD), Option("a-", Value(None, JSONField())), Option("_", 1)])
    token, gone = issue_token(admin), make_user("viewer")
    last_id, _ = gone.pk, gone.delete()
    settings.CURATORIUM_HOME = tmp_path
    (tmp_path / "terms").mkdir()
    (tmp_path / "terms" / "notes.md").write_text("ours")
    before, made = everything(), back_up(path := tmp_path / "b.tar")
    subprocess.run(
        "mkdir x && cd x && tar xf ../b.tar && sha256sum -c SHA256SUMS", shell=True, cwd=tmp_path, check=True
    )
    lose_everything(settings, tmp_path)

    with pytest.MonkeyPatch.context() as patch:  # at the very last step
        patch.setattr(restore.schema, "migrate", Mock(side_effect=OSError(28, "No space left on device")))
        assert "Nothing was restored: No space" in command("restore", path).json["error"]
    assert not any(everything().values()) and [one.name for one in finished_files(tmp_path / "new")] in (
        [],
        ["migrate.lock"],
    )

    restored = command("restore", path)
    assert (restored.status, restored.json["records"]) == (0, made["records"]) and everything() == before
    assert (tmp_path / "new" / "terms" / "notes.md").read_text() == "ours"
    for page in ("/api/v1/objects/", "/api/v1/exports/1/download/"):
        assert client.get(page, headers={"Authorization": f"Token {token}"}).status_code == 200
    assert command("export", "--snapshot", 1, "--format", "llava", "--out", tmp_path / "set").json["rows"]
    make_collection([{"id": "new", "title": "After Dürer"}], "Later")
    assert matching(Object.objects.all(), "durer title").count() == 3 and make_user("viewer").pk > last_id
    assert matching(Object.objects.all(), "after durer").get().external_id == "new"

    if connection.vendor == "postgresql":  # to SQLite, and from there into PostgreSQL again
        (site := Installation(tmp_path / "x", "")).run("restore", path)
        site.run("backup", tmp_path / "sqlite.tar")
        call_command("flush", interactive=False, verbosity=0)
        settings.MEDIA_ROOT = tmp_path / "moved"
        assert command("restore", tmp_path / "sqlite.tar").status == 0 and everything() == before


def test_a_site_is_backed_up_as_it_is_before_an_upgrade(museum, tmp_path):
    MigrationRecorder(connection).record_unapplied(
        *max(one for one in applied_migrations() if one[0] == "training")
    )
    assert back_up(tmp_path / "b.tar")["files"] == 3 and is_behind()


LATER_MIGRATION = """
from django.db import migrations

def mark(apps, editor):
    apps.get_model("core", "Option").objects.filter(key="old").update(content="migrated")

class Migration(migrations.Migration):
    dependencies = [{last}]
    operations = [migrations.RenameField("option", "value", "content"), migrations.RunPython(mark)]
"""


@pytest.mark.full
def test_a_backup_restores_in_a_later_release_and_under_another_secret_key(museum, tmp_path, settings):
    Option.objects.create(key="old", value="as it was")
    Profile.objects.create(name="Served", engine={}, api_key=KEY)
    back_up(path := tmp_path / "b.tar", "--with-keys")
    later = shutil.copytree(core_migrations.__path__[0], tmp_path / "later_migrations")
    last = max(one for one in applied_migrations() if one[0] == "core")
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    (tmp_path / "later.py").write_text(
        "from curatorium.site.settings import *\nMIGRATION_MODULES = {'core': 'later_migrations'}"
    )
    site = Installation(tmp_path, "")
    site.program, site.env["DJANGO_SETTINGS_MODULE"] = [sys.executable, "-m", "django"], "later"
    assert site.run("restore", path)["tables"]["catalog_object"] == 3
    with closing(sqlite3.connect(tmp_path / "home" / "curatorium.sqlite3")) as database:
        assert database.execute("SELECT content FROM core_option").fetchall() == [('"migrated"',)]
        assert len(database.execute("SELECT rowid FROM search_index('moon')").fetchall()) == 1
    assert key_in(site, settings) == KEY and not files_holding(KEY, tmp_path / "home")
