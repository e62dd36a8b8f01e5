"""Finds the records in JSON, however an API or an export wrapped them."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from curatorium.imports.readers import iiif, linked_art, wikidata
from curatorium.imports.readers.cells import Row
from curatorium.imports.readers.json_stream import is_json_lines, json_items
from curatorium.imports.readers.not_records import what_it_is
from curatorium.imports.readers.sources import Source
from curatorium.imports.readers.targets import target_named
from curatorium.imports.readers.values import objects, text_at
from curatorium.imports.records import Rejected

STANDARDS = (iiif, linked_art, wikidata)
_LISTS_OF_RECORDS = ("records", "objects", "artworks", "rows", "results")
_OTHER_WRAPPERS = ("data", "response", "items", "@graph", "hits", "docs", "bindings", "result", "object")
_WRAPPERS = (*_LISTS_OF_RECORDS, *_OTHER_WRAPPERS, "record")


def json_rows(source: Source, warnings: list[str]) -> Iterator[Row | Rejected]:
    """Raises Refused where the rest of the file cannot be read."""
    by_line = is_json_lines(source)
    count, last_place, header = 0, "", None
    for item in json_items(source, by_line):
        if item.fault:
            yield Rejected(item.place, item.fault, {"text": item.node})
            continue
        if isinstance(item.node, list) and header and len(item.node) == len(header):
            item.node = dict(zip(header, item.node, strict=True))
        elif not count and _is_header(item.node):
            header = item.node
            continue
        for node, envelope in _unwrapped(item.node, {}, warnings):
            count += 1
            place = item.place
            # Line numbers don't help inside a wrapper, or where a whole list stands on one line.
            if envelope or place == last_place or (place == "line 1" and not by_line):
                place = f"{place}, record {count}" if by_line else f"record {count}"
            last_place = item.place
            if isinstance(node, dict):
                yield Row(place, node, item.notes if not envelope or "\ufffd" in str(node) else [], envelope)
            else:
                yield Rejected(place, "It is not a JSON object.", {"value": node})


def _is_header(node: Any) -> bool:
    return (
        isinstance(node, list)
        and all(isinstance(name, str) for name in node)
        and any(map(target_named, node))
    )


def _unwrapped(
    node: Any, envelope: dict[str, Any], warnings: list[str]
) -> Iterator[tuple[Any, dict[str, Any]]]:
    if not isinstance(node, dict) or any(standard.recognises(node) for standard in STANDARDS):
        yield node, envelope
        return
    if isinstance(node.get("entities"), dict):
        yield from ((entity, node) for entity in node["entities"].values())
        return
    key = _wrapper_key(node)
    if key is not None and not what_it_is(node):
        if isinstance(node[key], dict):
            yield from _unwrapped(node[key], envelope or node, warnings)
            return
        _note_other_pages(node, len(node[key]), warnings)
        for inner in node[key]:
            if isinstance(inner, list) and _is_header(node.get("columns")):
                inner = dict(zip(node["columns"], inner, strict=False))
            yield inner, envelope or node
    elif node and all(isinstance(inner, dict) and any(map(target_named, inner)) for inner in node.values()):
        for name, inner in node.items():  # records filed under their ids
            yield inner if "id" in map(target_named, inner) else {"id": name, **inner}, node
    else:
        yield node, envelope


def _has_id(node: dict[str, Any]) -> bool:
    keys = (key for key, value in node.items() if not isinstance(value, dict | list))
    return any(target_named(key) in ("id", "accession_number") for key in keys)


def _wrapper_key(node: dict[str, Any]) -> str | None:
    """The key that holds the records, or None where the object is itself one."""

    def holds_records(key: str) -> bool:
        return isinstance(node.get(key), list) and any(map(_has_id, objects(node[key][:5])))

    if _has_id(node):  # an export may have an id of its own
        return next(filter(holds_records, _LISTS_OF_RECORDS), None)
    usual = (key for key in _WRAPPERS if isinstance(node.get(key), dict | list))
    return next(chain(usual, (key for key in node if not target_named(key) and holds_records(key))), None)


def _note_other_pages(envelope: dict[str, Any], held: int, warnings: list[str]) -> None:
    places = [envelope, *objects(envelope, "pagination"), *objects(envelope, "info")]
    total = next(filter(None, (text_at(place, "total", "rowCount", "count") for place in places)), "")
    is_partial = total.isdecimal() and len(total) < 12 and int(total) > held
    if is_partial and not any(warning.startswith("This is one page") for warning in warnings):
        warnings.append(f"This is one page of a search: {held:,} of {int(total):,} records.")
