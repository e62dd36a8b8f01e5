"""The table in which a collection's source keeps its records: its columns, and what parts their values."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from curatorium.catalog.fields import FIELDS, PERIOD, Field, FieldKind
from curatorium.catalog.models import Collection
from curatorium.imports.readers.cells import written_list
from curatorium.imports.readers.columns import NestedColumns, texts_at
from curatorium.imports.readers.identifiers import column_described
from curatorium.imports.remembered import source_tables

Row = dict[str, str]  # cells, by column
AS_LIST = "[]"
_DETAILS = ("qualifier", "suffix", "role", "forename", "authority")


@dataclass(frozen=True)
class FieldColumns:
    """All the columns that one field was read from."""

    field: Field
    spare: str  # the name for a column of our own
    worded: list[str]  # those that hold its wordings
    details: dict[str, list[str]]
    statement: list[str]  # of all its values at once
    parts: list[str]  # of a place, smallest first
    begin: list[str]
    end: list[str]

    @property
    def every(self) -> list[str]:
        return [
            *self.worded,
            *self.statement,
            *self.parts,
            *self.begin,
            *self.end,
            *chain(*self.details.values()),
        ]

    def beside(self, column: str) -> dict[str, str]:
        """By detail, the column that goes with this one: "Role 2" with "Maker 2", or else by order."""
        found, number = dict[str, str](), re.sub(r"\D", "", column)
        for detail, names in self.details.items():
            if detail == "authority" and (any(column_described(name, self.worded) for name in names)):
                paired = [name for name in names if column_described(name, self.worded) == column]
            elif number and re.search(r"\d", "".join(names)):
                paired = [name for name in names if re.sub(r"\D", "", name) == number]
            else:
                paired = names[self.worded.index(column) :]
            found |= {detail: paired[0]} if paired else {}
        return found


class SourceLayout:
    """A field for which the source has no column gets one under its own name."""

    def __init__(self, collection: Collection) -> None:
        tables = source_tables(collection)
        self.columns = list(dict.fromkeys(chain(*(one.columns for one in tables))))
        self.dialect: dict[str, str] = tables[0].dialect if tables else {}
        self._mapping: dict[str, list[str]] = {"id": ["id"]}
        self._separators: dict[str, str] = {}
        for one in reversed(tables):
            self._mapping |= one.mapping
            self._separators |= one.separators
        self.identifiers = list(dict.fromkeys(self._named("id") + self._named("accession_number")[:1]))
        self.fields = {name: self._columns_of(field) for name, field in FIELDS.items()}
        self._complete_separators()

    def _named(self, *targets: str) -> list[str]:
        return [name for target in targets for name in self._mapping.get(target, ())]

    def _columns_of(self, field: Field) -> FieldColumns:
        date, begin, end = (
            self._named(target) if field is PERIOD else [] for target in ("date", "year_begin", "year_end")
        )
        worded, spare = (
            date + self._named(field.name),
            field.name + " (Curatorium)" * (field.name in self.columns),
        )
        # A museum's own rule may pick a detail out of the wording's column.
        others = {
            part: [name for name in self._named(f"{field.name}_{part}") if name not in worded]
            for part in (*_DETAILS, "statement", "parts")
        }
        statement, parts = others.pop("statement"), others.pop("parts")
        worded = worded if any((worded, statement, parts, begin, end)) else [spare]
        return FieldColumns(field, spare, worded, others, statement, parts, begin, end)

    def _complete_separators(self) -> None:
        """Imports of the first release noted none, and columns that run in parallel must be parted alike."""
        marks = self._separators
        if "|" in marks.values():  # then two bars have an empty place between them
            marks |= {name: mark.replace("||", "|") for name, mark in marks.items()}
        for one in self.fields.values():
            for name in one.parts + one.worded * (one.field.kind is FieldKind.TEXT):
                marks.setdefault(name, "|")
            for name in filter(marks.get, one.worded):
                marks |= dict.fromkeys(one.beside(name).values(), marks[name])

    def row_of(self, source_record: dict[str, Any]) -> Row:
        """The identifiers' and the fields' cells, as they were imported."""
        wanted = [*self.identifiers, *chain(*(one.every for one in self.fields.values()))]
        paths: dict[str, Sequence[Any]] = {name: [name] for name in wanted if name in self.columns}
        if paths and any(isinstance(value, dict | list) for value in source_record.values()):
            for nested in map(NestedColumns, "./"):
                nested.learn(source_record)
                paths |= {name: nested.by_name[name].path for name in paths if name in nested.by_name}
        row = dict.fromkeys(wanted, "")
        for name, path in paths.items():
            texts, is_list = texts_at(source_record, path)
            row[name] = self.join(name, texts) if is_list else "".join(texts)
        return row

    def separator(self, column: str) -> str:
        return self._separators.get(column, "; ")

    def join(self, column: str, texts: Sequence[str]) -> str:
        if not any(texts):
            return ""
        if (mark := self.separator(column)) == AS_LIST:
            return json.dumps(list(texts), ensure_ascii=False)
        # To some systems, two bars are one separator.
        return re.sub(r"\|(?=\|)", "| ", mark.join(texts)) if mark == "|" else mark.join(texts)

    def split(self, column: str, cell: str) -> list[str]:
        if (mark := self.separator(column)) == AS_LIST:
            return [cell] if (listed := written_list(cell)) is None else texts_at(listed, ())[0]
        # Neither the end of an HTML entity nor a mark within brackets parts values.
        pattern = rf"&#?\w{{1,10}};|({re.escape(mark.strip() or mark)})(?![^()\[\]]{{0,200}}[)\]])"
        ends = [0, *chain(*(found.span() for found in re.finditer(pattern, cell) if found[1])), len(cell)]
        return [cell[start:end].strip() for start, end in zip(ends[::2], ends[1::2], strict=True)]

    def would_part(self, column: str, wording: str) -> bool:
        return column in self._separators and len(self.split(column, wording)) > 1
