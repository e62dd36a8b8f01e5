"""Finds the records in JSON, however an API wrapped them, and hands each to the reader for its kind."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from curatorium.core.errors import Refused
from curatorium.ingest.readers import iiif, limits, linked_art, wikidata
from curatorium.ingest.readers.cells import Row
from curatorium.ingest.readers.decoding import Encoding
from curatorium.ingest.readers.json_stream import is_json_lines, json_lines, json_values
from curatorium.ingest.readers.mapped import Table
from curatorium.ingest.readers.not_records import is_not, what_it_is
from curatorium.ingest.readers.targets import ColumnMap, Layout, recognise, target_named
from curatorium.ingest.readers.values import checked, objects, sentence, text_at, until_unreadable
from curatorium.ingest.records import Reading, Record, Rejected

_STANDARDS = (iiif, linked_art, wikidata)
_WRAPPERS = ("data", "response", "rows", "records", "results", "items", "objects", "artworks", "@graph")
_WRAPPERS += ("hits", "docs", "bindings", "result", "works", "object", "record")
_SAMPLE_RECORDS = 200
_COLUMN_DEPTH = 6


def json_rows(path: Path, encoding: Encoding, warnings: list[str]) -> Iterator[Row | Rejected]:
    """Raises Refused where the rest of the file cannot be read."""
    by_line = is_json_lines(path, encoding)
    count, last_place, header = 0, "", None
    for item in (json_lines if by_line else json_values)(path, encoding):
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
            # Line numbers don't help inside a wrapper, or where a whole list stands on one line.
            has_own_line = not envelope and item.place != last_place and (by_line or item.place != "line 1")
            place = (
                item.place
                if has_own_line
                else f"{item.place}, record {count}"
                if by_line
                else f"record {count}"
            )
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
    if not isinstance(node, dict) or any(standard.recognises(node) for standard in _STANDARDS):
        yield node, envelope
        return
    if isinstance(node.get("entities"), dict):
        yield from ((entity, node) for entity in node["entities"].values())
        return
    scalars = [key for key, value in node.items() if not isinstance(value, dict | list)]
    has_id = any(target_named(key) in ("id", "accession_number") for key in scalars)
    key = _wrapper_key(node, has_id)
    if key is not None and not what_it_is(node):
        _note_other_pages(node, node[key], warnings)
        for inner in node[key] if isinstance(node[key], list) else [node[key]]:
            if isinstance(inner, list) and _is_header(node.get("columns")):
                inner = dict(zip(node["columns"], inner, strict=False))
            if isinstance(node[key], list):
                yield inner, envelope or node
            else:
                yield from _unwrapped(inner, envelope or node, warnings)
    elif node and all(isinstance(inner, dict) and any(map(target_named, inner)) for inner in node.values()):
        for name, inner in node.items():  # records filed under their ids
            yield inner if "id" in map(target_named, inner) else {"id": name, **inner}, node
    else:
        yield node, envelope


def _wrapper_key(node: dict[str, Any], has_id: bool) -> str | None:
    if has_id:
        return None
    known = [key for key in _WRAPPERS if isinstance(node.get(key), dict | list)]
    other = [
        key
        for key, value in node.items()
        if isinstance(value, list)
        and not target_named(key)
        and any({"id", "accession_number"} & set(map(target_named, each)) for each in objects(value[:5]))
    ]
    return next(iter(known + other), None)


def _note_other_pages(envelope: dict[str, Any], held: Any, warnings: list[str]) -> None:
    places = [envelope, *objects(envelope, "pagination"), *objects(envelope, "info")]
    total = next(filter(None, (text_at(place, "total", "rowCount", "count") for place in places)), "")
    is_partial = isinstance(held, list) and total.isdecimal() and len(total) < 12 and int(total) > len(held)
    if is_partial and not any(warning.startswith("This is one page") for warning in warnings):
        warnings.append(f"This is one page of a search: {len(held):,} of {int(total):,} records.")


def _columns_of(
    node: dict[str, Any], prefix: str, columns: dict[str, None], depth: int = 1
) -> dict[str, None]:
    """Dotted paths to every value, passing through lists."""
    for key, value in node.items():
        columns[name := prefix + key] = None
        if value and depth < _COLUMN_DEPTH and type(value) in (dict, list):
            for inner in objects(value):
                _columns_of(inner, f"{name}.", columns, depth + 1)
    return columns


class _Tables:
    """One table for each museum's layout met, widened whenever a record brings a new key."""

    def __init__(self, column_map: ColumnMap) -> None:
        self.column_map = column_map
        self.known: dict[str, dict[str, None]] = {}
        self.tables: dict[str, Table] = {}
        self.first: Layout | None = None

    def learn(self, row: Row) -> Layout:
        columns = _columns_of(row.source, "", {})
        layout = recognise(columns)
        if self.first is None:
            self.first = layout
        layout = layout if layout.name else self.first
        known = self.known.setdefault(layout.name, {})
        if not columns.keys() <= known.keys():
            # Past the limit, keys are data rather than names. They stay in the source record.
            room = max(limits.COLUMNS - len(known), 0)
            new = [name for name in columns if name not in known]
            if (
                new := new[:room]
                + [name for name in new[room:] if target_named(name)][: 2 * limits.COLUMNS - len(known)]
            ):
                known.update(dict.fromkeys(new))
                if table := self.tables.pop(layout.name, None):  # the id must not move to another key
                    self.column_map = (
                        self.column_map if layout.name else {**self.column_map, "id": table.mapping["id"]}
                    )
        return layout

    def table(self, layout: Layout) -> Table:
        if layout.name not in self.tables:
            self.tables[layout.name] = Table(list(self.known[layout.name]), layout, self.column_map)
        return self.tables[layout.name]


