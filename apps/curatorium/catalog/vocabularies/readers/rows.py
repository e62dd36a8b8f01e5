"""The rows of a CSV file or an XLSX workbook, from the header on."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, tee
from pathlib import Path

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.encodings import BAD_BYTES, detect_encoding, encoding_name, open_text

Row = tuple[int, list[str]]  # its line, and its cells
Merit = Callable[[Sequence[str]], int]  # how much a row looks like the header
_SAMPLE_ROWS = 40
_COLUMNS = 500
_WORKBOOK_EXPANSION, _SMALL_WORKBOOK = 200, 64 * 1024**2
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)


def read_rows(path: Path, merit: Merit) -> tuple[str, list[Row]]:
    """The form, and the rows. The separator, the sheet and the header are those with the most merit."""
    form, rows = ("XLSX", _of_workbook(path, merit)) if zipfile.is_zipfile(path) else _of_text(path, merit)
    if not rows:
        raise Refused(Message("The file is empty."))
    return form, rows[_header(rows, merit) :]


def _header(rows: Sequence[Row], merit: Merit) -> int:
    """Titles and notes may stand above it. Further down, one known word is likelier a term than a header."""
    sample = [cells for _, cells in rows[:_SAMPLE_ROWS]]
    scores, filled = [merit(cells) for cells in sample], [sum(map(bool, cells)) for cells in sample]
    if max(scores) > 1:
        return scores.index(max(scores))
    return next((at for at in range(len(sample))[:5] if scores[at] and filled[at] * 2 > max(filled)), 0)


def _fitness(sample: Sequence[Row], merit: Merit) -> tuple[int, bool]:
    """Without a known header, a table is as wide all the way down."""
    widths = {len(cells) for _, cells in sample}
    return max((merit(cells) for _, cells in sample), default=-1), len(widths) == 1 and widths != {1}


def _of_text(path: Path, merit: Merit) -> tuple[str, list[Row]]:
    if not (codec := detect_encoding(path)):
        raise Refused(Message("The file is neither SKOS, CSV nor XLSX."))
    with open_text(path, codec) as file:
        declared = _DECLARED_SEPARATOR.fullmatch(file.readline(100))

    def parsed(separator: str) -> Iterator[Row]:
        with open_text(path, codec) as file:
            read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
            lines, again = tee(file)
            reader, line = read(lines), 1
            try:
                for cells in reader:
                    if BAD_BYTES in (text := "".join(cells)) or "\0" in text:
                        raise Refused(
                            Message(
                                "Line %(line)s is not %(encoding)s text. Save the file as CSV in UTF-8.",
                                line=str(line),
                                encoding=encoding_name(codec),
                            )
                        )
                    if (own := list(islice(again, reader.line_num + 1 - line)))[1:]:
                        list(read(own, strict=True))  # a stray quotation mark may have swallowed rows
                    if text.strip(" \t\x1a\xa0") and not (declared and line == 1):
                        yield line, [cell.strip() for cell in cells]
                    line = reader.line_num + 1
            except csv.Error as error:
                unclosed = Message("On line %(line)s, a quotation mark is never closed.", line=str(line))
                raise Refused(unclosed) from error

    def fitness(separator: str) -> tuple[int, bool]:
        sample: list[Row] = []
        with suppress(Refused):  # which comes again if this separator is the right one
            for row in islice(parsed(separator), _SAMPLE_ROWS):
                sample.append(row)
        return _fitness(sample, merit)

    # A tab comes first, so that in a plain list "Córdoba, Spain" stays one term.
    separator = declared[1] if declared else max("\t,;|", key=fitness)
    return f"CSV ({encoding_name(codec)})", list(parsed(separator))


def _of_workbook(path: Path, merit: Merit) -> list[Row]:
    from openpyxl import load_workbook  # slow to import

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(_WORKBOOK_EXPANSION * path.stat().st_size, _SMALL_WORKBOOK):
            raise Refused(
                Message("The workbook unpacks to more than the limit for its size. Save it as CSV.")
            )
        with path.open("rb") as file:  # given a path, openpyxl would judge it by its suffix
            sheets = load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets

            def parsed(at: int) -> Iterator[Row]:
                sheets[at].reset_dimensions()  # which some programs get wrong
                for line, values in enumerate(sheets[at].iter_rows(values_only=True), 1):
                    if any(cells := ["" if one is None else str(one).strip() for one in values[:_COLUMNS]]):
                        yield line, cells

            visible = [at for at, sheet in enumerate(sheets) if sheet.sheet_state == "visible"]
            best = max(visible, key=lambda at: _fitness(list(islice(parsed(at), _SAMPLE_ROWS)), merit)[0])
            return list(parsed(best))
    except (Refused, MemoryError):
        raise
    except Exception as error:  # openpyxl has none of its own for a damaged part
        raise Refused(
            Message("The workbook is damaged, or is not XLSX. Save it again as XLSX or CSV.")
        ) from error
