import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("params", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=12,
                    ),
                ),
                ("total", models.BigIntegerField(null=True)),
                ("done", models.BigIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("warning", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("paced_from", models.DateTimeField(null=True)),
                ("paced_done", models.BigIntegerField(default=0)),
                ("trouble", models.TextField(blank=True)),
                ("trouble_at", models.DateTimeField(null=True)),
                ("retry_at", models.DateTimeField(db_index=True, null=True)),
                ("delays", models.IntegerField(default=0)),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                (
                    "queue",
                    models.CharField(
                        choices=[("files", "Files"), ("models", "Models")],
                        max_length=12,
                    ),
                ),
                ("seen", models.DateTimeField()),
                ("fits_pangea", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("name", "queue"), name="worker_once_per_queue")
                ],
            },
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                (
                    "queue",
                    models.CharField(
                        choices=[("files", "Files"), ("models", "Models")],
                        max_length=12,
                    ),
                ),
                ("turn", models.BigIntegerField()),
                ("items", models.JSONField(default=list)),
                ("held", models.BooleanField(default=False)),
                ("free_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("worker", models.CharField(blank=True, max_length=300)),
                ("attempts", models.IntegerField(default=0)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("held", False)),
                        fields=["queue", "turn"],
                        name="chunk_turn",
                    )
                ],
            },
        ),
    ]
