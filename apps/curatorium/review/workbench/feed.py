"""The decisions that take effect on a collection's pairs, for another system to follow.

They are all written under the collection's lock, so within one collection their ids commit in order.
"""

from django.db.models import QuerySet

from curatorium.catalog.models import Collection
from curatorium.core.errors import Stale
from curatorium.core.options import get_option, set_option
from curatorium.review.feed import Cursor
from curatorium.review.workbench.models import NOT_APPLIED, PairDecision


def _option(collection: Collection) -> str:
    return f"pair_cursors_outdated_{collection.pk}"


def outdate_cursors(collection: Collection) -> None:
    """Call under its lock, when an old review takes effect: readers have gone past its id."""
    set_option(_option(collection), get_option(_option(collection), 0) + 1)


def decisions_after(
    cursor: Cursor, collection: Collection, decisions: QuerySet[PairDecision], size: int
) -> tuple[list[PairDecision], Cursor, bool]:
    """Also the cursor to come back with, whose position counts the outdatings, and whether there are more."""
    position = get_option(_option(collection), 0)
    if cursor.decision and cursor.position != position:
        raise Stale(
            "Earlier reviews have taken effect, since pairs now need fewer. Read from the start again."
        )
    if cursor.decision and not PairDecision.objects.filter(pk__gte=cursor.decision).exists():
        raise Stale("This cursor is ahead of every decision, as after a restore. Read from the start again.")
    later = decisions.filter(pair__bucket__collection=collection, pk__gt=cursor.decision)
    applied = later.exclude(way__in=NOT_APPLIED).exclude(undoes__way__in=NOT_APPLIED)
    found = list(applied.order_by("pk")[: size + 1])
    page = found[:size]
    return page, Cursor(position, page[-1].pk if page else cursor.decision), len(found) > size
