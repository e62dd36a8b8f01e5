"""Tables as CSV and XLSX, in which no cell is run as a formula or retyped as a number."""

import csv
import tempfile
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from curatorium.core.errors import Refused
from curatorium.imports.readers.returned import guarded

Cells = Sequence[str]  # the first is the object's id
SheetWriter = Callable[[Path, Cells, Iterable[Cells]], int]
SHEET_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767


def write_csv(path: Path, header: Cells, rows: Iterable[Cells]) -> int:
    written = 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        # All in quotes, or a spreadsheet that splits at semicolons would find new cells, unguarded.
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow(header)
        for row in rows:
            table.writerow(map(guarded, row))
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
        sheet.write_row(0, 0, header, bold)

    new_sheet()
    written = 0
    for row in rows:
        if written and not written % SHEET_ROWS:
            new_sheet()
        sheet, line = book.worksheets()[-1], written % SHEET_ROWS + 1
        for at, cell in enumerate(row):
            if len(cell.encode("utf-16-le")) > 2 * LONGEST_CELL:
                raise Refused(
                    f"The {header[at]} of “{row[0]}” is too long for a cell of XLSX. Export as CSV."
                )
            if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own XML
                sheet.write_rich_string(line, at, cell[0], cell[1], cell[2:], text)
            elif cell:
                sheet.write_string(line, at, cell, text if guarded(cell) == cell else quoted)
        written += 1
    return written
