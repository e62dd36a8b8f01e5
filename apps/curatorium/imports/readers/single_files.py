"""Tells a file's format from its content, and opens it with the right reader."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from curatorium.core.errors import Refused
from curatorium.imports.archives import is_archive
from curatorium.imports.readers import limits
from curatorium.imports.readers.decoding import detect_encoding
from curatorium.imports.readers.delimited import read_delimited
from curatorium.imports.readers.json_records import read_json
from curatorium.imports.readers.json_wrappers import json_rows
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.readers.workbook import read_workbook
from curatorium.imports.readers.xml_records import xml_records
from curatorium.imports.records import Reading, Record, Rejected

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonld")

_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as XLSX or CSV",
    b"%PDF-": "a PDF. Export the table behind it as CSV or XLSX",
    b"SQLite format": "a database. Export its table of objects as CSV",
    b"PAR1\x15": "a Parquet file. Export it as CSV or JSON Lines",
    b"{\\rtf": "a word processor’s document. Save the table as CSV or XLSX",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Use zip, or unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive. Use zip, or unpack it first",
    b"version https://git-lfs": "a Git LFS pointer, not the data itself. Download the real file",
}
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[{\]"]|$|[-\d.,\s]+(?:\]\s*)?$)')
_SAMPLE_RECORDS = 200


def read_file(path: Path, column_map: ColumnMap) -> Reading:
    if path.stat().st_size > limits.FILE_BYTES:
        raise Refused(
            f"it is larger than the limit of {limits.FILE_BYTES // 1024**3} GB. Import it in parts."
        )
    if is_archive(path):
        raise Refused("it is an archive. Unpack it, and import the folder.")
    with path.open("rb") as file:
        head = file.read(32)
    if head.startswith(b"PK\x03\x04"):
        return read_workbook(path, column_map)
    for start, what in _OTHER_FILES.items():
        if head.startswith(start):
            raise Refused(f"it is {what}.")
    encoding = detect_encoding(path)
    with encoding.open(path) as text:
        opening = text.read(4096).lstrip("\ufeff \t\r\n")
    warnings: list[str] = []
    if re.match(r"<[?!]|<[\w:.-]+(\s[^<>]*)?>\s*<|<[\w:.-]+\s+[\w:]+=", opening):
        return read_lido(xml_records(path, encoding, warnings), column_map, warnings)
    if opening and (_JSON_START.match(opening) or path.suffix.lower() in JSON_SUFFIXES):
        warnings += [encoding.warning] if encoding.warning else []
        return read_json("JSON", json_rows(path, encoding, warnings), column_map, warnings)
    return read_delimited(path, encoding, column_map)


def read_lido(records: Iterator[Record | Rejected], column_map: ColumnMap, warnings: list[str]) -> Reading:
    first = list(islice(records, _SAMPLE_RECORDS))  # so that a file that is broken early is refused whole
    if column_map:
        raise Refused("it is LIDO, which has no columns to map.")
    return Reading("LIDO XML", chain(first, records), warnings=warnings)
