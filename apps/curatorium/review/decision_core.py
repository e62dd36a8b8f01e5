"""What deciding an object and deciding a pair have in common.

Either is reserved for one person, saved once however often it is sent, refused if it has changed since they
saw it, undone by a further entry, and perhaps reviewed again. The caller holds the lock on what is decided.
"""

import hashlib
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

from django.db import IntegrityError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.utils import timezone

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.translation import Message
from curatorium.review.models import LogEntry, Reservable, SecondReviewed
from curatorium.terms.text import storable

Entry = TypeVar("Entry", bound=LogEntry)
Held = TypeVar("Held", bound=Reservable)
Reviewed = TypeVar("Reviewed", bound=SecondReviewed)
Second = SecondReviewed.Second

# Reservation

RELEASED = {"reserved_by": None, "reserved_until": None, "reserved_ahead": False}


def held_by_others(user: User | None) -> Q:
    now = Q(reserved_until__gt=timezone.now())
    return now & ~Q(reserved_by=user) if user else now


def reserve(user: User, row: Reservable, ahead: bool = False) -> bool:
    """Take it, or renew that. False where a colleague is at work on it: what they only preloaded yields."""
    until = timezone.now() + row.RESERVED_FOR
    is_fresh = row.reserved_until and until - row.reserved_until < timedelta(minutes=1)
    if is_fresh and (row.reserved_by_id, row.reserved_ahead) == (user.pk, ahead):
        return True
    free = type(row)._default_manager.filter(~held_by_others(user) | Q(reserved_ahead=True), pk=row.pk)
    if not free.update(reserved_by=user, reserved_until=until, reserved_ahead=ahead):
        return False
    row.reserved_by, row.reserved_until, row.reserved_ahead = user, until, ahead
    return True


def release(user: User, rows: QuerySet[Held]) -> None:
    rows.filter(reserved_by=user).update(**RELEASED)


# Request keys and versions

LONGEST_KEY = 200
# They may differ between two sendings of the same choices.
_NOT_CONTENT = ("csrfmiddlewaretoken", "request_key", "version")


class KeyReused(Stale):
    def __init__(self) -> None:
        super().__init__(Message("This form has already saved something else, so this was not saved."))


def _entries(log: type[LogEntry]) -> QuerySet[Any]:
    """Of `Any`, since django-stubs cannot follow an abstract model's key to itself."""
    return log._default_manager.all()


def digest_of(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def begin(log: type[Entry], user: User | None, key: str, content: object) -> Entry:
    """An unsaved entry, or the one that this very request has already made.

    A key stands for one `content`: what was asked for, in plain values that carrying it out would not change.
    """
    if user:
        user.require(log.permission)
    if not 0 < len(key := storable(key)) <= LONGEST_KEY:
        raise Refused(Message("A request key needs 1 to %(most)s characters.", most=LONGEST_KEY))
    digest = digest_of(content)
    earlier = _entries(log).filter(user=user, request_key=key).first()
    if earlier and earlier.request_digest != digest:
        raise KeyReused
    return earlier or log(user=user, request_key=key, request_digest=digest)


def append(entry: LogEntry) -> None:
    """Save what `begin` gave. A request under another lock may have taken its key meanwhile."""
    try:
        entry.save()
    except IntegrityError as error:
        raise KeyReused from error


def form_content(form: QueryDict) -> list[tuple[str, list[str]]]:
    return sorted((name, values) for name, values in form.lists() if name not in _NOT_CONTENT)


def check_version(name: str, seen: int, now: int) -> None:
    if seen != now:
        raise Stale(Message("%(name)s has changed since you opened it. Nothing was saved.", name=name))


# Undo


def not_undone(log: type[LogEntry], entry: str = "pk") -> Q:
    """With `undone_by=None`, PostgreSQL expects hardly any to be left, and starts by reading them all."""
    return Q(~Exists(_entries(log).filter(undoes=OuterRef(entry))))


def standing(log: type[Entry]) -> QuerySet[Entry]:
    return _entries(log).filter(not_undone(log), undoes=None)


def last_undoable(user: User, among: QuerySet[Entry]) -> Entry | None:
    """Their latest that stands. `among` leaves out those whose undo is known to be refused."""
    return among.filter(not_undone(among.model), undoes=None, user=user).order_by("pk").last()


def undo(
    user: User | None, entry: Entry, obstacle: Callable[[Entry], str], reverse: Callable[[Entry, Entry], None]
) -> Entry:
    """Take back one's own entry, or as an admin or a command anyone's. Undoing twice gives the same undo.

    `obstacle` tells of later work that rests on the entry, if any does. `reverse` is given the entry and its
    unsaved undo, which it saves.
    """
    log = type(entry)
    if user:
        user.require(log.permission if entry.user_id == user.pk else Permission.ADMINISTER)
    if entry.undoes:
        raise Refused(Message("An undo cannot be undone. Decide again instead."))
    if earlier := _entries(log).filter(undoes=entry).first():
        return earlier
    if why := obstacle(entry):
        raise Stale(Message("%(reason)s, so this cannot be undone.", reason=why))
    reversal = log(user=user, undoes=entry, request_key=uuid.uuid4().hex)
    reverse(entry, reversal)
    return reversal


# Second review


class SecondView(NamedTuple):
    part: str
    first: int  # the decision that it was compared with
    differs: bool


class Reviews(NamedTuple):
    """What stands on one thing, by its parts: an object's are its fields."""

    firsts: Mapping[str, int]  # the id of a person's latest decision
    views: Sequence[SecondView]
    settled: Collection[str]

    @property
    def awaited(self) -> set[str]:
        """A view counts for the decision that it was compared with, and not for a later one."""
        compared = {view.first for view in self.views}
        return {part for part, pk in self.firsts.items() if pk not in compared and part not in self.settled}

    def state(self, share: float, draw: float | None) -> str:
        """Once the first review is whole. `draw` is from 0 to 1, or None for what is never reviewed twice."""
        if any(view.differs and view.part not in self.settled for view in self.views):
            return Second.DISPUTED
        is_partial = bool(self.views and self.awaited)
        if is_partial and share:
            return Second.WANTED
        if self.settled:
            return Second.SETTLED
        if self.views:
            return "" if is_partial else Second.AGREED
        return Second.WANTED if draw is not None and draw < share else ""


def open_to_second(rows: QuerySet[Reviewed], own_decisions: QuerySet[Any]) -> QuerySet[Reviewed]:
    """Nobody checks their own work. Someone who has given their view of some parts may go on to the rest."""
    return rows.filter(~Exists(own_decisions), second=Second.WANTED)


def open_to_third(
    rows: QuerySet[Reviewed], own_decisions: QuerySet[Any], own_views: QuerySet[Any]
) -> QuerySet[Reviewed]:
    """A disagreement is settled by someone who is on neither side."""
    return rows.filter(~Exists(own_decisions), ~Exists(own_views), second=Second.DISPUTED)
