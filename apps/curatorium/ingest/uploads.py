"""Keeping what a browser sent, in a folder of its own, where a worker can read it."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from curatorium.core.storage import stored_path
from curatorium.ingest import archives
from curatorium.ingest.opening import Material
from curatorium.terms.text import storable


def keep_upload(table: UploadedFile, images: Sequence[UploadedFile]) -> Material:
    folder = stored_path("uploads", uuid.uuid4().hex)
    kept = [_keep(image, folder / "images") for image in images]
    archive = kept[0] if len(kept) == 1 and archives.is_archive(kept[0]) else None
    return Material(_keep(table, folder), archive or (folder / "images" if kept else None))


def _keep(upload: UploadedFile, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / storable(upload.name or "upload")  # Django has reduced the name to its last part
    with path.open("wb") as file:
        file.writelines(upload.chunks())
    return path
