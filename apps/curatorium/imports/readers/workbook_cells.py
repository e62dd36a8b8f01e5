"""A workbook's cells, streamed by openpyxl, each as the spreadsheet shows it: that is what its user typed."""

import re
import shutil
import weakref
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from warnings import filterwarnings

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.readers import limits
from curatorium.imports.readers.damaged_text import mended, needs_mending

_EAST_ASIAN_DATES = {*range(27, 32), 36, *range(50, 59)}  # built-in formats that openpyxl does not know
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].')
_CONTROL = re.compile("_x00[01][0-9A-Fa-f]_")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_ORDINARY = rb"http://schemas.openxmlformats.org/\1/2006/"

filterwarnings("ignore", category=UserWarning, module="openpyxl")  # of what it would lose on saving


@dataclass
class Line:
    number: int
    cells: list[str] = field(default_factory=list)
    retyped: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _Parser(WorkSheetParser):
    """What `iter_rows` runs. That would hide merged cells, and formulas that have no saved result."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
            cell["data_type"] = "f"
        elif isinstance(text := cell["value"], str) and "_x" in text:
            # In shared texts openpyxl has undone the escape of "_x" itself, so only controls are still meant.
            is_shared = element.get("t") == "s"
            cell["value"] = (
                _CONTROL.sub(lambda code: unescape(code[0]), text) if is_shared else unescape(text)
            )
        return cell


class Workbook:
    def __init__(self, path: Path) -> None:
        _check_parts(path)
        file = _from_strict(path) or path.open("rb")  # given a path, openpyxl would judge it by its suffix
        weakref.finalize(self, file.close)
        reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        reader.read()
        if len(reader.parser.sheets) > limits.SHEETS:
            raise Refused(
                Message(
                    "the workbook has more than the limit of %(most)s sheets. Import it in parts.",
                    most=limits.SHEETS,
                )
            )
        self.book = reader.wb
        self.hidden = [sheet.name for sheet in reader.parser.sheets if sheet.state != "visible"]
        # A sheet whose part is missing stays listed, to be found damaged: openpyxl passes over it.
        charts = [chart.title for chart in self.book.chartsheets]
        self.sheets = [sheet.name for sheet in reader.parser.sheets if sheet.name not in charts]

    def lines(self, name: str, merged: list[str]) -> Iterator[Line]:
        sheet: Any = self.book[name]
        with sheet._get_source() as part:
            parser = _Parser(part, sheet._shared_strings, data_only=True)
            for number, cells in parser.parse():
                parser.row_dimensions.clear()  # it would keep every row's height
                line = Line(number)
                for cell in cells:
                    if text := self._text(ReadOnlyCell(sheet, **cell), line):
                        if (column := cell["column"]) > limits.COLUMNS:
                            raise Refused(
                                Message(
                                    "row %(number)s has more than the limit of %(most)s columns.",
                                    number=str(number),
                                    most=limits.COLUMNS,
                                )
                            )
                        line.cells += [""] * (column - len(line.cells))
                        line.cells[column - 1] = text
                if (whole := "".join(line.cells)).strip():
                    line.cells = mended(line.cells, line.notes) if needs_mending(whole) else line.cells
                    yield line
        merged += [each.coord for each in parser.merged_cells.mergeCell] if parser.merged_cells else []

    def _text(self, cell: ReadOnlyCell, line: Line) -> str:
        if cell.data_type == "f":
            line.notes.append(Message("A formula has no saved result. Open the workbook and save it again."))
        if cell.value is None:
            return ""
        text = str(cell.value)
        if cell.data_type == "n":
            code = "yyyy-mm-dd" if cell.style_array.numFmtId in _EAST_ASIAN_DATES else cell.number_format
            text, retyped = shown(text, code, self.book.epoch == CALENDAR_MAC_1904)
            line.retyped |= {cell.column - 1: retyped} if retyped else {}
            return text
        if cell.data_type in ("b", "d"):
            return text.upper().removesuffix(" 00:00:00")
        return text.replace("\r\n", "\n")


def _check_parts(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        if "xl/workbook.xml" not in sizes:
            raise Refused(
                Message("it is an office document, but not an XLSX workbook. Save it as XLSX or CSV.")
            )
    allowed = min(
        max(limits.WORKBOOK_EXPANSION * path.stat().st_size, 64 * limits.MEGABYTE), limits.WORKBOOK_BYTES
    )
    if sum(sizes.values()) > allowed:
        raise Refused(Message("the workbook unpacks to more than the limit for its size. Save it as CSV."))
    if (
        sum(size for name, size in sizes.items() if "sharedstrings" in name.lower())
        > limits.SHARED_TEXT_BYTES
    ):
        raise Refused(Message("the workbook holds more text than can be kept in memory. Save it as CSV."))


def _from_strict(path: Path) -> IO[bytes] | None:
    """A Strict Open XML workbook, copied with the ordinary namespaces, which are all that openpyxl knows."""
    with zipfile.ZipFile(path) as strict:
        with strict.open("xl/workbook.xml") as part:
            if b"purl.oclc.org/ooxml" not in part.read(4096):
                return None
        with zipfile.ZipFile(file := TemporaryFile(), "w") as copy:
            for name in strict.namelist():
                with strict.open(name) as part, copy.open(name, "w", force_zip64=True) as to:
                    to.write(_STRICT.sub(_ORDINARY, part.read(limits.MEGABYTE)))
                    shutil.copyfileobj(part, to)
    return file


@lru_cache(maxsize=256)
def _without_literals(code: str) -> str:
    return _LITERAL.sub("", code[:255]).split(";")[0].lower().replace("general", "")


def shown(stored: str, code: str, from_1904: bool) -> tuple[str, str]:
    """The text, and "date" or "decimal" where storing it as a number may have changed what was typed."""
    bare = _without_literals(code)
    try:
        number = float(stored)
        if re.search("[ymdh]", bare):
            return _date(number, bare, from_1904), "date"
        plain = f"{number:.15g}"
        if "0" not in bare or re.search("[e%/]", bare) or "e" in plain:
            if "e+" in plain:  # digits past the fifteenth are gone
                return f"{number:.5E}", ""
            return plain, "decimal" if "." in plain else ""
        return _padded(Decimal(plain), code, bare)
    except (ValueError, ArithmeticError):
        return stored, ""


def _padded(number: Decimal, code: str, bare: str) -> tuple[str, str]:
    whole, _, fraction = bare.partition(".")
    rounded = abs(number).quantize(Decimal(10) ** -fraction.count("0"), ROUND_HALF_UP)
    if rounded != abs(number):  # the format hides digits, and hidden digits tell ids apart
        return str(number), "decimal"
    digits, point, decimals = f"{rounded:f}".partition(".")
    text = f"{'-' * (number < 0)}{digits.zfill(whole.count('0'))}{point}{decimals}"
    prefix = re.match(r'"([^"]*)"', code)
    return (prefix[1] if prefix else "") + text, ""


def _date(serial: float, bare: str, from_1904: bool) -> str:
    """Only the parts that the cell shows: a date formatted as a year stays a year."""
    # Excel counts a 29 February 1900 that never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (0 < serial < 60))
    moment = start + timedelta(seconds=round(serial * 86400))
    if not re.search("[yd]", bare) and "h" in bare:
        return f"{moment:%H:%M}"
    if "y" in bare and "d" not in bare:
        return moment.isoformat()[: 7 if "m" in bare else 4]
    return moment.isoformat(" ", "minutes") if "h" in bare and serial % 1 else moment.date().isoformat()
