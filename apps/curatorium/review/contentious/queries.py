"""The contentious terms that wait for a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils.translation import get_language

from curatorium.catalog.glossaries.finder import PAIRS, Finder, Term
from curatorium.catalog.glossaries.models import ClaimOccurrence, PairOccurrence
from curatorium.catalog.glossaries.occurrences import digests_in, pair_text
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Claim, Collection
from curatorium.catalog.queries import open_to
from curatorium.catalog.vqa.models import APPROVED, UNDONE, Pair, Status
from curatorium.core.accounts.models import User
from curatorium.review import decision_core
from curatorium.review.contentious.models import KeptInField, KeptInPair
from curatorium.review.models import Submission
from curatorium.review.workbench.models import PairDecision

ANY_TERM = "*"


@dataclass(frozen=True)
class Flagged:
    """One term in one value or pair."""

    term: Term
    digest: int
    kept_by: str = ""


def _kept_in_fields() -> QuerySet[KeptInField]:
    return KeptInField.objects.filter(decision_core.not_undone(Submission, "decision__submission"))


def _kept_in_pairs() -> QuerySet[KeptInPair]:
    """Where a pair needs several reviews, one reviewer's word is not yet the last."""
    standing = decision_core.not_undone(PairDecision, "decision")
    return KeptInPair.objects.filter(standing, pair__status__in=APPROVED)


def flagged_in(finder: Finder, text: str, field: str, language: str = "") -> list[Flagged]:
    """Each explained in the reader's language if it can be."""
    found = digests_in(finder, text, field, language).items()
    return [Flagged(finder.term(key, get_language() or "", language, "en"), digest) for digest, key in found]


def terms_in_claims(claims: Iterable[Claim]) -> dict[Claim, list[Flagged]]:
    """Of those that hold any."""
    if not (claims := list(claims)) or not (finder := current_finder()):
        return {}
    found = {one: own for one in claims if (own := flagged_in(finder, one.wording, one.field, one.language))}
    rows = _kept_in_fields().filter(object__in={claim.object_id for claim in found})
    kept = {
        row[:2]: row[2]
        for row in rows.values_list("object", "digest", "decision__submission__user__username")
    }
    return {
        claim: [Flagged(one.term, one.digest, kept.get((claim.object_id, one.digest), "")) for one in own]
        for claim, own in found.items()
    }


def undecided_claims(claims: Iterable[Claim]) -> set[Claim]:
    """Those with a term that nobody has kept."""
    return {claim for claim, own in terms_in_claims(claims).items() if not all(one.kept_by for one in own)}


def terms_in_pairs(pairs: Iterable[Pair]) -> dict[Pair, list[Flagged]]:
    if not (pairs := list(pairs)) or not (finder := current_finder()):
        return {}
    texts = {pair: pair_text(pair.question, pair.answer, pair.options, pair.turns) for pair in pairs}
    found = {
        pair: own for pair, text in texts.items() if (own := flagged_in(finder, text, PAIRS, pair.language))
    }
    # A copy that is served as a check must not show that the pair is settled.
    rows = _kept_in_pairs().filter(pair__in=[pair.pk for pair in found if pair.is_approved])
    kept = {row[:2]: row[2] for row in rows.values_list("pair", "digest", "decision__user__username")}
    return {
        pair: [Flagged(one.term, one.digest, kept.get((pair.pk, one.digest), "")) for one in own]
        for pair, own in found.items()
    }


def undecided_pairs(pairs: Iterable[Pair]) -> set[Pair]:
    return {pair for pair, own in terms_in_pairs(pairs).items() if not all(one.kept_by for one in own)}


def waiting_in_claims(key: str = ANY_TERM) -> QuerySet[ClaimOccurrence]:
    kept = _kept_in_fields().filter(object=OuterRef("object"), digest=OuterRef("digest"))
    found = ClaimOccurrence.objects.filter(~Exists(kept), claim__current=True)
    return found if key == ANY_TERM else found.filter(term=key)


def waiting_in_pairs(key: str = ANY_TERM) -> QuerySet[PairOccurrence]:
    kept = _kept_in_pairs().filter(pair=OuterRef("pair"), digest=OuterRef("digest"))
    found = PairOccurrence.objects.filter(~Exists(kept)).exclude(pair__status__in=[Status.REJECTED, UNDONE])
    return found if key == ANY_TERM else found.filter(term=key)


def values_for(
    user: User | None, collection: Collection | None = None, key: str = ANY_TERM
) -> QuerySet[ClaimOccurrence]:
    found = open_to(user, waiting_in_claims(key), "object__collection")
    return found.filter(object__collection=collection) if collection else found


def pairs_for(
    user: User | None, collection: Collection | None = None, key: str = ANY_TERM
) -> QuerySet[PairOccurrence]:
    found = open_to(user, waiting_in_pairs(key), "object__collection")
    return found.filter(object__collection=collection) if collection else found


def objects_waiting(user: User, collection: Collection | None, most: int) -> int:
    """Counted up to one more than `most`."""
    if not current_finder():
        return 0
    return len(values_for(user, collection).values_list("object").distinct()[: most + 1])


class Tally(NamedTuple):
    term: Term
    objects: int
    pairs: int


def tallies(user: User | None, collection: Collection | None = None) -> list[Tally]:
    """Every term, with how many objects and pairs wait on its account. The commonest come first."""
    if not (finder := current_finder(fresh=True)):
        return []
    objects = dict(values_for(user, collection).values_list("term").annotate(Count("object", distinct=True)))
    pairs = dict(pairs_for(user, collection).values_list("term").annotate(Count("pk")))
    found = [
        Tally(finder.term(key, get_language() or "", "en"), objects.get(key, 0), pairs.get(key, 0))
        for key in sorted(finder.by_key)
    ]
    return sorted(found, key=lambda one: (-one.objects, -one.pairs))
