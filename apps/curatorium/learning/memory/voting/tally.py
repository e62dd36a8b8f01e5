"""Adding up the precedents' weights behind each answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.learning.memory.voting.broader_terms import Ladder, Rung, Tier

# Styles outlast centuries, so a precedent of 1590 says something for the 17th.
_BESIDE_COUNTS = 1 / 6


@dataclass(frozen=True)
class Ballot:
    """One precedent's say in one field."""

    precedent: int
    weight: float
    ladders: Sequence[Ladder]


class Tally:
    def __init__(self, ballots: Sequence[Ballot]) -> None:
        self._ballots = sorted(ballots, key=lambda ballot: -ballot.weight)
        self._backers: defaultdict[Rung, list[tuple[Ballot, Rung]]] = defaultdict(list)
        for ballot in self._ballots:
            for rung in dict.fromkeys(rung for ladder in ballot.ladders for rung in ladder.rungs):
                self._backers[rung].append((ballot, rung))

    def support(self, rung: Rung) -> float:
        own = sum(ballot.weight for ballot, _ in self._backers.get(rung, ()))
        return own + _BESIDE_COUNTS * sum(map(self.support, rung.beside))

    def backers(self, rung: Rung) -> list[int]:
        """The precedents that count for this answer, weightiest first."""
        return [ballot.precedent for ballot, _ in self._backers.get(rung, ()) if ballot.weight > 0]

    def wording(self, rung: Rung) -> str:
        """As the precedents mostly word it."""
        weights: defaultdict[str, float] = defaultdict(float)
        for ballot, worded in self._backers.get(rung, ()):
            weights[worded.wording] += ballot.weight
        return max(weights, key=weights.__getitem__, default=rung.wording)

    def candidates(self) -> list[Rung]:
        """Answers at the main tier, best supported first."""
        mains = [rung for rung in self._backers if rung.tier is Tier.MAIN and self.backers(rung)]
        return sorted(mains, key=lambda rung: -self.support(rung))

    def ladder(self, main: Rung) -> Ladder:
        """Every detail that the precedents give within an answer, and the answers that hold it."""
        given = [one for ballot in self._ballots for one in ballot.ladders if one.main == main]
        details = dict.fromkeys(rung for ladder in given for rung in ladder.details)
        return Ladder(main, tuple(details), given[0].broader if given else ())
