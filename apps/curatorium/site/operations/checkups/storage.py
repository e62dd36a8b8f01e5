"""The disk, the bucket, and the files that an admin has added."""

import shutil
import uuid
from collections.abc import Iterator

from django.conf import settings

from curatorium.catalog.images import original_path, sha256_of
from curatorium.catalog.models import Image
from curatorium.core.bucket import StorageAway, the_bucket
from curatorium.core.errors import Refused
from curatorium.core.options import get_option, set_option
from curatorium.core.storage import fetched, is_stored, remove, share, stored_path
from curatorium.core.translation import Message, number
from curatorium.imports.uploads import SPARE_BYTES
from curatorium.pairmaking.templates import read_library
from curatorium.site.operations.checkups import Finding, failed, gist, ok, warning
from curatorium.site.operations.files import admins_files, path_of
from curatorium.terms.text import storable

LOW_BYTES = 5 * 10**9
_SAMPLED = 10
_ADMINS_FILES = "operations.admins_files"


def storage() -> Iterator[Finding]:
    probe, bucket = stored_path("scratch", f"probe-{uuid.uuid4().hex}"), the_bucket()
    try:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text(probe.name)
        yield _room()
        if bucket:
            share(probe)
            probe.unlink()
            fetched(probe).read_bytes()
            yield ok(Message("Hosts share files through %(bucket)s.", bucket=bucket))
        remove(probe)
    except OSError as error:
        mend = Message("Let this user write there, make room, or set CURATORIUM_HOME to another folder.")
        yield failed(
            Message("Files cannot be kept in %(path)s: %(error)s.", path=stored_path(), error=error.strerror),
            mend,
        )
        return
    except StorageAway as error:
        probe.unlink(missing_ok=True)
        yield failed(
            f"{gist(error)}.",
            Message(
                "Make the bucket, and check CURATORIUM_S3_URL, AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID "
                "and AWS_SECRET_ACCESS_KEY. The key must be allowed to list, get, put and delete."
            ),
        )
        return
    yield from _images()
    yield from _added_files()


def _room() -> Finding:
    free = shutil.disk_usage(stored_path()).free
    text, mend = (
        Message("%(path)s has %(size)s GB free.", path=stored_path(), size=number(free / 1e9, 1)),
        Message("Make room. Its `copies` may be deleted."),
    )
    return failed(text, mend) if free < SPARE_BYTES else warning(text, mend) if free < LOW_BYTES else ok(text)


def _images() -> Iterator[Finding]:
    digests = Image.objects.values_list("sha256", flat=True)
    sample = {*digests.order_by("pk")[:_SAMPLED], *digests.order_by("-pk")[:_SAMPLED]}
    if lost := sum(not is_stored(original_path(sha256)) for sha256 in sample):
        mend = (
            Message("Copy the site’s folder `files` to %(bucket)s, as with `aws s3 sync`.", bucket=bucket)
            if (bucket := the_bucket())
            else Message(
                "Give this host the web server’s CURATORIUM_HOME, or set CURATORIUM_S3_URL on every "
                "host. If the files are lost, import them again or restore a backup."
            )
        )
        yield failed(
            Message(
                "Of the %(sampled)s oldest and newest images, %(lost)s cannot be found.",
                sampled=len(sample),
                lost=lost,
            ),
            mend,
        )


def _digests() -> dict[str, str]:
    return {storable(name): sha256_of(path_of(name)) for name in admins_files()}


def note_admins_files() -> None:
    """The web server's are the ones that other hosts should have."""
    if the_bucket():
        set_option(_ADMINS_FILES, _digests())


def _added_files() -> Iterator[Finding]:
    try:
        read_library()
    except Refused as refusal:
        yield failed(str(refusal), Message("Mend that line, or take the file away."))
    served = get_option(_ADMINS_FILES, None) if the_bucket() else None
    if served is not None and (odd := {name for name, _ in served.items() ^ _digests().items()}):
        yield failed(
            Message("The web server started with other versions of %(files)s.", files=", ".join(sorted(odd))),
            Message(
                "Put the same files in every host’s home (here, %(path)s), and restart them.",
                path=settings.CURATORIUM_HOME,
            ),
        )
