"""Opening what a user brought: a file, a folder or an archive, and the images beside it."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused
from curatorium.core.storage import fetched_folder, scratch_folder, stored_path
from curatorium.core.translation import Message
from curatorium.imports import archives, readers
from curatorium.imports.image_finder import IMAGE_SUFFIXES, ImageFinder, files_under, is_images_alone
from curatorium.imports.models import Import, Problem
from curatorium.imports.records import Reading, Record, Rejected, place_in_words
from curatorium.terms.text import storable

IDS_IN_MEMORY = 2**17  # about 20 MB
RECORD_SUFFIXES = frozenset(
    {
        ".csv",
        ".tsv",
        ".tab",
        ".txt",
        ".xlsx",
        ".xlsm",
        ".json",
        ".jsonl",
        ".ndjson",
        ".jsonld",
        ".xml",
        ".rdf",
    }
)
_UPLOADED = re.compile(r"/(uploads/[0-9a-f]{32}(?:/.*)?)$", re.DOTALL)


@dataclass(frozen=True)
class Material:
    path: Path
    images: Path | None = None
    column_map: dict[str, list[str]] = field(default_factory=dict)
    limit: int | None = None
    encoding: str = ""  # detected, if empty

    @classmethod
    def stored(cls, record: Import) -> "Material":
        images = Path(record.images_path) if record.images_path else None
        encoding = record.job.params.get("encoding", "")
        return cls(Path(record.path), images, record.column_map, record.limit, encoding)

    def as_columns(self) -> dict[str, Any]:
        """Those of its import."""
        paths = {"path": path_text(self.path), "images_path": path_text(self.images) if self.images else ""}
        return {**paths, "column_map": self.column_map, "limit": self.limit}

    def read(self) -> Reading:
        reading = readers.read(self.path, self.column_map, self.encoding)
        reading.records = islice(_without_repeated_ids(reading.records), self.limit)
        return reading

    def count(self) -> int:
        """Read to the end, so that a file which breaks off is refused before anything is written."""
        reading = readers.read(self.path, self.column_map, self.encoding)
        return sum(1 for _ in islice(reading.rows or reading.records, self.limit))

    def fingerprint(self, suffixes: Container[str] = RECORD_SUFFIXES) -> str:
        """Of a folder, all the names, and the content of the files with these suffixes."""
        if not self.path.is_dir():
            return sha256_of(self.path)
        digest = hashlib.sha256()
        for path in files_under(self.path):
            digest.update(os.fsencode(path.relative_to(self.path)) + b"\0")
            if path.suffix.lower() in suffixes:
                with suppress(OSError):  # the reader rejects that one file
                    digest.update(sha256_of(path).encode())
        return digest.hexdigest()

    def image_finder(
        self, collection: Collection | None = None, records: Iterable[Record | Rejected] | None = None
    ) -> ImageFinder:
        """Files are shared out among the collection's objects and `records`, by default all of them."""

        def everyone() -> Iterator[Record]:
            rows = (
                readers.read(self.path, self.column_map, self.encoding).records
                if records is None
                else records
            )
            yield from (row for row in rows if isinstance(row, Record) and not is_images_alone(row))
            if collection:
                for name, number in collection.holdings.values_list(
                    "external_id", "accession_number"
                ).iterator():
                    yield Record("", name, accession_number=number)

        return ImageFinder(self.images or (self.path if self.path.is_dir() else self.path.parent), everyone)

    def unmatched(self, finder: ImageFinder) -> list[Problem]:
        """The images that went to nobody. A lone table may lie among much else, as in Downloads."""
        is_lone = not (self.images or self.path.is_dir())
        if self.limit or (is_lone and self.path.suffix.lower() in IMAGE_SUFFIXES):
            return []
        files = finder.unmatched(depth=2 if is_lone else None)
        return [Problem(kind=Problem.Kind.UNMATCHED, place=name, text=why) for name, why in files]


def path_text(path: Path) -> str:
    """As it is stored."""
    if storable(text := os.path.abspath(path)) != text:  # noqa: PTH100 (a link keeps its own folder)
        raise Refused(Message("The path %(text)s is not valid UTF-8. Rename it first.", text=storable(text)))
    return text


def name_of_upload(path: Path) -> str:
    """Empty for a path that is no part of an upload."""
    found = _UPLOADED.search(str(path))
    return found[1] if found else ""


def on_this_host(path: Path) -> Path:
    """An upload's key is random, so a folder of that name here holds the same files."""
    if (name := name_of_upload(path)) and fetched_folder(stored_path(*name.split("/")[:2])).exists():
        return stored_path(name)
    return path


@contextmanager
def unpacked(material: Material) -> Iterator[Material]:
    """The same material, with each archive replaced by a temporary folder."""
    with scratch_folder() as folder:
        path = _unpack(on_this_host(material.path), folder / "records")
        images = material.images and _unpack(on_this_host(material.images), folder / "images")
        if images and not images.is_dir():
            raise Refused(
                Message("%(name)s is neither a folder of images nor an archive of them.", name=images.name)
            )
        yield replace(material, path=path, images=images)


def _unpack(path: Path, under: Path) -> Path:
    try:
        if not path.exists():
            raise Refused(Message("There is no file or folder at %(path)s.", path=path))
        if not archives.is_archive(path):
            return path
    except OSError as error:
        raise Refused(Message("%(place)s: %(reason)s.", place=path, reason=error.strerror)) from error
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
                    record.place,
                    Message(
                        "The id “%(id)s” was used at %(place)s.",
                        id=record.external_id,
                        place=place_in_words(first),
                    ),
                    record.raw,
                )
