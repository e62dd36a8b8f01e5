"""Objects as the API and the `jsonl` export give them, without making an instance of each claim."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import QuerySet

from curatorium.catalog.models import Claim, Image, ObjectImage, Source
from curatorium.catalog.queries import active_fields
from curatorium.core.bulk import Among
from curatorium.core.prepared import Prepared, Slot

Document = dict[str, Any]
_POLICY = Source.Kind.POLICY.value


@Prepared
def _wordings(object_ids: Slot) -> QuerySet[Claim, tuple[int, str, str, bool, str]]:
    claims = Claim.objects.filter(Among("object", object_ids), current=True)
    return claims.values_list("object", "field", "wording", "confirmed", "source__kind")


@Prepared
def _views(object_ids: Slot) -> QuerySet[ObjectImage]:
    return ObjectImage.objects.filter(Among("object", object_ids)).select_related("image")


def object_documents(external_ids: Mapping[int, str], path_of: Callable[[Image], str]) -> dict[int, Document]:
    """Both are by the object's id."""
    names = [field.name for field in active_fields()]
    documents: dict[int, Document] = {
        pk: {"external_id": external_id, "fields": {name: [] for name in names}, "images": []}
        for pk, external_id in external_ids.items()
    }
    guessed = defaultdict(set)
    for pk, name, wording, confirmed, kind in _wordings(external_ids):
        if name in names:
            documents[pk]["fields"][name].append(wording)
            if kind == _POLICY and not confirmed:
                guessed[pk].add(name)
    for pk, fields in guessed.items():
        documents[pk]["machine_made"] = [name for name in names if name in fields]
    for view in _views(external_ids):
        image = view.image
        documents[view.object_id]["images"].append(
            {"path": path_of(image), "width": image.width, "height": image.height}
        )
    return documents
