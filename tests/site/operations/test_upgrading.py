"""A home of the first release, with a key in clear and open to all, as this release finds it."""

import gzip
import json
import resource
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from curatorium.core.encryption import decrypted
from curatorium.site.home import prepare_database, prepare_home
from tests.support.keys import files_holding, key_in
from tests.support.processes import Installation

STORED = Path(__file__).parents[2] / "releases" / "format-1"
KEY = json.loads((STORED / "sign-in.json").read_text())["key"]
FORGOTTEN = "sk-of-a-profile-that-was-deleted"


@pytest.fixture
def site(tmp_path):
    with tarfile.open(STORED / "home.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    (site := Installation(tmp_path, "")).home = tmp_path / "home"
    return site


def ask(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def assert_it_is_copied_first_and_no_key_stays_in_clear(site, settings, *command):
    database = site.home / "curatorium.sqlite3"
    before = [ask(database, f"SELECT * FROM {table}") for table in ("django_migrations", "catalog_claim")]
    with closing(sqlite3.connect(database, isolation_level=None)) as still_open:  # so the log stays
        still_open.execute("PRAGMA secure_delete=OFF")
        still_open.execute(
            "INSERT INTO proposals_profile (name, use, is_default, engine, api_key) "
            "VALUES ('Gone', 'proposing', 0, '{}', ?)",
            [FORGOTTEN * 250],
        )
        still_open.execute("DELETE FROM proposals_profile WHERE name = 'Gone'")
        done = subprocess.run([*site.program, *command], env=site.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert files_holding(KEY, site.home) == files_holding(FORGOTTEN, site.home) == []
        private = [site.home / "files", site.home / "secret_key", *site.home.glob("*.sqlite3*")]
        assert {one.stat().st_mode & 0o077 for one in private} == {0}
    (copy,) = site.home.glob("*before-upgrade*")
    assert str(copy) in done.stderr and key_in(site, settings) == KEY
    assert [ask(copy, f"SELECT * FROM {table}") for table in ("django_migrations", "catalog_claim")] == before
    assert decrypted(ask(copy, "SELECT api_key FROM proposals_profile WHERE name = 'Served'")[0][0]) == KEY


def test_migrate_copies_it_first(site, settings):
    assert_it_is_copied_first_and_no_key_stays_in_clear(site, settings, "migrate")


@pytest.mark.full
def test_any_command_makes_a_copy_that_can_be_put_back_and_upgraded_again(site, settings):
    assert_it_is_copied_first_and_no_key_stays_in_clear(site, settings, "model", "list")
    (copy,) = site.home.glob("*before-upgrade*")
    copy.rename(site.home / "curatorium.sqlite3")
    site.run("model", "list")
    made = copy.stat().st_mtime_ns
    site.run("model", "list")
    assert key_in(site, settings) == KEY and [*site.home.glob("*before-upgrade*")] == [copy]
    assert copy.stat().st_mtime_ns == made


def test_without_room_for_the_copy_nothing_is_migrated(site):
    before = site.query("SELECT * FROM django_migrations")
    done = subprocess.run(
        [*site.program, "migrate"],
        env=site.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert (done.returncode, "could not first be copied" in done.stderr) == (2, True), done.stderr
    assert site.query("SELECT * FROM django_migrations") == before
    assert not [*site.home.glob("*before-upgrade*"), *site.home.glob("*.partial*")]


def test_a_backup_before_the_upgrade_notices_lost_files(site):
    (path := site.folder / "b.tar").write_bytes(
        whole := gzip.decompress((STORED / "backup.tar.gz").read_bytes())
    )
    shutil.rmtree(site.home / "files" / "originals")
    made = site.run("backup", path, status=1)
    assert made["missing"] and made["kept"] == str(path) and path.read_bytes() == whole


def test_a_new_site_in_a_folder_that_was_there_is_private_and_leaves_the_rest_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    notes.chmod(0o644)
    tmp_path.chmod(0o755)
    prepare_database(str(prepare_home(str(tmp_path)) / "elsewhere.db"))
    with closing(sqlite3.connect(tmp_path / "elsewhere.db")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE one (two)")
        assert (tmp_path / "elsewhere.db-wal").exists()
        assert [one for one in (tmp_path, *tmp_path.iterdir()) if one.stat().st_mode & 0o077] == [
            tmp_path,
            notes,
        ]
