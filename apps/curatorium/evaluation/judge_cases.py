"""Reading a table of references and proposals, for the judge alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curatorium.catalog.fields import FIELDS, PERIOD, proposed_fields
from curatorium.core.errors import Refused
from curatorium.imports.readers import read
from curatorium.imports.records import Record, Rejected
from curatorium.judging.cases import Case, Reference
from curatorium.terms.text import fold

# The catalogue's readers find the encoding, the separator and the header. Only their raw rows are used.
_COLUMNS = {"id": ["field"], "credit_line": ["reference"], "rights": ["proposal"]}


@dataclass(frozen=True)
class Entry:
    place: str
    case: Case | None = None
    fault: str = ""


def read_cases(path: Path) -> tuple[list[Entry], list[str]]:
    """An entry for each row, in order, and warnings about the file."""
    if path.is_dir():
        raise Refused(f"{path} is a folder. Give a table with the columns field, reference and proposal.")
    reading = read(path, _COLUMNS)
    if not reading.columns:
        raise Refused(f"{path.name} is not a table with the columns field, reference and proposal.")
    return list(_entries(reading.records)), reading.warnings


def _entries(rows: Iterator[Record | Rejected]) -> Iterator[Entry]:
    names = {fold(name): field for field in proposed_fields() for name in (field, FIELDS[field].label)}
    names |= {"vqa": "vqa", "date_text": PERIOD.name}
    for row in rows:
        cells = _cells(row.raw)
        name = cells.get("field")
        if name is None:
            yield Entry(row.place, fault=row.reason if isinstance(row, Rejected) else "It has no field.")
        elif fold(name) not in names:
            fault = f"There is no field “{name[:60]}”." if name else "It names no field."
            yield Entry(row.place, fault=f"{fault} The fields are {', '.join(proposed_fields())} and vqa.")
        else:
            references = (Reference(cells["reference"]),) if cells.get("reference") else ()
            asked = cells.get("question", ""), cells.get("language", "")
            yield Entry(row.place, Case(names[fold(name)], cells.get("proposal", ""), references, *asked))


def _cells(raw: Mapping[str, Any]) -> dict[str, str]:
    return {fold(name): "" if value is None else str(value).strip() for name, value in raw.items()}
