"""Withholds stored objects that have a restricting label, and those that share a withheld photograph."""

from typing import Any

from django.db import migrations

from curatorium.catalog.duplicates import families_of
from curatorium.catalog.labels import restrictions
from curatorium.catalog.withholding import SAME_PHOTOGRAPH, reason_for
from curatorium.core.batches import batches


def withhold(apps: Any, schema_editor: Any) -> None:
    objects, views, images, withheld_images = (
        apps.get_model("catalog", name).objects.db_manager(schema_editor.connection.alias)
        for name in ("Object", "View", "Image", "WithheldImage")
    )
    records = objects.filter(withheld=False).values_list("pk", "knowledge_labels", "rights", "raw")
    labelled = {pk: found for pk, *record in records.iterator() if (found := restrictions(*record))}
    for pk, found in labelled.items():
        reason = reason_for(found.values())
        objects.filter(pk=pk).update(withheld=True, withheld_reason=reason, withheld_cause="label")

    for some in batches(list(views.filter(object__withheld=True).select_related("image")), 500):
        families = families_of([view.image for view in some], images)
        rows = [
            withheld_images.model(object_id=view.object_id, image_id=image)
            for view, family in zip(some, families, strict=True)
            for image in family
        ]
        withheld_images.bulk_create(rows, ignore_conflicts=True)
    showing = views.filter(image__in=withheld_images.values("image"))
    objects.filter(pk__in=showing.values("object"), withheld=False).update(
        withheld=True, withheld_reason=SAME_PHOTOGRAPH, withheld_cause="photograph"
    )
    if schema_editor.connection.vendor == "postgresql":  # which alters no table while checks on it wait
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_withholding")]
    operations = [migrations.RunPython(withhold, migrations.RunPython.noop)]
