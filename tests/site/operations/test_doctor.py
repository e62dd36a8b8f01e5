import json
import subprocess
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from huggingface_hub import constants

from curatorium.catalog.images import original_path
from curatorium.catalog.models import Image
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.leases import free_chunks, take, worker_name
from curatorium.core.jobs.models import Job, Queue, Worker
from curatorium.inference.proposals.models import JUDGE_MODEL, Profile
from curatorium_workers import checkups
from tests.support.bucket import no_server
from tests.support.making import command
from tests.support.processes import Installation, free_port

CHECKS = {"database", "locale", "broker", "workers", "storage", "gpu", "models"}


@pytest.fixture(autouse=True)
def _bare_host(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(checkups, "may_have_gpu", lambda: False)
    monkeypatch.setattr(checkups, "gpu_fits_pangea", lambda: False)


def said(report, status):
    assert all(one["mend"] for one in report["checks"] if one["status"] != "ok")
    return "\n".join(
        f"{one['check']}: {one['text']} {one['mend']}" for one in report["checks"] if one["status"] == status
    )


def test_a_new_site_is_well_and_is_told_what_it_lacks(db, tmp_path):
    cached = tmp_path / f"models--{JUDGE_MODEL.replace('/', '--')}"
    for name, text in {
        "refs/main": "abc",
        "snapshots/abc/config.json": "{}",
        "snapshots/abc/model.safetensors": "",
    }.items():
        (cached / name).parent.mkdir(parents=True, exist_ok=True)
        (cached / name).write_text(text)
    result = command("doctor")
    assert (result.status, result.json["ok"]) == (0, True)
    assert {one["check"] for one in result.json["checks"]} >= CHECKS and JUDGE_MODEL in said(
        result.json, "ok"
    )
    for advice in ("curatorium worker --queue models", "has no GPU", "hf download HuggingFaceTB/SmolVLM"):
        assert advice in said(result.json, "warning")


def test_each_fault_is_named_with_its_cure(museum, tmp_path, monkeypatch):
    original_path(Image.objects.first().sha256).unlink()
    start_job("export", Queue.FILES, {}, None)
    Profile.objects.create(name="Moved", engine={"model": str(tmp_path / "gone")})
    served = {"model": "llava", "base_url": f"http://127.0.0.1:{free_port()}/v1"}
    Profile.objects.create(name="Served", engine=served, api_key="sk-very-secret-123")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(checkups, "may_have_gpu", lambda: True)
    monkeypatch.setattr(checkups, "gpu_bytes", lambda: 0)
    with connection.cursor() as cursor:
        cursor.execute(
            "DROP INDEX search_index" if connection.vendor == "postgresql" else "DROP TRIGGER search_added"
        )
    result = command("doctor")
    assert (result.status, result.json["ok"]) == (1, False) and "Search has no index" in said(
        result.json, "warning"
    )
    for fault in (
        "1 cannot be found",
        "Work is waiting",
        "holds no whole model",
        "does not answer",
        "downloads are off",
        "finds no GPU",
    ):
        assert fault in said(result.json, "failed")


@pytest.mark.full
def test_it_works_when_every_service_is_down(tmp_path):
    site = Installation(tmp_path, f"postgres://me:hunter2-secret@127.0.0.1:{free_port()}/museum")
    site.env |= no_server() | {"REDIS_URL": f"redis://:hunter2-secret@127.0.0.1:{free_port()}"}
    report = site.run("doctor", status=1)
    assert {one["check"] for one in report["checks"]} >= CHECKS and "hunter2" not in json.dumps(report)
    for cure in ("Start PostgreSQL", "Start Redis", "Make the bucket"):
        assert cure in said(report, "failed")
    assert "workers" in said(report, "skipped")
    assert "database cannot be used" in site.run("backup", "b.tar", status=2)["error"]
    site.env["CURATORIUM_S3_URL"] = "https://127.0.0.1/bucket"
    assert "s3://bucket" in site.run("doctor", status=2)["error"]


@pytest.mark.full
def test_a_production_site_passes_djangos_own_checks(tmp_path):
    site = Installation(tmp_path, "")
    environment = site.env | {"CURATORIUM_URL": "https://curatorium.example"}
    del environment["DJANGO_ALLOW_ASYNC_UNSAFE"]
    asked = [*site.program, "check", "--deploy", "--fail-level", "DEBUG"]
    done = subprocess.run(asked, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "System check identified no issues (3 silenced)."), (
        done.stderr
    )


def test_the_status_page_shows_queues_workers_and_stopped_work(admin, client):
    running = start_job("propose", Queue.MODELS, {}, admin, items=range(24))
    stop(start_job("export", Queue.FILES, {}, None), Job.State.FAILED, "The disk is <full>.")
    take(free_chunks(Queue.MODELS))
    Worker.objects.create(name=worker_name(), queue=Queue.MODELS, seen=timezone.now())
    Worker.objects.create(name="attic:7", queue=Queue.FILES, seen=timezone.now() - timedelta(hours=1))
    client.force_login(admin)
    page = client.get("/status/")
    assert [(one.workers, one.in_hand, one.waiting) for one in page.context["queues"]] == [
        (0, 0, 0),
        (1, 1, 2),
    ]
    for shown in (
        f"Working on no. {running.pk}",
        "Silent",
        "The disk is &lt;full&gt;.",
        "worker --queue files",
    ):
        assert shown in page.text
    assert "its tables are up to date" in client.get("/status/health/").text
