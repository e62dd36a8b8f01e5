"""Finding pairs' images in folders and archives, and joining them to their entities and pairs."""

import os
import shutil
import tarfile
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from django.db.models import Q

from curatorium.catalog.image_text import index_text
from curatorium.catalog.models import Image, Object, ObjectImage
from curatorium.catalog.splits import join_duplicates
from curatorium.catalog.vqa.models import NamedImage, Pair
from curatorium.core import bulk
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports import archives
from curatorium.imports.culturalground.names import UPLOAD_PREFIX, file_of, read_path
from curatorium.imports.culturalground.rows import LONGEST_NAME, PairRow
from curatorium.imports.material import RECORD_SUFFIXES
from curatorium.terms.text import storable

LARGEST_IMAGE = 1024**3
_PAIR_KEYS = (b'"conversations"', b'"reformulated_question"', b'"messages"', b'"lead_time"')


class Member(NamedTuple):
    name: str
    country: str
    entity: str
    size: int
    content: IO[bytes]  # until the next member is asked for


class Found(NamedTuple):
    entity: str
    country: str
    name: str
    path: Path


def members(archive: Path) -> Iterator[Member]:
    """One pass, and nothing unpacked: a country's archive holds up to 350,000 images."""
    try:
        for path, size, content in _zipped(archive) if zipfile.is_zipfile(archive) else _tarred(archive):
            if not path.rpartition("/")[2].startswith(".") and len(path) <= LONGEST_NAME:
                yield Member(*read_path(storable(path)), size, content)
    except (*archives.DAMAGE, NotImplementedError, RuntimeError, OSError) as error:
        raise damaged(archive) from error


def damaged(archive: Path) -> Refused:
    return Refused(
        Message(
            "%(name)s is damaged or cut short. The images before the damage are in.",
            name=storable(archive.name),
        )
    )


def _tarred(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(archive, "r:*", tarinfo=archives.BoundedTarInfo) as tar:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # or it remembers them all
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, member.size, content


def _zipped(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            if not member.is_dir():
                with zipped.open(member) as content:
                    yield archives.zip_name(member), member.file_size, content


def is_image_archive(path: Path) -> bool:
    """Whether most of its first files are named `country/Q123…`."""
    if not archives.is_archive(path):
        return False
    fits = []
    try:
        for member in islice(members(path), 20):
            if Path(member.name).suffix.lower() in RECORD_SUFFIXES - {".txt"}:
                return False
            fits.append(bool(member.country and member.entity))
    except Refused:
        pass  # the import says so, once it has taken what it can
    return sum(fits) * 2 > len(fits)


def holds_packed_pairs(path: Path) -> bool:
    """Whether it is an archive whose first file of records looks like pairs."""
    with suppress(Refused, OSError):
        for member in members(path) if archives.is_archive(path) else ():
            if Path(member.name).suffix.lower() in RECORD_SUFFIXES - {".txt"}:
                with suppress(*archives.DAMAGE):
                    if len(head := member.content.read(64 * 1024)) > len("[]\r\n"):
                        return any(key in head for key in _PAIR_KEYS)
    return False


def copy_out(archive: Path, member: Member, to: Path) -> None:
    with to.open("wb") as file:
        try:
            shutil.copyfileobj(member.content, file)
        except archives.DAMAGE as error:
            raise damaged(archive) from error


class Folder:
    """Where loose images may lie: at a record's own path, or under either published prefix."""

    def __init__(self, root: Path) -> None:
        self.root = os.path.realpath(root)
        self._places = lru_cache(maxsize=1024)(self._folders_for)

    def _folders_for(self, written: str) -> list[str]:
        last = written.rpartition("/")[2]
        tried = [written, last, f"images/{last}", f"Wikidata_images_v3/{last}", f"CultureGroundImages/{last}"]
        tried += [""] if os.path.basename(self.root) == last else []  # noqa: PTH119
        return [str(folder) for one in dict.fromkeys(tried) if os.path.isdir(folder := Path(self.root, one))]  # noqa: PTH112

    def find(self, rows: Iterable[PairRow]) -> dict[tuple[str, str], Path]:
        """By entity and name. No path leads outside the folder."""
        found = {}
        for (entity, name), row in {(r.entity, r.image_name): r for r in rows if r.image_name}.items():
            written, _, file = row.image_path.replace("\\", "/").rpartition("/")
            of_country = [] if written else self._places(row.country.lower().replace(" ", "_"))
            for folder in self._places(written) + of_country:
                spellings = (unicodedata.normalize(form, file) for form in ("NFC", "NFD"))
                for spelling in dict.fromkeys((UPLOAD_PREFIX.sub("", file), *spellings, file)):
                    real = os.path.realpath(f"{folder}/{spelling}")
                    if real.startswith(self.root + os.sep) and os.path.isfile(real):  # noqa: PTH113
                        found[entity, name] = Path(real)
        return found


def already_named(object_ids: Iterable[int]) -> set[tuple[int, str]]:
    return set(NamedImage.objects.filter(object__in=set(object_ids)).values_list("object", "name"))


def attach(images: Mapping[tuple[int, str], Image]) -> int:
    """Call with the collection locked. Takes them by object and name, and returns how many were new."""
    known = already_named(pk for pk, _ in images)
    new = [(pk, name, image) for (pk, name), image in images.items() if (pk, name) not in known]
    if not new:
        return 0
    bulk.insert_values(NamedImage, ["object", "name", "image"], [(pk, name, im.pk) for pk, name, im in new])
    _add_views(new)
    for pk, name, image in new:
        same = Q(image_name__in=[name, file_of(name)])
        if name == file_of(name):
            same |= Q(image_name__endswith=f"/{name}")
        Pair.objects.filter(same, object=pk, image=None).update(image=image)
    join_duplicates([image for _, _, image in new])
    return len(new)


def _add_views(new: Sequence[tuple[int, str, Image]]) -> None:
    shown = set(
        ObjectImage.objects.filter(object__in={pk for pk, _, _ in new}).values_list("object", "image")
    )
    counts, rows = Counter(pk for pk, _ in shown), []
    for pk, name, image in new:
        if (pk, image.pk) not in shown:
            if not counts[pk]:
                Object.objects.filter(pk=pk, cover=None).update(cover=image)
            rows.append((pk, image.pk, counts[pk], name))
            shown.add((pk, image.pk))
            counts[pk] += 1
    bulk.insert_values(ObjectImage, ["object", "image", "position", "name"], rows)
    with_text = ObjectImage.objects.filter(object__in=counts, image__text__isnull=False).values("object")
    index_text(list(Object.objects.filter(pk__in=with_text).select_for_update(no_key=True)))
