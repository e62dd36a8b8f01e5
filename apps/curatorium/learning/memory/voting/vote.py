"""One field's proposal, from its precedents and the model's answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from curatorium.catalog.broader_terms import Hierarchy, Term, Tier
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.learning.memory.voting.confidence import (
    Curves,
    ModelAnswer,
    chance,
    shipped_curves,
    when_agreed,
    when_disputed,
)

# Styles outlast centuries, so a precedent of 1590 says something for the 17th.
_BESIDE_COUNTS = 1 / 6
SAFE = 0.5  # more likely right than wrong
# With fewer precedents than this, memory knows too little to withhold the model's answer.
ENOUGH_PRECEDENTS = 10
_WORTH_A_LOOK = 0.15
_NEGLIGIBLE = 0.01
_WEAK_LEAD_CEILING = 0.5  # a likeness never proves a hand
_ALTERNATIVES = 3
_PRECEDENTS_SHOWN = 4
# A model's own description is of use even where no catalogue would word it so.
_DESCRIPTIVE = (FieldKind.TEXT, FieldKind.TERM)


@dataclass(frozen=True)
class Ballot:
    """One precedent's say in one field."""

    precedent: int
    weight: float
    hierarchies: Sequence[Hierarchy]


class VoteCount:
    def __init__(self, ballots: Sequence[Ballot]) -> None:
        self._ballots = sorted(ballots, key=lambda ballot: -ballot.weight)
        self._backers: defaultdict[Term, list[tuple[Ballot, Term]]] = defaultdict(list)
        for ballot in self._ballots:
            for term in dict.fromkeys(term for hierarchy in ballot.hierarchies for term in hierarchy.terms):
                self._backers[term].append((ballot, term))

    def support(self, term: Term) -> float:
        own = sum(ballot.weight for ballot, _ in self._backers.get(term, ()))
        return own + _BESIDE_COUNTS * sum(map(self.support, term.beside))

    def backers(self, term: Term) -> list[int]:
        """The precedents that count for this answer, weightiest first."""
        return [ballot.precedent for ballot, _ in self._backers.get(term, ()) if ballot.weight > 0]

    def wording(self, term: Term) -> str:
        """As the precedents mostly word it."""
        weights: defaultdict[str, float] = defaultdict(float)
        for ballot, worded in self._backers.get(term, ()):
            weights[worded.wording] += ballot.weight
        return max(weights, key=weights.__getitem__, default=term.wording)

    def candidates(self) -> list[Term]:
        """Answers at the main tier, best supported first."""
        mains = [term for term in self._backers if term.tier is Tier.MAIN and self.backers(term)]
        return sorted(mains, key=lambda term: -self.support(term))

    def hierarchy(self, main: Term) -> Hierarchy:
        """Every detail that the precedents give within an answer, and the answers that hold it."""
        given = [one for ballot in self._ballots for one in ballot.hierarchies if one.main == main]
        details = dict.fromkeys(term for hierarchy in given for term in hierarchy.details)
        return Hierarchy(main, tuple(details), given[0].broader if given else ())


class Basis(StrEnum):
    MODEL = "model"
    PRECEDENTS = "precedents"
    BOTH = "both"


@dataclass(frozen=True)
class Offer:
    wording: str
    confidence: float
    basis: Basis
    precedents: tuple[int, ...] = ()  # those that count most for it
    weak_lead: bool = False


@dataclass(frozen=True)
class Outcome:
    best_guess: Offer | None = None  # the most specific answer, safe or not
    shown: Offer | None = None  # None is an abstention
    alternatives: tuple[Offer, ...] = ()
    is_broadened: bool = False


