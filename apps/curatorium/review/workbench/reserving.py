"""Giving each annotator the worst pair that nobody else has open."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from curatorium.catalog.vqa.models import WAITING, Pair, Shelf
from curatorium.catalog.vqa.queries import Cursor, worst_first
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.review.workbench.models import PairReservation

RESERVED_FOR = timedelta(minutes=15)
SPARE = 5  # for pairs that others take at the same moment


def reserve_next(user: User, shelves: QuerySet[Shelf], after: Cursor | None = None) -> Pair | None:
    user.require(Permission.ANNOTATE)
    others = PairReservation.objects.filter(until__gt=timezone.now()).exclude(user=user)
    taken = set(others.values_list("pair", flat=True))
    for pair in worst_first(shelves.filter(status__in=WAITING), after, len(taken) + SPARE, user):
        if pair.pk not in taken and reserve(user, pair) == user:
            return pair
    return None


def reserve(user: User, pair: Pair) -> User | None:
    """Returns who has the pair: this person, unless another was first."""
    now = timezone.now()
    try:
        with transaction.atomic():
            PairReservation.objects.filter(Q(user=user, pair=pair) | Q(until__lte=now)).delete()
            PairReservation.objects.create(user=user, pair=pair, until=now + RESERVED_FOR)
    except IntegrityError:
        held = PairReservation.objects.filter(pair=pair).select_related("user").first()
        return held.user if held else None
    return user


def release(user: User, pair_id: int) -> None:
    PairReservation.objects.filter(user=user, pair=pair_id).delete()
