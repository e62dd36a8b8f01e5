"""Bring stored pairs into line with the rules for countries, undone additions, bare names and repeats."""

from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import Count, Exists, F, Min, OuterRef, Q, Subquery, Value
from django.db.models.functions import StrIndex, Substr

KEY = ("collection_id", "language", "kind", "property", "status", "priority")


def take_back_undone_additions(apps: Any) -> None:
    Pair, Shelf = apps.get_model("vqa", "Pair"), apps.get_model("vqa", "Shelf")
    decisions = apps.get_model("workbench", "PairDecision").objects
    standing = decisions.filter(undoes=None, undone_by=None, pair=OuterRef("pair"))
    undone = decisions.filter(~Exists(standing), action="add").values("pair")
    for pk, shelf in list(Pair.objects.filter(pk__in=undone, status="rejected").values_list("pk", "shelf")):
        Shelf.objects.filter(pk=shelf).update(size=F("size") - 1)
        Pair.objects.filter(pk=pk).update(status="undone", asked=-1, digest=pk)


def follow_corrected_origins(apps: Any) -> None:
    Pair, Shelf = apps.get_model("vqa", "Pair"), apps.get_model("vqa", "Shelf")
    claims = apps.get_model("catalog", "Claim").objects
    placed = claims.filter(Q(confirmed=True) | Q(current=False), field="origin").values("object")
    pairs = Pair.objects.exclude(status="undone")
    moved = pairs.filter(object__in=placed).exclude(shelf__country=F("object__country"))
    for obj, country in list(moved.values_list("object", "object__country").distinct()):
        shelves = list(pairs.filter(object=obj).order_by("pk").values_list("shelf", flat=True))
        if Shelf.objects.get(pk=shelves[0]).country == country:
            continue
        for pk, count in Counter(shelves).items():
            new, _ = Shelf.objects.get_or_create(country=country, **Shelf.objects.values(*KEY).get(pk=pk))
            pairs.filter(object=obj, shelf=pk).update(shelf=new)
            Shelf.objects.filter(pk=pk).update(size=F("size") - count)
            Shelf.objects.filter(pk=new.pk).update(size=F("size") + count)


def recount_entities(apps: Any) -> None:
    Pair, EntityCount = apps.get_model("vqa", "Pair"), apps.get_model("vqa", "EntityCount")
    firsts = Pair.objects.exclude(status="undone").values("object").annotate(first=Min("pk")).values("first")
    counts = Pair.objects.filter(pk__in=firsts).values_list("shelf__collection", "shelf__country")
    EntityCount.objects.update(size=0)
    for collection, country, size in counts.annotate(Count("pk")):
        EntityCount.objects.update_or_create(
            collection_id=collection, country=country, defaults={"size": size}
        )


def join_bare_names(apps: Any) -> None:
    named = apps.get_model("vqa", "NamedImage").objects.filter(object=OuterRef("object"))
    found = named.annotate(file=Substr("name", StrIndex("name", Value("/")) + 1)).filter(
        file=OuterRef("image_name")
    )
    unjoined = apps.get_model("vqa", "Pair").objects.filter(Exists(found), image=None)
    unjoined.update(image=Subquery(found.values("image")[:1]))


def note_unrecorded_repeats(apps: Any) -> None:
    imports = apps.get_model("ingest", "Import").objects
    for record in imports.filter(format="questions and answers", unchanged__gt=0, withdrawal=None):
        apps.get_model("vqa", "Repeat").objects.create(source_id=record.source_id)


def mend(apps: Any, schema_editor: Any) -> None:
    take_back_undone_additions(apps)
    follow_corrected_origins(apps)
    recount_entities(apps)
    join_bare_names(apps)
    note_unrecorded_repeats(apps)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # pending checks would bar later changes to these tables


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
        ("vqa", "0002_repeats_and_revision_versions"),
        ("workbench", "0002_several_reservations"),
    ]
    operations = [migrations.RunPython(mend, migrations.RunPython.noop)]
