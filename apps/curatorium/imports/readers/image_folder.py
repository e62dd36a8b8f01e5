"""A folder of images with no table: a record for each object, with its views together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from curatorium.imports.image_finder import is_plain_view, natural_order, numbered_view_of, without_named_view
from curatorium.imports.readers.values import checked
from curatorium.imports.records import ImageRef, Record, Rejected
from curatorium.terms.text import storable

_ACCESSION_NUMBER = re.compile(r"\d[._-]\d")
_DAY = re.compile(r"\d{4}[._-]\d\d[._-]\d\d|\d\d[._-]\d\d[._-]\d{4}")
_MOST_VIEWS = 12


def image_records(root: Path, images: list[Path]) -> Iterator[Record | Rejected]:
    groups: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for path in images:
        groups[_object_of(path, root)].append(path)
    _join_numbered_views(groups)
    uses = Counter(name for _, name in groups)
    for (folder, name), paths in groups.items():
        # Cameras repeat their file names, so the same name in two folders is two objects.
        external_id = name if uses[name] == 1 else (folder / name).relative_to(root).as_posix()
        paths.sort(
            key=lambda path: (path.stem != name, "front" not in path.stem.lower(), natural_order(path))
        )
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
