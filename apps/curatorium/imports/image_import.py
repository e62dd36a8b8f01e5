"""Finding and storing the images of a batch of records. This is the slow part, and needs no transaction."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from curatorium.catalog.images import examine, original_path, sha256_of
from curatorium.catalog.models import Image, ObjectImage
from curatorium.core.pictures import UnreadableImage
from curatorium.core.storage import is_stored
from curatorium.core.translation import Message
from curatorium.imports.image_finder import ImageFinder
from curatorium.imports.records import Record

_THREADS = min(4, os.cpu_count() or 1)  # a large scan takes hundreds of megabytes while it is read


def views_of(records: Sequence[Record], finder: ImageFinder, keep: bool) -> list[list[ObjectImage]]:
    """Unsaved views for each record. Trouble with an image joins that record's warnings."""
    found = [finder.find(record) for record in records]
    images = images_at(list({path: None for files, _ in found for _, path in files}), keep)
    result = []
    for record, (files, warnings) in zip(records, found, strict=True):
        record.warnings.extend(warnings)
        views: dict[str, ObjectImage] = {}
        for ref, path in files:
            if isinstance(image := images[path], str):
                record.warnings.append(
                    Message("The image “%(name)s” was left out: %(reason)s.", name=ref.location, reason=image)
                )
            else:
                view = ObjectImage(image=image, name=ref.location, credit=ref.credit, licence=ref.licence)
                views.setdefault(image.sha256, view)
        result.append(list(views.values()))
    return result


def images_at(paths: list[Path], keep: bool) -> dict[Path, Image | str]:
    """Each file's image, or why it has none."""
    if not paths:
        return {}
    faults: dict[Path, str] = {}

    def digest(path: Path) -> str:
        try:
            return sha256_of(path)
        except OSError as error:
            faults[path] = error.strerror or str(error)
            return ""

    def read(sha256: str, path: Path) -> Image | str:
        try:
            return examine(path, sha256, keep)
        except UnreadableImage as error:
            return str(error)

    with ThreadPoolExecutor(_THREADS) as pool:
        digests = dict(zip(paths, pool.map(digest, paths), strict=True))
        stored = Image.objects.filter(sha256__in=set(digests.values()))
        whole = {image.sha256 for image in stored if is_stored(original_path(image.sha256))}
        new = {sha256: path for path, sha256 in digests.items() if sha256 and sha256 not in whole}
        images = dict(zip(new, pool.map(read, new, new.values()), strict=True))
    if keep:
        Image.objects.bulk_create(
            [one for one in images.values() if isinstance(one, Image)], ignore_conflicts=True
        )
    images.update({image.sha256: image for image in stored.all()})
    return {path: faults.get(path) or images[sha256] for path, sha256 in digests.items()}
