"""Recognising CulturalGround in what a user brought."""

import os
from collections.abc import Container
from contextlib import suppress
from itertools import islice
from pathlib import Path

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports import archives
from curatorium.imports.culturalground.images import is_image_archive
from curatorium.imports.culturalground.label_studio import Parts, is_task
from curatorium.imports.culturalground.names import country_of_file
from curatorium.imports.culturalground.plans import Choice, Plan
from curatorium.imports.culturalground.rows import is_pair
from curatorium.imports.culturalground.streams import RECORDS_SNIFFED, Stream
from curatorium.imports.material import RECORD_SUFFIXES, path_text

FILES_SNIFFED = 1000
_ABOUT_AN_EXPORT = ("credits.csv", "croissant.jsonld")
_ARCHIVES = (".gz", ".tgz", ".tar", ".zip")


def holds_pairs(path: Path, encoding: str = "", parts: Parts | None = None) -> bool:
    """Only Label Studio's tasks have `parts` to map."""
    with suppress(OSError):
        with path.open("rb") as file:
            head = file.read(4096).replace(b"\0", b"").lstrip(b" \t\r\n\xef\xbb\xbf\xff\xfe")
        if head.startswith((b"[", b"{")) or path.suffix.lower() == ".jsonl":
            nodes = (node for _, node in islice(Stream(path, encoding), RECORDS_SNIFFED))
            return any((not parts and is_pair(node)) or is_task(node, parts or {}) for node in nodes)
    return False


def _files_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """Those near the top, where the published layout has them."""
    found: list[Path] = []
    level = [folder]
    for _ in range(4):
        entries = [entry for one in level for entry in _first_entries(one)]
        found += [entry for entry in entries if entry.suffix.lower() in suffixes]
        level = [entry for entry in entries if entry.is_dir()][:200]
    return sorted(filter(Path.is_file, found))


def _pair_files(folder: Path, encoding: str, parts: Parts | None) -> list[Path]:
    """Nothing in a folder that is mostly other records, which the ordinary readers take."""
    records = [
        one for one in _files_in(folder, RECORD_SUFFIXES - {".txt"}) if one.name not in _ABOUT_AN_EXPORT
    ]
    records = [
        one for one in records if one.stat().st_size > len("[]\r\n") and "_assessments" not in one.name
    ]
    found = [one for one in records[:FILES_SNIFFED] if holds_pairs(one, encoding, parts)]
    has_table = any(one.suffix.lower() not in (".json", ".jsonl") for one in records)
    return [] if has_table or len(found) * 2 < len(records) else found


def _first_entries(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [Path(entry) for entry in islice(entries, FILES_SNIFFED) if not entry.name.startswith(".")]
    return []


def recognise(
    path: Path, images: Path | None, choice: Choice, encoding: str = "", parts: Parts | None = None
) -> Plan | None:
    """None where the path holds neither pairs nor a country's images."""
    try:
        is_one_file = path.is_file() and holds_pairs(path, encoding, parts)
        files = _pair_files(path, encoding, parts) if path.is_dir() else [path] if is_one_file else []
        if path.is_dir() and not files and _files_in(path, RECORD_SUFFIXES - {".txt"}):
            return None
        packed = list(filter(is_image_archive, _files_in(path, _ARCHIVES) if path.is_dir() else [path]))
    except OSError:
        return None  # the ordinary import says why
    if not (files or (packed and not parts)):
        return None
    if images and not images.exists():
        raise Refused(Message("There is no file or folder at %(images)s.", images=images))
    if images and not (images.is_dir() or archives.is_archive(images)):
        raise Refused(
            Message("%(name)s is neither a folder of images nor an archive of them.", name=images.name)
        )
    if images:
        packed += filter(archives.is_archive, _files_in(images, _ARCHIVES) if images.is_dir() else [images])
    folder = (
        images
        if images and images.is_dir()
        else files[0].parent
        if len({one.parent for one in files}) == 1
        else path
        if path.is_dir()
        else path.parent
    )
    wanted = [one for one in packed if not (its := country_of_file(one.name)) or choice.takes_country(its)]
    packed_once = list(dict.fromkeys(map(path_text, wanted)))
    return Plan(
        list(map(path_text, files)), packed_once, path_text(folder), choice, encoding, dict(parts or {})
    )
