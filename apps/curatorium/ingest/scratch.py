"""Temporary folders that are cleared away even when their process was killed."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from curatorium.core.storage import stored_path

_SECONDS_TO_LOCK = 60


@contextmanager
def scratch_folder() -> Iterator[Path]:
    root = stored_path("scratch")
    root.mkdir(parents=True, exist_ok=True)
    for other in root.glob("import-*"):
        with suppress(OSError):  # in use, or just removed
            if other.stat().st_mtime < time.time() - _SECONDS_TO_LOCK:
                with _locked(other):
                    shutil.rmtree(other)
    with tempfile.TemporaryDirectory(prefix="import-", dir=root) as folder, _locked(Path(folder)):
        yield Path(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    handle = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)
