"""Noting that a person has let contentious terms stay."""

from collections.abc import Sequence

from curatorium.catalog.models import Claim
from curatorium.review.contentious.models import KeptInField, KeptInPair
from curatorium.review.contentious.queries import Flagged, terms_in_claims, terms_in_pairs
from curatorium.review.models import Decision
from curatorium.review.workbench.models import PairDecision


def keep_in_fields(decided: Sequence[tuple[Decision, Sequence[Claim]]]) -> None:
    """Each saved decision, with the claims that it vouches for."""
    found = terms_in_claims(claim for _, claims in decided for claim in claims)
    KeptInField.objects.bulk_create(
        KeptInField(decision=decision, object_id=claim.object_id, digest=one.digest)
        for decision, claims in decided
        for claim in claims
        for one in found.get(claim, ())
    )


def keep_in_pair(decision: PairDecision, shown: Sequence[Flagged]) -> None:
    """A correction keeps the terms that were `shown` and are left, but none that it brings in."""
    keys, pair = {one.term.key for one in shown}, decision.pair
    left = terms_in_pairs([pair]).get(pair, ()) if keys else ()
    KeptInPair.objects.bulk_create(
        KeptInPair(decision=decision, pair=pair, digest=one.digest) for one in left if one.term.key in keys
    )
