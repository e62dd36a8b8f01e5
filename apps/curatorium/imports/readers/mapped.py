"""Builds records from rows or JSON objects, by a mapping of targets to columns."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, zip_longest

from curatorium.catalog.fields import (
    CREATOR,
    FIELDS,
    ORIGIN,
    PERIOD,
    TITLE,
)
from curatorium.core.errors import Refused
from curatorium.imports.readers.cells import SPREADSHEET_ERROR, SourceRow, cell_reader
from curatorium.imports.readers.makers import maker, makers_in, qualifier_in
from curatorium.imports.readers.own_tables import EXACT, own_records
from curatorium.imports.readers.spreadsheet_guards import ADDED_COLUMNS, own_cells, own_columns
from curatorium.imports.readers.targets import (
    MAKER_DETAILS,
    PLAIN_FIELDS,
    ColumnMap,
    Layout,
    choose_mapping,
    recognise,
    target_named,
)
from curatorium.imports.readers.values import checked, dated, distinct, located
from curatorium.imports.records import ImageRef, Reading, Record, Rejected, Value, is_url
from curatorium.terms.dates import parse_years

Cells = dict[str, list[list[str]]]  # per target, per column, the values

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_SPOILED_ID = re.compile(rf"\d(?:[.,]\d+)?E\+\d\d|\d\d?-{_MONTH}(?:-\d\d)?|{_MONTH}-\d\d")
_TOTAL = re.compile(r"(grand |sub)?totals?\b.{0,20}|sum|summe|gesamt|totaal|合計|合计|итого", re.IGNORECASE)
_parse_years = lru_cache(maxsize=4096)(parse_years)


def read_rows(
    form: str,
    columns: list[str],
    rows: Iterable[SourceRow | Rejected],
    column_map: ColumnMap,
    warnings: list[str],
) -> Reading:
    if ADDED_COLUMNS[0] in columns:
        columns = own_columns(columns)
        rows = (
            replace(row, source=own_cells(row.source)) if isinstance(row, SourceRow) else row for row in rows
        )
    if EXACT in columns and not column_map:
        return Reading(f"{form}, exported by Curatorium", own_records(columns, rows), warnings=warnings)
    table = Table(columns, recognise(tuple(columns)), column_map)

    rows = iter(rows)
    if not (first := list(islice(rows, 1))):
        raise Refused("it has a header, but no rows.")

    rows = chain(first, rows)
    records = (row if isinstance(row, Rejected) else table.record(row) for row in rows)
    form = f"{form}, {table.layout.name}" if table.layout.name else form
    warnings += table.doubts()
    return Reading(form, records, columns, table.mapping, warnings, rows=rows)


class Table:
    """A set of columns with its mapping."""

    def __init__(self, columns: list[str], layout: Layout, column_map: ColumnMap) -> None:
        self.columns = columns
        self.layout = layout
        self.mapping = choose_mapping(columns, layout, column_map)
        self._asked = bool(column_map)
        self._readers = [
            (target, [cell_reader(name, target, layout, columns) for name in names])
            for target, names in self.mapping.items()
        ]
        self._has_maker_details = any(map(self.mapping.get, MAKER_DETAILS))
        self._pairs = {target: self._paired_columns(target) for target in MAKER_DETAILS}

    def doubts(self) -> list[str]:
        """Warnings for columns that look like a field, but lost to another column."""
        used = {name for names in self.mapping.values() for name in names}
        return [
            f"“{name}” was not used, as “{self.mapping[target][0]}” fills the {target}."
            for name in self.columns
            if not (self.layout.name or self._asked or name in used or "." in name.rstrip("."))
            and (target := target_named(name)) in ("id", "date", *FIELDS)
        ]

    def _paired_columns(self, target: str) -> list[int | None]:
        """For each column of makers, which of the target's columns describes it: "Role 2" for "Maker 2"."""
        makers, details = (
            [re.sub(r"\D", "", name) or "1" for name in self.mapping.get(each, ())]
            for each in (CREATOR.name, target)
        )
        if len(set(makers)) < len(makers) or len(makers) == 1:
            return [at if at < len(details) else None for at in range(len(makers))]
        return [details.index(number) if number in details else None for number in makers]

    def _read(self, row: SourceRow) -> tuple[Cells, dict[str, list[str]], dict[str, str]]:
        """By target: its cells, the texts in them, and the first of those."""
        cells, texts, first = {}, {}, {}
        for target, readers in self._readers:
            if len(readers) == 1:  # as nearly always
                each = [every := readers[0](row)]
            else:
                each = [read(row) for read in readers]
                each = [next(filter(any, each), [""])] if target in self.layout.first_of else each
                every = [text for cell in each for text in cell]
            cells[target] = each
            texts[target] = found = list(filter(None, every))
            if found:
                first[target] = found[0]
        return cells, texts, first

    def record(self, row: SourceRow) -> Record | Rejected:
        cells, texts, first = self._read(row)
        if fault := self._fault_in_id(row, texts):
            return Rejected(row.place, fault, row.source)
        if row.retyped:
            self._note_retyped(row)

        fields = {name: [*map(Value, dict.fromkeys(texts[name]))] for name in PLAIN_FIELDS if name in texts}
        if CREATOR.name in cells or "creator_statement" in cells:
            fields[CREATOR.name] = self._makers(cells, first, row.warnings)
        if ORIGIN.name in cells or "origin_parts" in cells:
            fields[ORIGIN.name] = _origins(cells)
        if not cells.keys().isdisjoint(("date", PERIOD.name, "year_begin", "year_end")):
            fields[PERIOD.name] = self._periods(texts, first, row.warnings)
        credit, licence = first.get("image_credit", ""), first.get("image_licence", "")
        url = first.get("source_url", "")
        return checked(
            Record(
                row.place,
                first.get("id", ""),
                fields,
                [ImageRef(location, credit, licence) for location in dict.fromkeys(texts.get("image", ()))],
                accession_number=first.get("accession_number", ""),
                object_type=first.get("object_type", ""),
                credit_line=first.get("credit_line", ""),
                rights=first.get("rights", ""),
                source_url=url if is_url(url) else "",
                knowledge_labels=texts.get("knowledge_labels", []),
                raw=row.source,
                warnings=row.warnings,
            )
        )

    def _fault_in_id(self, row: SourceRow, texts: dict[str, list[str]]) -> str:
        if len(texts["id"]) != 1:
            return "It has more than one id." if texts["id"] else "It has no id."
        text = texts["id"][0]
        is_date = row.retyped and row.retyped.get(self.mapping["id"][0]) == "date"
        if is_date or _SPOILED_ID.fullmatch(text) or SPREADSHEET_ERROR.fullmatch(text):
            return f"A spreadsheet has turned its id into {text}. Format the column as text and export again."
        if _TOTAL.fullmatch(text) and not any(map(str.isalpha, "".join(texts.get(TITLE.name, ())))):
            return "It is a row of totals, not an object."
        return "" if text.strip("-=_*:") else "It is a dividing line, not an object."

    def _note_retyped(self, row: SourceRow) -> None:
        for column in dict.fromkeys(self.mapping["id"] + self.mapping.get("accession_number", [])):
            if kind := row.retyped.get(column):
                row.warnings.append(
                    f"“{column}” is stored as a {kind}, {row.source[column]}, and may differ from what "
                    "was typed (1990.10 becomes 1990.1). Format the column as text."
                )

    def _makers(self, cells: Cells, first: dict[str, str], warnings: list[str]) -> list[Value]:
        columns = cells.get(CREATOR.name, [])
        statement = first.get("creator_statement")
        if statement and (stated := makers_in(statement, [name for names in columns for name in names])):
            return distinct(stated)
        makers: list[Value | None] = []
        for at, names in enumerate(columns):
            if not any(names):
                continue
            if not (self._has_maker_details or "creator_caption" in first or self.layout.repeats_first_maker):
                makers += map(maker, names)
                continue
            details = [
                [] if (paired := self._pairs[target][at]) is None else cells[target][paired]
                for target in MAKER_DETAILS
            ]
            if any(any(detail) and len(detail) != len(names) for detail in details[:3]):
                warnings.append("The makers and their roles differ in number, and were paired in order.")
            slots = [list(slot) for slot in zip_longest(names, *details, fillvalue="")]
            if at and self.layout.repeats_first_maker and (lead := "".join(columns[0])):
                repeats = sorted(
                    (slot for slot in slots if lead in slot[0]), key=lambda slot: slot[0] != lead
                )
                slots = [slot for slot in slots if not repeats or slot is not repeats[0]]
            for slot in slots:
                if not slot[1] and "creator_caption" in first:
                    slot[1] = qualifier_in(first["creator_caption"], slot[0])
                makers.append(maker(*slot))
        return distinct(makers)

    def _periods(
        self, texts: dict[str, list[str]], first: dict[str, str], warnings: list[str]
    ) -> list[Value]:
        dates, periods = texts.get("date", []), texts.get(PERIOD.name, [])
        if "date" not in texts and periods and re.search(r"\d", periods[0]):
            dates, periods = periods[:1], periods[1:]  # the table keeps its date text under "period"
        date = dated("".join(dates[:1]), first.get("year_begin", ""), first.get("year_end", ""), warnings)
        if date and self.layout.check_years:
            date = _without_contradiction(date, warnings)
        return distinct([date, *map(Value, dates[1:] + periods)])


