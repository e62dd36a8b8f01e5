import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Pair",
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
                ("image_name", models.TextField(blank=True)),
                ("language", models.TextField()),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("open", "Open-ended"),
                            ("mcq", "Multiple choice"),
                            ("tf", "True or false"),
                        ],
                        default="open",
                    ),
                ),
                ("property", models.TextField(blank=True)),
                ("question", models.TextField()),
                ("options", models.JSONField(null=True)),
                ("answer", models.TextField()),
                ("turns", models.JSONField(null=True)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("flagged", "Flagged"),
                            ("unreviewed", "Unreviewed"),
                            ("accepted", "Accepted"),
                            ("corrected", "Corrected"),
                            ("rejected", "Rejected"),
                        ],
                        default="unreviewed",
                    ),
                ),
                ("flags", models.SmallIntegerField(default=0)),
                ("version", models.IntegerField(default=1)),
                ("asked", models.IntegerField()),
                ("digest", models.BigIntegerField()),
                ("published", models.JSONField(null=True)),
                ("field", models.TextField(blank=True)),
                ("stages", models.JSONField(null=True)),
                (
                    "claim",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.claim",
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.image",
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pairs",
                        to="catalog.object",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PairRevision",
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
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "pair",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to="vqa.pair",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Shelf",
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
                ("country", models.TextField(blank=True)),
                ("language", models.TextField()),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("open", "Open-ended"),
                            ("mcq", "Multiple choice"),
                            ("tf", "True or false"),
                        ]
                    ),
                ),
                ("property", models.TextField(blank=True)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("flagged", "Flagged"),
                            ("unreviewed", "Unreviewed"),
                            ("accepted", "Accepted"),
                            ("corrected", "Corrected"),
                            ("rejected", "Rejected"),
                        ]
                    ),
                ),
                ("priority", models.SmallIntegerField()),
                ("size", models.BigIntegerField(default=0)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shelves",
                        to="catalog.collection",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pair",
            name="shelf",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="pairs",
                to="vqa.shelf",
            ),
        ),
        migrations.CreateModel(
            name="EntityCount",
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
                ("country", models.TextField(blank=True)),
                ("size", models.BigIntegerField(default=0)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.collection",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "country"), name="entities_counted_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="NamedImage",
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
                ("name", models.TextField()),
                (
                    "image",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.image",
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
                "constraints": [models.UniqueConstraint(fields=("object", "name"), name="image_named_once")],
            },
        ),
        migrations.AddIndex(
            model_name="shelf",
            index=models.Index(fields=["-priority", "id"], name="shelf_worst_first"),
        ),
        migrations.AddConstraint(
            model_name="shelf",
            constraint=models.UniqueConstraint(
                fields=(
                    "collection",
                    "country",
                    "language",
                    "kind",
                    "property",
                    "status",
                    "priority",
                ),
                name="shelf_once",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["shelf", "id"], name="pair_on_shelf"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("object", "asked", "digest"), name="pair_once"),
        ),
    ]
