"""Backing up a site that is in use: every table as it stood at one moment, then the files."""

import gzip
import logging
import os
import sqlite3
import tempfile
from bisect import insort
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import IO

from django.db import DatabaseError, connection, transaction
from django.db.models import Model
from django.utils import timezone
from tqdm import tqdm

from curatorium.core.accounts import audit
from curatorium.core.batches import batches
from curatorium.core.bucket import the_bucket
from curatorium.core.encryption import decrypted
from curatorium.core.errors import Refused
from curatorium.core.storage import stored_path
from curatorium.core.translation import Message
from curatorium.datasets.consistency import consistent_read
from curatorium.imports.models import Upload
from curatorium.site.operations import archive, database, files, model_keys, records, schema

NAMES = "curatorium-*.tar"  # of those that are given only a folder
INCOMPLETE = ".incomplete"  # before the suffix
# True only of a moment, or a way into the site. Only older backups know accounts_signinfailure.
PASSING_TABLES = {"jobs_worker", "accounts_signinlink", "accounts_signinfailure", "core_sentform"}
_UPLOADS = f"{files.STORED}uploads/"


@dataclass
class Backup:
    path: Path
    tables: dict[str, int] = field(default_factory=dict)  # how many records each has
    files: int = 0
    keys_held: list[str] = field(default_factory=list)  # the profiles whose keys are in it
    keys_left_out: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # files that records name
    damaged: list[str] = field(default_factory=list)  # kept as they are
    keys_unreadable: list[str] = field(default_factory=list)  # asked for, but under another secret key
    files_checked: bool = True  # against the records
    kept: Path | None = None  # the earlier backup, which this one was not fit to replace

    @property
    def is_whole(self) -> bool:
        return self.files_checked and not (self.missing or self.damaged or self.keys_unreadable)


def back_up(path: Path, with_keys: bool = False) -> Backup:
    try:
        backup = Backup(_place(path))
        backup.path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            _write(backup, with_keys, path.expanduser().is_dir(), stack)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise Refused(f"No backup was made at {path}: {error.strerror or error}{where}.") from error
    if archive.LOG_TABLE in backup.tables:  # an older database has none yet
        _log(backup)
    return backup


def _log(backup: Backup) -> None:
    if backup.keys_held:
        said = Message("Backed up the site to %(path)s, with model servers’ keys.", path=backup.path)
    else:
        said = Message("Backed up the site to %(path)s.", path=backup.path)
    try:
        with transaction.atomic():
            audit.record(audit.Event.EXPORT, None, said)
    except DatabaseError as error:  # a database that cannot be written is when a backup matters most
        logging.getLogger(__name__).warning("The backup is made, but is not in the audit log: %s", error)


def _place(path: Path) -> Path:
    path = path.expanduser().resolve()
    if path.is_relative_to(stored_path().resolve()):
        raise Refused(f"{path} is among the files that it would hold. Choose a place on another disk.")
    if path.is_dir():
        return path / NAMES.replace("*", f"{timezone.now():%Y%m%d-%H%M%S}")
    return _replaceable(path)


def _replaceable(path: Path) -> Path:
    if path.exists():
        try:
            archive.description_of(path if path.is_file() else path.parent)
        except Refused:
            raise Refused(f"{path} is there already, and only an earlier backup is written over.") from None
    return path


def _final_place(backup: Backup, is_dated: bool) -> Path:
    """One that lacks anything replaces none that might have it, and is not the one that a folder restores."""
    asked = backup.path
    if not archive.any_records(backup.tables) and asked.exists() and archive.holds_records(asked):
        raise Refused(f"This site is empty, so {asked} stays. Check CURATORIUM_HOME and DATABASE_URL.")
    if not backup.is_whole and (is_dated or asked.exists()):
        backup.kept = asked if asked.exists() else None
        backup.path = _replaceable(asked.with_stem(asked.stem + INCOMPLETE))
    return backup.path


