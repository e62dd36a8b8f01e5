"""The product's precedents and lessons, over one reviewer's decisions. It sees no norm and no catalogue."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from curatorium.catalog.broader_terms import Hierarchy, Value, hierarchies_of, peer_fields
from curatorium.learning.lessons.sandbox.subjects import FIELDS, Sight
from curatorium.learning.lessons.style.induction import draw, observations_on
from curatorium.learning.lessons.style.rules import Rule, apply_rules
from curatorium.learning.lessons.style.support import Example, State, state_of
from curatorium.learning.memory.voting.confidence import NEIGHBOURS, TrackRecord, kernel_weights
from curatorium.learning.memory.voting.vote import Ballot, vote


@dataclass(frozen=True)
class Setting:
    label: str
    precedents: bool
    lessons: bool


SETTINGS = {
    "none": Setting("No memory", precedents=False, lessons=False),
    "precedents": Setting("Precedents", precedents=True, lessons=False),
    "lessons": Setting("Lessons", precedents=False, lessons=True),
    "both": Setting("Both", precedents=True, lessons=True),
}


class Learner:
    def __init__(self, setting: Setting, prior: tuple[float, float]) -> None:
        """`prior` is the trust that the model starts with: see TrackRecord."""
        self._setting = setting
        self._records = {field: TrackRecord(field, *prior) for field in FIELDS}
        self._precedents: defaultdict[str, dict[Sight, list[Hierarchy]]] = defaultdict(dict)
        self._examples: defaultdict[str, list[Example]] = defaultdict(list)
        self._drawn: defaultdict[str, list[Rule]] = defaultdict(list)
        self.lessons: dict[str, list[Rule]] = {field: [] for field in FIELDS}  # those in use

    def offers(self, sight: Sight, field: str) -> list[str]:
        """The best guess and then the alternatives. An abstention would fit any norm, so there is none."""
        styled = (apply_rules(self.lessons[field], field, one)[0] for one in self._unstyled(sight, field))
        return list(dict.fromkeys(styled))

    def remember(self, sight: Sight, settled: Mapping[str, str]) -> None:
        """What the reviewer settled on, by field. As a precedent it counts for the very next object."""
        values = {field: [Value(wording)] for field, wording in settled.items()}
        for field in FIELDS:
            if self._setting.lessons and field in settled:
                unstyled = next(iter(self._unstyled(sight, field)), "")
                shown = apply_rules(self.lessons[field], field, unstyled)[0]
                before = unstyled if unstyled != shown else ""
                self._examples[field].append(Example(sight.key, sight.key, shown, settled[field], before))
            if self._setting.precedents and any(peer in settled for peer in peer_fields(field)):
                self._precedents[field][sight] = hierarchies = hierarchies_of(field, values)
                if answer := sight.answers.get(field):
                    self._records[field].add(answer, hierarchies)

    def end_episode(self) -> None:
        """No curator is there to approve a suggested lesson, so none is used."""
        for field, examples in self._examples.items():
            known = self._rules_in(field, State.IN_USE, State.SUGGESTED)
            self._drawn[field] += [
                rule for rule in draw(field, examples, known) if rule not in self._drawn[field]
            ]
            self.lessons[field] = self._rules_in(field, State.IN_USE)

    def _rules_in(self, field: str, *states: State) -> list[Rule]:
        marks = {rule: observations_on(rule, field, self._examples[field]) for rule in self._drawn[field]}
        standing = [rule for rule in marks if state_of(rule, marks[rule]) in states]
        return sorted(standing, key=lambda rule: -sum(mark.supports for mark in marks[rule]))

    def _unstyled(self, sight: Sight, field: str) -> list[str]:
        answer, precedents = sight.answers.get(field), self._precedents[field]
        if not precedents:
            return [answer] if answer else []
        weighed = _weighed(sight, tuple(precedents))
        ballots = [Ballot(other.key, weight, precedents[other]) for other, weight in weighed]
        outcome = vote(field, ballots, self._records[field].answer(answer) if answer else None)
        offers = (outcome.best_guess, *outcome.alternatives)
        return [offer.wording for offer in offers if offer]


@lru_cache(maxsize=4096)
def _weighed(sight: Sight, others: tuple[Sight, ...]) -> list[tuple[Sight, float]]:
    vectors = np.stack([other.vector for other in others])
    nearest = np.argsort(-(vectors @ sight.vector), kind="stable")[:NEIGHBOURS]
    weights = kernel_weights(sight.vector, vectors[nearest])
    return [(others[at], float(weight)) for at, weight in zip(nearest, weights, strict=True)]