def _without_contradiction(date: Value, warnings: list[str]) -> Value:
    first, last, worded = date.year_begin, date.year_end, _parse_years(date.wording)
    if first is None or last is None or not worded:
        return date
    shared = min(last, worded.end) - max(first, worded.begin)
    # Neighbouring centuries may share a year.
    if shared > 0 or (shared == 0 and (first == last or worded.begin == worded.end)):
        return date
    warnings.append(f"The years {first} to {last} don’t fit “{date.wording[:60]}”, and were left out.")
    return date._replace(year_begin=None, year_end=None)


def _origins(cells: Cells) -> list[Value]:
    if "origin_qualifier" not in cells and "origin_parts" not in cells:
        return [*map(Value, filter(None, dict.fromkeys(chain(*cells[ORIGIN.name]))))]
    places, words = (
        [text for cell in cells.get(name, ()) for text in cell] for name in (ORIGIN.name, "origin_qualifier")
    )
    if not any(places):
        places = _joined([parts for parts in cells.get("origin_parts", ()) if any(parts)])
    words = words * len(places) if len(words) == 1 else words
    return distinct(located(place, how) for place, how in zip_longest(places, words, fillvalue=""))


def _joined(columns: list[list[str]]) -> list[str]:
    """Places from parallel lists of their parts, smallest first."""
    count = max(map(len, columns), default=0)
    # One country belongs to each of several cities, but one city could lie in any of several countries.
    start = next((at for at, parts in enumerate(columns) if len(parts) == count), 0)
    lined_up = (parts * count if len(parts) == 1 else parts for parts in columns[start:])
    places = [", ".join(dict.fromkeys(filter(None, slot))) for slot in zip_longest(*lined_up, fillvalue="")]
    return places + _joined(columns[:start]) if start else places