def vote(
    field: str, ballots: Sequence[Ballot], answer: ModelAnswer | None, curves: Curves | None = None
) -> Outcome:
    count = _Ranking(field, ballots, answer, curves or shipped_curves())
    ranked = count.ranked()
    if not ranked:
        return Outcome()
    main, hierarchy = count.offer(ranked[0]), count.hierarchy(ranked[0])
    detail = count.narrowest_safe(hierarchy.details)
    # "8th–9th century" may be safe to show, yet it is less specific than a century.
    best_guess = count.offer(detail) if detail and detail.width <= hierarchy.main.width else main
    # A model may know regions well, though its country never leads.
    broader = (*hierarchy.broader, *(answer.hierarchy.broader if answer else ()))
    safe = detail or count.narrowest_safe([hierarchy.main]) or count.narrowest_safe(broader)
    shown = count.offer(safe) if safe else None
    if sum(bool(ballot.hierarchies) for ballot in ballots) < ENOUGH_PRECEDENTS:
        if (answer or main.confidence >= _WORTH_A_LOOK) and not (safe and safe.tier is not Tier.BROAD):
            shown = main
    elif shown is None and count.said and field_kind(field) in _DESCRIPTIVE:
        shown = count.offer(count.said.main)
    others = [main, *(offer for offer in map(count.offer, ranked[1:]) if offer.confidence >= _NEGLIGIBLE)]
    others = [offer for offer in others if not shown or offer.wording != shown.wording][:_ALTERNATIVES]
    is_broadened = bool(safe and safe.tier is Tier.BROAD and shown != main)
    return Outcome(best_guess, shown and _qualified(shown), tuple(map(_qualified, others)), is_broadened)


def _qualified(offer: Offer) -> Offer:
    """The doubt is part of the wording, so that it reaches the catalogue if the lead is accepted."""
    return replace(offer, wording=f"Possibly {offer.wording}") if offer.weak_lead else offer


class _Ranking:
    def __init__(
        self, field: str, ballots: Sequence[Ballot], answer: ModelAnswer | None, curves: Curves
    ) -> None:
        self.field, self.answer, self.curves = field, answer, curves
        self.votes, self.precedents = VoteCount(ballots), len(ballots)
        self.candidates = self.votes.candidates()[: _ALTERNATIVES + 1]
        self.is_name = field_kind(field) is FieldKind.NAME
        self.said = answer.hierarchy if answer else None

    def ranked(self) -> list[Term]:
        mains = dict.fromkeys([*self.candidates, *([self.said.main] if self.said else [])])
        return sorted(mains, key=lambda term: -self.confidence(term))

    def hierarchy(self, main: Term) -> Hierarchy:
        return self.votes.hierarchy(main) if self.votes.backers(main) or not self.said else self.said

    def narrowest_safe(self, terms: Sequence[Term]) -> Term | None:
        safe = [term for term in terms if self.confidence(term) >= SAFE]
        return min(safe, key=lambda term: (term.width, -self.confidence(term)), default=None)

    def by_precedents(self, term: Term) -> float:
        if not self.votes.backers(term):
            return 0.0
        found = chance(self.curves, self.field, term.tier, self.votes.support(term), self.precedents)
        return min(found, _WEAK_LEAD_CEILING) if self.is_name else found

    def confidence(self, term: Term) -> float:
        own = self.by_precedents(term)
        if self.answer is None:
            return own
        said = self.answer.hierarchy
        if term not in said.terms:
            # The model's "Japan" does not dispute "Kyoto, Japan".
            fits = term.tier is Tier.DETAIL and term in self.votes.hierarchy(said.main).details
            return own if fits else when_disputed(own, self.answer.chance(said.main))
        rivals = [one for one in self.candidates if term not in self.votes.hierarchy(one).terms]
        rival = max(map(self.by_precedents, rivals), default=0.0)
        return max(own, when_disputed(when_agreed(own, self.answer.chance(term)), rival))

    def offer(self, term: Term) -> Offer:
        backers = tuple(self.votes.backers(term)[:_PRECEDENTS_SHOWN])
        if not backers:
            assert self.answer
            wording = term.wording if term.tier is Tier.BROAD else self.answer.wording
            return Offer(wording, self.confidence(term), Basis.MODEL)
        basis = Basis.BOTH if self.said and term in self.said.terms else Basis.PRECEDENTS
        weak_lead = self.is_name and basis is Basis.PRECEDENTS
        return Offer(self.votes.wording(term), self.confidence(term), basis, backers, weak_lead)
