"""How far a model's word counts: as far as it has proved right about other objects."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from curatorium.learning.memory.voting.broader_terms import Ladder, Rung, Tier, Value, ladders_of
from curatorium.learning.memory.voting.confidence import SUREST, when_agreed

Breadth = tuple[Tier, int]


@dataclass(frozen=True)
class ModelAnswer:
    wording: str
    ladder: Ladder
    trust: Mapping[Breadth, float]

    def chance(self, rung: Rung) -> float:
        """By the model alone, of a rung on its ladder."""
        main = self.trust[_breadth(self.ladder.main)]
        return max(main, self.trust[_breadth(rung)]) if rung.tier is Tier.BROAD else main


class TrackRecord:
    """One model's, in one field. It starts as if `prior` had been the share right in `counts_as` answers."""

    def __init__(self, field: str, prior: float, counts_as: float) -> None:
        self._field, self._prior, self._counts_as = field, prior, counts_as
        self._marks: defaultdict[Breadth, list[bool]] = defaultdict(list)

    def add(self, wording: str, catalogued: Sequence[Ladder]) -> None:
        truth = {rung for ladder in catalogued for rung in ladder.rungs}
        said = self._ladder(wording)
        for rung in (said.main, *said.broader) if truth else ():
            self._marks[_breadth(rung)].append(rung in truth)

    def answer(self, wording: str) -> ModelAnswer:
        said = self._ladder(wording)
        return ModelAnswer(wording, said, {_breadth(r): self._trust(r) for r in (said.main, *said.broader)})

    def _trust(self, rung: Rung) -> float:
        prior = when_agreed(self._prior, self._prior) if rung.tier is Tier.BROAD else self._prior
        marks = self._marks[_breadth(rung)]
        return min(SUREST, (sum(marks) + prior * self._counts_as) / (len(marks) + self._counts_as))

    def _ladder(self, wording: str) -> Ladder:
        unread = Ladder(Rung(Tier.MAIN, wording, wording))  # such as "Kongo artist", which names nobody
        read = next(iter(ladders_of(self._field, {self._field: [Value(wording)]})), unread)
        return Ladder(read.main, (), read.broader)


def _breadth(rung: Rung) -> Breadth:
    return rung.tier, rung.width
