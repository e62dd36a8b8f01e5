"""The S3 bucket through which hosts share files. Names are those under the folder of files."""

import base64
import errno
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import storages

from curatorium.core.batches import batches
from curatorium.core.errors import ServiceUnavailable
from curatorium.core.translation import Message

_ABSENT = ("404", "NoSuchKey")
_DELETED_AT_ONCE = 1000  # S3's limit


class StorageAway(ServiceUnavailable):
    """The bucket cannot be used just now. No OSError, which callers take for the fault of one file."""


def the_bucket() -> "Bucket | None":
    return Bucket(storages["shared"]) if "shared" in settings.STORAGES else None


class Bucket:
    """Uses the storage's client, since its own `open` first spools the whole of a file to a temporary one."""

    def __init__(self, storage: Any) -> None:
        self._storage, self._name = storage, storage.bucket_name
        self._prefix = f"{storage.location}/" if storage.location else ""

    def __str__(self) -> str:
        return f"s3://{self._name}/{self._prefix}"

    @contextmanager
    def _client(self, name: str = "") -> Iterator[Any]:
        # Slow to import, and most sites have no bucket.
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield self._storage.connection.meta.client
        except (Boto3Error, BotoCoreError, ClientError, ValueError) as error:
            if name and isinstance(error, ClientError) and error.response["Error"].get("Code") in _ABSENT:
                raise FileNotFoundError(errno.ENOENT, "No such file in the bucket", name) from error
            raise StorageAway(
                Message("The file store %(store)s cannot be used: %(error)s", store=self, error=error)
            ) from error

    def put(self, name: str, file: Path) -> None:
        with self._client() as client:
            client.upload_file(str(file), self._name, self._prefix + name)

    def get(self, name: str, to: Path) -> None:
        with self.reading(name) as (source, _), to.open("wb") as target:
            while block := source.read(2**20):
                target.write(block)

    @contextmanager
    def reading(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        """The file as a stream, and its size."""
        with self._client(name) as client:
            reply = client.get_object(Bucket=self._name, Key=self._prefix + name)
            with closing(reply["Body"]) as body:
                yield body, reply["ContentLength"]

    def has(self, name: str) -> bool:
        try:
            with self._client(name) as client:
                client.head_object(Bucket=self._name, Key=self._prefix + name)
        except FileNotFoundError:
            return False
        return True

    def files(self, folder: str = "") -> Iterator[tuple[str, int]]:
        """The name and size of each, at any depth."""
        under = self._prefix + (f"{folder}/" if folder else "")
        with self._client() as client:
            for page in client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=under):
                for file in page.get("Contents", []):
                    name = file["Key"].removeprefix(self._prefix)
                    # Other programs mark folders so, and a key may hold what no path here should.
                    if not {"", ".", ".."} & {*name.split("/")}:
                        yield name, file["Size"]

    def delete(self, names: Iterable[str]) -> None:
        """A store answers 200 whatever it has refused, and lists those key by key."""
        refused = []
        with self._client() as client:
            client.meta.events.register("before-sign.s3.DeleteObjects", _checked_by_md5, unique_id=__name__)
            for some in batches(names, _DELETED_AT_ONCE):
                keys = [{"Key": self._prefix + name} for name in some]
                reply = client.delete_objects(Bucket=self._name, Delete={"Objects": keys, "Quiet": True})
                refused += [error for error in reply.get("Errors", ()) if error.get("Code") not in _ABSENT]
        if refused:
            first = refused[0]
            files = first.get("Key")
            if others := len(refused) - 1:
                files = Message("%(first)s and %(others)s more", first=files, others=others)
            cause = first.get("Message") or first.get("Code")
            raise StorageAway(
                Message(
                    "The file store %(store)s did not delete %(files)s: %(cause)s",
                    store=self,
                    files=files,
                    cause=cause,
                )
            )


def _checked_by_md5(request: Any, **_: Any) -> None:
    """This request must have a checksum, and MD5 is the one that every store knows."""
    for name in ("x-amz-checksum-crc32", "x-amz-sdk-checksum-algorithm", "Content-MD5"):
        del request.headers[name]
    request.headers["Content-MD5"] = base64.b64encode(
        hashlib.md5(request.body, usedforsecurity=False).digest()
    ).decode()
