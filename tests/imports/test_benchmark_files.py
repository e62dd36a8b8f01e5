"""Benchmark files go the same way as any import: a dry run, a page, and withdrawal."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from curatorium.catalog.models import Collection, Object, Source
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.evaluation.benchmarks.models import Intake, Question
from curatorium.evaluation.benchmarks.reports import intake_json
from tests.support.benchmarks import cvqa_row, cvqa_rows, write_parquet
from tests.support.making import command, work_off


def add(rows):
    said = command("benchmark", "add", write_parquet(rows), "--collection", "Set").json
    return Intake.objects.get(pk=said["id"]).record


def counts(said):
    return [said[name] for name in ("created", "unchanged", "rejected")]


def test_a_dry_run_says_what_the_import_then_does(db):
    rows = [*cvqa_rows(), cvqa_rows()[0], cvqa_row("1_0", 2), cvqa_row("3_0", -1)]
    arguments = ("benchmark", "add", write_parquet(rows), "--collection", "Set")
    foreseen = command(*arguments, "--dry-run").json
    assert (counts(foreseen), Collection.objects.count()) == ([3, 1, 2], 0)
    assert foreseen.items() <= command(*arguments).json.items()
    assert counts(command(*arguments, "--dry-run").json) == [0, 4, 2]


def test_withdrawing_leaves_what_a_later_import_has_too(client, curator):
    first, second = add(cvqa_rows()), add(cvqa_rows()[:1])
    client.force_login(curator)
    assert "a published benchmark" in client.get(f"/imports/{first.pk}/").text
    said = command("withdraw", first.pk).json
    assert (said["removed"], said["kept"]) == (1, 1)
    assert list(Question.objects.values_list("key", flat=True)) == [cvqa_rows()[0]["ID"]]
    assert command("withdraw", second.pk).json["removed"] == 1
    assert (Question.objects.count(), Object.objects.count()) == (0, 0)


def test_questions_that_a_model_was_asked_stay(db, engine):
    record = add(cvqa_rows())
    command("benchmark", "run", "--collection", "Set")
    said = command("withdraw", record.pk).json
    assert (said["removed"], said["kept"], Question.objects.count()) == (0, 2, 3)
    assert "has benchmark runs" in said["reasons"][0]


@pytest.mark.django_db(transaction=True)
def test_an_intake_that_the_release_left_half_read_goes_on():
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    executor.migrate([("benchmarks", "0001_initial")])
    try:
        before = [("benchmarks", "0001_initial"), *(node for node in latest if node[0] == "jobs")]
        old = executor.loader.project_state(before).apps.get_model("benchmarks", "Intake")
        job = start_job("read benchmark", Queue.FILES, {}, None)
        Job.objects.update(done=1)
        old.objects.create(
            pk=7,
            collection_id=Collection.objects.create(name="Set").pk,
            source_id=Source.objects.create(kind=Source.Kind.IMPORT, name="cvqa").pk,
            job_id=job.pk,
            path=str(write_parquet([cvqa_row("3_0", -1), *cvqa_rows()])),
            rejected=1,
            problems=["row 1: Its Label is wrong."],
        )
    finally:
        MigrationExecutor(connection).migrate(latest)
    work_off()
    assert intake_json(Intake.objects.get()) == {
        **{"id": 7, "state": "done", "error": "", "collection": "Set"},
        **{"created": 3, "unchanged": 0, "rejected": 1, "warnings": ["row 1: Its Label is wrong."]},
    }
