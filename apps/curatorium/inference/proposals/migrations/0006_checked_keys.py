import django.db.models.deletion
from django.db import migrations, models

from curatorium.core.orphans import CheckKey, unknown_run


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_checked_keys"),
        ("jobs", "0003_count_earlier_failures"),
        ("proposals", "0005_encrypt_keys"),
    ]

    operations = [
        CheckKey(
            model_name="proposal",
            name="run",
            stand_in=unknown_run,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="proposals",
                to="proposals.run",
            ),
        ),
    ]
