"""Names, classifications and statements, as Linked Art writes them."""

import re
from typing import Any

from curatorium.imports.readers.values import (
    best_authority,
    distinct,
    english_first,
    listed,
    objects,
    plain_text,
    text_at,
)
from curatorium.imports.readers.vocabularies import term_list
from curatorium.imports.records import Value

Node = dict[str, Any]

_PRIMARY_NAME = "300404670"
_SORT_NAME = "300451544"


def uris_of(node: Any) -> list[str]:
    """A reference is a bare URI, or an object with its own and those of its equivalents."""
    if not isinstance(node, dict):
        return [node] if isinstance(node, str) else []
    return [text_at(node, "id"), *(uri for each in listed(node.get("equivalent")) for uri in uris_of(each))]


def kinds_of(node: Node, key: str = "classified_as") -> set[str]:
    return {re.split("[/:]", uri)[-1] for each in listed(node.get(key)) for uri in uris_of(each)}


def _worded(nodes: list[Node]) -> list[Value]:
    languages = term_list("aat")["languages"]
    values = []
    for node in nodes:
        tags = [text_at(each, "notation") for each in objects(node, "language")]
        tags += [languages.get(code, "") for code in sorted(kinds_of(node, "language"))]
        values.append(Value(plain_text(text_at(node, "content", "value")), next(filter(None, tags), "")))
    return distinct(values)


def names_of(node: Node) -> list[Value]:
    """The primary names first, and English first among equals."""
    names = [each for each in objects(node, "identified_by") if text_at(each, "type") == "Name"]
    names = [name for name in names if _SORT_NAME not in kinds_of(name)]
    ranked = [(_PRIMARY_NAME not in kinds_of(name), value) for name in names for value in _worded([name])]
    ranked += [
        (True, Value(text_at(each, "@value"), text_at(each, "@language")))
        for each in objects(node, "notation")
    ]
    return distinct(
        value for _, value in sorted(ranked, key=lambda pair: (pair[0], english_first(pair[1].language)))
    )


def name_in(node: Node) -> str:
    return next((name.wording for name in names_of(node)), "") or text_at(node, "_label", "label")


def concept_of(node: Node) -> list[Value]:
    return [Value(name, authority=best_authority(uris_of(node)))] if (name := name_in(node)) else []


def classified_as(concepts: list[Node], kind: str) -> list[Value]:
    return [value for concept in concepts if kind in kinds_of(concept) for value in concept_of(concept)]


def statements_of(node: Any, *kinds: str) -> list[Value]:
    found = [each for each in objects(node, "referred_to_by") if not kinds_of(each).isdisjoint(kinds)]
    return sorted(_worded(found), key=lambda value: english_first(value.language))
