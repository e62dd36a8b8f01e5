import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("jobs", "0001_initial"),
        ("proposals", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Training",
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
                ("name", models.CharField(max_length=100, unique=True)),
                ("settings", models.JSONField()),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("learning", "Learning"),
                            ("saving", "Saving"),
                            ("scoring", "Scoring"),
                            ("done", "Done"),
                        ],
                        default="learning",
                        max_length=10,
                    ),
                ),
                ("scores", models.JSONField(default=list)),
                (
                    "benchmarks",
                    models.ManyToManyField(related_name="+", to="datasets.snapshot"),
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
                    "profile",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="proposals.profile",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="proposals.profile",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="datasets.snapshot",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Step",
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
                ("number", models.IntegerField()),
                ("loss", models.FloatField(null=True)),
                ("validation_loss", models.FloatField(null=True)),
                ("left_out", models.IntegerField(default=0)),
                (
                    "training",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="training.training",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("training", "number"), name="step_once")],
            },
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
                ("tuned", models.BooleanField()),
                ("position", models.IntegerField()),
                ("collection", models.CharField(max_length=200)),
                ("external_id", models.TextField()),
                ("field", models.CharField(max_length=20)),
                ("region", models.TextField(blank=True)),
                ("language", models.TextField(blank=True)),
                ("value", models.TextField(blank=True)),
                ("outcome", models.CharField(max_length=12)),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="datasets.snapshot",
                    ),
                ),
                (
                    "training",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="training.training",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("training", "snapshot", "position", "tuned"),
                        name="answer_once",
                    )
                ],
            },
        ),
    ]
