"""Finished and running exports, and whether they may still be downloaded."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.http import FileResponse, Http404
from django.utils.text import slugify

from curatorium.catalog.queries import closed_to, collections_of
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.errors import Stale
from curatorium.core.storage import fetched
from curatorium.core.translation import Message
from curatorium.datasets.models import Export
from curatorium.datasets.snapshots.queries import snapshots_of
from curatorium.datasets.withheld import describe_withheld, held_among, withheld_objects
from curatorium.datasets.writers import FORMATS


@dataclass(frozen=True)
class Offered:
    export: Export
    label: str
    blocked: str  # why it cannot be downloaded any longer


def exports_of(user: User) -> QuerySet[Export]:
    mine = Q(collection__in=collections_of(user)) | Q(snapshot__in=snapshots_of(user))
    exports = Export.objects.filter(mine).exclude(run__memory_from__in=closed_to(user))
    return exports.select_related("collection", "snapshot", "job", "run").order_by("-pk")


def offered(exports: Iterable[Export]) -> list[Offered]:
    withheld = withheld_objects()

    def blocked(export: Export) -> str:
        record = export.snapshot or export
        held = held_among(withheld, record.held_path) if export.rows is not None else []
        return (
            Message("It holds %(objects)s, so it cannot be downloaded.", objects=describe_withheld(held))
            if held
            else ""
        )

    return [Offered(export, FORMATS[export.format].label, blocked(export)) for export in exports]


def download_of(export: Export, by: User) -> FileResponse:
    if export.rows is None or not fetched(export.path).is_file():
        raise Http404
    if reason := offered([export])[0].blocked:
        raise Stale(reason)
    subject = slugify(str(export.snapshot or export.collection)) or "export"
    name = f"{subject}-{export.format}-{export.pk}{export.suffix}"
    audit.record(audit.Event.EXPORT, by, Message("Downloaded %(file)s.", file=name))
    return FileResponse(export.path.open("rb"), as_attachment=True, filename=name)
