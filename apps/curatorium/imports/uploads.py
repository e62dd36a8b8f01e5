"""Keeping what a browser sends, where a worker can read it, for no longer than it is needed."""

import shutil
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.storage import remove, share, shared_files, stored_path
from curatorium.core.translation import Message, joined
from curatorium.imports import archives
from curatorium.imports.actions import start_import
from curatorium.imports.culturalground.detection import holds_pairs
from curatorium.imports.culturalground.images import is_image_archive
from curatorium.imports.image_finder import IMAGE_SUFFIXES
from curatorium.imports.material import RECORD_SUFFIXES, Material
from curatorium.imports.models import Import, Upload
from curatorium.imports.pipeline import Importer
from curatorium.terms.text import storable

UNCONFIRMED_FOR = timedelta(days=1)
STOPPED_FOR = timedelta(days=7)
SPARE_BYTES = 200 * 1024**2  # the database shares the disk
# Files wait in this folder until all have come, so that a fault among them cannot harm the earlier ones.
_ARRIVING = ".arriving"
_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz")


def begin(by: User) -> Upload:
    by.require(Permission.IMPORT)
    sweep()
    upload = Upload.objects.create(user=by, key=uuid.uuid4().hex)
    upload.folder.mkdir(parents=True)
    return upload


def receive(upload: Upload, name: str, offset: int, blocks: Iterable[bytes]) -> None:
    """Write one piece of a file. Sending a piece again is harmless."""
    if upload.started_id:
        raise Refused(Message("These files are already being imported."))
    if upload.name:  # so that it cannot be confirmed with a file half there
        upload.name = ""
        upload.save(update_fields=["name"])
    _write(upload.folder / _ARRIVING, name, offset, blocks)


def put(upload: Upload, name: str, blocks: Iterable[bytes]) -> None:
    """Write a file that has come whole, and is to be read as it is."""
    _write(upload.folder, name, 0, blocks)


