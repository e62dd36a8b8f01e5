"""Freeing the images that nothing shows, and that no snapshot or withdrawal could ask for."""

import time

from django.db.models import CASCADE, QuerySet
from django.utils import timezone

from curatorium.catalog.images import files_of
from curatorium.catalog.models import Image, Object
from curatorium.core.erasing import AT_ONCE, erase, links_to, unreferenced
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Chunk, Queue
from curatorium.core.storage import remove_files
from curatorium.core.translation import Message, joined
from curatorium.datasets.snapshots.queries import frozen_snapshots, stored_rows
from curatorium.imports.merge_plan import ADDRESSES, VIEWS
from curatorium.imports.models import Entry, Import


def _unshown() -> QuerySet[Image]:
    """What is merely worked out from an image, such as its vector or its text, goes with it."""
    about_objects = {link.model for link in links_to(Object)}
    uses = [
        link
        for link in links_to(Image)
        if link.remote_field.on_delete is not CASCADE or link.model in about_objects
    ]
    return unreferenced(Image.objects.order_by("pk"), uses)


def _wanted_back() -> set[int]:
    """Those that an import replaced, and that withdrawing it would show again."""
    ids: set[int] = set()
    for changes in (
        Entry.objects.filter(changes__has_any_keys=[VIEWS, ADDRESSES])
        .values_list("changes", flat=True)
        .iterator()
    ):
        ids.update(view[0] for view in changes.get(VIEWS, {}).get("was", ()))
        ids.update(pk for address in changes.get(ADDRESSES, {}).get("was", ()) for pk in address[4:])
    return ids


def _in_snapshots() -> set[bytes]:
    rows = (row for snapshot in frozen_snapshots(None) for row in stored_rows(snapshot))
    return {_short(row.image.sha256) for row in rows if row.image}


def _short(sha256: str) -> bytes:
    return bytes.fromhex(sha256[:16])


def _wait_for_imports(lease: Lease) -> None:
    """An import stores its images before any object shows them."""
    in_hand = Chunk.objects.filter(queue=Queue.FILES).exclude(lease="")
    of_imports = in_hand.filter(job__in=Import.objects.filter(finished=False).values("job"))
    while of_imports.filter(free_at__gt=timezone.now()).exists():
        lease.report()
        time.sleep(1)


def free_unused_images(lease: Lease) -> None:
    if not _unshown().exists():
        return
    _wait_for_imports(lease)
    try:
        wanted, frozen, after = _wanted_back(), _in_snapshots(), 0
    except Refused as damage:
        lease.report(
            warning=joined([Message("The image files were kept, since any may be needed."), str(damage)])
        )
        return
    while batch := list(_unshown().filter(pk__gt=after).values_list("pk", "sha256")[:AT_ONCE]):
        after = batch[-1][0]
        ids = [pk for pk, sha256 in batch if pk not in wanted and _short(sha256) not in frozen]
        _wait_for_imports(lease)
        with lease.checkpoint():
            going = dict(_unshown().filter(pk__in=ids).select_for_update().values_list("pk", "sha256"))
            erase(Image.objects.filter(pk__in=going))
            # Before the commit, so that a kill forgets no file. An import stores a missing one again.
            remove_files(path for sha256 in going.values() for path in files_of(sha256))
            lease.row.update(attempts=1)
