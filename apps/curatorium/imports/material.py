"""Opening what a user brought: a file, a folder or an archive, and the images beside it."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from curatorium.catalog.images import sha256_of
from curatorium.core.errors import Refused
from curatorium.core.scratch import scratch_folder
from curatorium.imports import archives, readers
from curatorium.imports.image_finder import ImageFinder, files_under
from curatorium.imports.records import Reading, Record, Rejected
from curatorium.imports.uploaded import on_this_host

IDS_IN_MEMORY = 2**17  # about 20 MB
RECORD_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".jsonld", ".xml"}
)


@dataclass(frozen=True)
class Survey:
    """What reading the material to its end has shown."""

    total: int
    fingerprint: str


@dataclass(frozen=True)
class Material:
    path: Path
    images: Path | None = None
    column_map: dict[str, list[str]] = field(default_factory=dict)
    limit: int | None = None

    def read(self) -> Reading:
        reading = readers.read(self.path, self.column_map)
        reading.records = islice(_without_repeated_ids(reading.records), self.limit)
        return reading

    def count(self) -> int:
        """Read to the end, so that a file which breaks off is refused before anything is written."""
        reading = readers.read(self.path, self.column_map)
        return sum(1 for _ in islice(reading.rows or reading.records, self.limit))

    def survey(self) -> Survey:
        return Survey(self.count(), self.fingerprint())

    def fingerprint(self) -> str:
        """Changes whenever the records, or their order, may have."""
        if not self.path.is_dir():
            return sha256_of(self.path)
        digest = hashlib.sha256()
        for path in files_under(self.path):
            digest.update(os.fsencode(path.relative_to(self.path)) + b"\0")
            if path.suffix.lower() in RECORD_SUFFIXES:
                with suppress(OSError):  # the reader rejects that one file
                    digest.update(sha256_of(path).encode())
        return digest.hexdigest()

    def image_finder(self, reading: Reading) -> ImageFinder:
        return ImageFinder(self.images or reading.folder or self.path.parent)


@contextmanager
def unpacked(material: Material) -> Iterator[Material]:
    """The same material, with each archive replaced by a temporary folder."""
    with scratch_folder() as folder:
        path = _unpack(on_this_host(material.path), folder / "records")
        images = material.images and _unpack(on_this_host(material.images), folder / "images")
        if images and not images.is_dir():
            raise Refused(f"{images.name} is neither a folder of images nor an archive of them.")
        yield replace(material, path=path, images=images)


def _unpack(path: Path, under: Path) -> Path:
    try:
        if not path.exists():
            raise Refused(f"There is no file or folder at {path}.")
        if not archives.is_archive(path):
            return path
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}.") from error
    archives.unpack(path, under / path.name)  # messages then name the archive
    return under / path.name


def _without_repeated_ids(records: Iterator[Record | Rejected]) -> Iterator[Record | Rejected]:
    held: dict[str, str] = {}
    # A nameless database spills to disk, so millions of ids take no more memory than the first of them.
    with closing(sqlite3.connect("")) as spilt:
        spilt.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, place TEXT) WITHOUT ROWID")

        def earlier_place(name: str, place: str) -> str | None:
            if name in held:
                return held[name]
            if len(held) < IDS_IN_MEMORY:
                held[name] = place
            elif not spilt.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (name, place)).rowcount:
                return spilt.execute("SELECT place FROM seen WHERE id = ?", (name,)).fetchone()[0]
            return None

        for record in records:
            if (
                isinstance(record, Rejected)
                or (first := earlier_place(record.external_id, record.place)) is None
            ):
                yield record
            else:
                yield Rejected(
                    record.place, f"The id “{record.external_id}” was used at {first}.", record.raw
                )
