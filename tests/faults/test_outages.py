"""The disk, the model server, the broker and the database fail, and come back."""

import io
import json
import shutil
import subprocess
import threading
import zipfile

import pytest

from tests.faults.stage import OBJECTS, RIG, Stage
from tests.support.processes import Installation, eventually
from tests.support.services import Postgres, Redis, own

pytestmark = [pytest.mark.full, pytest.mark.any_database]


@pytest.fixture
def full_disk(stage):
    """The site's disk is full for as long as this file exists."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    library, flag = stage.site.folder / "full_disk.so", stage.site.folder / "full"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, RIG / "full_disk.c", "-ldl"], check=True)
    stage.site.env |= {"LD_PRELOAD": str(library), "TEST_FULL_FLAG": str(flag)}
    return flag


def test_the_model_server_hangs_and_the_disk_fills(stage, full_disk):
    stage.open(model_timeout=1)
    the_model_server_hangs_mid_run(stage)
    the_disk_fills_during_an_export(stage, full_disk)
    stage.holds_just_what_was_acknowledged()


def the_model_server_hangs_mid_run(stage):
    answers, recovered = threading.Semaphore(100), threading.Event()
    stage.model.before = lambda picture: answers.acquire(blocking=False) or recovered.wait(120)
    run = stage.start_run()
    stage.says(run, "gave no reply within 1 seconds")
    assert stage.next_decision()().status_code == 201
    recovered.set()
    stage.finishes(run)


def the_disk_fills_during_an_export(stage, full_disk):
    send = stage.next_decision()
    with stage.trap('FROM "catalog_claim"') as caught:
        export = stage.start_export()
        caught()
        full_disk.touch()
    stage.says("/exports/", "The disk is full. This will go on by itself")
    if stage.site.env["DATABASE_URL"]:
        assert send().status_code == 201
        eventually(lambda: stage.query("SELECT id FROM jobs_job WHERE delays > 2"))  # more than crashes may
    else:
        assert ((reply := send()).status_code, reply.json()["cause"]) == (503, "The disk is full.")
        stage.holds_just_what_was_acknowledged()
    full_disk.unlink()
    assert send().status_code == 201
    with zipfile.ZipFile(io.BytesIO(stage.download(export))) as archive:
        assert (archive.testzip(), len(archive.namelist())) == (None, OBJECTS + 1)


@pytest.fixture
def services(tmp_path, model):
    with own(Postgres) as postgres, own(Redis) as redis:
        site = Installation(tmp_path, postgres.url)
        site.env["REDIS_URL"] = redis.url
        yield Stage(site, model), postgres, redis
        site.stop()


def test_redis_and_postgres_crash(services):
    stage, postgres, redis = services
    stage.open()
    redis_is_flushed_and_then_down(stage, redis)
    postgres_crashes_under_a_run(stage, postgres)
    postgres_crashes_under_an_import_command(stage, postgres)
    stage.holds_just_what_was_acknowledged()


def redis_is_flushed_and_then_down(stage, redis):
    with stage.trap('INSERT INTO "proposals_proposal"') as caught:
        first = stage.start_run()
        caught()
        second = stage.start_run()
        assert any(redis.client.type(key) == b"list" for key in redis.client.scan_iter())  # its message
        redis.client.flushall()
    stage.finishes(first)
    stage.finishes(second)

    redis.crash()
    stage.finishes(stage.start_run())
    assert stage.next_decision()().status_code == 201
    redis.start()
    eventually(lambda: redis.listeners() == 2)


def postgres_crashes_under_a_run(stage, postgres):
    send = stage.next_decision()
    with stage.trap('UPDATE "review_stratum"', allowing=1) as caught:
        run = stage.start_run()
        caught()
        postgres.crash()
    assert send().status_code == 503
    assert "The database did not answer. What was saved before is safe." in stage.page(run)
    postgres.start()
    stage.holds_just_what_was_acknowledged()
    assert send().status_code == 201
    stage.finishes(run)
    assert "Interrupted on" in stage.page(run)


def postgres_crashes_under_an_import_command(stage, postgres):
    with stage.trap('UPDATE "ingest_import"', allowing=3) as caught:
        command = stage.site.start("import", stage.table(500, "x"), "--collection", "Large")
        caught()
        postgres.crash()
    postgres.start()
    assert (json.loads(command.communicate(timeout=120)[0])["created"], command.returncode) == (500, 0)
    assert "Interrupted on" in stage.has_imported("Large", 500)
