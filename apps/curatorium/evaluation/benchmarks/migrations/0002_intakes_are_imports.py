"""Each intake's files, counts and problems move to an import. The intake keeps its number."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

MOVED = ("collection", "source", "job", "path", "images_path", "created", "unchanged", "rejected")


def move(apps: Any, schema_editor: Any) -> None:
    Intake, Import = apps.get_model("benchmarks", "Intake"), apps.get_model("ingest", "Import")
    for intake in Intake.objects.order_by("pk"):
        intake.record = Import.objects.create(
            **{name: getattr(intake, name) for name in MOVED},
            format="a published benchmark",
            finished=intake.job.state == "done",
        )
        intake.save(update_fields=["record"])
        for text in intake.problems:
            intake.record.problems.create(kind="rejected", text=text, raw="{}")
    # PostgreSQL will not alter a table whose keys are still to be checked.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


def _record(**more: Any) -> Any:
    return models.OneToOneField("ingest.import", django.db.models.deletion.CASCADE, related_name="+", **more)


class Migration(migrations.Migration):
    dependencies = [("benchmarks", "0001_initial"), ("ingest", "0001_initial")]

    operations = [
        migrations.AddField("intake", "record", _record(null=True)),
        migrations.RunPython(move, migrations.RunPython.noop),
        migrations.AlterField("intake", "record", _record()),
        *(migrations.RemoveField("intake", name) for name in (*MOVED, "problems")),
    ]
