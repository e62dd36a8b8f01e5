"""Reads a folder: its table, or its JSON or LIDO files, or else its images alone."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from curatorium.catalog.fields import (
    FIELDS,
)
from curatorium.core.errors import Refused
from curatorium.imports.image_finder import IMAGE_SUFFIXES, files_under
from curatorium.imports.readers.cells import Row
from curatorium.imports.readers.decoding import Encoding, detect_encoding
from curatorium.imports.readers.image_folder import image_records
from curatorium.imports.readers.json_records import read_json
from curatorium.imports.readers.json_wrappers import json_rows
from curatorium.imports.readers.single_files import JSON_SUFFIXES, read_file, read_lido
from curatorium.imports.readers.targets import ColumnMap, NeedsMapping
from curatorium.imports.readers.values import sentence
from curatorium.imports.readers.xml_records import xml_records
from curatorium.imports.records import ImageRef, Reading, Record, Rejected, is_url
from curatorium.terms.text import storable

Item = TypeVar("Item", Row, Record)

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")
_FIELDS = {*FIELDS, "date", "image"}


def read_folder(root: Path, column_map: ColumnMap) -> Reading:
    files = list(files_under(root))
    tables, texts, jsons, xmls, images = (
        [path for path in files if path.suffix.lower() in suffixes]
        for suffixes in (_TABLE_SUFFIXES, (".txt",), JSON_SUFFIXES, (".xml",), IMAGE_SUFFIXES)
    )
    warnings: list[str] = []
    # Excel's "Unicode text" is a .txt, and so is a README.
    tables = tables or [path for path in texts[:20] if isinstance(_attempt(root, path, column_map), Reading)]
    if tables:
        reading, used = _best_tables(root, tables, column_map)
    elif len(used := max(jsons, xmls, key=len)) == 1:
        reading, used = _best_tables(root, used, column_map)
    elif used is jsons and jsons:
        reading = read_json(
            f"{len(jsons):,} JSON files", _in_each(root, jsons, json_rows, warnings), column_map, warnings
        )
    elif used:
        reading = read_lido(_in_each(root, xmls, xml_records, warnings), column_map, warnings)
    elif images:
        reading = Reading("Images without a table", image_records(root, images))
        tables = [path for path in files if path.suffix.lower() not in IMAGE_SUFFIXES]
    else:
        raise Refused("it holds no table, no JSON or LIDO records, and no JPEG, PNG, WebP or TIFF images.")
    if unread := sorted(set(tables + jsons + xmls) - set(used)):
        names = ", ".join(_name(root, path) for path in unread[:5])
        reading.warnings.append(
            f"{len(unread):,} other file(s) were not read: {names}{'…' * (len(unread) > 5)}"
        )
    return reading


def _name(root: Path, path: Path) -> str:
    return storable(path.relative_to(root).as_posix())


def _attempt(root: Path, path: Path, column_map: ColumnMap) -> Reading | Refused:
    try:
        return read_file(path, column_map)
    except Refused as error:
        error.args = (f"{_name(root, path)}: {error}",)
        return error


def _merit(attempt: Reading | Refused) -> int:
    """A table that only lacks its id column still outranks a side table that has one."""
    if isinstance(attempt, Reading):
        return 1 + 2 * len(_FIELDS.intersection(attempt.mapping))
    return 2 * len(_FIELDS.intersection(attempt.mapping)) if isinstance(attempt, NeedsMapping) else 0


def _best_tables(root: Path, paths: list[Path], column_map: ColumnMap) -> tuple[Reading, list[Path]]:
    """The table that says most about objects, followed by any others with the same columns."""
    found: dict[Path, tuple[int, list[str]]] = {}
    for path in paths:
        attempt = _attempt(root, path, column_map)
        found[path] = _merit(attempt), [] if isinstance(attempt, Refused) else sorted(attempt.columns)
    best = max(paths, key=lambda path: (found[path][0], path.stat().st_size * (not found[path][0])))
    reading = _attempt(root, best, column_map)
    if isinstance(reading, Refused):
        raise reading
    chosen = [path for path in paths if found[path] == found[best] and path.suffix == best.suffix]
    if rivals := [path for path in paths if found[path][0] == found[best][0] and path not in chosen]:
        names = " and ".join(_name(root, path) for path in (best, rivals[0]))
        raise Refused(f"it holds more than one table of objects, such as {names}. Import one of them.")

    def records(first: Iterator[Record | Rejected]) -> Iterator[Record | Rejected]:
        for path in chosen:
            part = (
                replace(reading, records=first, warnings=[]) if path == best else read_file(path, column_map)
            )
            for record in part.records:
                record = _from_root(record, root, path.parent)
                yield replace(record, place=f"{_name(root, path)}, {record.place}") if chosen[1:] else record
            reading.warnings.extend(part.warnings)

    reading.records, reading.rows = records(reading.records), None
    reading.format += f", from {_name(root, best)}" + f" and {len(chosen) - 1} more" * (len(chosen) > 1)
    return reading, chosen


def _from_root(record: Record | Rejected, root: Path, folder: Path) -> Record | Rejected:
    """A table's image paths start from its own folder, and the finder's from the root."""

    def moved(image: ImageRef) -> ImageRef:
        location = posixpath.normpath(posixpath.join(_name(root, folder), image.location.replace("\\", "/")))
        inside = not is_url(image.location) and not location.startswith(("/", "../"))
        return image._replace(location=location) if inside and posixpath.isfile(root / location) else image

    if isinstance(record, Record) and folder != root:
        record.images = list(map(moved, record.images))
    return record


def _in_each(
    root: Path,
    paths: list[Path],
    read: Callable[[Path, Encoding, list[str]], Iterator[Item | Rejected]],
    warnings: list[str],
) -> Iterator[Item | Rejected]:
    """One broken file among thousands is one rejected record."""
    for path in paths:
        name = _name(root, path)
        try:
            items = read(path, detect_encoding(path), warnings)
            first = list(islice(items, 2))
            for item in chain(first, items):
                yield replace(item, place=f"{name}, {item.place}" if first[1:] else name)
        except (Refused, OSError) as error:
            yield Rejected(name, sentence(getattr(error, "strerror", None) or str(error)))
