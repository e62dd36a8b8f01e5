"""Finds the header among a table's first rows, and names its columns."""

from collections import Counter
from collections.abc import Sequence

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, plural
from curatorium.imports.readers import limits
from curatorium.imports.readers.column_names import column_key, target_named
from curatorium.imports.readers.damaged_text import mended
from curatorium.imports.readers.targets import ColumnMap

SAMPLE_ROWS = 60
_CELLS_SCORED = 300


def header_score(cells: Sequence[str], column_map: ColumnMap) -> int:
    """How many different things a row names that a header would name."""
    names = [cell for cell in cells[:_CELLS_SCORED] if 0 < len(cell) < 100]
    asked = {column_key(column) for columns in column_map.values() for column in columns}
    return len({target_named(name) for name in names} - {""}) + len(asked & set(map(column_key, names)))


def find_header(rows: Sequence[Sequence[str]], column_map: ColumnMap) -> int:
    """The index of the header. Titles, notes and empty rows may stand above it."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(filled):
        raise Refused(Message("it is empty."))
    scores = [header_score(row, column_map) for row in rows]
    if max(scores) >= 2:
        return scores.index(max(scores))
    # One known name may be chance: a title row that says "Date", or an object called "Photo".
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    wide = [at for at, count in enumerate(filled) if count >= usual]
    if named := [at for at, score in enumerate(scores) if score and at <= wide[0] and filled[at] * 2 > usual]:
        return named[-1]
    lone_id = (at for at in wide if scores[at] and "id" in map(target_named, rows[at]))
    return next(lone_id, wide[0])


def column_names(header: Sequence[str]) -> list[str]:
    """A different name for every column, so that no cell is lost from the source record."""
    if len(header) > limits.COLUMNS:
        raise Refused(
            plural(
                "it has %(count)s column, and the limit is %(most)s.",
                "it has %(count)s columns, and the limit is %(most)s.",
                len(header),
                most=limits.COLUMNS,
            )
        )
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = base = " ".join(mended(cell, []).replace("\ufeff", "").split()) or f"Column {number}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def skipped_rows_warning(rows: Sequence[Sequence[str]]) -> list[str]:
    texts = [text for row in rows if (text := " ".join(" ".join(row).split()))]
    if not texts:
        return []
    return [
        Message(
            "Skipped %(count)s row(s) above the header, starting with “%(text)s”.",
            count=len(texts),
            text=mended(texts[0][:80], []),
        )
    ]
