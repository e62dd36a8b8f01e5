import django.db.models.deletion
from django.db import migrations, models

from curatorium.core.orphans import CheckKey


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_checked_keys"),
        ("ingest", "0001_initial"),
    ]

    operations = [
        CheckKey(
            model_name="entry",
            name="object",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.object"
            ),
        ),
        CheckKey(
            model_name="entry",
            name="of",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="entries",
                to="ingest.import",
            ),
        ),
        CheckKey(
            model_name="webimage",
            name="of",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="web_images",
                to="ingest.import",
            ),
        ),
    ]
