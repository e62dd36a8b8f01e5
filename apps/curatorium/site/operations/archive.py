"""A backup's container: a tar file that begins with its description and ends with each part's checksum."""

import hashlib
import io
import json
import os
import tarfile
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from curatorium.core.errors import Refused
from curatorium.site.operations.records import Progress

FORMAT = 1
LOG_TABLE = "accounts_auditentry"  # a stranger's failed sign-in does not make an empty site worth keeping
DESCRIPTION, CONTENTS, CHECKSUMS = "curatorium-backup.json", "contents.json", "SHA256SUMS"
_BLOCK = 2**20
_LARGEST_DESCRIPTION = 2**22


class _Digesting:
    def __init__(self, source: IO[bytes]) -> None:
        self._source, self.digest = source, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        self.digest.update(block := self._source.read(size))
        return block

    def line(self, name: str) -> bytes:
        """As sha256sum writes it."""
        return os.fsencode(f"{self.digest.hexdigest()}  {name}\n")


class Writer:
    def __init__(self, tar: tarfile.TarFile, checksums: IO[bytes]) -> None:
        self._tar, self._checksums = tar, checksums

    def add(self, name: str, source: IO[bytes], size: int) -> str:
        """Returns its SHA-256."""
        member, reader = tarfile.TarInfo(name), _Digesting(source)
        member.size, member.mode, member.mtime = size, 0o600, int(time.time())
        self._tar.addfile(member, reader)
        _forget_members(self._tar)
        self._checksums.write(reader.line(name))
        return reader.digest.hexdigest()

    def add_spool(self, name: str, spool: IO[bytes]) -> None:
        size = spool.tell()
        spool.seek(0)
        self.add(name, spool, size)

    def add_json(self, name: str, value: Any) -> None:
        text = json.dumps(value, indent=1).encode()
        self.add(name, io.BytesIO(text), len(text))


def _forget_members(tar: tarfile.TarFile) -> None:
    """Otherwise memory grows with the number of files."""
    vars(tar)["members"].clear()


@contextmanager
def writing(folder: Path, description: dict[str, Any], place: Callable[[], Path]) -> Iterator[Writer]:
    """Only its owner can read it. Once it is all on the disk, it gets the name that `place` then gives."""
    partial = folder / f".{uuid.uuid4().hex}.partial"
    try:
        partial.touch(mode=0o600)
        with partial.open("wb") as file, tempfile.TemporaryFile(dir=folder) as checksums:
            with tarfile.open(fileobj=file, mode="w") as tar:
                writer = Writer(tar, checksums)
                writer.add_json(DESCRIPTION, {"format": FORMAT, **description})
                yield writer
                writer.add_spool(CHECKSUMS, checksums)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(place())
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _reading(path: Path) -> Iterator[tarfile.TarFile]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from error
    with file:
        try:
            tar = tarfile.open(fileobj=file, mode="r|*", bufsize=2**16)  # noqa: SIM115
        except (tarfile.TarError, EOFError) as error:
            raise Refused(f"{path} is not a backup of Curatorium, or its start is damaged.") from error
        try:
            with tar:
                yield tar
        except (tarfile.TarError, EOFError) as error:
            raise damaged(path, str(error)) from error


def damaged(path: Path, how: str) -> Refused:
    return Refused(f"{path} is damaged: {how}. Copy it again, or use another backup.")


def description_of(path: Path) -> dict[str, Any]:
    """Reads only the start. Refuses what is no backup, and a format that this release does not know."""
    with _reading(path) as tar:
        first = tar.next()
        source = first and first.name == DESCRIPTION and first.isreg() and tar.extractfile(first)
        if not source:
            raise Refused(f"{path} is not a backup of Curatorium.")
        try:
            description = json.loads(source.read(_LARGEST_DESCRIPTION))
            if description["format"] > FORMAT:
                raise newer(path, description)
            description["migrations"] = [(str(app), str(name)) for app, name in description["migrations"]]
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise damaged(path, "its description cannot be read") from error
    return description


def any_records(counts: dict[str, int]) -> bool:
    return any(count for table, count in counts.items() if table != LOG_TABLE)


def holds_records(path: Path) -> bool:
    """Reads to the end, where the counts are."""
    with _reading(path) as tar:
        while member := tar.next():
            _forget_members(tar)
            if member.name == CONTENTS and (source := tar.extractfile(member)):
                return any_records(json.load(source)["tables"])
    return False


def newer(path: Path, description: dict[str, Any]) -> Refused:
    release = description.get("release", "unknown")
    return Refused(f"{path} was made by a newer release of Curatorium ({release}). Upgrade, then restore it.")


def unpack(path: Path, into: Path, progress: Progress) -> None:
    """Refuses unless every part is there, and matches its checksum."""
    with _reading(path) as tar, tempfile.TemporaryFile(dir=into) as found:
        while member := tar.next():
            _forget_members(tar)
            is_inside = not ({"", ".", ".."} & {*member.name.split("/")} or "\0" in member.name)
            if not (is_inside and member.isreg() and (source := tar.extractfile(member))):
                raise damaged(path, f"no backup holds an entry like {member.name!r}")
            if member.name == CHECKSUMS:
                found.seek(0)
                for seen, listed in zip_longest(found, source, fillvalue=b""):
                    if seen != listed:
                        name = (seen or listed)[66:].decode(errors="replace").strip()
                        raise damaged(path, f"{name} does not match its checksum")
                return
            reader, target = _Digesting(source), into / member.name
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                while block := reader.read(_BLOCK):
                    progress(file.write(block))
            found.write(reader.line(member.name))
    raise damaged(path, "it ends too early")


_NAMED = 5


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(f"“{name}”" for name in names[:_NAMED]) + more


def file_faults(missing: Sequence[str], damaged: Sequence[str]) -> list[str]:
    faults = {"missing from": missing, "damaged in": damaged}
    return [
        f"Files that were {how} the site when it was backed up: {listed(names)}."
        for how, names in faults.items()
        if names
    ]
