from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from curatorium.core.orphans import CheckKey, unknown_run


def collection_of_objects(apps: Any, missing: int, items: Any) -> Any:
    return items.earliest("pk").object.collection


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_checked_keys"),
        ("proposals", "0006_checked_keys"),
        ("review", "0005_mend_items"),
    ]

    operations = [
        CheckKey(
            model_name="item",
            name="collection",
            stand_in=collection_of_objects,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.collection",
            ),
        ),
        CheckKey(
            model_name="item",
            name="run",
            stand_in=unknown_run,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="proposals.run",
            ),
        ),
        CheckKey(
            model_name="item",
            name="stratum",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="review.stratum",
            ),
        ),
    ]
