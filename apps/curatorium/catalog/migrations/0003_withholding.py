import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_retraction_and_order"),
    ]

    operations = [
        migrations.AddField(
            model_name="object",
            name="released_labels",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="object",
            name="withheld_cause",
            field=models.CharField(
                blank=True, choices=[("label", "Label"), ("photograph", "Photograph")], max_length=10
            ),
        ),
        migrations.CreateModel(
            name="WithheldImage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.image"
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.object",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("object", "image"), name="withheld_image_once")
                ],
            },
        ),
    ]
