"""The folder that holds a site's database, files and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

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
