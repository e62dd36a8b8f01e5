"""Telling a vocabulary's format by its content."""

import gzip
import zipfile
import zlib
from pathlib import Path
from typing import IO

from curatorium.catalog.vocabularies.readers.rdf import syntax_of
from curatorium.catalog.vocabularies.readers.reading import Reading
from curatorium.catalog.vocabularies.readers.table import read_table
from curatorium.core.batches import collecting_rarely
from curatorium.core.errors import Refused
from curatorium.core.translation import Message

FILE_BYTES = 1024**3
_EXPANSION, _SMALL_FILE = 200, 64 * 1024**2


def too_large() -> Refused:
    return Refused(Message("A vocabulary's file may hold 1 GB at most."))


def read_vocabulary(path: Path, scratch: Path, base: str, language: str = "") -> Reading:
    """`base` begins the URI of a concept that has none of its own. An archive is unpacked in `scratch`."""
    if path.stat().st_size > FILE_BYTES:
        raise too_large()
    path = _unpacked(path, scratch / "unpacked")
    with path.open("rb") as file:
        head = file.read(1024).lstrip().lower()
    if head.startswith((b"<!doctype html", b"<html")):
        raise Refused(Message("This is a web page. Give the vocabulary's own file, as SKOS, CSV or XLSX."))
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refused(Message("The workbook is an old or a protected one. Save it as XLSX or CSV."))
    with collecting_rarely():
        if zipfile.is_zipfile(path) or not syntax_of(path):
            return read_table(path, base)
        from curatorium.catalog.vocabularies.readers.skos import read_skos  # rdflib is slow to import

        return read_skos(path, base, language)


def _unpacked(path: Path, to: Path) -> Path:
    """Publishers send one file in a ZIP or a gzip."""
    most = min(max(_EXPANSION * path.stat().st_size, _SMALL_FILE), FILE_BYTES)
    with path.open("rb") as file:
        signature = file.read(4)
    try:
        if signature.startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                return _copied(packed, to, most)
        if signature != b"PK\x03\x04":
            return path
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if "xl/workbook.xml" in names:
                return path
            if len(names) != 1:
                raise Refused(Message("This is neither an XLSX workbook nor an archive of one file."))
            with archive.open(names[0]) as member:
                return _copied(member, to, most)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Refused(Message("The file is damaged or cut short.")) from error


def _copied(packed: IO[bytes] | gzip.GzipFile, to: Path, most: int) -> Path:
    with to.open("wb") as file:
        while block := packed.read(1024**2):
            if file.tell() + len(block) > most:
                raise Refused(Message("The archive unpacks to more than the limit for its size."))
            file.write(block)
    return to
