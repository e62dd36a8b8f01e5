"""Unpacks zip and tar archives, within limits and never outside the given folder."""

import lzma
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from typing import IO

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.text import storable

MEMBERS = 1_000_000
UNPACKED_BYTES = 200 * 1024**3
EXPANSION = 200  # times the archive's own size; tables shrink about tenfold, blank scans far more
ALWAYS_ALLOWED_BYTES = 512 * 1024**2
FOLDER_DEPTH = 64
NAME_CHARACTERS = 4096
# Windows wrote names in the code page of its language, and did not say which.
_NAME_ENCODINGS = ("cp932", "cp949", "gb18030", "big5hkscs", "euc_jp", "cp850", "cp866")

_BLOCK = 1024**2
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, UnicodeError)
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")


def is_archive(path: Path) -> bool:
    """Judged by content. A workbook is a zip too, but no archive."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(512)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return not _is_office_document(path)
    if head[257:262] == b"ustar":
        return True
    try:
        return head.startswith(_COMPRESSED) and tarfile.is_tarfile(path)
    except (*DAMAGE, OSError):
        return False


def _is_office_document(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
    except (*DAMAGE, OSError, NotImplementedError):
        return path.suffix.lower() in (".xlsx", ".xlsm", ".ods")
    return (
        "[Content_Types].xml" in names or "xl/workbook.xml" in names or {"mimetype", "content.xml"} <= names
    )


def unpack(archive: Path, into: Path) -> None:
    """Write the archive's plain files under `into`, leaving out links. A refusal leaves nothing behind."""
    into.mkdir(parents=True, exist_ok=True)
    before = set(into.iterdir())
    try:
        _Unpacker(archive, into).run()
    except (Refused, OSError, NotImplementedError, *DAMAGE) as error:
        for path in set(into.iterdir()) - before:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise Refused(
            Message("%(place)s: %(reason)s", place=storable(archive.name), reason=_cause(error))
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, NotImplementedError):
        return Message(
            "it uses a compression method that cannot be read. Unpack it yourself and import the folder."
        )
    if isinstance(error, OSError) and error.strerror:
        return Message("it could not be unpacked (%(cause)s).", cause=error.strerror)
    return Message("it is damaged, cut short, or not a zip or tar archive.")


class _Unpacker:
    def __init__(self, archive: Path, into: Path) -> None:
        self.archive = archive
        self.into = into.resolve()
        allowed = max(ALWAYS_ALLOWED_BYTES, EXPANSION * archive.stat().st_size)
        self.allowed = min(allowed, UNPACKED_BYTES)
        self.free = shutil.disk_usage(into).free
        self.size = 0
        self.count = 0

    def run(self) -> None:
        with self.archive.open("rb") as file:
            is_zip = file.read(2) == b"PK"
        # Names are read last and together, because one is too short to tell its encoding by.
        names: list[str] = []
        waiting = Path(tempfile.mkdtemp(dir=self.into))
        for name, content in self._zip_members() if is_zip else self._tar_members():
            self._target(name)
            with content, (waiting / str(len(names))).open("wb") as out:
                shutil.copyfileobj(content, out, _BLOCK)
            names.append(name)
        written = set()
        for at, name in enumerate(_decoded(names)):
            if (target := self._target(name)) in written:
                raise Refused(Message("it holds two files called “%(name)s”.", name=storable(name[:200])))
            written.add(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            (waiting / str(at)).rename(target)
        waiting.rmdir()

    def _zip_members(self) -> Iterator[tuple[str, IO[bytes]]]:
        with zipfile.ZipFile(self.archive) as archive:
            members = archive.infolist()
            # zipfile stops at a member's declared size, so sizes can be checked before anything is written.
            for member in members:
                self._admit(member.file_size)
                if member.flag_bits & 1:
                    raise Refused(
                        Message("it is protected by a password. Unpack it yourself and import the folder.")
                    )
            for member in members:
                name = zip_name(member)
                is_folder = name.endswith(("/", "\\")) and not member.file_size
                if not is_folder and not stat.S_ISLNK(member.external_attr >> 16):
                    yield name, archive.open(member)

    def _tar_members(self) -> Iterator[tuple[str, IO[bytes]]]:
        with tarfile.open(self.archive, "r:*", tarinfo=BoundedTarInfo) as archive:
            for member in archive:
                self._admit(member.size)
                if member.isreg() and (content := archive.extractfile(member)):
                    yield member.name, content

    def _admit(self, size: int) -> None:
        self.count += 1
        self.size += max(size, 0)
        if self.count > MEMBERS:
            raise Refused(Message("it holds more than %(most)s files. Import it in parts.", most=MEMBERS))
        if self.size > self.allowed:
            raise Refused(
                Message(
                    "it unpacks to more than %(most)s MB, the limit for its size. Unpack it yourself and "
                    "import the folder.",
                    most=self.allowed // _BLOCK,
                )
            )
        if self.size > self.free:
            raise Refused(
                Message("it unpacks to more than the %(free)s MB free on the disk.", free=self.free // _BLOCK)
            )

    def _target(self, name: str) -> Path:
        if len(name) > NAME_CHARACTERS:
            raise Refused(
                Message("one of its file names is longer than %(most)s characters.", most=NAME_CHARACTERS)
            )
        name = storable(name).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if len(parts) > FOLDER_DEPTH:
            raise Refused(Message("its folders nest more than %(most)s deep.", most=FOLDER_DEPTH))
        target = self.into.joinpath(*parts).resolve()
        absolute = re.match("/|[A-Za-z]:/", name)
        if absolute or ".." in parts or target == self.into or not target.is_relative_to(self.into):
            raise Refused(
                Message("its file “%(name)s” would lie outside the import’s folder.", name=name[:200])
            )
        return target


class BoundedTarInfo(tarfile.TarInfo):
    """tarfile reads a long name or an extended header into memory, whatever size it claims."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "BoundedTarInfo":
        member = super().frombuf(buf, encoding, errors)
        if member.type in (b"L", b"K", b"x", b"X", b"g") and member.size > _BLOCK:
            raise Refused(Message("one of its file names or headers is longer than 1 MB."))
        return member


def zip_name(member: zipfile.ZipInfo) -> str:
    """As tarfile gives a name: read as UTF-8, which macOS writes without saying so, with other bytes kept."""
    if member.flag_bits & 0x800:
        return member.filename
    try:
        return member.filename.encode("cp437").decode(errors="surrogateescape")
    except UnicodeError:  # from a header that gives the name in Unicode too
        return member.filename


def _decoded(names: list[str]) -> list[str]:
    legacy = {name: name.encode(errors="surrogateescape") for name in names if storable(name) != name}
    if not legacy:
        return names
    import chardet  # slow to import

    words = dict.fromkeys(word for raw in legacy.values() for word in raw.split(b"/") if not word.isascii())
    sample = b" ".join(word.rpartition(b".")[0] or word for word in words)
    found = chardet.detect(
        sample, include_encodings=_NAME_ENCODINGS, no_match_encoding="cp932", compat_names=False
    )
    try:
        read = {name: raw.decode(found["encoding"] or "cp850") for name, raw in legacy.items()}
    except UnicodeError:
        read = {name: raw.decode("cp850") for name, raw in legacy.items()}
    return [read.get(name, name) for name in names]


def misreadings(name: str) -> Iterator[str]:
    """What a file of this name is called if its archive's encoding was guessed wrongly."""
    for written, read in permutations(_NAME_ENCODINGS, 2) if not name.isascii() else ():
        with suppress(UnicodeError):
            yield name.encode(written).decode(read)
