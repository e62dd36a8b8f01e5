"""Finding uploaded files from the path that they had on the host that received them."""

import re
from pathlib import Path

from curatorium.core.storage import fetched_folder, stored_path

_UPLOADED = re.compile(r"/(uploads/[0-9a-f]{32}(?:/.*)?)$", re.DOTALL)


def name_of_upload(path: Path) -> str:
    """Empty for a path that is no part of an upload."""
    found = _UPLOADED.search(str(path))
    return found[1] if found else ""


def on_this_host(path: Path) -> Path:
    """An upload's key is random, so a folder of that name here holds the same files."""
    if (name := name_of_upload(path)) and fetched_folder(stored_path(*name.split("/")[:2])).exists():
        return stored_path(name)
    return path
