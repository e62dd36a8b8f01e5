"""Temporary folders that are cleared away even when their process was killed."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from curatorium.core.storage import stored_path

_PREFIX, _LOCK = ".partial-", "in-use"


@contextmanager
def scratch_folder(root: Path | None = None) -> Iterator[Path]:
    """An empty folder under `root`, from which those that nobody holds any more are removed first."""
    root = root or stored_path("scratch")
    root.mkdir(parents=True, exist_ok=True)
    for lock in list(root.glob(f"{_PREFIX}*/{_LOCK}")):
        with suppress(OSError), lock.open("r+") as file:  # in use, or just removed
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=root, ignore_cleanup_errors=True) as folder,
        Path(folder, "locking").open("w") as file,
    ):
        fcntl.flock(file, fcntl.LOCK_EX)
        Path(file.name).rename(Path(folder, _LOCK))  # only now may others try it
        Path(folder, "work").mkdir()
        yield Path(folder, "work")
