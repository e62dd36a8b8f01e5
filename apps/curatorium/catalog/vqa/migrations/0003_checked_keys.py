from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from curatorium.core.orphans import CheckKey, unknown_source


def unknown_object(apps: Any, missing: int, pairs: Any) -> Any:
    """Withheld, since the object that it stands for may have been."""
    collections = apps.get_model("catalog.Collection").objects
    collection = collections.filter(shelves__in=pairs.values("shelf")).first()
    return apps.get_model("catalog.Object").objects.create(
        pk=missing,
        collection=collection or collections.get_or_create(name="Recovered pairs")[0],
        external_id=f"recovered-object-{missing}",
        split_group="0" * 16,
        withheld=True,
        withheld_reason="An upgrade found pairs whose object was missing, and added this in its place.",
    )


def new_shelf(apps: Any, missing: int, pairs: Any) -> Any:
    """The pairs of one shelf are alike, but for those whose adding was undone, which it does not count."""
    counted = pairs.exclude(status="undone")
    pair = counted.first() or pairs.first()
    shelf, _ = apps.get_model("vqa.Shelf").objects.get_or_create(
        collection_id=pair.object.collection_id,
        country=pair.object.country,
        language=pair.language,
        kind=pair.kind,
        property=pair.property,
        status="unreviewed" if pair.status == "undone" else pair.status,
        priority=0,
    )
    shelf.size += counted.count()
    shelf.save()
    return shelf


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_checked_keys"),
        ("vqa", "0002_repeats_and_revision_versions"),
    ]

    operations = [
        CheckKey(
            model_name="pair",
            name="claim",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="catalog.claim",
            ),
        ),
        CheckKey(
            model_name="pair",
            name="image",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.image",
            ),
        ),
        CheckKey(
            model_name="pair",
            name="object",
            stand_in=unknown_object,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="pairs",
                to="catalog.object",
            ),
        ),
        CheckKey(
            model_name="pair",
            name="shelf",
            stand_in=new_shelf,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="pairs",
                to="vqa.shelf",
            ),
        ),
        CheckKey(
            model_name="pair",
            name="source",
            stand_in=unknown_source,
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.source",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("claim__isnull", False)), fields=["claim"], name="pair_of_claim"
            ),
        ),
    ]
