"""Where files live, and how they come to be there whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings


def stored_path(*parts: str) -> Path:
    return Path(settings.MEDIA_ROOT).joinpath(*parts)


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """Yield a place to write, and give the file its name only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
