import django.db.models.deletion
from django.db import migrations, models

from curatorium.core.orphans import CheckKey, unknown_source


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_object_image"),
    ]

    operations = [
        CheckKey(
            model_name="claim",
            name="source",
            stand_in=unknown_source,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="claims",
                to="catalog.source",
            ),
        ),
    ]
