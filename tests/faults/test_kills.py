"""Processes killed at the worst moment. Starting a site takes seconds, so each test is several stories."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.faults.stage import ODD_ONE, ODD_SIZE

pytestmark = [pytest.mark.full, pytest.mark.as_deployed]
CRASHED = "A worker stopped without warning."
ROWS = 2500


def test_workers_and_web_servers_are_killed(stage):
    stage.open()
    a_worker_dies_with_half_a_chunk_written(stage)
    the_web_server_dies_before_a_decision_commits(stage)
    the_web_server_dies_before_it_acknowledges(stage)
    an_import_dies_and_a_worker_goes_on(stage)
    exports_die_half_way(stage)
    an_object_kills_every_worker_that_touches_it(stage)
    stage.holds_just_what_was_acknowledged()


def test_a_killed_import_goes_on_when_the_same_command_is_given(stage):
    command = ("import", stage.table(200), "--collection", "Museum")
    with stage.trap('UPDATE "ingest_import"', allowing=3) as caught:
        process = stage.site.start(*command)
        caught()
        process.kill()
        process.wait()
    result = stage.site.run(*command)
    assert (result["import"], result["created"], result["unchanged"]) == (1, 200, 0)
    assert re.search(r"was resumed after [1-9]", result["warnings"][0])


def test_a_killed_replacement_goes_on_and_is_undone_whole(stage):
    site, counted = stage.site, "SELECT culture, COUNT(*) FROM catalog_object GROUP BY 1 ORDER BY 1"
    (table := site.folder / "masks.csv").write_text(
        "id,culture\n" + "".join(f"{n},Eskimo\n" for n in range(250))
    )
    site.run("import", table, "--collection", "Museum")
    command = ("replace", "--collection", "Museum", "--field", "culture", "--old", "Eskimo", "--new", "Inuit")
    with stage.trap('UPDATE "review_replacement"', allowing=1) as caught:
        process = site.start(*command)
        caught()
        process.kill()
        process.wait()
    assert stage.query(counted) == [("Eskimo", 150), ("Inuit", 100)]
    assert site.run(*command) == {"changed": 250, "kept": 0, "replacement": 1}
    assert site.run("replace", "--undo", 1)["restored"] == 250
    assert stage.query(counted) == [("Eskimo", 250)]


def a_worker_dies_with_half_a_chunk_written(stage):
    with stage.trap('UPDATE "review_stratum"', allowing=1) as caught:
        run = stage.start_run()
        stage.kill(caught())
    stage.finishes(run)
    assert CRASHED in stage.page(run)


def killing_the_web_server(stage, statement, send):
    with ThreadPoolExecutor() as meanwhile, stage.trap(statement) as caught:
        unanswered, pid = meanwhile.submit(send), caught()
        master = next(child for child in stage.children() if pid in stage.children(child))
        stage.kill(master, *stage.children(master))
        assert isinstance(unanswered.exception(), httpx.TransportError)


def the_web_server_dies_before_a_decision_commits(stage):
    assert stage.next_decision()().status_code == 201
    send = stage.next_decision()
    killing_the_web_server(stage, 'UPDATE "review_stratum"', send)
    stage.holds_just_what_was_acknowledged()
    assert send().status_code == 201


def the_web_server_dies_before_it_acknowledges(stage):
    item = stage.browser.post("/api/v1/review/next/", json={}).json()
    form = {"version": item["version"], "request_key": "lost"}
    for one in item["proposals"]:
        form |= {f"action-{one['field']}": "correct", f"value-{one['field']}": "lost"}

    def save():
        return stage.browser.post(
            f"/review/{item['item']}/", data=form, headers={"Accept": "application/json"}
        )

    killing_the_web_server(stage, 'FROM "review_assignment"', save)  # as it looks for the next item
    stage.acknowledged["lost"] = len(item["proposals"])
    stage.holds_just_what_was_acknowledged()
    assert save().json()["said"].startswith("Saved")


def an_import_dies_and_a_worker_goes_on(stage):
    with stage.trap('UPDATE "ingest_import"', allowing=5) as caught:
        stage.site.start("import", stage.table(ROWS, "x"), "--collection", "Large")
        stage.kill(caught())
        assert 0 < stage.query("SELECT created FROM ingest_import ORDER BY id DESC")[0][0] < ROWS
    assert CRASHED in stage.has_imported("Large", ROWS)


def exports_die_half_way(stage):
    def is_whole(content):
        return [json.loads(line)["external_id"] for line in content.splitlines()] == [
            f"x{n}" for n in range(ROWS)
        ]

    with stage.trap('FROM "catalog_claim"', allowing=1) as caught:
        export = stage.start_export("Large")
        stage.kill(caught())
    assert is_whole(stage.download(export))
    stage.says("/exports/", CRASHED)
    assert list((stage.site.folder / "home/files/scratch").iterdir()) == []

    out = stage.site.folder / "out" / "objects.jsonl"
    command = ("export", "--collection", "Large", "--format", "jsonl", "--out", out)
    with stage.trap('FROM "catalog_claim"', allowing=1) as caught:
        stage.site.start(*command)
        stage.kill(caught())
    assert not out.exists()
    stage.site.run(*command)
    assert is_whole(out.read_bytes()) and list(out.parent.iterdir()) == [out]


def an_object_kills_every_worker_that_touches_it(stage):
    victims = {}

    def crash(picture):
        if picture.size == ODD_SIZE:
            for (name,) in stage.query("SELECT worker FROM jobs_chunk WHERE worker <> ''"):
                if victims.setdefault(name, picture) is picture:  # of the five questions about it, the first
                    stage.kill(int(name.rpartition(":")[2]))

    stage.model.before = crash
    stage.finishes(run := stage.start_run(), failed=1)
    assert len(victims) == 4  # twice with its chunk, and twice alone
    assert f"Jar {ODD_ONE}" in (page := stage.page(run))
    assert "The worker stopped 2 times while it was on this." in page