def _write(folder: Path, name: str, offset: int, blocks: Iterable[bytes]) -> Path:
    name = storable(name)
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or len(parts) > archives.FOLDER_DEPTH:
        raise Refused(Message("“%(name)s” is not a usable file name.", name=name[:200]))
    path = folder.joinpath(*parts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(folder).free < SPARE_BYTES:
            raise Refused(
                Message(
                    "“%(name)s” could not be kept, because the server’s disk is nearly full.", name=name[:200]
                )
            )
        with path.open("ab") as file:
            if offset > file.tell():
                raise Refused(
                    Message("A part of “%(name)s” went missing on the way. Send it again.", name=name[:200])
                )
            file.truncate(offset)
            file.writelines(blocks)
    except OSError as error:
        raise Refused(
            Message("“%(name)s” could not be kept (%(cause)s).", name=name[:200], cause=error.strerror)
        ) from error
    return path


def keep_upload(file: UploadedFile, beside: Sequence[UploadedFile] = ()) -> Material:
    """For a form that is handled at once. The files are swept away a day later."""
    sweep()
    folder = stored_path("uploads", uuid.uuid4().hex)
    path, *_ = (_write(folder, each.name or "upload", 0, each.chunks()) for each in (file, *beside))
    return Material(path)


def complete(upload: Upload) -> list[str]:
    """All the files are in, and join the earlier ones. Returns why any archive was left out.

    Archives are unpacked once, here, so that each preview is quick.
    """
    arrived = _entries(upload.folder / _ARRIVING)
    brought = sorted({path.name: path for path in _entries(upload.folder) + arrived}.values())
    faults = []
    # An archive of the pairs' images is read as it streams, and stays packed if all else is pairs.
    streamed = [path for path in brought if holds_pairs(path) or is_image_archive(path)]
    for path in brought:
        if path not in streamed:
            faults += _unpack(path, is_alone=len(brought) == 1)
    if any(path.exists() and path not in streamed for path in brought):
        faults += [fault for path in streamed for fault in _unpack(path, is_alone=False)]
    if faults and not (arrived := [path for path in arrived if path.exists()]):
        raise Refused(joined(faults))
    for path in arrived:
        _move(path, upload.folder / path.name)
    forget_arriving(upload)
    if not (brought := _entries(upload.folder)):
        raise Refused(Message("Choose a file, a zip or a folder to import."))
    _name_after(upload, brought)
    return faults


def _unpack(path: Path, is_alone: bool) -> list[str]:
    """An archive becomes a folder of the same name, or else is deleted and gives its fault."""
    by_name = not is_alone and path.is_file() and path.name.lower().endswith(_ARCHIVE_ENDINGS)
    if not (by_name or archives.is_archive(path)):
        return []
    try:
        archives.unpack(path, unpacked := path.with_name(f".{uuid.uuid4().hex}"))
    except Refused as refusal:
        return [str(refusal)]
    finally:
        path.unlink()
    unpacked.rename(path)
    return []


def _move(path: Path, to: Path) -> None:
    """A file replaces its namesake, and a folder adds to it."""
    if path.is_dir() and to.is_dir():
        for inner in path.iterdir():
            _move(inner, to / inner.name)
    else:
        _delete(to)
        path.rename(to)


def _delete(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _name_after(upload: Upload, brought: list[Path]) -> None:
    tables = [path for path in brought if path.suffix.lower() in RECORD_SUFFIXES]
    named = tables if len(tables) == 1 else brought
    upload.name = (
        named[0].name
        if len(named) == 1
        else Message("%(name)s and %(count)s more", name=named[0].name, count=len(named) - 1)
    )
    upload.save(update_fields=["name"])


def forget_arriving(upload: Upload) -> None:
    """Drop what came since the upload was last whole, since any of it may be cut short."""
    shutil.rmtree(upload.folder / _ARRIVING, ignore_errors=True)


def go_on_without(upload: Upload, name: str = "") -> bool:
    """Drop the files that are arriving, and the one named. Returns whether any upload is left."""
    if upload.started_id:
        return True
    forget_arriving(upload)
    for path in _entries(upload.folder):
        if path.name == name:
            _delete(path)
    if brought := _entries(upload.folder):
        _name_after(upload, brought)
    else:
        discard(upload)
    return bool(brought)


def parts_of(upload: Upload) -> list[str]:
    """The names of its whole files and folders, those that are not images first."""
    entries = sorted(_entries(upload.folder), key=lambda path: path.suffix.lower() in IMAGE_SUFFIXES)
    return [path.name for path in entries]


def material_of(upload: Upload) -> Material:
    """A table that was chosen by itself outranks any inside the folders that came with it."""
    brought = _entries(upload.folder)
    if not brought:
        raise Refused(Message("These files are no longer here. Upload them again."))
    loose = [path for path in brought if path.is_file() and path.suffix.lower() not in IMAGE_SUFFIXES]
    if len(loose) == 1 and (len(brought) == 1 or loose[0].suffix.lower() in RECORD_SUFFIXES - {".txt"}):
        return Material(loose[0], upload.folder, upload.column_map, encoding=upload.encoding)
    only_folder = len(brought) == 1 and brought[0].is_dir()
    path = brought[0] if only_folder else upload.folder
    return Material(path, None, upload.column_map, encoding=upload.encoding)


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))


@transaction.atomic
def confirm(upload: Upload, importer: Importer[Any], fetch_images: bool = False) -> Import:
    """Confirming twice gives the same import."""
    locked = Upload.objects.select_for_update().get(pk=upload.pk)
    if locked.started is None:
        share(upload.folder)
        locked.started = start_import(
            importer, upload.name, upload.collection, upload.user, fetch_images=fetch_images
        )
        locked.save(update_fields=["started"])
    return locked.started


def discard(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk, started=None).delete()[0]:
        shutil.rmtree(upload.folder, ignore_errors=True)


def sweep() -> None:
    """Remove the files of finished imports at once, and those that were abandoned after a while."""
    now, root = timezone.now(), stored_path("uploads")
    # Listed before the records are read, so that none is taken for a stray that began meanwhile.
    shared = {path.relative_to(root).parts[0] for path in shared_files(root)}
    stopped = Q(touched__lt=now - STOPPED_FOR) & ~Q(started__job__state=Job.State.RUNNING)
    Upload.objects.filter(stopped | Q(started=None, touched__lt=now - UNCONFIRMED_FOR)).delete()
    spent = Upload.objects.filter(Q(started__finished=True) | Q(started__withdrawal__isnull=False))
    done, known = (set(rows.values_list("key", flat=True)) for rows in (spent, Upload.objects))
    for folder in root.glob("*"):
        with suppress(FileNotFoundError):
            stray = folder.name not in known and folder.stat().st_mtime < (now - UNCONFIRMED_FOR).timestamp()
            if stray or folder.name in done:
                shutil.rmtree(folder, ignore_errors=True)
    for key in shared - (known - done):
        remove(root / key)
