"""Opening what a user brought: a file, a folder or an archive, and the images beside it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from curatorium.core.errors import Refused
from curatorium.core.storage import stored_path
from curatorium.ingest import archives, readers
from curatorium.ingest.image_finder import ImageFinder
from curatorium.ingest.records import Reading, Record, Rejected

LONGEST_ID = 500


@dataclass(frozen=True)
class Material:
    path: Path
    images: Path | None = None
    column_map: dict[str, list[str]] = field(default_factory=dict)
    limit: int | None = None

    def read(self) -> Reading:
        reading = readers.read(self.path, self.column_map)
        reading.records = islice(_with_sound_ids(reading.records), self.limit)
        return reading

    def count(self) -> int:
        """Read to the end, so that a file which breaks off is refused before anything is written."""
        return sum(1 for _ in self.read().records)

    def image_finder(self, reading: Reading) -> ImageFinder:
        return ImageFinder(self.images or reading.folder or self.path.parent)


@contextmanager
def unpacked(material: Material) -> Iterator[Material]:
    """The same material, with each archive replaced by a temporary folder."""
    scratch = stored_path("scratch")
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = _unpack(material.path, Path(folder, "records"))
        images = material.images and _unpack(material.images, Path(folder, "images"))
        if images and not images.is_dir():
            raise Refused(f"{images.name} is neither a folder of images nor an archive of them.")
        yield Material(path, images, material.column_map, material.limit)


def _unpack(path: Path, into: Path) -> Path:
    if not path.exists():
        raise Refused(f"There is no file or folder at {path}.")
    if path.is_dir() or not archives.is_archive(path):
        return path
    archives.unpack(path, into)
    return into


def _with_sound_ids(records: Iterator[Record | Rejected]) -> Iterator[Record | Rejected]:
    places: dict[str, str] = {}
    for record in records:
        if isinstance(record, Rejected):
            yield record
        elif len(record.external_id) > LONGEST_ID:
            yield Rejected(record.place, f"The id is longer than {LONGEST_ID} characters.", record.raw)
        elif first := places.get(record.external_id):
            yield Rejected(record.place, f"The id “{record.external_id}” was used at {first}.", record.raw)
        else:
            places[record.external_id] = record.place
            yield record
