"""Works out which image each stored proposal and question was about, from what later imports replaced."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def fill(apps: Any, _: Any) -> None:
    objects, entries = apps.get_model("catalog", "Object").objects, apps.get_model("ingest", "Entry").objects
    proposals = apps.get_model("proposals", "Proposal").objects.filter(pair=None).exclude(run__task="source")
    questions = apps.get_model("proposals", "Question").objects.all()
    cover = Subquery(objects.filter(pk=OuterRef("object")).values("cover"))
    proposals.update(image=cover)
    questions.update(image=cover)
    # The latest first, so that the first replacement after a run has the last word.
    replacing = entries.filter(changes__has_key="views", of__withdrawal=None).order_by("-pk")
    for pk, changes, when in replacing.values_list("object", "changes", "of__source__created").iterator():
        image = next((view[0] for view in changes["views"]["was"]), None)
        proposals.filter(object=pk, run__created__lt=when).update(image=image)
        questions.filter(object=pk, job__created__lt=when).update(image=image)


class Migration(migrations.Migration):
    dependencies = [("proposals", "0002_image_shown"), ("ingest", "0001_initial")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
