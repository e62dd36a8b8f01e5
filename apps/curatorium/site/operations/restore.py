"""Restoring a backup into an empty site, on either database, wholly or not at all."""

import gzip
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from django.db import IntegrityError
from tqdm import tqdm

from curatorium.catalog.images import sha256_of
from curatorium.core.bucket import Bucket, StorageAway, the_bucket
from curatorium.core.encryption import encrypted
from curatorium.core.errors import Refused
from curatorium.core.storage import appearing_whole, finished_files, stored_path
from curatorium.learning.memory.vectors import encoder_in_use, update_index
from curatorium.site.operations import archive, database, files, model_keys, records, schema
from curatorium.site.operations.backup import INCOMPLETE, NAMES, PASSING_TABLES

_ELSEWHERE = "Restore into a new home (CURATORIUM_HOME), with an empty database and bucket if you use those."
# Named by their content or at random, so one that the backup lacks can be taken for no other.
_HARMLESS = (
    f"{files.STORED}originals/",
    f"{files.STORED}uploads/",
    *(f"{one}/" for one in files.ADMINS_FOLDERS),
)


@dataclass(frozen=True)
class Restored:
    path: Path
    description: dict[str, Any]
    contents: dict[str, Any]
    files: int
    passed_over: list[Path]  # later ones in the folder, which are incomplete


def restore(path: Path) -> Restored:
    """The tables are made as the backup's release had them, filled, verified, and then migrated as usual."""
    path, *passed_over = _latest_in(path) if (path := path.expanduser()).is_dir() else [path]
    description = archive.description_of(path)
    if schema.unknown_among(description["migrations"]):
        raise archive.newer(path, description)
    _refuse_records()
    staging = stored_path(".partial-restore")
    shutil.rmtree(staging, ignore_errors=True)  # of one that was killed
    try:
        staging.mkdir(parents=True)
        with tqdm(desc="Checking", total=path.stat().st_size, unit="B", unit_scale=True) as bar:
            archive.unpack(path, staging, bar.update)
        contents = json.loads((staging / archive.CONTENTS).read_bytes())
        _refuse_files(staging)
        with _placing(staging) as place, database.all_or_nothing():
            _refuse_records()  # again, now that nobody else can write
            _restore_tables(staging, description["migrations"], contents)
            count = place()
            if not schema.is_behind():
                schema.migrate()
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise Refused(f"Nothing was restored: {error.strerror or error}{where}.") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    if schema.is_behind():
        schema.migrate()
    if encoder := encoder_in_use():
        with suppress(OSError, StorageAway):  # the next run makes it
            update_index(encoder, rebuild=True)
    return Restored(path, description, contents, count, passed_over)


def _latest_in(folder: Path) -> list[Path]:
    """The latest whole backup and those after it, or else the latest alone."""
    if not (backups := sorted(folder.glob(NAMES), key=lambda one: one.stem)):
        raise Refused(f"{folder} is a folder, and holds no file named {NAMES}. Name the backup’s file.")
    whole = [at for at, one in enumerate(backups) if not one.stem.endswith(INCOMPLETE)]
    return backups[max(whole, default=-1) :]


def _refuse_records() -> None:
    applied = schema.applied_migrations()
    if schema.unknown_among(applied):
        raise Refused(f"This database belongs to a newer release, or to another program. {_ELSEWHERE}")
    passing = {*PASSING_TABLES, archive.LOG_TABLE}
    models = [one for one in schema.models_after(applied) if one._meta.db_table not in passing]
    database.lock(models)
    if held := [one._meta.db_table for one in models if one._base_manager.exists()]:
        raise Refused(f"This site already holds data (in {', '.join(held[:3])}). {_ELSEWHERE}")


def _refuse_files(staging: Path) -> None:
    """Files that the backup holds too may be there, as after a restore that was killed."""
    bucket = the_bucket()
    places = [(None, files.admins_files()), (None, files.stored_files(None))]
    for where, names in [*places, *([(bucket, files.stored_files(bucket))] if bucket else [])]:
        for name in names:
            if not (
                _is_same(name, where, staging) if (staging / name).exists() else name.startswith(_HARMLESS)
            ):
                place = f"{where}{name.removeprefix(files.STORED)}" if where else files.path_of(name)
                raise Refused(f"This site already holds data: {place} is not the backup’s. {_ELSEWHERE}")


def _is_same(name: str, bucket: Bucket | None, staging: Path) -> bool:
    digest = hashlib.sha256()
    with files.reading(name, bucket) as (source, _):
        while block := source.read(2**20):
            digest.update(block)
    return digest.hexdigest() == sha256_of(staging / name)


def _restore_tables(staging: Path, migrations: list[schema.Migration], contents: dict[str, Any]) -> None:
    schema.start_over_at(migrations)
    models, counts = schema.models_after(migrations), contents["tables"]
    filled = [one for one in models if one._meta.db_table in counts]
    if odd := ({one._meta.db_table for one in models} ^ {*counts}) - PASSING_TABLES:
        raise Refused(f"The tables in this backup are not those that its migrations make ({min(odd)}).")

    def as_kept(table: str) -> Iterator[bytes]:
        with gzip.open(staging / "tables" / f"{table}.jsonl.gz") as file:
            yield from file

    # Before they are stored, so that the database's files and log never hold a key in clear.
    profiles = model_keys.with_keys_changed(as_kept(model_keys.TABLE), lambda _, key: encrypted(key))

    def lines(table: str) -> Iterator[bytes]:
        return iter(profiles) if table == model_keys.TABLE else as_kept(table)

    try:
        with (
            tqdm(desc="Records", total=sum(counts.values()), unit="") as bar,
            database.checked_afterwards(models),
        ):
            for model in filled:
                records.load(model, lines(model._meta.db_table), bar.update)
    except IntegrityError as error:
        raise Refused(f"The records in this backup do not fit together: {error}") from error
    with tqdm(desc="Verifying", total=sum(counts.values()), unit="") as bar:
        for model in filled:
            records.verify(model, lines(model._meta.db_table), bar.update)
    database.count_on_from(models, contents["last_ids"])


@contextmanager
def _placing(staging: Path) -> Iterator[Callable[[], int]]:
    """Yields what puts the files in their places. If the block fails, those that it added are taken away."""
    bucket = the_bucket()
    with tempfile.TemporaryFile("w+", dir=staging) as added:

        def place() -> int:
            count = 0
            folders = [staging / one for one in (files.STORED, *files.ADMINS_FOLDERS)]
            for staged in tqdm(chain(*map(finished_files, folders)), desc="Files", unit=""):
                name, count = staged.relative_to(staging).as_posix(), count + 1
                key = name.removeprefix(files.STORED)
                if bucket and key != name and not bucket.has(key):
                    print(json.dumps([True, key]), file=added)
                    bucket.put(key, staged)
                if not (target := files.path_of(name)).exists():
                    print(json.dumps([False, name]), file=added)
                    with appearing_whole(target) as partial:
                        shutil.move(staged, partial)
            return count

        try:
            yield place
        except BaseException:
            added.seek(0)
            for is_shared, name in map(json.loads, added):
                if not is_shared:
                    files.path_of(name).unlink(missing_ok=True)
                elif bucket:
                    try:
                        bucket.delete([name])
                    except StorageAway:
                        bucket = None  # what stays there does not hinder another try
            raise
