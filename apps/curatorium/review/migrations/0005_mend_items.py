"""Items that were agreed on some fields only wait again, and items move to their objects' regions."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef


def reopen_partly_agreed(apps: Any, schema_editor: Any) -> None:
    Decision, Item, Opinion = (apps.get_model("review", name) for name in ("Decision", "Item", "Opinion"))
    standing = Decision.objects.filter(submission__undone_by=None)
    unseconded = standing.filter(
        ~Exists(standing.filter(item=OuterRef("item"), field=OuterRef("field"), pk__gt=OuterRef("pk"))),
        ~Exists(Opinion.objects.filter(first=OuterRef("pk"), submission__undone_by=None)),
        item=OuterRef("pk"),
        submission__user__isnull=False,
    )
    Item.objects.filter(Exists(unseconded), second="agreed").update(second="wanted")


def follow_regions(apps: Any, schema_editor: Any) -> None:
    Item, Stratum = (apps.get_model("review", name) for name in ("Item", "Stratum"))
    placed = Item.objects.filter(stratum__isnull=False).exclude(object__region="")
    astray = placed.exclude(stratum__region=F("object__region"))
    columns = ("pk", "state", "stratum", "collection", "object__region", "stratum__language")
    for pk, state, was, collection, region, language in list(astray.values_list(*columns)):
        now, _ = Stratum.objects.get_or_create(collection_id=collection, region=region, language=language)
        Item.objects.filter(pk=pk).update(stratum=now.pk, first_stratum=was)
        counted = ["total", *{"done": ["by_people"], "machine": ["by_machine"]}.get(state, [])]
        for stratum, step in ((was, -1), (now.pk, 1)):
            Stratum.objects.filter(pk=stratum).update(**{name: F(name) + step for name in counted})
    # PostgreSQL alters no table whose keys wait to be checked, and a restore migrates in one transaction.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0004_left_unchecked"),
    ]

    operations = [
        migrations.RunPython(reopen_partly_agreed, migrations.RunPython.noop),
        migrations.RunPython(follow_regions, migrations.RunPython.noop),
    ]
