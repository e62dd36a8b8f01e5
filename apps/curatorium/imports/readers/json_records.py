"""Finds the records in JSON, however they are wrapped, and reads each by its standard or by its keys."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, plural
from curatorium.imports.readers import iiif, limits, linked_art, wikidata
from curatorium.imports.readers.column_names import target_named
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.json_stream import is_json_lines, json_items
from curatorium.imports.readers.nested import Standard, read_nested
from curatorium.imports.readers.sources import Reader, Source, in_each
from curatorium.imports.readers.spreadsheet_guards import ADDED_COLUMNS
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.readers.values import objects, text_at
from curatorium.imports.records import Reading, Rejected

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonld")
_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[{\]"]|$|[-\d.,\s]+(?:\]\s*)?$)')
_LABEL_STUDIO = Message("These are Label Studio’s tasks. Their data is read, and their annotations are not.")
STANDARDS = (iiif, linked_art, wikidata)
_LISTS_OF_RECORDS = ("records", "objects", "artworks", "rows", "results")
_OTHER_WRAPPERS = ("data", "response", "items", "@graph", "hits", "docs", "bindings", "result", "object")
_WRAPPERS = (*_LISTS_OF_RECORDS, *_OTHER_WRAPPERS, "record")
_KEYS = (
    (
        {"total", "objectIDs"},
        Message(
            "it is a search result from the Met’s API, which lists only ids, and holds no object "
            "records. Fetch each object by its id."
        ),
    ),
    ({"departments"}, Message("it is a list of a museum’s departments, and holds no object records.")),
    (
        {"departmentId", "displayName"},
        Message("it is a list of a museum’s departments, and holds no object records."),
    ),
    (
        {"left_img", "right_img", "caption"},
        Message("it is MaRVL data: captions about pairs of images, and holds no object records."),
    ),
    (
        {"external_id", "field", "value"},
        Message("it is a file of proposals, and holds no object records. Import it with --as-run."),
    ),
    (
        {"searchinfo", "search"},
        Message(
            "it is a Wikidata search result, which lists only ids and labels, and holds no object records."
        ),
    ),
    ({"ConstituentID", "DisplayName"}, Message("it is a list of artists, and holds no object records.")),
    ({"fc", "mda", "totalWorks"}, Message("it is an artist’s record, and holds no object records.")),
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


def _accepts(source: Source) -> bool:
    return bool(source.opening and (_START.match(source.opening) or source.path.suffix.lower() in _SUFFIXES))


def _read(source: Source, column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    return _reading("JSON", json_rows(source, warnings), column_map, warnings)


def _read_many(sources: Sequence[Source], column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    rows = in_each(sources, json_rows, warnings)
    return _reading(
        plural("%(count)s JSON file", "%(count)s JSON files", len(sources)), rows, column_map, warnings
    )


READER = Reader(_SUFFIXES, _accepts, _read, _read_many)


def _reading(
    form: str, rows: Iterator[SourceRow | Rejected], column_map: ColumnMap, warnings: list[str]
) -> Reading:
    return read_nested(form, ".", map(_without_reasons, rows), _standard_for, column_map, warnings)


def _without_reasons(row: SourceRow | Rejected) -> SourceRow | Rejected:
    """A download of rejected records gives each one's reason and place, which are no part of it."""
    if isinstance(row, SourceRow):
        for key in ADDED_COLUMNS:
            row.source.pop(key, None)
    return row


def _standard_for(row: SourceRow) -> Standard | None:
    """Raises Refused for what is no object's record."""
    module: Any = next((standard for standard in STANDARDS if standard.recognises(row.source)), None)
    if description := module.what_it_is(row.source) if module else what_it_is(row.source):
        raise Refused(description)
    return module and Standard(module.name_of(row.source), module.records)


def json_rows(source: Source, warnings: list[str]) -> Iterator[SourceRow | Rejected]:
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
            if count == 1 and isinstance(node, dict) and _is_task(node) and _LABEL_STUDIO not in warnings:
                warnings.append(_LABEL_STUDIO)
            if isinstance(node, dict):
                yield SourceRow(
                    place, node, item.notes if not envelope or "\ufffd" in str(node) else [], envelope
                )
            else:
                yield Rejected(place, Message("It is not a JSON object."), {"value": node})


def _is_task(node: dict[str, Any]) -> bool:
    return "data" in node and not node.keys().isdisjoint(("annotations", "predictions", "completions"))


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
    if key is not None and not (what_it_is(node) or _is_task(node)):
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
    return any(target_named(key) in ("id", "accession_number") for key in islice(keys, limits.COLUMNS))


def _wrapper_key(node: dict[str, Any]) -> str | None:
    """The key that holds the records, or None where the object is itself one."""

    def holds_records(key: str) -> bool:
        return isinstance(node.get(key), list) and any(map(_has_id, objects(node[key][:5])))

    if _has_id(node):  # an export may have an id of its own
        return next(filter(holds_records, _LISTS_OF_RECORDS), None)
    spellings = (key for name in _WRAPPERS for key in (name, name.title(), name.upper()))
    usual = (key for key in spellings if isinstance(node.get(key), dict | list))
    return next(chain(usual, (key for key in node if holds_records(key) and not target_named(key))), None)


def _note_other_pages(envelope: dict[str, Any], held: int, warnings: list[str]) -> None:
    places = [envelope, *objects(envelope, "pagination"), *objects(envelope, "info")]
    total = next(filter(None, (text_at(place, "total", "rowCount", "count") for place in places)), "")
    is_partial = total.isdecimal() and len(total) < 12 and int(total) > held
    if is_partial and not any(warning.startswith("This is one page") for warning in warnings):
        warnings.append(
            Message(
                "This is one page of a search: %(held)s of %(total)s records.", held=held, total=int(total)
            )
        )


def what_it_is(node: dict[str, Any]) -> str:
    """Why it is no object's record, or "" for what may be a record."""
    for keys, description in _KEYS:
        if node.keys() >= keys and "title" not in node:
            return description
    if node.keys() <= _ERROR_KEYS and not node.keys().isdisjoint(("message", "error", "errors", "detail")):
        replies = [node, *objects(node, "error"), *objects(node, "errors")]
        said = next(
            filter(None, (text_at(each, "detail", "message", "info", "error") for each in replies)), ""
        )
        return Message(
            "it is an error message from an API (“%(said)s”), and holds no object records.", said=said[:200]
        )
    if (model := text_at(node, "api_model")) not in ("", "artworks"):
        return Message(
            "it is a record of %(model)s from the Art Institute of Chicago, and holds no object records.",
            model=model[:60],
        )
    if "iiif.io/api/image" in text_at(node, "protocol", "@context"):
        return Message(
            "it is a IIIF image’s technical description (info.json), and holds no object "
            "records. Import the manifest instead."
        )
    if text_at(node, "type") in ("OrderedCollection", "OrderedCollectionPage"):
        return Message(
            "it is a search result or change list, which only links to records, and holds no object records."
        )
    return ""
