"""One field's proposal, from its precedents and the model's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.learning.memory.voting.broader_terms import Ladder, Rung, Tier
from curatorium.learning.memory.voting.confidence import (
    Curves,
    chance,
    shipped_curves,
    when_agreed,
    when_disputed,
)
from curatorium.learning.memory.voting.tally import Ballot, Tally
from curatorium.learning.memory.voting.track_record import ModelAnswer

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
    count = _Count(field, ballots, answer, curves or shipped_curves())
    ranked = count.ranked()
    if not ranked:
        return Outcome()
    main, ladder = count.offer(ranked[0]), count.ladder(ranked[0])
    detail = count.narrowest_safe(ladder.details)
    # "8th–9th century" may be safe to show, yet it is less specific than a century.
    best_guess = count.offer(detail) if detail and detail.width <= ladder.main.width else main
    # A model may know regions well, though its country never leads.
    broader = (*ladder.broader, *(answer.ladder.broader if answer else ()))
    safe = detail or count.narrowest_safe([ladder.main]) or count.narrowest_safe(broader)
    shown = count.offer(safe) if safe else None
    if sum(bool(ballot.ladders) for ballot in ballots) < ENOUGH_PRECEDENTS:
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


class _Count:
    def __init__(
        self, field: str, ballots: Sequence[Ballot], answer: ModelAnswer | None, curves: Curves
    ) -> None:
        self.field, self.answer, self.curves = field, answer, curves
        self.tally, self.precedents = Tally(ballots), len(ballots)
        self.candidates = self.tally.candidates()[: _ALTERNATIVES + 1]
        self.is_name = field_kind(field) is FieldKind.NAME
        self.said = answer.ladder if answer else None

    def ranked(self) -> list[Rung]:
        mains = dict.fromkeys([*self.candidates, *([self.said.main] if self.said else [])])
        return sorted(mains, key=lambda rung: -self.confidence(rung))

    def ladder(self, main: Rung) -> Ladder:
        return self.tally.ladder(main) if self.tally.backers(main) or not self.said else self.said

    def narrowest_safe(self, rungs: Sequence[Rung]) -> Rung | None:
        safe = [rung for rung in rungs if self.confidence(rung) >= SAFE]
        return min(safe, key=lambda rung: (rung.width, -self.confidence(rung)), default=None)

    def by_precedents(self, rung: Rung) -> float:
        if not self.tally.backers(rung):
            return 0.0
        found = chance(self.curves, self.field, rung.tier, self.tally.support(rung), self.precedents)
        return min(found, _WEAK_LEAD_CEILING) if self.is_name else found

    def confidence(self, rung: Rung) -> float:
        own = self.by_precedents(rung)
        if self.answer is None:
            return own
        said = self.answer.ladder
        if rung not in said.rungs:
            # The model's "Japan" does not dispute "Kyoto, Japan".
            fits = rung.tier is Tier.DETAIL and rung in self.tally.ladder(said.main).details
            return own if fits else when_disputed(own, self.answer.chance(said.main))
        rivals = [one for one in self.candidates if rung not in self.tally.ladder(one).rungs]
        rival = max(map(self.by_precedents, rivals), default=0.0)
        return max(own, when_disputed(when_agreed(own, self.answer.chance(rung)), rival))

    def offer(self, rung: Rung) -> Offer:
        backers = tuple(self.tally.backers(rung)[:_PRECEDENTS_SHOWN])
        if not backers:
            assert self.answer
            wording = rung.wording if rung.tier is Tier.BROAD else self.answer.wording
            return Offer(wording, self.confidence(rung), Basis.MODEL)
        basis = Basis.BOTH if self.said and rung in self.said.rungs else Basis.PRECEDENTS
        weak_lead = self.is_name and basis is Basis.PRECEDENTS
        return Offer(self.tally.wording(rung), self.confidence(rung), basis, backers, weak_lead)
