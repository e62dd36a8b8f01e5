"""Counts the failures of the runs that are stored, so that one in which everything failed says so."""

from typing import Any

from django.db import migrations


def count(apps: Any, _: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects

    def note(job: int, rows: Any, failed: Any, cause: str) -> None:
        failures, latest = failed.count(), failed.values_list(cause, flat=True).last()
        jobs.filter(pk=job).update(succeeded=rows.count() - failures, failed=failures, failure=latest or "")

    for run in apps.get_model("proposals", "Run").objects.exclude(job=None):
        note(run.job_id, run.proposals, run.proposals.filter(status="failed"), "note")
    for run in apps.get_model("benchmarks", "BenchmarkRun").objects.exclude(job=None):
        note(run.job_id, run.answers, run.answers.filter(outcome="failed"), "error")


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_count_failures"),
        ("proposals", "0001_initial"),
        ("benchmarks", "0001_initial"),
    ]
    operations = [migrations.RunPython(count, migrations.RunPython.noop)]
