"""Matches records to the image files that came with them, without ever leaving their folder."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from curatorium.core.translation import Message, either, plural
from curatorium.imports.archives import misreadings
from curatorium.imports.records import ImageRef, Record, Rejected, is_url
from curatorium.terms.image_names import (
    Name,
    Spelling,
    folded,
    is_label,
    is_plain_view,
    readings,
    view_order,
)
from curatorium.terms.text import storable

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".gif", ".bmp"}
)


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


def is_images_alone(record: Record) -> bool:
    """Whether it was made from files that came without a table."""
    return not record.fields and record.raw.keys() == {"files"}


class _Claim(NamedTuple):
    """That a file is named after an object."""

    owner: str
    number: str
    is_id: bool  # or else the accession number
    name: Name
    marks_kept: int

    @property
    def length(self) -> int:
        return len(self.name.number.parts)


class ImageFinder:
    """`everyone` gives all the objects that a file could belong to, since `K_326_1.jpg` is not a view of
    K 326 if there is a K 326.1. It is called at most once, and only if a file is named after an object.
    """

    def __init__(self, root: Path, everyone: Callable[[], Iterable[Record]] = tuple) -> None:
        self.root = root.resolve()
        self._everyone = everyone
        self._used: set[Path] = set()
        self._doubts: dict[Path, str] = {}

    def find(self, record: Record) -> tuple[list[tuple[ImageRef, Path]], list[str]]:
        """The record's local images, and a warning for each that it names in vain."""
        found, warnings = self._named(record)
        is_listed = bool(found or warnings)
        for path in () if is_images_alone(record) else self._named_after(record, found):
            # A record's list of photographs is someone's choice, but labels are seldom listed.
            if not is_listed or is_label(path.name):
                found[path] = ImageRef(self._shown(path))
            else:
                self._doubts[path] = Message(
                    "The record of “%(id)s” names other images.", id=record.external_id
                )
        self._used.update(found)
        return [(ref, path) for path, ref in found.items()], warnings

    def with_known_objects(self, rows: Iterable[Record | Rejected]) -> list[Record | Rejected]:
        """Regroups records made of images alone under the objects that their files are named after."""
        others: list[Record | Rejected] = []
        groups: dict[str, Record] = {}
        for record in rows:
            if isinstance(record, Rejected) or not is_images_alone(record):
                others.append(record)
                continue
            for path, ref in self._named(record)[0].items():
                if len(owners := self._owners.get(path, [record.external_id])) > 1:
                    self._doubts[path] = _could_be(owners)
                if path not in self._doubts:
                    group = groups.setdefault(owners[0], Record(record.place, owners[0], raw={"files": []}))
                    group.images.append(ref)
                    group.raw["files"].append(ref.location)
        return [*others, *groups.values()]

    def unmatched(self, depth: int | None = None) -> list[tuple[str, str]]:
        """The files that `find` gave to nobody, and why. Below `depth`, only those beside one it gave."""
        in_use = {path.parent for path in self._used}
        return [
            (
                self._shown(path),
                self._doubts.get(path, Message("No record names it, and it is named after none.")),
            )
            for path in self._images
            if path not in self._used
            and (depth is None or path.parent in in_use or len(path.relative_to(self.root).parts) <= depth)
        ]

    def _named(self, record: Record) -> tuple[dict[Path, ImageRef], list[str]]:
        found: dict[Path, ImageRef] = {}
        warnings = []
        for ref in record.images:
            match None if is_url(ref.location) else self._by_path(ref.location):
                case Path() as path:
                    found.setdefault(path, ref)
                case str(problem):
                    warnings.append(problem)
        return found, warnings

    def _shown(self, path: Path) -> str:
        return storable(path.relative_to(self.root).as_posix())

    def _by_path(self, location: str) -> Path | str:
        """The file, or what is wrong."""
        written, name = location.replace("\\", "/"), location[:300]
        if written.lower().startswith("file:"):
            written = unquote(re.sub("^file:/*", "/", written, flags=re.IGNORECASE))
        try:
            direct = (self.root / written).resolve()
            outside = not direct.is_relative_to(self.root)
            if not outside and direct.is_file():
                return direct
        except (OSError, ValueError, RuntimeError):  # too long, a NUL, or a loop of links
            return Message("The image “%(name)s” is not a usable path.", name=name)
        # The path may date from another computer, so look among our own files for one that ends the same way.
        spellings = chain((written, unquote(written)), misreadings(written))
        matches = next(filter(None, map(self._ending_like, spellings)), [])
        if len(matches) == 1:
            return matches[0]
        if matches:
            return plural(
                "The image “%(name)s” could be any of %(count)s file, such as %(names)s.",
                "The image “%(name)s” could be any of %(count)s files, such as %(names)s.",
                len(matches),
                name=name,
                names=either(map(self._shown, matches[:2])),
            )
        if outside:
            return Message(
                "The image “%(name)s” is outside the import’s folder, and was not read.", name=name
            )
        return Message("The image “%(name)s” was not found.", name=name)

    def _ending_like(self, written: str) -> list[Path]:
        parts = [folded(part) for part in PurePosixPath(written).parts]
        if not parts:
            return []
        candidates = self._by_name.get(parts[-1]) or self._by_stem.get(parts[-1], [])
        shared: dict[int, list[Path]] = defaultdict(list)
        for path in candidates:
            folders = [folded(part) for part in path.relative_to(self.root).parts[:-1]]
            pairs = list(zip(reversed(folders), reversed(parts[:-1]), strict=False))
            # `bowl/front.jpg` is never `vase/front.jpg`.
            if all(ours == theirs for ours, theirs in pairs):
                shared[len(pairs)].append(path)
        return shared[max(shared)] if shared else []

    def _named_after(self, record: Record, but: Container[Path]) -> list[Path]:
        if self._images and any(path not in but for path, _ in self._claims_of(record)):
            return [path for path in self._owned.get(record.external_id, ()) if path not in but]
        return []

    def _claims_of(self, record: Record) -> Iterator[tuple[Path, _Claim]]:
        for number in filter(None, dict.fromkeys((record.accession_number, record.external_id))):
            spelling = Spelling.of(number)
            for path, name in self._by_number.get(spelling.parts, ()):
                if (marks := spelling.likeness(name.number)) is not None:
                    is_id = number != record.accession_number
                    yield path, _Claim(record.external_id, number, is_id, name, marks)

    @cached_property
    def _claims(self) -> dict[Path, set[_Claim]]:
        """A file that a record names by its path is nobody else's."""
        claims: dict[Path, set[_Claim]] = defaultdict(set)
        named: dict[Path, set[str]] = defaultdict(set)
        for record in self._everyone():
            for path in self._named(record)[0]:
                named[path].add(record.external_id)
            for path, claim in self._claims_of(record):
                claims[path].add(claim)
        for path in claims.keys() & named.keys():
            claims[path] = {claim for claim in claims[path] if claim.owner in named[path]}
        return {path: theirs for path, theirs in claims.items() if theirs}

    @cached_property
    def _owned(self) -> dict[str, list[Path]]:
        """Each object's files, in order. One that could as well be another's goes to neither."""
        best = _best(self._claims)
        # 12_1 and 12_2 are views of 12, or else the objects 12.1 and 12.2, but not one of each.
        counted = {one.owner for claims in best.values() for one in claims if one.name.is_counted}
        contested = counted & {
            one.owner
            for path, claims in self._claims.items()
            for one in claims
            if one.name.is_counted and one.length < best[path][0].length
        }
        owned = defaultdict(list)
        for path, claims in best.items():
            owners, first = {one.owner for one in claims}, claims[0]
            is_exact = not first.name.is_counted and first.marks_kept == len(first.name.number.marks)
            whole = {one.owner for one in self._claims[path] if one.name.is_counted} & contested
            if len(owners) > 1 and len({(one.number, one.is_id) for one in claims}) > 1:
                self._doubts[path] = _could_be(owners)
            elif whole and not is_exact:
                self._doubts[path] = Message(
                    "It could be a view of “%(id)s”, or a part with its own number.", id=min(whole)
                )
            else:
                for owner in owners:  # the parts of a set may share an accession number
                    owned[owner].append((view_order(path, first.name.view), path))
        return {owner: [path for _, path in sorted(its)] for owner, its in owned.items()}

    @cached_property
    def _owners(self) -> dict[Path, list[str]]:
        owners = defaultdict(list)
        for owner, paths in self._owned.items():
            for path in paths:
                owners[path].append(owner)
        return owners

    @cached_property
    def _images(self) -> list[Path]:
        return [path for path in files_under(self.root) if path.suffix.lower() in IMAGE_SUFFIXES]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._images:
            index[folded(path.name)].append(path)
        return index

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._images:
            index[folded(path.stem)].append(path)
        return index

    @cached_property
    def _by_number(self) -> dict[tuple[str, ...], list[tuple[Path, Name]]]:
        index = defaultdict(list)
        for path in self._images:
            folder, stem = path.parent.name, path.stem
            # A folder named after an object holds files such as `front.jpg` and `2.jpg`.
            is_view = is_plain_view(stem) or (not folder.isdigit() and re.fullmatch(r"\d\d?", stem))
            in_folder = (
                [Name(Spelling.of(folder), f"_{stem}")] if is_view and path.parent != self.root else []
            )
            for name in (*readings(stem), *in_folder):
                index[name.number.parts].append((path, name))
        return index


def _best(claims: dict[Path, set[_Claim]]) -> dict[Path, list[_Claim]]:
    """For each file, the claims that explain most of its name, and then spell it most closely."""
    # Where one object's id is another's accession number, a file is named as most others are.
    usual = Counter(is_id for theirs in claims.values() for is_id in {one.is_id for one in theirs})
    closest: Counter[str] = Counter()
    for one in chain(*claims.values()):
        closest[one.number] = max(closest[one.number], one.marks_kept)
    best = {}
    for path, theirs in claims.items():
        if counted := {one for one in theirs if one.name.is_counted}:
            # Beside K_326.1.jpg, which keeps its dot, K_326_1.jpg is a view of K 326.
            theirs.difference_update(
                [one for one in theirs - counted if one.marks_kept < closest[one.number]]
            )
        ranks = {
            one: (one.length, one.marks_kept, path.stem.startswith(one.number), usual[one.is_id])
            for one in theirs
        }
        top = max(ranks.values())
        best[path] = [one for one, rank in ranks.items() if rank == top]
    return best


def _could_be(owners: Iterable[str]) -> str:
    one, other, *_ = sorted(set(owners))
    return Message("It could belong to “%(one)s” or to “%(other)s”.", one=one, other=other)