def _write(backup: Backup, with_keys: bool, is_dated: bool, stack: ExitStack) -> None:
    # A nameless database spills to disk, so millions of names take no more memory than a few.
    awaited = stack.enter_context(closing(sqlite3.connect("")))
    awaited.execute("CREATE TABLE file (name TEXT PRIMARY KEY, sha256 TEXT) WITHOUT ROWID")
    spools: dict[str, IO[bytes]] = {}
    uploads: set[str] | None = None
    with consistent_read(), tqdm(desc="Records", unit="") as bar:
        migrations, made = schema.applied_migrations(), timezone.now()
        if unknown := schema.unknown_among(migrations):
            raise Refused(f"A newer release has changed this database ({unknown[0]}). Back up with that one.")
        models = schema.models_after(migrations)
        for model in models:
            if (table := model._meta.db_table) not in PASSING_TABLES:
                spools[table] = stack.enter_context(tempfile.TemporaryFile(dir=backup.path.parent))  # noqa: SIM115
                backup.tables[table] = _spool(_lines(backup, model, with_keys), spools[table], bar.update)
        try:
            with transaction.atomic():
                awaited.executemany("INSERT OR IGNORE INTO file VALUES (?, ?)", files.named_by_records())
                uploads = {*Upload.objects.filter(started__finished=False).values_list("key", flat=True)}
        except DatabaseError:
            if not schema.is_behind():
                raise
            backup.files_checked = False  # the tables are still too unlike this release's
    description = {"release": version("curatorium"), "made": made.isoformat(), "database": connection.vendor}
    place = partial(_final_place, backup, is_dated)
    with archive.writing(backup.path.parent, description | {"migrations": migrations}, place) as writer:
        for table, spool in spools.items():
            writer.add_spool(f"tables/{table}.jsonl.gz", spool)
            spool.close()
        _add_files(backup, writer, awaited, uploads)
        # Read last, so that no new record is given the id of a file that came in meanwhile.
        ids = database.last_ids(models)
        contents = {"tables": backup.tables, "last_ids": ids, "keys_left_out": backup.keys_left_out}
        writer.add_json(archive.CONTENTS, contents | {"missing": backup.missing, "damaged": backup.damaged})


def _lines(backup: Backup, model: type[Model], with_keys: bool) -> Iterator[bytes]:
    def kept_key(name: str, stored: str) -> str:
        key = decrypted(stored) if with_keys else ""
        insort(backup.keys_held if key else backup.keys_left_out, name)
        if key is None:
            insort(backup.keys_unreadable, name)
        return key or ""

    lines = records.lines_of(model)
    if model._meta.db_table == model_keys.TABLE:
        return iter(model_keys.with_keys_changed(lines, kept_key))
    return lines


def _spool(lines: Iterator[bytes], spool: IO[bytes], progress: records.Progress) -> int:
    count = 0
    with gzip.GzipFile(fileobj=spool, mode="wb", compresslevel=1, mtime=0) as packed:
        packed.write(next(lines))
        for some in batches(lines, 500):
            packed.write(b"".join(some))
            count += len(some)
            progress(len(some))
    return count


def _add_files(
    backup: Backup, writer: archive.Writer, awaited: sqlite3.Connection, uploads: set[str] | None
) -> None:
    """A file is stored before the record that names it, so every one of them is there by now."""
    bucket = the_bucket()
    for name in tqdm(chain(files.admins_files(), files.stored_files(bucket)), desc="Files", unit=""):
        if uploads is not None and name.startswith(_UPLOADS) and name.split("/")[2] not in uploads:
            continue  # still arriving, or already imported
        with suppress(FileNotFoundError), files.reading(name, bucket) as (source, size):
            sha256 = writer.add(name, source, size)
            backup.files += 1
            key = [os.fsencode(name).decode(errors="replace")]
            expected = awaited.execute("SELECT sha256 FROM file WHERE name = ?", key).fetchone()
            awaited.execute("DELETE FROM file WHERE name = ?", key)
            if expected and expected[0] not in ("", sha256):
                backup.damaged.append(name)
    backup.missing = [name for (name,) in awaited.execute("SELECT name FROM file")]
