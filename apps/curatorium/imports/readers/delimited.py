"""CSV, TSV and their relatives."""

import csv
import re
from codecs import BOM_UTF8
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined, plural
from curatorium.imports.readers import limits
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.damaged_text import mended, needs_mending
from curatorium.imports.readers.headers import (
    SAMPLE_ROWS,
    column_names,
    find_header,
    header_score,
    skipped_rows_warning,
)
from curatorium.imports.readers.mapped import read_rows
from curatorium.imports.readers.sources import Reader, Source, bad_bytes_in
from curatorium.imports.readers.spreadsheet_guards import ADDED_COLUMNS, own_line
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.records import Reading, Rejected
from curatorium.terms.encodings import (
    BAD_BYTES,
    bounded_lines,
    encoding_name,
)

_SEPARATORS = {
    ",": Message("commas"),
    ";": Message("semicolons"),
    "\t": Message("tabs"),
    "|": Message("bars"),
}
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_UNCLOSED = Message("A quotation mark opens a cell and never closes it.")

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_CHARACTERS))


@dataclass
class _Parsed:
    line: int
    cells: list[str]
    text: str
    fault: str = ""
    warning: str = ""


class _Lines:
    """Feeds csv.reader, and can give back the lines that an unclosed quote swallowed."""

    def __init__(self, file: TextIO) -> None:
        self.lines = bounded_lines(file, limits.ROW_CHARACTERS)
        self.returned: deque[str] = deque()
        self.taken: list[str] = []
        self.size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self.size > limits.ROW_CHARACTERS:
            raise csv.Error
        line = self.returned.popleft() if self.returned else next(self.lines)
        self.taken.append(line)
        self.size += len(line)
        if len(line) > limits.ROW_CHARACTERS:
            self.taken[-1] = self.taken[-1][: limits.ROW_CHARACTERS] + "…\n"
            raise csv.Error
        return line

    def keep_only_first(self) -> None:
        self.returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def _parse(file: Source, separator: str, width: int = 0) -> Generator[_Parsed]:
    with file.open() as text:
        lines = _Lines(text)
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != " ")
        number = 1
        while True:
            lines.taken, lines.size = [], 0
            try:
                row = _Parsed(number, next(reader), "".join(lines.taken))
                if width and len(lines.taken) > 1:
                    _check_swallowed_rows(row, lines, separator, width)
            except StopIteration:
                return
            except csv.Error:
                row = _with_stray_quotes(number, lines, separator)
            yield row
            number += len(lines.taken)


def _check_swallowed_rows(row: _Parsed, lines: _Lines, separator: str, width: int) -> None:
    """A stray quote further down can close an unclosed one, and hide whole rows inside a cell."""
    if width < 2 or any(line.count(separator) < width - 1 for line in lines.taken if line.strip()):
        return
    if len(row.cells) != width:
        lines.keep_only_first()
        row.text, row.fault = lines.taken[0], _UNCLOSED
    elif width > 2:
        last = row.line + len(lines.taken) - 1
        row.warning = Message(
            "A quoted cell runs on to line %(last)s and seems to hold whole rows. Check its quotes.",
            last=str(last),
        )


def _with_stray_quotes(number: int, lines: _Lines, separator: str) -> _Parsed:
    """Reads what typists write, such as `"Untitled" (study)`, keeping the quotes."""
    lines.keep_only_first()
    text, gap = lines.taken[0], re.escape(separator)
    if len(text) > limits.ROW_CHARACTERS:
        return _Parsed(
            number,
            [],
            text[:1000],
            Message("It is longer than %(most)s characters.", most=limits.ROW_CHARACTERS),
        )
    pattern = rf'{gap}(?: *+"((?:[^"]|"")*+)" *(?={gap}|$)|([^{gap}]*))'
    padded = separator + text.rstrip("\r\n")
    cells = []
    for quoted, bare in re.findall(pattern, padded):
        if bare.lstrip().startswith('"') and bare.count('"') % 2:
            return _Parsed(number, [], text, _UNCLOSED)
        cells.append(bare or quoted.replace('""', '"'))
    return _Parsed(number, cells, text)


def _sample(file: Source, separator: str) -> list[_Parsed]:
    with closing(_parse(file, separator)) as rows:
        return list(islice((row for row in rows if row.fault or "".join(row.cells).strip()), SAMPLE_ROWS))


