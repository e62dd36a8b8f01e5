"""Blind review of pairs: how many reviews one needs, which it has, and whether they agree."""

from collections.abc import Sequence
from hashlib import blake2b

from django.db.models import F, QuerySet

from curatorium.catalog.vqa.models import WAITING, Pair, Status
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.review.workbench.models import PairDecision, ReviewPolicy, Way


def is_lead(user: User) -> bool:
    return Permission.REVIEW in user.may


def policy_of(collection_id: int) -> ReviewPolicy:
    return ReviewPolicy.objects.filter(pk=collection_id).first() or ReviewPolicy(pk=collection_id)


def draw(*ids: int) -> float:
    """From 0 to 1, and always the same for the same ids, so that no row has to hold it."""
    return int.from_bytes(blake2b(repr(ids).encode(), digest_size=6).digest()) / 2**48


def reviews_needed(pair: Pair, policy: ReviewPolicy | None = None) -> int:
    policy = policy or policy_of(pair.bucket.collection_id)
    return policy.reviews if draw(pair.pk) < policy.share else 1


def pending() -> QuerySet[PairDecision]:
    """The reviews that await others, or a lead. One lapses if its pair is sent back meanwhile."""
    return PairDecision.objects.filter(way=Way.BLIND, stands_at__isnull=False).filter(
        stands_at=F("pair__version")
    )


def reviews_of(pair: Pair) -> list[PairDecision]:
    """Those that are pending. Show them to nobody but a lead who is to settle them."""
    found = pair.decisions.filter(way=Way.BLIND, stands_at=pair.version)
    return list(found.select_related("user").order_by("pk"))


def agree(reviews: Sequence[PairDecision]) -> bool:
    """All reject the pair, for whatever reason, or all would leave it with the same text."""
    return len({one.outcome for one in reviews}) == 1


def to_settle(user: User | None, pair: Pair) -> list[PairDecision]:
    return reviews_of(pair) if pair.status == Status.DISPUTED and user and is_lead(user) else []


def is_blind_to(user: User, pair: Pair, policy: ReviewPolicy | None = None) -> bool:
    """Whether they may yet review it blind, and so must not learn what others made of it."""
    if pair.status == Status.DISPUTED:
        return not is_lead(user)
    return pair.status in WAITING and reviews_needed(pair, policy) > 1


def history_shown(user: User, pair: Pair) -> QuerySet[PairDecision]:
    """While this person may yet review the pair blind, that is their own part of it alone."""
    history = pair.decisions.exclude(way=Way.CHECK)
    return history.filter(user=user) if is_blind_to(user, pair) else history
