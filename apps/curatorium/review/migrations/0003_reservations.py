import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_filter_indexes"),
        ("proposals", "0003_answers_to_pairs"),
        ("review", "0002_queues_audits_and_second_review"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="item",
            name="reserved_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("reserved_by__isnull", False)),
                fields=["reserved_by"],
                name="queue_held_by",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("reserved_until__isnull", False)),
                fields=["reserved_until"],
                name="queue_held",
            ),
        ),
    ]
