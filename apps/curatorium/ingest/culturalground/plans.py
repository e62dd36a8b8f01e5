"""Recognising CulturalGround in what a user brought, and what to take of it."""

import hashlib
import json
import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from curatorium.core.errors import Refused
from curatorium.ingest import archives
from curatorium.ingest.culturalground.forms import Row, Unfit, is_pair, read_row
from curatorium.ingest.culturalground.images import is_image_archive
from curatorium.ingest.culturalground.names import country_named, country_of_file
from curatorium.ingest.culturalground.streams import Broken, Stream
from curatorium.ingest.opening import RECORD_SUFFIXES
from curatorium.ingest.records import Rejected
from curatorium.terms.languages import base_language, language_code
from curatorium.terms.text import storable

RECORDS_SNIFFED = 50
FILES_SNIFFED = 1000
_ARCHIVES = (".gz", ".tgz", ".tar", ".zip")


@dataclass(frozen=True)
class Choice:
    """Nothing chosen means everything."""

    countries: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    limit: int | None = None

    @classmethod
    def typed(cls, countries: Iterable[str], languages: Iterable[str], limit: int | None) -> "Choice":
        """Each text may list several, with commas."""

        def each(texts: Iterable[str], read: Any, noun: str) -> list[str]:
            names = [storable(name).strip() for text in texts for name in text.split(",") if name.strip()]
            if unknown := [name for name in names if not read(name)]:
                raise Refused(f"“{unknown[0]}” is not a {noun} that Curatorium knows.")
            return sorted({read(name) for name in names})

        return cls(
            each(countries, country_named, "country"), each(languages, language_code, "language"), limit
        )

    def takes_country(self, country: str) -> bool:
        return not self.countries or country in self.countries

    def takes(self, row: Row) -> bool:
        if self.languages and not {row.language, base_language(row.language)}.intersection(self.languages):
            return False
        return self.takes_country(row.country)


@dataclass(frozen=True)
class Plan:
    """Paths are absolute and in text, since a job keeps this as its parameters."""

    files: list[str]
    archives: list[str]
    folder: str  # where loose images may be
    choice: Choice

    @classmethod
    def stored(cls, params: dict[str, Any]) -> "Plan":
        return cls(params["files"], params["archives"], params["folder"], Choice(**params["choice"]))

    def fingerprint(self) -> str:
        """From sizes and times: hashing ten gigabytes would take as long as a good part of the import."""
        try:
            states = [(state.st_size, state.st_mtime_ns) for state in map(os.stat, self.files)]
        except OSError as error:
            raise Refused(f"{error.filename} cannot be read: {error.strerror}.") from error
        return hashlib.sha256(json.dumps([asdict(self), states]).encode()).hexdigest()


class Reading:
    """Gives something for every record, so that a count of them is a position: None if it was not chosen."""

    def __init__(self, plan: Plan, skip: int = 0) -> None:
        self.plan, self.skip = plan, skip
        self.streams = [Stream(Path(file)) for file in plan.files]

    @property
    def share_read(self) -> float:
        size = sum(stream.path.stat().st_size for stream in self.streams)
        return sum(stream.bytes_read for stream in self.streams) / max(size, 1)

    def __iter__(self) -> Iterator[Row | Rejected | None]:
        choice, skip = self.plan.choice, self.skip
        takes_all = not (choice.countries or choice.languages)
        for stream in self.streams:
            country = country_of_file(stream.path.name)
            for number, node in stream:
                if skip:
                    skip -= 1
                    continue
                try:
                    if type(node) is Broken:
                        raise Unfit(f"It is not valid JSON: {node.cause}.")
                    row = read_row(node, country)
                except Unfit as unfit:
                    yield self._rejected(stream, number, node, str(unfit))
                else:
                    yield row if takes_all or choice.takes(row) else None

    def _rejected(self, stream: Stream, number: int, node: Any, reason: str) -> Rejected:
        raw = node if isinstance(node, dict) else {"text": node.text if isinstance(node, Broken) else node}
        place = f"{stream.unit} {number}" + (f" ({str(raw['id'])[:60]})" if raw.get("id") else "")
        return Rejected(f"{stream.path.name}, {place}" if len(self.streams) > 1 else place, reason, raw)


def holds_pairs(path: Path) -> bool:
    with suppress(OSError):
        with path.open("rb") as file:
            head = file.read(4096).replace(b"\0", b"").lstrip(b" \t\r\n\xef\xbb\xbf\xff\xfe")
        if head.startswith((b"[", b"{")) or path.suffix.lower() == ".jsonl":
            return any(is_pair(node) for _, node in islice(Stream(path), RECORDS_SNIFFED))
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


def _pair_files(folder: Path) -> list[Path]:
    """Nothing in a folder that is mostly other records, which the ordinary readers take."""
    records = _files_in(folder, RECORD_SUFFIXES - {".txt"})
    records = [
        one for one in records if one.stat().st_size > len("[]\r\n") and "_assessments" not in one.name
    ]
    found = [one for one in records[:FILES_SNIFFED] if holds_pairs(one)]
    has_table = any(one.suffix.lower() not in (".json", ".jsonl") for one in records)
    return [] if has_table or len(found) * 2 < len(records) else found


def _first_entries(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [Path(entry) for entry in islice(entries, FILES_SNIFFED) if not entry.name.startswith(".")]
    return []


def recognise(path: Path, images: Path | None, choice: Choice) -> Plan | None:
    """None where the path holds neither pairs nor a country's images."""
    try:
        files = _pair_files(path) if path.is_dir() else [path] if path.is_file() and holds_pairs(path) else []
        if path.is_dir() and not files and _files_in(path, RECORD_SUFFIXES - {".txt"}):
            return None
        packed = list(filter(is_image_archive, _files_in(path, _ARCHIVES) if path.is_dir() else [path]))
    except OSError:
        return None  # the ordinary import says why
    if not (files or packed):
        return None
    if images and not images.exists():
        raise Refused(f"There is no file or folder at {images}.")
    if images and not (images.is_dir() or archives.is_archive(images)):
        raise Refused(f"{images.name} is neither a folder of images nor an archive of them.")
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
    return Plan(
        list(map(_written, files)), list(dict.fromkeys(map(_written, wanted))), _written(folder), choice
    )


def _written(path: Path) -> str:
    if storable(text := str(path.absolute())) != text:
        raise Refused(f"The path {storable(text)} is not valid UTF-8. Rename it first.")
    return text
