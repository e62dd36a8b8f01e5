import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("jobs", "0001_initial"),
        ("proposals", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="BenchmarkRun",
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
                ("engine", models.JSONField(default=dict)),
                ("revision", models.TextField(blank=True)),
                (
                    "benchmark",
                    models.CharField(
                        choices=[
                            ("probe", "Country probe"),
                            ("cvqa", "CVQA"),
                            ("marvl", "MaRVL"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("settings", models.JSONField()),
                ("prompts", models.JSONField()),
                ("seed", models.IntegerField(default=0)),
                ("left_out", models.JSONField(default=dict)),
                ("findings", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.collection",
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
                    "profile",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="proposals.profile",
                    ),
                ),
                (
                    "scoring",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Intake",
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
                ("path", models.TextField()),
                ("images_path", models.TextField(blank=True)),
                ("created", models.IntegerField(default=0)),
                ("unchanged", models.IntegerField(default=0)),
                ("rejected", models.IntegerField(default=0)),
                ("problems", models.JSONField(default=list)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.collection",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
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
                ("setting", models.CharField(max_length=40)),
                ("key", models.TextField()),
                ("language", models.TextField(blank=True)),
                ("country", models.TextField(blank=True)),
                ("kind", models.TextField(blank=True)),
                ("prompt", models.TextField()),
                ("options", models.JSONField(default=list)),
                ("meanings", models.JSONField(default=list)),
                ("expected", models.TextField()),
                ("hint", models.TextField(blank=True)),
                ("reply", models.TextField(blank=True)),
                ("truncated", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
                ("said", models.TextField(blank=True)),
                ("outcome", models.CharField(max_length=12)),
                (
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.object",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="benchmarks.benchmarkrun",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["run", "setting", "id"], name="benchmark_answer_order")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("run", "object", "setting", "key"),
                        name="benchmark_answer_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Question",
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
                    "benchmark",
                    models.CharField(
                        choices=[
                            ("probe", "Country probe"),
                            ("cvqa", "CVQA"),
                            ("marvl", "MaRVL"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.TextField()),
                ("language", models.TextField(blank=True)),
                ("country", models.TextField(blank=True)),
                ("kind", models.TextField(blank=True)),
                ("wordings", models.JSONField()),
                ("right", models.SmallIntegerField()),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.collection",
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.object",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "key"), name="benchmark_question_once")
                ],
            },
        ),
    ]
