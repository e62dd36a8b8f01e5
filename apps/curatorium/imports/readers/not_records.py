"""Recognises the JSON that people mistake for object records, and says what it is."""

from typing import Any

from curatorium.imports.readers.values import objects, text_at

_KEYS = (
    (
        {"total", "objectIDs"},
        "a search result from the Met’s API, which lists only ids. Fetch each object by its id",
    ),
    ({"departments"}, "a list of a museum’s departments"),
    ({"departmentId", "displayName"}, "a list of a museum’s departments"),
    ({"left_img", "right_img", "caption"}, "MaRVL data: captions about pairs of images"),
    ({"external_id", "field", "value"}, "a file of proposals. Import it with --as-run"),
    ({"searchinfo", "search"}, "a Wikidata search result, which lists only ids and labels"),
    ({"ConstituentID", "DisplayName"}, "a list of artists"),
    ({"fc", "mda", "totalWorks"}, "an artist’s record"),
)
_ERROR_KEYS = {
    "message",
    "error",
    "errors",
    "detail",
    "status",
    "code",
    "statusCode",
    "responseCode",
    "servedby",
}


def what_it_is(node: dict[str, Any]) -> str:
    """A phrase that follows "it is", or "" for what may be a record."""
    for keys, description in _KEYS:
        if node.keys() >= keys and "title" not in node:
            return description
    if node.keys() <= _ERROR_KEYS and not node.keys().isdisjoint(("message", "error", "errors", "detail")):
        replies = [node, *objects(node, "error"), *objects(node, "errors")]
        said = next(
            filter(None, (text_at(each, "detail", "message", "info", "error") for each in replies)), ""
        )
        return f"an error message from an API (“{said[:200]}”)"
    if (model := text_at(node, "api_model")) not in ("", "artworks"):
        return f"a record of {model[:60]} from the Art Institute of Chicago"
    if "iiif.io/api/image" in text_at(node, "protocol", "@context"):
        return "a IIIF image’s technical description (info.json). Import the manifest instead"
    if text_at(node, "type") in ("OrderedCollection", "OrderedCollectionPage"):
        return "a search result or change list, which only links to records"
    return ""


def is_not(description: str) -> str:
    """The whole sentence, without its capital."""
    what, _, advice = description.rpartition(". ") if not description.endswith(")") else ("", "", "")
    return f"it is {what or description}, and holds no object records.{f' {advice}.' if what else ''}"
