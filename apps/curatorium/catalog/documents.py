"""Objects as the API and the `jsonl` export give them, without making an instance of each claim."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import Case, OuterRef, Q, Subquery, When

from curatorium.catalog.models import Claim, Image, ObjectImage, Source
from curatorium.catalog.queries import is_machine_made, shown_fields

Document = dict[str, Any]
_SUGGESTING = Source.objects.filter(
    pk=OuterRef("source"), kind__in=[Source.Kind.SUGGESTED, Source.Kind.AMENDED]
)
# What a community suggested always has a citation, so few claims' sources are looked up.
_COMMUNITY = Case(When(~Q(citation=""), then=Subquery(_SUGGESTING.values("name"))))


def object_documents(external_ids: Mapping[int, str], path_of: Callable[[Image], str]) -> dict[int, Document]:
    """Both are by the object's id."""
    names = [field.name for field in shown_fields()]
    documents: dict[int, Document] = {
        pk: {"external_id": external_id, "fields": {name: [] for name in names}, "images": []}
        for pk, external_id in external_ids.items()
    }
    guessed, spoken, linked = defaultdict(set), defaultdict(list), defaultdict(list)
    claims = Claim.objects.filter(object__in=external_ids, current=True)
    rows = claims.values_list(
        "object", "field", "wording", "language", "authority", is_machine_made(), _COMMUNITY
    )
    for pk, name, wording, language, authority, is_guess, community in rows:
        if name in names:
            documents[pk]["fields"][name].append(wording)
            spoken[pk, name].append(language)
            linked[pk, name].append(authority or None)
            if is_guess:
                guessed[pk].add(name)
            if community:
                documents[pk].setdefault("suggested_by", {}).setdefault(name, {})[wording] = community
    for (pk, name), languages in spoken.items():
        if any(languages):
            documents[pk].setdefault("languages", {})[name] = languages
    for (pk, name), uris in linked.items():
        if any(uris):
            documents[pk].setdefault("identifiers", {})[name] = uris
    for pk, fields in guessed.items():
        documents[pk]["machine_made"] = [name for name in names if name in fields]
    for view in ObjectImage.objects.filter(object__in=external_ids).select_related("image"):
        image = view.image
        documents[view.object_id]["images"].append(
            {"path": path_of(image), "width": image.width, "height": image.height}
        )
    return documents
