"""Reading the tables of periods and places: those that ship, and those that an admin adds."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from curatorium.terms.encodings import BAD_BYTES, open_text, unicode_encoding
from curatorium.terms.marking import gettext_noop

_added: list[Path] = []


class TermsFileError(ValueError):
    """A table of terms cannot be used. The message names the file and the line."""


class UnreadableTable(TermsFileError):
    """It keeps its parts, from which a page can word it in the reader's language."""

    def __init__(self, path: Path, line: int | None, problem: str, **parameters: object) -> None:
        super().__init__(f"{path}{f', line {line}' if line else ''}: {problem % parameters}")
        self.path, self.line, self.problem, self.parameters = path, line, problem, parameters


@dataclass(frozen=True)
class TableLine:
    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def several(self, column: str) -> list[str]:
        return [part.strip() for part in self[column].split("|") if part.strip()]

    def error(self, problem: str) -> TermsFileError:
        return TermsFileError(f"{self.path}, line {self.line}: {problem}")


def set_added_files(paths: list[Path]) -> list[Path]:
    """Put these files in use, and return those that were."""
    before, _added[:] = list(_added), paths
    return before


def read_table(name: str, shipped: Path, required: list[str], optional: list[str]) -> Iterator[TableLine]:
    """The rows of every NAME*.csv, the admin's last."""
    added = [path for path in _added if path.name.lower().startswith(name)]
    for path in [*sorted(shipped.glob(f"{name}*.csv")), *added]:
        yield from _read_file(path, required, optional)


def _read_file(path: Path, required: list[str], optional: list[str]) -> Iterator[TableLine]:
    text = _decode(path)
    first_line = text.lstrip().partition("\n")[0]
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=max(",;\t", key=first_line.count), strict=True
    )
    header: list[str] = []
    line = 1
    try:
        for cells in reader:
            values = [cell.strip() for cell in cells]
            row = TableLine(path, line, dict(zip(header, values, strict=False)))
            line = reader.line_num + 1
            if not any(values):
                continue
            if not header:
                header = [value.lower().replace(" ", "_") for value in values]
                _check_header(row, header, required, optional)
            elif any(values[len(header) :]):
                raise UnreadableTable(
                    path,
                    row.line,
                    gettext_noop("there are more cells than columns. Put quotes around a name with a comma."),
                )
            elif empty := [column for column in required if not row[column]]:
                raise UnreadableTable(path, row.line, gettext_noop("“%(column)s” is empty."), column=empty[0])
            else:
                yield row
    except csv.Error as error:
        raise UnreadableTable(
            path, line, gettext_noop("this is not valid CSV (%(cause)s)."), cause=error
        ) from error


def _check_header(row: TableLine, header: list[str], required: list[str], optional: list[str]) -> None:
    known = [*required, *optional]
    if missing := [column for column in required if column not in header]:
        raise UnreadableTable(
            row.path,
            row.line,
            gettext_noop("the column “%(column)s” is missing. The columns are %(names)s."),
            column=missing[0],
            names=", ".join(known),
        )
    if strange := [
        column for column in header if column and (column not in known or header.count(column) > 1)
    ]:
        raise UnreadableTable(
            row.path,
            row.line,
            gettext_noop("the column “%(column)s” is unknown or repeated. The columns are %(names)s."),
            column=strange[0],
            names=", ".join(known),
        )


def _decode(path: Path) -> str:
    """No code page is guessed: nobody would be shown the guess, and garbled names would never match."""
    try:
        with open_text(path, unicode_encoding(path)) as file:
            text = file.read()
    except OSError as error:
        raise UnreadableTable(
            path, None, gettext_noop("cannot be read (%(cause)s)."), cause=error.strerror
        ) from error
    if BAD_BYTES in text:
        line = text.count("\n", 0, text.index(BAD_BYTES)) + 1
        raise UnreadableTable(path, line, gettext_noop("this is not UTF-8. Save the file as “CSV UTF-8”."))
    return text
