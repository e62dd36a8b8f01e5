import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import curatorium.review.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("judging", "0001_initial"),
        ("proposals", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Item",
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
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Waiting for review"),
                            ("partly", "Partly reviewed"),
                            ("flagged", "Flagged"),
                            ("done", "Reviewed"),
                            ("machine", "Accepted by machine"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "second",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("wanted", "Wanted"),
                            ("agreed", "Agreed"),
                            ("disputed", "Disputed"),
                            ("settled", "Settled"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reserved_until", models.DateTimeField(null=True)),
                ("reserved_ahead", models.BooleanField(default=False)),
                ("draw", models.FloatField(default=curatorium.review.models.draw)),
                ("audit", models.BooleanField(default=False)),
                ("from_source", models.BooleanField(default=False)),
                ("uncatalogued", models.BooleanField(default=False)),
                ("sureness", models.FloatField(default=1.0)),
                ("suspicion", models.FloatField(default=0.0)),
                (
                    "collection",
                    models.ForeignKey(
                        db_constraint=False,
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
                        related_name="items",
                        to="catalog.object",
                    ),
                ),
                (
                    "reserved_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="proposals.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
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
                ("note", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="review.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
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
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("accept", "Accept"),
                            ("correct", "Correct"),
                            ("keep", "Keep"),
                            ("reject", "Reject"),
                            ("cannot_tell", "Cannot tell"),
                        ],
                        max_length=12,
                    ),
                ),
                ("value", models.TextField(blank=True)),
                ("result", models.JSONField()),
                (
                    "way",
                    models.CharField(
                        choices=[
                            ("plain", "Plain"),
                            ("audit", "Audit"),
                            ("bulk", "Bulk"),
                            ("settling", "Settling"),
                        ],
                        default="plain",
                        max_length=10,
                    ),
                ),
                ("proposal_right", models.BooleanField(null=True)),
                (
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="catalog.object",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="proposals.proposal",
                    ),
                ),
                (
                    "verdict",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="judging.verdict",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="review.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NamedQueue",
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
                ("name", models.CharField(max_length=200)),
                ("size", models.IntegerField(default=0)),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stratum",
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
                ("region", models.TextField(blank=True)),
                ("language", models.TextField(blank=True)),
                ("total", models.IntegerField(default=0)),
                ("by_people", models.IntegerField(default=0)),
                ("by_machine", models.IntegerField(default=0)),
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
        ),
        migrations.AddField(
            model_name="item",
            name="stratum",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="review.stratum",
            ),
        ),
        migrations.CreateModel(
            name="Submission",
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
                ("policy", models.CharField(blank=True, max_length=100)),
                ("request_key", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undone_by",
                        to="review.submission",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Opinion",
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
                    "action",
                    models.CharField(
                        choices=[
                            ("accept", "Accept"),
                            ("correct", "Correct"),
                            ("keep", "Keep"),
                            ("reject", "Reject"),
                            ("cannot_tell", "Cannot tell"),
                        ],
                        max_length=12,
                    ),
                ),
                ("statements", models.JSONField()),
                ("first_view", models.TextField(blank=True)),
                ("second_view", models.TextField(blank=True)),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="opinions",
                        to="review.decision",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="opinions",
                        to="review.item",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="opinions",
                        to="review.submission",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decisions",
                to="review.submission",
            ),
        ),
        migrations.CreateModel(
            name="Assignment",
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
                ("queue", models.CharField(max_length=20)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "queue"), name="assignment_once")],
            },
        ),
        migrations.CreateModel(
            name="Member",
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
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.object",
                    ),
                ),
                (
                    "queue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="review.namedqueue",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("queue", "object"), name="member_once")],
            },
        ),
        migrations.CreateModel(
            name="Skip",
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
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="review.item",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("item", "user"), name="skip_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="stratum",
            constraint=models.UniqueConstraint(
                fields=("collection", "region", "language"), name="stratum_once"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["collection", "state", "id"], name="queue_of_collection"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["state", "id"], name="queue"),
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
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["run", "state", "id"], name="queue_of_run"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["stratum", "state", "id"], name="queue_of_stratum"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["state", "draw"], name="queue_at_random"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["state", "sureness", "id"], name="queue_least_sure"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["state", "-suspicion", "id"], name="queue_suspect"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["second", "id"], name="queue_second"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("audit", True)),
                fields=["state", "id"],
                name="queue_audit",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("from_source", True)),
                fields=["state", "id"],
                name="queue_source",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("uncatalogued", True)),
                fields=["state", "id"],
                name="queue_uncatalogued",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("run", "object"), name="item_once"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("user", "request_key"), name="request_once"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["way", "id"], name="decision_way"),
        ),
    ]
