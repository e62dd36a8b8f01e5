"""Objects as the API and the `jsonl` export give them, without making an instance of each claim."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from curatorium.catalog.models import Claim, Image, ObjectImage, Source
from curatorium.catalog.queries import is_machine_made, shown_fields

Document = dict[str, Any]
_CLAIMS = Claim.objects.filter(current=True).values_list(
    "object", "field", "wording", "language", "authority", is_machine_made(), "citation", "source"
)
_COMMUNITIES = Source.objects.filter(kind__in=[Source.Kind.SUGGESTED, Source.Kind.AMENDED])


def object_documents(external_ids: Mapping[int, str], path_of: Callable[[Image], str]) -> dict[int, Document]:
    """Both are by the object's id."""
    names = [field.name for field in shown_fields()]
    documents: dict[int, Document] = {
        pk: {"external_id": external_id, "fields": {name: [] for name in names}, "images": []}
        for pk, external_id in external_ids.items()
    }
    guessed, spoken, linked = defaultdict(set), defaultdict(list), defaultdict(list)
    rows = _CLAIMS.filter(object__in=external_ids)
    # What a community suggested always has a citation, which few claims have.
    cited = {source for *_, citation, source in rows if citation}
    communities = dict(_COMMUNITIES.filter(pk__in=cited).values_list("pk", "name")) if cited else {}
    for pk, name, wording, language, authority, is_guess, citation, source in rows:
        if name in names:
            documents[pk]["fields"][name].append(wording)
            spoken[pk, name].append(language)
            linked[pk, name].append(authority or None)
            if is_guess:
                guessed[pk].add(name)
            if community := citation and communities.get(source):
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
