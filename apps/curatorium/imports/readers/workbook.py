"""XLSX workbooks: which sheets hold the objects, and their rows."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.headers import (
    SAMPLE_ROWS,
    column_names,
    find_header,
    header_score,
    skipped_rows_warning,
)
from curatorium.imports.readers.mapped import read_rows
from curatorium.imports.readers.sources import Reader, Source
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.records import Reading

if TYPE_CHECKING:
    from curatorium.imports.readers.workbook_cells import Line, Workbook

# openpyxl has no exception of its own for a part that is not as it should be.
_BAD_PART = (SyntaxError, LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RuntimeError)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, *_BAD_PART)
_DAMAGED = Message("the workbook is damaged or cut short. Open it in a spreadsheet and save it again.")


def _is_empty(book: "Workbook", sheet: str) -> bool:
    with suppress(Refused, *_DAMAGE):  # a sheet that is not read cannot spoil the others
        return not any(book.lines(sheet, []))
    return False


def _read(source: Source, column_map: ColumnMap) -> Reading:
    from curatorium.imports.readers.workbook_cells import Workbook  # openpyxl is slow to import

    try:
        book = Workbook(source.path)
        visible = [sheet for sheet in book.sheets if sheet not in book.hidden]
        samples = {sheet: list(islice(book.lines(sheet, []), SAMPLE_ROWS)) for sheet in visible}
        hidden = ", ".join(f"“{sheet}”" for sheet in book.hidden if not _is_empty(book, sheet))
    except _DAMAGE as error:
        raise Refused(_DAMAGED) from error
    unread = (
        [Message("Not read, as they are hidden: %(names)s. To import a sheet, unhide it.", names=hidden)]
        if hidden
        else []
    )
    headers: dict[str, Line] = {}
    for sheet, sample in samples.items():
        with suppress(Refused):  # an empty sheet
            headers[sheet] = sample[find_header([line.cells for line in sample], column_map)]
    if not headers:
        raise Refused(
            joined([Message("its visible sheets are empty."), *unread]) if unread else Message("it is empty.")
        )
    best = max(headers, key=lambda sheet: header_score(headers[sheet].cells, column_map))
    names = column_names(headers[best].cells)
    chosen = [sheet for sheet in headers if sorted(column_names(headers[sheet].cells)) == sorted(names)]
    warnings = unread + skipped_rows_warning(
        [line.cells for line in samples[best] if line.number < headers[best].number]
    )
    if others := [f"“{sheet}”" for sheet in headers if sheet not in chosen]:
        warnings.append(
            Message(
                "Read the sheet “%(sheet)s”. Not read, as their columns differ: %(names)s.",
                sheet=best,
                names=", ".join(others),
            )
        )

    def rows() -> Iterator[SourceRow]:
        try:
            for sheet in chosen:
                yield from _rows(book, sheet, headers[sheet], len(chosen) > 1, warnings)
        except _DAMAGE as error:
            raise Refused(_DAMAGED) from error

    return read_rows(f"XLSX ({', '.join(chosen)})", names, rows(), column_map, warnings)


def _rows(
    book: "Workbook", sheet: str, header: "Line", say_sheet: bool, warnings: list[str]
) -> Iterator[SourceRow]:
    merged: list[str] = []
    names = column_names(header.cells)
    for line in book.lines(sheet, merged):
        if line.number <= header.number or line.cells == header.cells:
            continue
        extra = len(line.cells) - len(names)
        own = column_names(header.cells + [""] * extra) if extra > 0 else names
        source = dict(zip(own, line.cells + [""] * -extra, strict=True))
        retyped = {own[at]: kind for at, kind in line.retyped.items()}
        yield SourceRow(f"{sheet}, " * say_sheet + f"row {line.number}", source, line.notes, retyped=retyped)
    spans = [(ref, [int(number) for number in re.findall(r"\d{1,9}", ref)]) for ref in merged]
    if tall := [ref for ref, rows in spans if rows and header.number < rows[0] < rows[-1]]:
        warnings.append(
            Message(
                "Merged cells, such as %(cells)s, gave their value to their first row only.", cells=tall[0]
            )
        )


READER = Reader((".xlsx", ".xlsm"), lambda source: source.head.startswith(b"PK\x03\x04"), _read)
