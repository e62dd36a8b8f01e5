"""Reads a folder: its table, or its JSON or LIDO files, or else its images alone."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from curatorium.catalog.fields import (
    FIELDS,
)
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, plural
from curatorium.imports.image_finder import IMAGE_SUFFIXES, files_under
from curatorium.imports.readers.formats import READERS, read_file
from curatorium.imports.readers.sources import Source
from curatorium.imports.readers.targets import ColumnMap, NeedsMapping
from curatorium.imports.readers.values import checked
from curatorium.imports.records import ImageRef, Reading, Record, Rejected, is_url
from curatorium.terms.image_names import is_plain_view, numbered_view_of, view_order, without_named_view
from curatorium.terms.text import storable

# Old workbooks count as tables, so that they are refused by name and not passed over.
_TABLE_SUFFIXES = (".xls", ".ods", *(each for one in READERS if not one.read_many for each in one.suffixes))
_ACCESSION_NUMBER = re.compile(r"\d[._-]\d")
_DAY = re.compile(r"\d{4}[._-]\d\d[._-]\d\d|\d\d[._-]\d\d[._-]\d{4}")
_MOST_VIEWS = 12


def read_folder(root: Path, column_map: ColumnMap, encoding: str) -> Reading:
    files = list(files_under(root))

    def sources(suffixes: Collection[str]) -> list[Source]:
        return [
            Source(path, encoding, _name(root, path)) for path in files if path.suffix.lower() in suffixes
        ]

    # Excel's "Unicode text" is a .txt, and so is a README.
    tables = sources(_TABLE_SUFFIXES) or [
        text for text in sources((".txt",))[:20] if isinstance(_attempt(text, column_map), Reading)
    ]
    sets = {reader.read_many: sources(reader.suffixes) for reader in READERS if reader.read_many}
    read_many, used = max(sets.items(), key=lambda each: len(each[1]))
    offered = {source.path for source in chain(tables, *sets.values())}
    if tables or len(used) == 1:
        reading, used = _best_tables(root, tables or used, column_map)
    elif used:
        reading = read_many(used, column_map)
    elif images := [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]:
        reading, offered = (
            Reading(Message("Images without a table"), image_records(root, images)),
            {*files} - {*images},
        )
    else:
        raise Refused(
            Message("it holds no table, no JSON or LIDO records, and no JPEG, PNG, WebP or TIFF images.")
        )
    if unread := sorted(offered - {source.path for source in used}):
        names = ", ".join(_name(root, path) for path in unread[:5])
        reading.warnings.append(
            plural(
                "%(count)s other file was not read: %(names)s",
                "%(count)s other files were not read: %(names)s",
                len(unread),
                names=names + "…" * (len(unread) > 5),
            )
        )
    return reading


def _name(root: Path, path: Path) -> str:
    return storable(path.relative_to(root).as_posix())


def _attempt(source: Source, column_map: ColumnMap) -> Reading | Refused:
    try:
        return read_file(source, column_map)
    except Refused as error:
        error.args = (Message("%(place)s: %(reason)s", place=source.name, reason=error),)
        return error


def _merit(attempt: Reading | Refused) -> int:
    """A table that only lacks its id column still outranks a side table that has one."""
    telling = {*FIELDS, "date", "image"}
    if isinstance(attempt, Reading):
        return 1 + 2 * len(telling.intersection(attempt.mapping))
    return 2 * len(telling.intersection(attempt.mapping)) if isinstance(attempt, NeedsMapping) else 0


def _best_tables(root: Path, tables: list[Source], column_map: ColumnMap) -> tuple[Reading, list[Source]]:
    """The table that says most about objects, followed by any others with the same columns."""
    merit, shape = {}, {}
    for table in tables:
        attempt = _attempt(table, column_map)
        merit[table.path] = _merit(attempt)
        shape[table.path] = table.path.suffix, [] if isinstance(attempt, Refused) else sorted(attempt.columns)
    best = max(tables, key=lambda one: (merit[one.path], one.path.stat().st_size * (not merit[one.path])))
    reading = _attempt(best, column_map)
    if isinstance(reading, Refused):
        raise reading
    chosen = [table for table in tables if merit[table.path] == merit[best.path]]
    if rivals := [table for table in chosen if shape[table.path] != shape[best.path]]:
        raise Refused(
            Message(
                "it holds more than one table of objects, such as %(one)s and %(other)s. Import one of them.",
                one=best.name,
                other=rivals[0].name,
            )
        )

    def records(first: Iterator[Record | Rejected]) -> Iterator[Record | Rejected]:
        for table in chosen:
            part = (
                replace(reading, records=first, warnings=[])
                if table is best
                else read_file(table, column_map)
            )
            for record in part.records:
                record = _from_root(record, root, table.path.parent)
                yield replace(record, place=f"{table.name}, {record.place}") if chosen[1:] else record
            reading.warnings.extend(part.warnings)

    reading.records, reading.rows = records(reading.records), None
    more = len(chosen) - 1
    files = Message("%(name)s and %(count)s more", name=best.name, count=more) if more else best.name
    reading.format = Message("%(format)s, from %(files)s", format=reading.format, files=files)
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


def image_records(root: Path, images: list[Path]) -> Iterator[Record | Rejected]:
    groups: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for path in images:
        groups[_object_of(path, root)].append(path)
    _join_worded_views(groups)
    _join_numbered_views(groups)
    uses = Counter(name for _, name in groups)
    for (folder, name), paths in groups.items():
        # Cameras repeat their file names, so the same name in two folders is two objects.
        external_id = name if uses[name] == 1 else (folder / name).relative_to(root).as_posix()
        paths.sort(key=lambda path: view_order(path, f"_{path.stem}" * (path.stem != name)))
        files = [storable(path.relative_to(root).as_posix()) for path in paths]
        yield checked(
            Record(files[0], storable(external_id), images=list(map(ImageRef, files)), raw={"files": files})
        )


def _object_of(path: Path, root: Path) -> tuple[Path, str]:
    folder = path.parent
    is_numbered = _ACCESSION_NUMBER.search(folder.name) and not _DAY.match(folder.name)
    if folder != root and (is_plain_view(path.stem) or (is_numbered and re.fullmatch(r"\d\d?", path.stem))):
        return folder.parent, folder.name
    return folder, without_named_view(path.stem)


def _join_worded_views(groups: dict[tuple[Path, str], list[Path]]) -> None:
    """Any word names a view of a numbered object whose plain name is there too: `K_211_Henkel`."""
    for folder, name in sorted(groups, reverse=True):
        view = re.fullmatch(r"(.*\d)[-_ ]+[^\W\d_]{2}\D*\d{0,2}", name)
        if view and (folder, view[1]) in groups and not _DAY.fullmatch(view[1]):
            groups[folder, view[1]] += groups.pop((folder, name))


def _join_numbered_views(groups: dict[tuple[Path, str], list[Path]]) -> None:
    """`1990.1_2` is a view of 1990.1, but `met-632` and `vase_2` are objects: a wrong merge hides one."""
    views: dict[tuple[Path, str], list[str]] = defaultdict(list)
    for folder, name in groups:
        if number := numbered_view_of(name):
            views[folder, number].append(name)
    for (folder, number), names in views.items():
        endings = sorted(name[len(number) + 1 :].lstrip("0").lower() for name in names)
        counts_from_start = not {"", "1", "2", "a", "b"}.isdisjoint(endings)
        is_accession_number = _ACCESSION_NUMBER.search(number) and not _DAY.fullmatch(number)
        is_object = (folder, number) in groups or (is_accession_number and counts_from_start)
        if is_object and len(names) <= _MOST_VIEWS:
            groups[folder, number] += [path for name in names for path in groups.pop((folder, name), ())]
