"""Decisions and their undos in one lasting order, for another system to follow.

Ids will not do. On PostgreSQL a submission may commit after one with a higher id, when a reader has already
gone past. So readers give submissions their `position` once they can see them, one reader at a time.
"""

from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet

from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id
from curatorium.core.models import Option
from curatorium.core.options import get_option
from curatorium.review.models import Decision, Submission

# Kept apart from the submissions, so that deleting a collection frees no position.
_LAST_OPTION = "last_submission_position"
PLACED_AT_ONCE = 20_000


class Cursor(NamedTuple):
    position: int = 0
    decision: int = 0

    def __str__(self) -> str:
        return f"{self.position}-{self.decision}"

    @classmethod
    def read(cls, text: str) -> "Cursor":
        position, decision = map(as_id, text.partition("-")[::2])
        if position is None or decision is None:
            raise Refused("That is not a cursor of decisions. Leave it out to read from the start.")
        return cls(position, decision)


class Entry(NamedTuple):
    cursor: Cursor
    submission: Submission  # that made the decision, or that undid it
    decision: Decision


class Entries(NamedTuple):
    found: list[Entry]
    cursor: Cursor  # to come back with
    has_more: bool


def _place() -> bool:
    """Returns whether some may be left."""
    unplaced = Submission.objects.filter(position=None).order_by("pk")
    if not unplaced.exists():
        return False
    with transaction.atomic():
        last, _ = Option.objects.select_for_update().get_or_create(key=_LAST_OPTION, defaults={"value": 0})
        if ids := list(unplaced.values_list("pk", flat=True)[:PLACED_AT_ONCE]):
            # Work on one object takes turns, so its ids are in the order in which it happened.
            shift = last.value + 1 - ids[0]
            unplaced.filter(pk__range=(ids[0], ids[-1])).update(position=F("pk") + shift)
            last.value = ids[-1] + shift
            last.save()
    return len(ids) == PLACED_AT_ONCE


def entries_after(cursor: Cursor, decisions: QuerySet[Decision], size: int) -> Entries:
    is_behind = _place()
    last = get_option(_LAST_OPTION, 0)
    if cursor > (end := Cursor(last + 1)):
        raise Stale("This cursor is ahead of every decision, as after a restore. Read from the start again.")
    found = []
    for path in ("submission", "submission__undone_by"):
        position = f"{path}__position"
        within = decisions.filter(**{f"{position}__range": (cursor.position, last)})
        later = within.filter(Q(**{f"{position}__gt": cursor.position}) | Q(pk__gt=cursor.decision))
        for one in later.select_related(f"{path}__user").order_by(position, "pk")[: size + 1]:
            submission = one.submission if path == "submission" else one.submission.undone_by
            found.append(Entry(Cursor(submission.position or 0, one.pk), submission, one))
        found.sort(key=lambda entry: entry.cursor)
        if len(found) > size:  # or each page would look for undos to the very end
            last = found[size].cursor.position
    if len(found) > size:
        return Entries(found[:size], found[size - 1].cursor, True)
    return Entries(found, end, is_behind)
