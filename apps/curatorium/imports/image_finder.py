"""Matches records to the image files that came with them, without ever leaving their folder."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from curatorium.imports.records import ImageRef, Record, is_url
from curatorium.terms.text import storable

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".gif", ".bmp"}
)

_VIEW_WORDS = (
    "front|back|rear|side|left|right|top|bottom|base|recto|verso|obverse|reverse|detail|det|view|overall|main"
    "|inside|interior|open|closed|profile|mark|full|print|web|large|master|thumb|copy"
)
_NAMED_VIEW = re.compile(rf"(?:[-_. ]+(?:{_VIEW_WORDS})[-_ ]?\d{{0,3}}| ?\(\d{{1,3}}\))+$")
_NUMBERED_VIEW = re.compile(r"(.+?)([-_ ])(?:\d{1,3}|[A-Za-z]\d{0,2})$")


def files_under(root: Path) -> Iterator[Path]:
    """Every visible file, in a fixed order. Links that lead out of the folder are left out."""
    real_root = root.resolve()
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            path = Path(folder, name)
            if name.startswith((".", "~$")) or not path.is_file():
                continue
            if not path.is_symlink() or path.resolve().is_relative_to(real_root):
                yield path


def without_named_view(stem: str) -> str:
    """`1990.1` from `1990.1_back` or `1990.1 (2)`."""
    view = _NAMED_VIEW.search(stem.lower())
    return stem[: view.start()] if view and view.start() and len(stem.lower()) == len(stem) else stem


def is_plain_view(stem: str) -> bool:
    """Whether a name such as `front` or `detail 2` says which view it is, and nothing else."""
    return bool(_NAMED_VIEW.fullmatch(f"_{stem.lower()}"))


def numbered_view_of(stem: str) -> str:
    """`1990.1` from `1990.1_2`, or "". `1990_1_2` may be 1990.1.2, and `1990_1` may be 1990.1."""
    view = _NUMBERED_VIEW.fullmatch(stem)
    return view[1] if view and view[2] not in view[1] and not re.fullmatch(r"(1[89]|20)\d\d", view[1]) else ""


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", storable(text).casefold())


def natural_order(path: Path) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", _key(path.stem))]


class ImageFinder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def find(self, record: Record) -> tuple[list[tuple[ImageRef, Path]], list[str]]:
        """The record's local images, and a warning for each that it names in vain."""
        local = [ref for ref in record.images if not is_url(ref.location)]
        if not (local or self._images):
            return [], []
        if not local:
            paths = self._by_number(record.accession_number) or self._by_number(record.external_id)
            return [(ImageRef(self._shown(path)), path) for path in paths], []
        found: dict[Path, ImageRef] = {}
        warnings = []
        for ref in local:
            match self._by_path(ref.location):
                case Path() as path:
                    found.setdefault(path, ref)
                case problem:
                    warnings.append(f"The image “{ref.location[:300]}” {problem}.")
        return [(ref, path) for path, ref in found.items()], warnings

    def _shown(self, path: Path) -> str:
        return storable(path.relative_to(self.root).as_posix())

    def _by_path(self, location: str) -> Path | str:
        """The file, or what is wrong."""
        written = location.replace("\\", "/")
        if written.lower().startswith("file:"):
            written = unquote(re.sub("^file:/*", "/", written, flags=re.IGNORECASE))
        try:
            direct = (self.root / written).resolve()
            outside = not direct.is_relative_to(self.root)
            if not outside and direct.is_file():
                return direct
        except (OSError, ValueError, RuntimeError):  # too long, a NUL, or a loop of links
            return "is not a usable path"
        # The path may date from another computer, so look among our own files for one that ends the same way.
        matches = self._ending_like(written) or self._ending_like(unquote(written))
        if len(matches) == 1:
            return matches[0]
        if matches:
            return (
                f"could be any of {len(matches)} files, such as {' or '.join(map(self._shown, matches[:2]))}"
            )
        return "is outside the import’s folder, and was not read" if outside else "was not found"

    def _ending_like(self, written: str) -> list[Path]:
        parts = [_key(part) for part in PurePosixPath(written).parts]
        if not parts:
            return []
        candidates = self._by_name.get(parts[-1]) or self._by_stem.get(parts[-1], [])
        shared: dict[int, list[Path]] = defaultdict(list)
        for path in candidates:
            folders = [_key(part) for part in path.relative_to(self.root).parts[:-1]]
            pairs = list(zip(reversed(folders), reversed(parts[:-1]), strict=False))
            # `bowl/front.jpg` is never `vase/front.jpg`.
            if all(ours == theirs for ours, theirs in pairs):
                shared[len(pairs)].append(path)
        return shared[max(shared)] if shared else []

    def _by_number(self, number: str) -> list[Path]:
        if not (key := _key(number.strip())):
            return []
        # A slash or a colon cannot stand in a file name, and people avoid dots and spaces there.
        spellings = [
            key,
            *(re.sub(unsafe, mark, key) for unsafe in (r"[/\\:]", r"[/\\:., ]+") for mark in "_-"),
        ]
        for spelling in dict.fromkeys(spellings):
            exact = self._by_stem.get(spelling, [])
            views = self._by_view.get(spelling, []) + self._by_folder.get(spelling, [])
            if exact or views:
                return list(dict.fromkeys(exact + sorted(views, key=natural_order)))
        return []

    @cached_property
    def _images(self) -> list[Path]:
        return [path for path in files_under(self.root) if path.suffix.lower() in IMAGE_SUFFIXES]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._images:
            index[_key(path.name)].append(path)
        return index

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._images:
            index[_key(path.stem)].append(path)
        return index

    @cached_property
    def _by_folder(self) -> dict[str, list[Path]]:
        """Folders named after an object, holding files such as `front.jpg` and `2.jpg`."""
        index = defaultdict(list)
        for path in self._images:
            folder, stem = _key(path.parent.name), _key(path.stem)
            plain_view = is_plain_view(stem) or (not folder.isdigit() and re.fullmatch(r"\d\d?", stem))
            if path.parent != self.root and plain_view:
                index[folder].append(path)
        return index

    @cached_property
    def _by_view(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._images:
            stem = _key(path.stem)
            if (number := without_named_view(stem)) != stem:
                index[number].append(path)
            if whole := numbered_view_of(number):
                index[whole].append(path)
        return index
