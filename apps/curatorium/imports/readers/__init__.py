"""Opens whatever a museum exported, and yields the same records from all of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.image_finder import IMAGE_SUFFIXES
from curatorium.imports.readers.folders import image_records, read_folder
from curatorium.imports.readers.formats import read_file
from curatorium.imports.readers.iiif import without_stubs_of_others
from curatorium.imports.readers.sources import Source
from curatorium.imports.readers.targets import ColumnMap, NeedsMapping, all_targets
from curatorium.imports.records import Reading
from curatorium.terms.encodings import ENCODINGS
from curatorium.terms.text import storable

__all__ = ["ENCODINGS", "NeedsMapping", "all_targets", "read"]

Item = TypeVar("Item")


def read(path: Path, column_map: ColumnMap | None = None, encoding: str = "") -> Reading:
    """Open a file or a folder. `column_map` replaces the guess for the targets it names.

    `encoding`, the name of a codec, replaces the detection of a text file's.

    Raises Refused, and so may the records, where a long file turns out to break off.
    """
    with _naming(path):
        if path.is_dir():
            reading = read_folder(path, column_map or {}, encoding)
        elif path.exists() and not path.is_file():
            raise Refused(Message("it is neither a file nor a folder. Save it to a file first."))
        elif path.suffix.lower() in IMAGE_SUFFIXES and path.exists():
            reading = Reading(Message("An image without a table"), image_records(path.parent, [path]))
        else:
            reading = read_file(Source(path, encoding), column_map or {})
    if "IIIF" in reading.format:
        reading.records = without_stubs_of_others(reading.records, reading.warnings)
    reading.records = _named_records(path, reading.records)
    reading.rows = reading.rows and _named_records(path, reading.rows)
    return reading


def _named_records(path: Path, records: Iterator[Item]) -> Iterator[Item]:
    with _naming(path):
        yield from records


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    name = storable(path.name or str(path))
    try:
        yield
    except OSError as error:
        raise Refused(Message("%(place)s: %(reason)s.", place=name, reason=error.strerror)) from error
    except Refused as error:
        error.args = (Message("%(place)s: %(reason)s", place=name, reason=storable(str(error))),)
        raise
