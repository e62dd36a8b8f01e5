import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import curatorium.catalog.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Image",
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
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("format", models.CharField(max_length=12)),
                ("perceptual_hash", models.CharField(max_length=16)),
                ("colours", models.BinaryField()),
                ("band_0", models.IntegerField(db_index=True)),
                ("band_1", models.IntegerField(db_index=True)),
                ("band_2", models.IntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Collection",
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
                ("name", models.CharField(max_length=200, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True,
                        related_name="collections",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Object",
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
                ("external_id", models.TextField()),
                ("accession_number", models.TextField(blank=True)),
                ("object_type", models.TextField(blank=True)),
                ("credit_line", models.TextField(blank=True)),
                ("rights", models.TextField(blank=True)),
                ("source_url", models.TextField(blank=True)),
                ("knowledge_labels", models.JSONField(default=list)),
                ("raw", models.TextField(default="{}")),
                ("source_digests", models.JSONField(default=dict)),
                ("split_group", models.CharField(max_length=16)),
                ("withheld", models.BooleanField(default=False)),
                ("withheld_reason", models.TextField(blank=True)),
                ("version", models.IntegerField(default=1)),
                ("title", models.TextField(blank=True)),
                ("creator", models.TextField(blank=True)),
                ("culture", models.TextField(blank=True)),
                ("date", models.TextField(blank=True)),
                ("country", models.TextField(blank=True)),
                ("region", models.TextField(blank=True)),
                ("year_begin", models.IntegerField(null=True)),
                ("year_end", models.IntegerField(null=True)),
                ("century", models.IntegerField(null=True)),
                ("title_key", models.TextField(null=True)),
                ("creator_key", models.TextField(null=True)),
                ("search_text", models.TextField(blank=True)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="holdings",
                        to="catalog.collection",
                    ),
                ),
                (
                    "cover",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.image",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Note",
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
                    "kind",
                    models.CharField(
                        choices=[
                            ("comment", "Comment"),
                            ("withheld", "Withheld"),
                            ("released", "Released"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="catalog.object",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Source",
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
                    "kind",
                    models.CharField(
                        choices=[
                            ("import", "Import"),
                            ("person", "Person"),
                            ("accepted", "Accepted"),
                            ("policy", "Policy"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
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
        migrations.CreateModel(
            name="Claim",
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
                ("field", models.CharField(max_length=20)),
                ("wording", models.TextField()),
                ("language", models.TextField(blank=True)),
                ("qualifier", models.TextField(blank=True)),
                ("role", models.TextField(blank=True)),
                ("authority", models.TextField(blank=True)),
                ("citation", models.TextField(blank=True)),
                ("year_begin", models.IntegerField(null=True)),
                ("year_end", models.IntegerField(null=True)),
                ("current", models.BooleanField(default=True)),
                ("confirmed", models.BooleanField(default=False)),
                (
                    "supersedes",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.claim",
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="claims",
                        to="catalog.object",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="claims",
                        to="catalog.source",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="View",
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
                ("position", models.IntegerField()),
                ("name", models.TextField(blank=True)),
                ("credit", models.TextField(blank=True)),
                ("licence", models.TextField(blank=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="views",
                        to="catalog.image",
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="views",
                        to="catalog.object",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["collection", "id"], name="object_in_collection"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["split_group"], name="object_in_group"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["title_key", "id"], name="object_by_title"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["creator_key", "id"], name="object_by_creator"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["year_begin", "id"], name="object_by_year"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(
                curatorium.catalog.models.Opening("culture"),
                models.F("id"),
                name="object_by_culture",
            ),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(
                curatorium.catalog.models.Opening("object_type"),
                models.F("id"),
                name="object_by_type",
            ),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["country", "id"], name="object_by_country"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["region", "id"], name="object_by_region"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(fields=["century", "id"], name="object_by_century"),
        ),
        migrations.AddIndex(
            model_name="object",
            index=models.Index(
                condition=models.Q(("withheld", True)),
                fields=["id"],
                name="object_withheld",
            ),
        ),
        migrations.AddConstraint(
            model_name="object",
            constraint=models.UniqueConstraint(fields=("external_id", "collection"), name="object_once"),
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(("supersedes__isnull", False)),
                fields=["supersedes"],
                name="claim_successor",
            ),
        ),
        migrations.AddConstraint(
            model_name="view",
            constraint=models.UniqueConstraint(fields=("object", "image"), name="view_once"),
        ),
    ]
