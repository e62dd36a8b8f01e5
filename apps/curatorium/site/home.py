"""The folder that holds a site's database, files and secret key, and the bucket that hosts may share."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured


def prepare_home(location: str) -> Path:
    home = Path(location).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"CURATORIUM_HOME ({home}) cannot be used: {error.strerror}.") from error
    return home


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as fresh, suppress(FileExistsError):
            fresh.write(secrets.token_urlsafe(50))
            fresh.flush()
            os.link(fresh.name, path)  # of processes that start together, one wins
    return path.read_text()


def shared_storage(url: str) -> dict[str, Any]:
    """The address of the server and the keys come from AWS's own variables and files."""
    from botocore.config import Config  # slow to import

    if not (parts := re.fullmatch(r"s3://([a-z0-9][a-z0-9.-]+)((?:/[\w-][\w.-]*)*)/?", url)):
        raise ImproperlyConfigured("CURATORIUM_S3_URL must look like s3://bucket or s3://bucket/folder.")
    patience = Config(connect_timeout=5, read_timeout=60, retries={"mode": "standard"})
    options = {"bucket_name": parts[1], "location": parts[2].lstrip("/"), "client_config": patience}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
