import json

import pytest

from curatorium.core.jobs import broker
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.queries import workers_on
from curatorium.inference.proposals.actions import start_run
from curatorium.inference.proposals.profiles import choose_model
from curatorium_workers import celery
from tests.support.making import write_table
from tests.support.needs import shared_data
from tests.support.processes import eventually


@pytest.mark.parametrize("broker_is_back", [True, False])
def test_work_whose_message_was_lost_is_found_by_the_sweep(
    transactional_db, museum, engine, monkeypatch, broker_is_back
):
    def broker_is_down(*args, **kwargs):
        raise ConnectionError

    celery.sign_of_life([Queue.MODELS])
    monkeypatch.setattr(celery, "BEAT_SECONDS", 0)
    monkeypatch.setattr(broker.celery_app(), "send_task", broker_is_down)
    run = start_run(museum, museum.holdings.all(), choose_model(), None, memory=False)
    assert run.proposals.count() == 0
    if broker_is_back:
        monkeypatch.setattr(broker.celery_app(), "send_task", lambda name, args, queue: celery.work_on(*args))
    celery.sweep([Queue.MODELS])
    assert run.proposals.count() == 15
    celery.work_on(Queue.MODELS)  # as Redis may deliver a message twice
    assert run.proposals.count() == len(engine.requests) == 15


def test_a_worker_tells_the_site_whether_its_gpu_fits_pangea(db, monkeypatch):
    monkeypatch.setattr(celery.engines, "gpu_fits_pangea", lambda: True)
    celery.sign_of_life([Queue.MODELS])
    assert workers_on(Queue.MODELS).get().fits_pangea


@pytest.mark.full
@pytest.mark.any_database
def test_the_tiny_checkpoint_survives_a_worker_killed_mid_run(installation):
    checkpoint, site = shared_data("pangea/checkpoint"), installation
    site.env |= {
        "CURATORIUM_CACHE_REPLIES": "false",
        "CURATORIUM_LEASE_SECONDS": "10",
        "OMP_NUM_THREADS": "1",
    }
    site.run("import", write_table([{"id": str(n)} for n in range(40)]), "--collection", "Shapes")
    workers = [site.start("worker", "--queue", "models") for _ in range(2)]
    eventually(lambda: len(site.query("SELECT name FROM jobs_worker")) == 2)
    command = site.start("propose", "--collection", "Shapes", "--model", checkpoint, "--memory", "off")

    def holders():
        held = dict(site.query("SELECT worker, items FROM jobs_chunk WHERE lease <> ''"))
        return len(held) == 2 and site.query("SELECT revision FROM proposals_run") != [("",)] and held

    assert {int(name.rpartition(":")[2]) for name in eventually(holders)} == {one.pid for one in workers}
    workers[0].kill()
    assert site.query(f"SELECT id FROM jobs_chunk WHERE worker LIKE '%:{workers[0].pid}'")
    counts = json.loads(command.communicate(timeout=600)[0])
    assert (command.returncode, counts["proposed"] + counts["abstained"], counts["failed"]) == (0, 200, 0)
    assert site.query("SELECT COUNT(*) FROM proposals_proposal GROUP BY object_id") == [(5,)] * 40
    assert site.query("SELECT state, done, total FROM jobs_job WHERE kind = 'propose'") == [("done", 40, 40)]
    assert site.query("SELECT COUNT(*) FROM review_item") == [(40,)]
