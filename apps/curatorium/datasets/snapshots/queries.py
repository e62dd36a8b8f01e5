"""Finding snapshots, and streaming their rows."""

import gzip
import heapq
from collections.abc import Iterator

from django.db.models import QuerySet

from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Object, WithheldImage
from curatorium.catalog.queries import closed_to
from curatorium.catalog.splits import SPLITS
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.storage import fetched
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.datasets.selection import Progress
from curatorium.datasets.withheld import held_among, withheld_objects
from curatorium.terms.text import storable


def snapshots_of(user: User | None) -> QuerySet[Snapshot]:
    """Those whose every collection is open to the user, frozen or not yet."""
    if user is None or user.sees_all_collections:
        return Snapshot.objects.all()
    return Snapshot.objects.exclude(collections__in=closed_to(user))


def frozen_snapshots(user: User | None) -> QuerySet[Snapshot]:
    return snapshots_of(user).exclude(digest="").order_by("-pk")


def find_snapshot(user: User | None, name: str) -> Snapshot:
    """A frozen one, by its name or else its number."""
    snapshots, name = frozen_snapshots(user), storable(name.strip())
    if found := snapshots.filter(name=name).first() or snapshots.filter(pk=as_id(name) or 0).first():
        return found
    known = ", ".join(f"“{one}”" for one in snapshots.values_list("name", flat=True)[:20]) or Message(
        "none yet"
    )
    raise Refused(
        Message(
            "There is no snapshot called “%(name)s”. The snapshots are: %(known)s.", name=name, known=known
        )
    )


def withheld_in(snapshot: Snapshot) -> list[Object]:
    """Its objects that have been withheld since it was frozen."""
    return held_among(withheld_objects(), snapshot.held_path)


def rows_file(split: str) -> str:
    return f"{split}.jsonl.gz"


def read_rows(
    snapshot: Snapshot, split: str | None = None, progress: Progress | None = None
) -> Iterator[Row]:
    """One split's rows or all, in the order of their objects, but for those of objects withheld since."""
    withheld = {(obj.collection_id, obj.external_id) for obj in withheld_in(snapshot)}
    rows = stored_rows(snapshot, split, progress)
    # A row's object may have been given another photograph since, or have been withdrawn.
    photographs = set(WithheldImage.objects.values_list("image__sha256", flat=True))
    return (
        row
        for row in rows
        if (row.collection_id, row.external_id) not in withheld
        and not (row.image and row.image.sha256 in photographs)
    )


def stored_rows(
    snapshot: Snapshot, split: str | None = None, progress: Progress | None = None
) -> Iterator[Row]:
    """Exactly as frozen, withheld or not."""
    files = [_rows_in(snapshot, name) for name in ([split] if split else SPLITS)]
    for row in heapq.merge(*files, key=lambda row: row.object_id):
        yield row
        if progress:
            progress(1)


def _rows_in(snapshot: Snapshot, split: str) -> Iterator[Row]:
    path = fetched(snapshot.folder / rows_file(split))
    if not (path.is_file() and sha256_of(path) == snapshot.checksums.get(path.name)):
        raise Refused(
            Message(
                "The snapshot “%(snapshot)s” is damaged: %(path)s is missing or has been changed.",
                snapshot=snapshot,
                path=path,
            )
        )
    with gzip.open(path) as file:
        yield from map(Row.from_line, file)
