"""Fetching the images that records give by address, when someone asks for them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.db import transaction

from curatorium.catalog.claims import save_changed
from curatorium.catalog.images import examine, sha256_of
from curatorium.catalog.models import Image, Object, ObjectImage
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.fetching import Fetcher, FetchFailed
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.options import ALLOWED_HOSTS_OPTION, allowed_hosts, set_option
from curatorium.core.outages import outage_in
from curatorium.core.pictures import UnreadableImage
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message
from curatorium.imports.catalog_writer import replace_views
from curatorium.imports.models import Import, WebImage
from curatorium.imports.records import is_url
from curatorium.terms.image_names import is_label
from curatorium.terms.text import storable

COMMONS_WIDTH = 1280  # one of the widths that Wikimedia keeps ready. Its originals run to 100 MB.
_ON_COMMONS = re.compile(r"https?://commons\.wikimedia\.org/wiki/Special:FilePath/[^?#]+")
_HOST = re.compile(r"([a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9])?|\[[0-9a-f:.]+\])(:\d{1,5})?")


def allow_hosts(by: User, hosts: Sequence[str]) -> None:
    """Replace the list of hosts that may be fetched from though their addresses are private."""
    by.require(Permission.ADMINISTER)
    names = list(dict.fromkeys(name for host in hosts if (name := storable(host).strip().lower())))
    if bad := next((name for name in names if not _HOST.fullmatch(name)), None):
        raise Refused(
            Message(
                "“%(name)s” is not a host. Write one a line, as images.example.org or 10.0.0.5:8080.",
                name=bad[:200],
            )
        )
    set_option(ALLOWED_HOSTS_OPTION, names)


def fetcher() -> Fetcher:
    """The same from chunk to chunk, since it remembers each host's pace."""
    return _fetcher_for(tuple(allowed_hosts()))


@lru_cache(maxsize=1)
def _fetcher_for(hosts: tuple[str, ...]) -> Fetcher:
    return Fetcher(hosts)


@transaction.atomic
def start_fetching(record: Import, by: User | None) -> Job | None:
    """Fetch what is waiting and try again what has failed. None where there is neither."""
    if by:
        by.require(Permission.IMPORT)
    locked = Import.objects.select_for_update(no_key=True).get(pk=record.pk)
    if locked.withdrawal_id:
        raise Refused(Message("This import was withdrawn, so its images are not fetched."))
    if locked.fetching and locked.fetching.is_running:
        return locked.fetching
    record.web_images.filter(state=WebImage.State.FAILED).update(state=WebImage.State.WAITING, error="")
    # Every object's first picture comes before anyone's second.
    waiting = record.web_images.filter(state=WebImage.State.WAITING).order_by("position", "pk")
    if not waiting.exists():
        return None
    if locked.fetching:
        stop(locked.fetching, Job.State.CANCELLED)
        locked.fetching.chunks.all().delete()
    ids = waiting.values_list("pk", flat=True).iterator()
    record.fetching = start_job("fetch images", Queue.FILES, {}, by, items=ids, chunk_size=4)
    record.save(update_fields=["fetching"])
    return record.fetching


def fetch_images(lease: Lease) -> None:
    for wanted in WebImage.objects.filter(pk__in=lease.items, state=WebImage.State.WAITING).order_by("pk"):
        found = _download(wanted.url)
        with lease.checkpoint():
            if isinstance(found, str):
                mark_failed(lease.job, [wanted.pk], found)
            else:
                _attach(wanted, found)
            lease.count([found if isinstance(found, str) else ""])


def mark_failed(job: Job, ids: list[Any], reason: str) -> None:
    WebImage.objects.filter(pk__in=ids, state=WebImage.State.WAITING).update(
        state=WebImage.State.FAILED, error=storable(reason)
    )


def _download(url: str) -> Image | str:
    """The stored file's unsaved record, or why there is none."""
    asked = f"{url}?width={COMMONS_WIDTH}" if _ON_COMMONS.fullmatch(url) else url
    with scratch_folder() as folder:
        try:
            fetcher().download(asked, path := folder / "image")
            return examine(path, sha256_of(path))
        except FetchFailed as failure:
            if outage_in(failure):  # our own disk, and no fault of the address
                raise
            if failure.status in (400, 404, 501) and "/full/full/0/" in url:  # IIIF 3 calls that size `max`
                return _download(url.replace("/full/full/0/", "/full/max/0/"))
            return str(failure)
        except UnreadableImage as fault:
            return Message("What the address gave is %(fault)s.", fault=fault)


def _attach(wanted: WebImage, found: Image) -> None:
    obj = Object.objects.select_for_update(no_key=True).filter(pk=wanted.object_id).first()
    if not (obj and WebImage.objects.filter(pk=wanted.pk).update(state=WebImage.State.FETCHED)):
        return  # a later import, or a withdrawal, has taken it away meanwhile
    Image.objects.bulk_create([found], ignore_conflicts=True)
    image = Image.objects.get(sha256=found.sha256)
    views = list(obj.views.select_related("image"))
    order = dict(obj.web_images.values_list("url", "position"))
    # A picture whose address the source has replaced gives way now.
    views = [view for view in views if view.name in order or not is_url(view.name)]
    if any(view.image == image for view in views):
        return
    views.append(ObjectImage(image=image, name=wanted.url, credit=wanted.credit, licence=wanted.licence))
    views.sort(key=lambda view: (is_label(view.name), order.get(view.name, -1)))
    replace_views([(obj, views)])
    obj.cover = views[0].image
    save_changed(obj)