def _choose_separator(file: Source, column_map: ColumnMap) -> tuple[str, list[_Parsed]]:
    with file.open() as text:
        declared = _DECLARED_SEPARATOR.fullmatch(text.readline(100))
    if declared:
        return declared[1], [row for row in _sample(file, declared[1]) if row.line > 1]

    def merit(candidate: tuple[str, list[_Parsed]]) -> tuple[int, int]:
        rows = [row.cells for row in candidate[1]]
        if not any(rows):
            return 0, 0
        header = rows[find_header(rows, column_map)]
        agreeing = sum(len(row) == len(header) for row in rows)
        return header_score(header, column_map), agreeing * (len(header) - 1)

    return max(((separator, _sample(file, separator)) for separator in _SEPARATORS), key=merit)


def _read(file: Source, column_map: ColumnMap) -> Reading:
    separator, sample = _choose_separator(file, column_map)
    if sample and sample[0].fault and header_score(sample[0].text.split(separator), column_map) > 1:
        raise Refused(
            Message(
                "the header on line %(line)s cannot be read. %(fault)s",
                line=str(sample[0].line),
                fault=sample[0].fault,
            )
        )
    if sample and all(row.fault for row in sample):
        raise Refused(
            Message(
                "line %(line)s cannot be read. %(fault)s", line=str(sample[0].line), fault=sample[0].fault
            )
        )
    at = find_header([row.cells for row in sample], column_map)
    header = sample[at]
    named = max(number for number, cell in enumerate(header.cells, 1) if cell.strip())
    # Some programs end the header, or every row, with a separator too many.
    widths = Counter(len(row.cells) for row in sample[at + 1 :] if not "".join(row.cells[named:]).strip())
    usual = widths.most_common(1)[0][0] if widths else 0
    width = usual if usual >= named and widths[usual] * 2 > len(sample) - at else len(header.cells)
    names = column_names(header.cells)
    warnings = file.encoding_warnings()
    warnings += skipped_rows_warning([row.cells or [row.text] for row in sample[:at]])

    def rows() -> Iterator[SourceRow | Rejected]:
        for row in _parse(file, separator, width):
            cells, place = row.cells, f"line {row.line}"
            if row.line <= header.line or (not row.fault and not "".join(cells).strip(" \t\x1a\xa0")):
                continue
            if cells[1:] == header.cells[1:] and cells[0].lstrip("\ufeff") == header.cells[0]:
                continue  # exports joined end to end repeat their header
            if BAD_BYTES in row.text:
                row.fault = Message("It holds %(fault)s.", fault=bad_bytes_in(row.text, file.codec))
            if row.fault or len(cells) not in (width, len(names)) or "".join(cells[len(names) :]).strip():
                reason = row.fault or _ragged(len(cells), len(names))
                text = own_line(cells) if cells and names[0] == ADDED_COLUMNS[0] else row.text
                yield Rejected(place, reason, {"text": mended(text.rstrip("\r\n"), [])})
                continue
            notes = [row.warning] if row.warning else []
            if needs_mending(row.text):
                cells = mended(cells, notes)
            if "\r" in row.text.rstrip("\r\n"):
                cells = [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
            source = dict(zip(names, cells, strict=False))
            for name in names[named:]:
                if not source.get(name):
                    source.pop(name, None)
            yield SourceRow(place, source, notes)

    form = Message(
        "CSV (%(separator)s, %(encoding)s)",
        separator=_SEPARATORS.get(separator, separator),
        encoding=encoding_name(file.codec),
    )
    used = [
        name
        for number, name in enumerate(names)
        if number < named or any("".join(row.cells[number : number + 1]).strip() for row in sample[at + 1 :])
    ]
    reading = read_rows(form, used, rows(), column_map, warnings)
    codec = "utf-8-sig" if file.head.startswith(BOM_UTF8) else file.codec
    reading.dialect = {"delimiter": separator, "encoding": codec}
    return reading


def _ragged(found: int, expected: int) -> str:
    hint = (
        Message("A separator inside a cell needs quotes around the cell.")
        if found > expected
        else Message("Some are missing.")
    )
    return joined(
        [
            plural(
                "It has %(count)s cell where the header has %(expected)s.",
                "It has %(count)s cells where the header has %(expected)s.",
                found,
                expected=expected,
            ),
            hint,
        ]
    )


READER = Reader((".csv", ".tsv", ".tab"), lambda source: True, _read)
