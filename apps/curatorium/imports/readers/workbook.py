"""XLSX workbooks, streamed, with each cell as the spreadsheet shows it."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from curatorium.core.errors import Refused
from curatorium.imports.readers import limits
from curatorium.imports.readers.cells import Row
from curatorium.imports.readers.decoding import mended, needs_mending
from curatorium.imports.readers.headers import (
    SAMPLE_ROWS,
    column_names,
    find_header,
    header_score,
    skipped_rows_warning,
)
from curatorium.imports.readers.mapped import read_rows
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.readers.workbook_cells import format_code, shown
from curatorium.imports.readers.xml_stream import XmlStream
from curatorium.imports.records import Reading

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, ValueError, RuntimeError, OSError)
_DAMAGED = "the workbook is damaged or cut short. Open it in a spreadsheet and save it again."
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_SHEETS = 200


@dataclass
class _Line:
    number: int
    cells: list[str] = field(default_factory=list)
    retyped: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _Workbook:
    def __init__(self, path: Path) -> None:
        self.path = path
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
        if "xl/workbook.xml" not in sizes:
            raise Refused("it is an office document, but not an XLSX workbook. Save it as XLSX or CSV.")
        allowed = max(limits.WORKBOOK_EXPANSION * path.stat().st_size, 64 * limits.MEGABYTE)
        if sum(size for name, size in sizes.items() if name.endswith("xml")) > min(
            allowed, limits.WORKBOOK_BYTES
        ):
            raise Refused("the workbook unpacks to more than the limit for its size. Save it as CSV.")
        links = list(self._elements("xl/_rels/workbook.xml.rels", "Relationship"))
        parts = {link.get("Id"): _part_name(link.get("Target", "")) for link in links}
        by_type = {link.get("Type", "").rpartition("/")[2]: parts[link.get("Id")] for link in links}
        if sizes.get(by_type.get("sharedStrings", ""), 0) > limits.SHARED_TEXT_BYTES:
            raise Refused("the workbook holds more text than can be kept in memory. Save it as CSV.")
        book = list(self._elements("xl/workbook.xml", "sheet", "workbookPr"))
        self.from_1904 = any(each.get("date1904") in ("1", "true") for each in book)
        listed = {each.get("name", ""): each for each in book if each.tag == "sheet"}
        if len(listed) > _SHEETS:
            raise Refused(f"the workbook has more than the limit of {_SHEETS} sheets. Import it in parts.")
        self.hidden = [name for name, each in listed.items() if each.get("state", "visible") != "visible"]
        self.sheets = {
            name: parts.get(each.get("id")) if name in self.hidden else parts[each.get("id")]
            for name, each in listed.items()
        }
        self.texts = [_text(each) for each in self._elements(by_type.get("sharedStrings"), "si")]
        styles = {each.tag: each for each in self._elements(by_type.get("styles"), "numFmts", "cellXfs")}
        custom = {
            int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.get("numFmts", ())
        }
        self.formats = {
            str(at): format_code(int(each.get("numFmtId", 0)), custom)
            for at, each in enumerate(styles.get("cellXfs", ()))
        }

    def _elements(self, part: str | None, *tags: str) -> Iterator[Element]:
        if part:
            with zipfile.ZipFile(self.path) as archive, archive.open(part) as file:
                yield from (
                    found.element for found in XmlStream(tags).read(iter(lambda: file.read(65536), b""))
                )

    def lines(self, sheet: str, merged: list[str]) -> Iterator[_Line]:
        number = 0
        for element in self._elements(self.sheets[sheet], "row", "mergeCell"):
            if element.tag == "mergeCell":
                merged.append(element.get("ref", ""))
                continue
            line = _Line(number := int(element.get("r") or number + 1))
            at = -1
            for cell in element:
                at = _column_index(name.rstrip("0123456789")) if (name := cell.get("r")) else at + 1
                if len(cell) and (text := self._cell(cell, at, line)):
                    if at >= limits.COLUMNS:
                        raise Refused(f"row {number} has more than the limit of {limits.COLUMNS:,} columns.")
                    line.cells += [""] * (at + 1 - len(line.cells))
                    line.cells[at] = text
            if (whole := "".join(line.cells)).strip():
                line.cells = mended(line.cells, line.notes) if needs_mending(whole) else line.cells
                yield line

    def is_empty(self, sheet: str) -> bool:
        with suppress(Refused, *_DAMAGE):  # a sheet that is not read cannot spoil the others
            return not any(self.lines(sheet, []))
        return False

    def _cell(self, cell: Element, at: int, line: _Line) -> str:
        kind, stored = cell.get("t", "n"), cell.findtext("v")
        if kind == "inlineStr":
            return "".join(map(_text, cell.findall("is")))
        if not stored:
            if kind == "n" and cell.find("f") is not None:
                line.notes.append("A formula has no saved result. Open the workbook and save it again.")
            return ""
        if kind == "s":
            return self.texts[int(stored)]
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        if kind != "n":
            return stored.removesuffix("T00:00:00") if kind == "d" else stored
        text, retyped = shown(stored, self.formats.get(cell.get("s", "0"), "General"), self.from_1904)
        if retyped:
            line.retyped[at] = retyped
        return text


def _part_name(target: str) -> str:
    return posixpath.normpath(posixpath.join("xl", target)).lstrip("/")


@lru_cache(maxsize=4096)
def _column_index(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters[:4]))) - 1


def _text(element: Element) -> str:
    """A text's runs, without the phonetic guides that Japanese input adds."""
    text = "".join(
        (run.text if run.tag == "t" else run.findtext("t")) or "" for run in element if run.tag != "rPh"
    )
    if "_x" in text:
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.replace("\r\n", "\n")


