"""The way back to a museum's own system: its whole catalogue, or only what people have changed.

As CSV or XLSX, in which no cell is run as a formula or retyped as a number.
"""

import csv
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from django.utils import timezone
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from curatorium.catalog.claims import Change, wordings
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.queries import ClaimsByField
from curatorium.core.errors import Refused
from curatorium.datasets.selection import Progress, Selection
from curatorium.imports.readers.own_tables import (
    BETWEEN,
    CHANGE_COLUMNS,
    EXACT,
    MACHINE_MADE,
    SINGLE,
    Entry,
    exact_cell,
    shown,
)
from curatorium.imports.readers.spreadsheet_guards import guarded
from curatorium.review.field_state import FieldState, field_states
from curatorium.review.queries import standing_decisions
from curatorium.review.statements import Statement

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


def _header() -> list[str]:
    return [*SINGLE[:2], *FIELDS, *SINGLE[2:], "knowledge_labels", "image"]


def _entries(claims: Iterable[Claim]) -> list[Entry]:
    return [_filled(**vars(Statement.of(claim))) for claim in claims]


def _filled(**parts: object) -> Entry:
    return {name: part for name, part in parts.items() if part not in ("", None)}


def _texts(*texts: str) -> list[Entry]:
    return [{"wording": text} for text in texts if text]


def write_catalogue(write: SheetWriter, selection: Selection, path: Path, progress: Progress) -> int:
    rows = (_object_row(obj, claims) for obj, claims in selection.with_claims(progress))
    return write(path, [*_header(), MACHINE_MADE, EXACT], rows)


def _object_row(obj: Object, claims: ClaimsByField) -> Cells:
    """A machine's values stand apart, so that no other system takes them for the museum's."""
    columns = {
        "id": _texts(obj.external_id),
        **{name: _texts(getattr(obj, name)) for name in SINGLE[1:]},
        **{name: _entries(claim for claim in claims[name] if not claim.machine_made) for name in FIELDS},
        "knowledge_labels": _texts(*obj.knowledge_labels),
        "image": [
            _filled(wording=v.name, credit=v.credit, licence=v.licence) for v in obj.views.all() if v.name
        ],
    }
    guesses = [f"{name}: {claim.wording}" for name in FIELDS for claim in claims[name] if claim.machine_made]
    return [*(shown(columns[name]) for name in _header()), BETWEEN.join(guesses), exact_cell(columns)]


def write_changes(write: SheetWriter, selection: Selection, path: Path, progress: Progress) -> int:
    def rows() -> Iterator[Cells]:
        for batch in selection.batches(progress):
            for obj, row in _changes_in(batch):
                selection.written.add(obj.collection_id, obj.external_id)
                yield row

    return write(path, [*CHANGE_COLUMNS, EXACT], rows())


def _changes_in(objects: Sequence[Object]) -> Iterator[tuple[Object, Cells]]:
    states = field_states(
        set(standing_decisions().filter(object__in=objects).values_list("object", flat=True))
    )
    for obj in objects:
        for name in FIELDS:
            if (obj.pk, name) in states and (row := _change(obj, states[obj.pk, name])):
                yield obj, row


def _change(obj: Object, state: FieldState) -> Cells | None:
    """From what the source last said to what now stands, however many steps lay between."""
    old, new = state.in_source, state.current
    if not state.reviews or any(claim.machine_made for claim in new) or _entries(old) == _entries(new):
        return None
    if wordings(old) == wordings(new) and old[0].pk > max(claim.pk for claim in new):
        return None  # the source has adopted it, and has no place for the details
    makers = [one for one in state.reviews if Change(**one.result).alters or one.result["confirmed"]]
    maker = (makers or state.reviews)[-1]
    sources = [_source_of(claim) for claim in new] + [claim.citation for claim in new]
    return [
        obj.external_id,
        maker.field,
        shown(_entries(old)),
        shown(_entries(new)),
        str(maker.submission.user),
        timezone.localtime(maker.submission.created).isoformat(timespec="seconds"),
        BETWEEN.join(dict.fromkeys(filter(None, sources))) or f"Emptied by {maker.submission.user}",
        exact_cell({"id": _texts(obj.external_id), "new": _entries(new)}),
    ]


def _source_of(claim: Claim) -> str:
    if claim.source.kind == Source.Kind.POLICY:
        return f"Proposed by {claim.source.name}, accepted by machine, then confirmed by a person"
    return claim.source.description
