"""The folder that holds a site's database, files and secret key, and the bucket that hosts may share."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import to_language

_FOLDERS = ("files", "broker")
_SQLITE_FILES = ("", "-wal", "-shm", "-journal")


def prepare_home(location: str) -> Path:
    home = Path(location).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"CURATORIUM_HOME ({home}) cannot be used: {error.strerror}.") from error
    # A folder that was there already may hold other things, so only the site's own are closed.
    for name in _FOLDERS:
        with suppress(OSError):  # whatever first needs it says why
            (home / name).mkdir(mode=0o700)
    _make_private([*(home / name for name in (*_FOLDERS, "secret_key")), *home.glob("curatorium*.sqlite3*")])
    return home


def prepare_database(name: str) -> None:
    """SQLite would make it readable by all. The files beside it take its mode."""
    if name != ":memory:":
        with suppress(OSError):
            Path(name).touch(mode=0o600, exist_ok=False)
        _make_private(Path(name + suffix) for suffix in _SQLITE_FILES)


def _make_private(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):  # absent, or another user's, which `doctor` reports
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & ~0o077)


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as fresh, suppress(FileExistsError):
            fresh.write(secrets.token_urlsafe(50))
            fresh.flush()
            os.link(fresh.name, path)  # of processes that start together, one wins
    return path.read_text()


def languages_in(*folders: Path) -> list[tuple[str, str]]:
    """English and those that have a catalogue, each with its own name for itself."""
    found = {to_language(path.parts[-3]) for one in folders for path in one.glob("*/LC_MESSAGES/django.po")}
    try:
        names = {code: Locale.parse(code, sep="-").language_name or code for code in ["en", *sorted(found)]}
    except (UnknownLocaleError, ValueError) as error:
        raise ImproperlyConfigured(
            f"A folder in {folders[-1]} is not named for a language: {error}."
        ) from error
    return [(code, name[0].upper() + name[1:]) for code, name in names.items()]


def shared_storage(url: str) -> dict[str, Any]:
    """The address of the server and the keys come from AWS's own variables and files."""
    from botocore.config import Config  # slow to import

    if not (parts := re.fullmatch(r"s3://([a-z0-9][a-z0-9.-]+)((?:/[\w-][\w.-]*)*)/?", url)):
        raise ImproperlyConfigured("CURATORIUM_S3_URL must look like s3://bucket or s3://bucket/folder.")
    config = Config(
        connect_timeout=5,
        read_timeout=60,
        retries={"mode": "standard"},
        # Many stores other than AWS refuse the checksums that boto3 otherwise adds.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    options = {"bucket_name": parts[1], "location": parts[2].lstrip("/"), "client_config": config}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
