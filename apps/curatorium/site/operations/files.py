"""Which of a site's files are worth keeping. A backup names each by its path under the home."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings

from curatorium.catalog.images import original_path
from curatorium.catalog.models import Image
from curatorium.core.bucket import Bucket
from curatorium.core.storage import finished_files, stored_name, stored_path
from curatorium.datasets.models import Export, Snapshot
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.training.models import Training
from curatorium.pairmaking.templates import FOLDER as TEMPLATES

STORED = "files/"
ADMINS_FOLDERS = ("locale", "terms", TEMPLATES)
# Everything else is kept, so a new kind of file is safe without being listed.
_MADE_AGAIN = {"copies", "encodings", "hub", "index", "samples", "scratch"}


def path_of(name: str) -> Path:
    return (
        stored_path(name.removeprefix(STORED)) if name.startswith(STORED) else settings.CURATORIUM_HOME / name
    )


def name_of(path: Path) -> str:
    return STORED + stored_name(path)


def admins_files() -> Iterator[str]:
    for folder in ADMINS_FOLDERS:
        for path in finished_files(settings.CURATORIUM_HOME / folder):
            yield path.relative_to(settings.CURATORIUM_HOME).as_posix()


def stored_files(bucket: Bucket | None) -> Iterator[str]:
    """Those in the bucket, or else those on this host."""
    if bucket:
        yield from (STORED + name for name, _ in bucket.files() if name.split("/")[0] not in _MADE_AGAIN)
        return
    for entry in sorted(stored_path().glob("[!.]*")):
        if entry.name not in _MADE_AGAIN:
            yield from map(name_of, finished_files(entry) if entry.is_dir() else [entry])


@contextmanager
def reading(name: str, bucket: Bucket | None) -> Iterator[tuple[IO[bytes], int]]:
    """The file as a stream, and its size."""
    if bucket and name.startswith(STORED):
        with bucket.reading(name.removeprefix(STORED)) as opened:
            yield opened
    else:
        with path_of(name).open("rb") as file:
            yield file, os.fstat(file.fileno()).st_size


def named_by_records() -> Iterator[tuple[str, str]]:
    """The files that must be there, each with its SHA-256 where a record gives one.

    It reads only the columns that it needs, so that it also works before an upgrade.
    """
    for sha256 in Image.objects.values_list("sha256", flat=True).iterator():
        yield name_of(original_path(sha256)), sha256
    for snapshot in Snapshot.objects.exclude(digest="").only("digest", "checksums"):
        yield from ((name_of(snapshot.folder / name), sha256) for name, sha256 in snapshot.checksums.items())
    for export in Export.objects.exclude(rows=None).only("suffix", "sha256"):
        yield name_of(export.path), export.sha256
    for score in Score.objects.only("checksum"):
        yield name_of(score.path), score.checksum
    for training in Training.objects.exclude(result=None).only("pk"):
        yield name_of(training.model_folder / "config.json"), ""
