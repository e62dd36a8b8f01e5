"""The one picture of an entry, wherever its file keeps it."""

import uuid
from pathlib import Path
from typing import Any

from PIL import Image

from curatorium.catalog.images import SIZES
from curatorium.core.errors import Refused
from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.published.questions import Entry
from curatorium.imports.image_finder import ImageFinder
from curatorium.imports.records import ImageRef, Record


def picture_of(entry: Entry, finder: ImageFinder, scratch: Path) -> Path:
    """A pair is joined side by side at one height, since engines take one picture. Raises Refused."""
    files = [_file(one, finder, scratch) for one in entry.pictures]
    if len(files) == 1:
        return files[0]
    try:
        halves = [open_picture(one, SIZES["large"] // 2).pixels for one in files]
    except UnreadableImage as error:
        raise Refused(Message("One of its images is %(fault)s.", fault=error)) from error
    height = min(half.height for half in halves)
    left, right = (one.resize((max(1, round(one.width * height / one.height)), height)) for one in halves)
    joined = Image.new("RGB", (left.width + right.width, height))
    joined.paste(left)
    joined.paste(right, (left.width, 0))
    joined.save(path := scratch / uuid.uuid4().hex, "JPEG", quality=95)
    return path


def _file(picture: Any, finder: ImageFinder, scratch: Path) -> Path:
    if isinstance(picture, Path):
        return picture
    if isinstance(picture, bytes):
        (path := scratch / uuid.uuid4().hex).write_bytes(picture)
        return path
    fault: str = Message("It has no image.")
    for name in picture or ():
        found, warnings = finder.find(Record("", "", images=[ImageRef(name)]))
        if found:
            return found[0][1]
        fault = warnings[0] if warnings else Message("Its image is a web address, which is not fetched.")
    raise Refused(fault)
