import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0011_replacements"),
        ("jobs", "0004_activity"),
        ("review", "0009_suggestions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="decision",
            name="way",
            field=models.CharField(
                choices=[
                    ("plain", "Plain"),
                    ("audit", "Audit"),
                    ("bulk", "Bulk"),
                    ("settling", "Settling"),
                    ("replace", "Replace"),
                ],
                default="plain",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Replacement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("request_key", models.CharField(max_length=200)),
                ("request_digest", models.CharField(blank=True, max_length=64)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("field", models.CharField(max_length=20)),
                (
                    "kind",
                    models.CharField(
                        choices=[("replace", "Replace"), ("link", "Link"), ("no_match", "No Match")],
                        default="replace",
                        max_length=10,
                    ),
                ),
                ("rewordings", models.JSONField(default=list)),
                ("as_of", models.BigIntegerField(default=0)),
                ("changed", models.IntegerField(default=0)),
                ("kept", models.IntegerField(default=0)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.collection"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undone_by",
                        to="review.replacement",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="submission",
            name="replacement",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="submissions",
                to="review.replacement",
            ),
        ),
        migrations.AddConstraint(
            model_name="replacement",
            constraint=models.UniqueConstraint(fields=("user", "request_key"), name="replacement_once"),
        ),
    ]
