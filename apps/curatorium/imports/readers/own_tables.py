"""Curatorium's own tables, of the catalogue and of its changes, which come back without loss.

A cell shows its values joined by bars. Where that is not all there is to say of them, the last column holds
them exactly, and counts for as long as the cell has not been edited.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, repeat
from typing import Any

from curatorium.catalog.fields import FIELDS, added_fields, name_key
from curatorium.core.translation import Message
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.identifiers import identifier_in
from curatorium.imports.readers.spreadsheet_guards import unguarded
from curatorium.imports.readers.values import checked
from curatorium.imports.records import ImageRef, Record, Rejected, Value
from curatorium.terms.text import storable

EXACT = "Curatorium details"
MACHINE_MADE = "made by machine, not checked"
SINGLE = ("id", "accession_number", "object_type", "credit_line", "rights", "source_url")
CHANGE_COLUMNS = ("id", "field", "old", "new", "who", "when", "source")
BETWEEN = " | "
URI = "_uri"  # after a column's name, for the one that shows its values' identifiers

Entry = dict[str, Any]  # a "wording", with whichever other parts of a Value or an ImageRef it has
_PARTS = {
    **dict.fromkeys(("wording", "language", "qualifier", "role", "authority", "citation"), str),
    **dict.fromkeys(("year_begin", "year_end"), int),
    **dict.fromkeys(("credit", "licence"), str),
}


def shown(entries: Sequence[Entry]) -> str:
    return BETWEEN.join(entry["wording"] for entry in entries)


def shown_uris(entries: Sequence[Entry]) -> str:
    """In the same order, with an empty place for a value that has none."""
    uris = [entry.get("authority", "") for entry in entries]
    return BETWEEN.join(uris).strip() if any(uris) else ""


def exact_cell(columns: Mapping[str, Sequence[Entry]]) -> str:
    """The entries of those columns whose cell would not give them back."""
    lost = {name: held for name, held in columns.items() if _typed(name, unguarded(shown(held))) != held}
    return json.dumps(lost, ensure_ascii=False) if lost else ""


def _typed(column: str, cell: str) -> list[Entry]:
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    parts = [text] if column in SINGLE and column not in FIELDS else text.split(BETWEEN)
    return [{"wording": part.strip()} for part in parts if part.strip()]


class _Cells:
    def __init__(self, row: SourceRow) -> None:
        self.row = row
        try:
            self.exact = {
                name: list(map(_entry, held)) for name, held in json.loads(self.text(EXACT) or "{}").items()
            }
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            row.warnings.append(
                Message("Its “%(column)s” are damaged, so only what its cells show was read.", column=EXACT)
            )
            self.exact = {}

    def text(self, column: str) -> str:
        return str(self.row.source.get(column, ""))

    def entries(self, column: str) -> list[Entry]:
        cell, exact = self.text(column), self.exact.get(column, [])
        if exact and shown(exact).split() in (cell.split(), unguarded(cell).split()):
            return exact
        known = {entry["wording"]: entry for entry in exact}
        return [known.get(entry["wording"], entry) for entry in _typed(column, unguarded(cell))]

    def single(self, column: str) -> str:
        return shown(self.entries(column))

    def values(self, column: str) -> list[Value]:
        parts = Value("")._asdict()
        values = [Value(**{key: one[key] for key in one if key in parts}) for one in self.entries(column)]
        cell = unguarded(self.text(column + URI))
        is_edited = cell.split() != shown_uris(self.exact.get(column, [])).split()
        if not (is_edited and column + URI in self.row.source):
            return values
        uris = [identifier_in(text) or text.strip() for text in cell.split("|")]
        if any(uris) and len(uris) != len(values):
            self.row.warnings.append(
                Message(
                    "“%(column)s” does not have a place for each value, and was left out.",
                    column=column + URI,
                )
            )
            return values
        return [
            one._replace(authority=uri) for one, uri in zip(values, chain(uris, repeat("")), strict=False)
        ]


def _entry(stored: Entry) -> Entry:
    for key, part in stored.items():
        if type(part) is not _PARTS[key] or (isinstance(part, int) and abs(part) >= 2**31):
            raise TypeError
    parts = {key: storable(part) if isinstance(part, str) else part for key, part in stored.items()}
    if not parts["wording"]:
        raise ValueError
    return parts


def is_own(columns: Sequence[str]) -> bool:
    return EXACT in map(_as_we_wrote, columns)


def _as_we_wrote(column: str) -> str:
    """A header, whatever its letter case and spacing have become."""
    ours = (
        *SINGLE,
        *FIELDS,
        *CHANGE_COLUMNS,
        "knowledge_labels",
        "image",
        MACHINE_MADE,
        EXACT,
        *(name + URI for name in (*FIELDS, "new")),
    )
    return next((name for name in ours if _letters(name) == _letters(column)), _labelled(column))


def _labelled(column: str) -> str:
    return next((one.name for one in added_fields() if name_key(column) in one.keys), column)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def own_records(columns: Sequence[str], rows: Iterable[SourceRow | Rejected]) -> Iterator[Record | Rejected]:
    # An added column such as "Title" must not take the place of ours.
    names = {column: name for column in columns if (name := _as_we_wrote(column)) not in columns}

    def renamed(row: SourceRow) -> SourceRow:
        return replace(row, source={names.get(column, column): cell for column, cell in row.source.items()})

    cells = (row if isinstance(row, Rejected) else _Cells(renamed(row) if names else row) for row in rows)
    if {"field", "new"} <= {*columns, *names.values()}:
        return _changes(cells)
    return (one if isinstance(one, Rejected) else _object(one) for one in cells)


def _object(cells: _Cells) -> Record | Rejected:
    row = cells.row
    fields = {name: cells.values(name) for name in FIELDS if name in row.source}
    # A field that only a machine has filled is not thereby empty.
    guessed = {part.partition(":")[0] for part in cells.text(MACHINE_MADE).split(BETWEEN)}
    details: dict[str, Any] = {name: cells.single(name) for name in SINGLE[1:]}
    record = Record(
        row.place,
        cells.single("id"),
        {name: values for name, values in fields.items() if values or name not in guessed},
        [
            ImageRef(one["wording"], one.get("credit", ""), one.get("licence", ""))
            for one in cells.entries("image")
        ],
        knowledge_labels=[one["wording"] for one in cells.entries("knowledge_labels")],
        raw=row.source,
        warnings=row.warnings,
        **details,
    )
    return checked(record)


def _changes(rows: Iterator[_Cells | Rejected]) -> Iterator[Record | Rejected]:
    """An object's changes stand together, and make one record."""
    for external_id, group in groupby(rows, lambda one: one.single("id") if isinstance(one, _Cells) else ""):
        record = None
        for cells in group:
            if isinstance(cells, Rejected):
                yield cells
            elif not external_id:
                yield Rejected(cells.row.place, Message("It has no id."), cells.row.source)
            elif (name := cells.text("field").strip().lower()) not in FIELDS:
                yield Rejected(
                    cells.row.place, Message("“%(name)s” is not a field.", name=name[:60]), cells.row.source
                )
            else:
                record = record or Record(cells.row.place, external_id)
                record.fields[name] = cells.values("new")
                record.raw[f"Change of {name}"] = {key: cells.single(key) for key in CHANGE_COLUMNS[2:]}
                record.warnings += cells.row.warnings
        if record:
            yield checked(record)
