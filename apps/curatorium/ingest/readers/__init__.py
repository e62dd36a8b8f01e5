"""Opens whatever a museum exported, and yields the same records from all of it."""

from pathlib import Path

from curatorium.core.errors import Refused
from curatorium.ingest.readers.delimited import read_delimited
from curatorium.ingest.readers.targets import TARGETS, ColumnMap, NeedsMapping
from curatorium.ingest.records import Reading

__all__ = ["TARGETS", "NeedsMapping", "read"]


def read(path: Path, column_map: ColumnMap | None = None) -> Reading:
    """Open a file. `column_map` replaces the guess for the targets it names."""
    try:
        reading = read_delimited(path, column_map or {})
    except OSError as error:
        raise Refused(f"{path.name}: {error.strerror}.") from error
    reading.folder = path.parent
    return reading
