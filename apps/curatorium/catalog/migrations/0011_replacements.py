import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0010_communities"),
    ]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="rewords",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.claim",
            ),
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(("rewords__isnull", False)), fields=["rewords"], name="claim_reworded"
            ),
        ),
    ]
