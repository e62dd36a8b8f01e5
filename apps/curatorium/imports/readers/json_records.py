"""Hands each JSON record to the reader for its standard, or to a mapping of its keys."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from curatorium.core.errors import Refused
from curatorium.imports.readers import limits
from curatorium.imports.readers.cells import Row
from curatorium.imports.readers.json_wrappers import STANDARDS, json_rows
from curatorium.imports.readers.mapped import Table
from curatorium.imports.readers.not_records import is_not, what_it_is
from curatorium.imports.readers.returned import ADDED_COLUMNS
from curatorium.imports.readers.sources import Reader, Source, in_each
from curatorium.imports.readers.targets import ColumnMap, Layout, recognise, target_named
from curatorium.imports.readers.values import checked, objects, sentence
from curatorium.imports.records import Reading, Record, Rejected

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonld")
_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[{\]"]|$|[-\d.,\s]+(?:\]\s*)?$)')
_SAMPLE_RECORDS = 200
_COLUMN_DEPTH = 6


def _accepts(source: Source) -> bool:
    return bool(source.opening and (_START.match(source.opening) or source.path.suffix.lower() in _SUFFIXES))


def _read(source: Source, column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    return _reading("JSON", json_rows(source, warnings), column_map, warnings)


def _read_many(sources: Sequence[Source], column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    rows = in_each(sources, json_rows, warnings)
    return _reading(f"{len(sources):,} JSON files", rows, column_map, warnings)


READER = Reader(_SUFFIXES, _accepts, _read, _read_many)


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
        self.ids: dict[str, ColumnMap] = {}  # once records have gone in, the id must not move to another key
        self.first: Layout | None = None

    def learn(self, row: Row) -> Layout:
        columns = _columns_of(row.source, "", {})
        layout = recognise(tuple(columns))
        if self.first is None:
            self.first = layout
        layout = layout if layout.name else self.first
        known = self.known.setdefault(layout.name, {})
        if not columns.keys() <= known.keys():
            before = len(known)
            for name in columns:
                # Past the limit, keys are data rather than names. They stay in the source record.
                if len(known) < limits.COLUMNS * (2 if target_named(name) else 1):
                    known[name] = None
            if len(known) > before and (table := self.tables.pop(layout.name, None)):
                self.ids[layout.name] = {"id": table.mapping["id"]}
        return layout

    def table(self, layout: Layout) -> Table:
        if layout.name not in self.tables:
            column_map = {**self.column_map, **self.ids.get(layout.name, {})}
            self.tables[layout.name] = Table(list(self.known[layout.name]), layout, column_map)
        return self.tables[layout.name]


def _reading(
    form: str, rows: Iterator[Row | Rejected], column_map: ColumnMap, warnings: list[str]
) -> Reading:
    rows = map(_without_reasons, rows)
    sample: list[Row | Rejected] = []
    names: dict[str, None] = {}
    tables = _Tables(column_map)
    for row in rows:
        sample.append(row)
        if isinstance(row, Row) and not _refusal(row):
            standard = _standard_for(row)
            names[standard.name_of(row.source) if standard else tables.learn(row).name] = None
        if len(sample) >= _SAMPLE_RECORDS * (1 if names else 10):
            break
    if not names:
        raise Refused(_why_nothing(sample))
    reading = Reading(", ".join([form, *filter(None, names)]), iter(()), warnings=warnings)
    if tables.first:
        table = tables.table(tables.first)
        reading.columns, reading.mapping = table.columns, table.mapping
        warnings += table.doubts()
    elif column_map:
        raise Refused(f"it is {next(iter(names))}, which has no columns to map.")
    reading.records = _records(chain(sample, rows), tables, warnings)
    return reading


def _without_reasons(row: Row | Rejected) -> Row | Rejected:
    """A download of rejected records gives each one's reason and place, which are no part of it."""
    if isinstance(row, Row):
        for key in ADDED_COLUMNS:
            row.source.pop(key, None)
    return row


def _standard_for(row: Row) -> Any:
    return next((standard for standard in STANDARDS if standard.recognises(row.source)), None)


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
