"""The catalogue as a table, and the writing of any table.

As CSV or XLSX, in which no cell is run as a formula or retyped as a number.
"""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, ObjectImage
from curatorium.catalog.queries import is_machine_made
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.datasets.selection import Progress, Selection
from curatorium.imports.readers.own_tables import (
    BETWEEN,
    EXACT,
    MACHINE_MADE,
    SINGLE,
    URI,
    Entry,
    exact_cell,
    shown,
    shown_uris,
)
from curatorium.imports.readers.spreadsheet_guards import guarded
from curatorium.review.statements import Statement

Cells = Sequence[str]  # the first is the object's id
SheetWriter = Callable[[Path, Cells, Iterable[Cells]], int]
SHEET_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767
PARTS = [part.name for part in fields(Statement)]


def write_csv(
    path: Path,
    header: Cells,
    rows: Iterable[Cells],
    guard: Callable[[str], str] = guarded,
    delimiter: str = ",",
    encoding: str = "utf-8-sig",  # Excel needs the mark to read UTF-8
) -> int:
    written = 0
    with path.open("w", encoding=encoding, newline="") as file:
        # All in quotes, or a spreadsheet that splits at semicolons would find new cells, unguarded.
        table = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        table.writerow(map(guard, header))
        for row in rows:
            table.writerow([cell and guard(cell) for cell in row])
            written += 1
    return written


def write_xlsx(path: Path, header: Cells, rows: Iterable[Cells]) -> int:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                return _fill(book, header, rows)
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps


def _fill(book: Workbook, header: Cells, rows: Iterable[Cells]) -> int:
    book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same rows give the same bytes
    text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
    # The apostrophe as a spreadsheet keeps it: unseen, and still there when the cell is edited.
    quoted = book.add_format({"num_format": "@", "quote_prefix": True})

    def new_sheet() -> None:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(header) - 1, 24, text)
        for at, name in enumerate(header):  # a source's own may look like a formula
            sheet.write_string(0, at, name, bold)

    new_sheet()
    written = 0
    for row in rows:
        if written and not written % SHEET_ROWS:
            new_sheet()
        sheet, line = book.worksheets()[-1], written % SHEET_ROWS + 1
        for at, cell in enumerate(row):
            if len(cell.encode("utf-16-le")) > 2 * LONGEST_CELL:
                raise Refused(
                    Message(
                        "The %(column)s of “%(object)s” is too long for a cell of XLSX. Export as CSV.",
                        column=header[at],
                        object=row[0],
                    )
                )
            if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own XML
                sheet.write_rich_string(line, at, cell[0], cell[1], cell[2:], text)
            elif cell:
                sheet.write_string(line, at, cell, text if guarded(cell) == cell else quoted)
        written += 1
    return written


def _header() -> list[str]:
    return list(dict.fromkeys([*SINGLE[:2], *FIELDS, *SINGLE[2:], "knowledge_labels", "image"]))


def entry(names: Iterable[str], parts: Iterable[Any]) -> Entry:
    return {name: part for name, part in zip(names, parts, strict=True) if part or part == 0}


def write_catalogue(write: SheetWriter, selection: Selection, path: Path, progress: Progress) -> int:
    batches = selection.rows(progress, *SINGLE[1:], "knowledge_labels")
    linked = linked_fields(selection)
    header = [*_header(), *(name + URI for name in linked), MACHINE_MADE, EXACT]
    return write(path, header, (row for one in batches for row in _object_rows(one, linked)))


def linked_fields(selection: Selection) -> list[str]:
    """Those in which any value has an identifier."""
    claims = Claim.objects.filter(object__collection=selection.collection, current=True).exclude(authority="")
    found = set(claims.order_by().values_list("field", flat=True).distinct())
    return [name for name in FIELDS if name in found]


def _object_rows(objects: Sequence[tuple[Any, ...]], linked: Sequence[str]) -> Iterator[Cells]:
    """A machine's values stand apart, so that no other system takes them for the museum's."""
    columns: dict[int, defaultdict[str, list[Entry]]] = {row[0]: defaultdict(list) for row in objects}
    guesses: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
    claims = Claim.objects.filter(object__in=columns, current=True)
    for pk, name, is_guess, *parts in claims.values_list("object", "field", is_machine_made(), *PARTS):
        if is_guess:
            guesses[pk].append((name, parts[0]))
        else:
            columns[pk][name].append(entry(PARTS, parts))
    views = ObjectImage.objects.filter(object__in=columns).exclude(name="")
    for pk, *parts in views.values_list("object", "name", "credit", "licence"):
        columns[pk]["image"].append(entry(("wording", "credit", "licence"), parts))
    header, order = _header(), [*SINGLE, *FIELDS, "knowledge_labels", "image"]
    for pk, *singles, labels in objects:
        held = columns[pk]
        for name, text in zip(SINGLE, singles, strict=True):
            if text and name not in held:  # the object's type may be a field
                held[name] = [{"wording": text}]
        held["knowledge_labels"] = [{"wording": label} for label in labels if label]
        filled = {name: entries for name in order if (entries := held.get(name))}
        guessed = sorted(guesses.get(pk, ()), key=lambda guess: order.index(guess[0]))
        yield [
            *[shown(filled[name]) if name in filled else "" for name in header],
            *[shown_uris(filled.get(name, ())) for name in linked],
            BETWEEN.join(map(": ".join, guessed)),
            exact_cell(filled),
        ]