def read_workbook(path: Path, column_map: ColumnMap) -> Reading:
    try:
        book = _Workbook(path)
        visible = [sheet for sheet in book.sheets if sheet not in book.hidden]
        samples = {sheet: list(islice(book.lines(sheet, []), SAMPLE_ROWS)) for sheet in visible}
        hidden = ", ".join(f"“{sheet}”" for sheet in book.hidden if not book.is_empty(sheet))
    except _DAMAGE as error:
        raise Refused(_DAMAGED) from error
    unread = [f"Not read, as they are hidden: {hidden}. To import a sheet, unhide it."] if hidden else []
    headers: dict[str, _Line] = {}
    for sheet, sample in samples.items():
        with suppress(Refused):  # an empty sheet
            headers[sheet] = sample[find_header([line.cells for line in sample], column_map)]
    if not headers:
        raise Refused(f"its visible sheets are empty. {unread[0]}" if unread else "it is empty.")
    best = max(headers, key=lambda sheet: header_score(headers[sheet].cells, column_map))
    names = column_names(headers[best].cells)
    chosen = [sheet for sheet in headers if sorted(column_names(headers[sheet].cells)) == sorted(names)]
    warnings = unread + skipped_rows_warning(
        [line.cells for line in samples[best] if line.number < headers[best].number]
    )
    if others := [f"“{sheet}”" for sheet in headers if sheet not in chosen]:
        warnings.append(f"Read the sheet “{best}”. Not read, as their columns differ: {', '.join(others)}.")

    def rows() -> Iterator[Row]:
        try:
            for sheet in chosen:
                yield from _rows(book, sheet, headers[sheet], len(chosen) > 1, warnings)
        except _DAMAGE as error:
            raise Refused(_DAMAGED) from error

    return read_rows(f"XLSX ({', '.join(chosen)})", names, rows(), column_map, warnings)


def _rows(book: _Workbook, sheet: str, header: _Line, say_sheet: bool, warnings: list[str]) -> Iterator[Row]:
    merged: list[str] = []
    names = column_names(header.cells)
    for line in book.lines(sheet, merged):
        if line.number <= header.number or line.cells == header.cells:
            continue
        extra = len(line.cells) - len(names)
        own = column_names(header.cells + [""] * extra) if extra > 0 else names
        source = dict(zip(own, line.cells + [""] * -extra, strict=True))
        retyped = {own[at]: kind for at, kind in line.retyped.items()}
        yield Row(f"{sheet}, " * say_sheet + f"row {line.number}", source, line.notes, retyped=retyped)
    spans = [(ref, [int(number) for number in re.findall(r"\d{1,9}", ref)]) for ref in merged]
    if tall := [ref for ref, rows in spans if rows and header.number < rows[0] < rows[-1]]:
        warnings.append(f"Merged cells, such as {tall[0]}, gave their value to their first row only.")
