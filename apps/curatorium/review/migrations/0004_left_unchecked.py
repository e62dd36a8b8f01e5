import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0003_source_words"),
    ]

    operations = [
        *(
            migrations.AlterField(
                model_name=model,
                name="action",
                field=models.CharField(
                    choices=[
                        ("accept", "Accept"),
                        ("correct", "Correct"),
                        ("keep", "Keep"),
                        ("reject", "Reject"),
                        ("cannot_tell", "Cannot tell"),
                        ("leave", "Left unchecked"),
                    ],
                    max_length=12,
                ),
            )
            for model in ("decision", "opinion")
        ),
        migrations.AddField(
            model_name="item",
            name="first_stratum",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="review.stratum",
            ),
        ),
    ]
