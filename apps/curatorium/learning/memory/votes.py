"""From precedents' likeness and values to candidates. Plain Python, with no database."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curatorium.catalog.broader_terms import Hierarchy, Term
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.core.translation import Message
from curatorium.inference.evidence import Candidate, Evidence
from curatorium.terms.dates import YearRange

Vectors = NDArray[np.float32]

NEIGHBOURS = 64
_RIDGE = 0.1
_SHARPNESS = 2.0
# The cosine distance between unrelated images, assumed until a few precedents show the real one.
_USUAL_DISTANCE, _USUAL_DISTANCE_COUNTS_AS = 0.35, 3
# Styles outlast centuries, so a precedent of 1590 says something for the 17th.
_BESIDE_COUNTS = 1 / 4
# Until the collection shows better, look-alikes yield to the object's own words.
_STRONGEST, _STRONGEST_FOR_NAMES = 0.8, 0.5
_AGREED = 0.75
_WIDEST_DATE = 150
_CANDIDATES, _COUNTED, _SHOWN = 10, 8, 4


class Ballot(NamedTuple):
    """One precedent's say in one field."""

    weight: float
    hierarchies: Sequence[Hierarchy]
    evidence: Evidence


def image_kernel(vectors: Vectors) -> Vectors:
    """Likeness from 0 to 1, on the scale of these vectors' own distances, since encoders' scales differ."""
    between, count = 1 - vectors @ vectors.T, max(len(vectors) - 2, 0)
    seen = np.median(between[1:, 1:][~np.eye(count + 1, dtype=bool)]) if count else 0.0
    counts_as = _USUAL_DISTANCE_COUNTS_AS
    usual = float(seen * count + _USUAL_DISTANCE * counts_as) / (count + counts_as)
    return np.exp(-_SHARPNESS * between / usual)


def kernel_weights(kernel: Vectors) -> list[float]:
    """Kernel ridge regression's weights for the first object. They may be negative and need not sum to 1.

    Unlike a vote by similarity, ten shards of one pot count little more than one, and an object that is
    far from everything gets little weight at all.
    """
    between = kernel[1:, 1:] + _RIDGE * np.eye(len(kernel) - 1)
    return np.linalg.solve(between, kernel[0, 1:]).tolist()


def count_votes(field: str, ballots: Sequence[Ballot]) -> list[Candidate]:
    own: defaultdict[Term, float] = defaultdict(float)
    backers: defaultdict[Term, list[tuple[Ballot, Hierarchy]]] = defaultdict(list)
    ballots = sorted(ballots, key=lambda ballot: -ballot.weight)
    for ballot in ballots:
        for main, hierarchy in {one.main: one for one in ballot.hierarchies}.items():
            own[main] += ballot.weight
            if ballot.weight > 0:
                backers[main].append((ballot, hierarchy))
    support = {
        main: own[main] + _BESIDE_COUNTS * sum(own.get(other, 0) for other in main.beside) for main in backers
    }
    most = _STRONGEST_FOR_NAMES if field_kind(field) is FieldKind.NAME else _STRONGEST
    scale = most * len(ballots) / (len(ballots) + 1)
    ranked = sorted((main for main in support if support[main] > 0), key=lambda main: -support[main])
    weighty = [ballot for ballot in ballots[:_COUNTED] if ballot.weight >= ballots[0].weight / 3]
    closest = [{one.main for one in ballot.hierarchies} for ballot in weighty]
    return [
        _candidate(backers[main], min(support[main] * scale, 0.95), _reason([main in one for one in closest]))
        for main in ranked[:_CANDIDATES]
    ]


def _reason(agree: Sequence[bool]) -> str:
    if sum(agree) > 1:
        if all(agree):
            return Message("The %(count)s most similar objects agree.", count=len(agree))
        return Message(
            "%(some)s of the %(count)s most similar objects agree.", some=sum(agree), count=len(agree)
        )
    return Message("The most similar object says so.") if agree[0] else Message("A similar object says so.")


def _candidate(backers: Sequence[tuple[Ballot, Hierarchy]], strength: float, reason: str) -> Candidate:
    """Worded as most of them word it, and in detail only where several agree on that."""
    total, main = sum(ballot.weight for ballot, _ in backers), backers[0][1].main
    wordings: defaultdict[str, float] = defaultdict(float)
    details: defaultdict[Term, list[float]] = defaultdict(list)
    loose = 0.0
    for ballot, hierarchy in backers:
        wordings[hierarchy.main.wording] += ballot.weight
        for term in dict.fromkeys(hierarchy.details):
            details[term].append(ballot.weight)
        if hierarchy.details and hierarchy.details[0].width > _WIDEST_DATE:
            loose += ballot.weight
    agreed = [term for term, own in details.items() if len(own) > 1 and sum(own) >= _AGREED * total]
    narrowest = min((one for one in agreed if one.width <= main.width), key=lambda t: t.width, default=None)
    wording = narrowest.wording if narrowest else max(wordings, key=wordings.__getitem__)
    evidence = [ballot.evidence for ballot, _ in backers[:_SHOWN]]
    # Precedents that are themselves dated only to several centuries give no ground for naming one.
    if loose > total / 2:
        span = next(one.details[0] for _, one in backers if one.details[0].width > _WIDEST_DATE)
        century = YearRange(int(main.key) * 100, int(main.key) * 100 + 99)
        return Candidate(span.wording, evidence, strength, "alike", century, is_hint=True, reason=reason)
    return Candidate(wording, evidence, strength, "alike", reason=reason)