def read_json(
    form: str, rows: Iterator[Row | Rejected], column_map: ColumnMap, warnings: list[str]
) -> Reading:
    sample: list[Row | Rejected] = []
    tables, names, usable = _Tables(column_map), {}, False
    for row in rows:
        sample.append(row)
        if isinstance(row, Row) and not _refusal(row):
            usable = True
            standard = _standard_for(row)
            names[standard.name_of(row.source) if standard else tables.learn(row).name] = None
        if len(sample) >= _SAMPLE_RECORDS * (1 if usable else 10):
            break
    if not usable:
        raise Refused(_why_nothing(sample))
    reading = Reading(", ".join([form, *filter(None, names)]), iter(()), warnings=warnings)
    if tables.first:
        table = tables.table(tables.first)
        reading.columns, reading.mapping = table.columns, table.mapping
        warnings += table.doubts()
    elif column_map:
        raise Refused(f"it is {next(iter(names))}, which has no columns to map.")
    reading.records = _records(chain(sample, until_unreadable(rows)), tables, warnings)
    return reading


def _standard_for(row: Row) -> Any:
    return next((standard for standard in _STANDARDS if standard.recognises(row.source)), None)


def _refusal(row: Row) -> str:
    standard = _standard_for(row)
    description = standard.what_it_is(row.source) if standard else what_it_is(row.source)
    return is_not(description) if description else ""


def _why_nothing(sample: list[Row | Rejected]) -> str:
    if not sample:
        return "it holds no records: it is an empty list, or a search that found nothing."
    first = sample[0]
    return (
        _refusal(first)
        if isinstance(first, Row)
        else f"no record can be read. At {first.place}: {first.reason}"
    )


def _records(
    rows: Iterable[Row | Rejected], tables: _Tables, warnings: list[str]
) -> Iterator[Record | Rejected]:
    for row in rows:
        if isinstance(row, Rejected):
            yield row
        elif refusal := _refusal(row):
            yield Rejected(row.place, sentence(refusal), row.source)
        elif standard := _standard_for(row):
            yield from map(checked, standard.records(row, warnings))
        else:
            try:
                table = tables.table(tables.learn(row))
            except Refused as error:
                yield Rejected(row.place, sentence(str(error)), row.source)
            else:
                yield table.record(row)
