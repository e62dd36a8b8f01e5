"""The product's precedents and lessons, over one reviewer's decisions. It sees no norm and no catalogue."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from curatorium.catalog.broader_terms import Hierarchy, Value, hierarchies_of, peer_fields
from curatorium.core.translation import Message
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind
from curatorium.learning.lessons.sandbox.subjects import FIELDS, Sight
from curatorium.learning.lessons.style.induction import draw, observations_on
from curatorium.learning.lessons.style.rules import Rule, apply_rules
from curatorium.learning.lessons.style.support import Example, State, state_of
from curatorium.learning.memory.votes import NEIGHBOURS, Ballot, count_votes, image_kernel, kernel_weights
from curatorium.learning.weighing.options import Truth
from curatorium.learning.weighing.outcome import Weighing
from curatorium.learning.weighing.trust import Mark, TrackRecord, Trust

_NO_EVIDENCE = Evidence(EvidenceKind.PRECEDENT, "")


@dataclass(frozen=True)
class Setting:
    label: str
    precedents: bool
    lessons: bool


SETTINGS = {
    "none": Setting(Message("No memory"), precedents=False, lessons=False),
    "precedents": Setting(Message("Precedents"), precedents=True, lessons=False),
    "lessons": Setting(Message("Lessons"), precedents=False, lessons=True),
    "both": Setting(Message("Both"), precedents=True, lessons=True),
}


class Learner:
    def __init__(self, setting: Setting, prior: float) -> None:
        """`prior` is the trust that the model starts with: see TrackRecord."""
        self._setting, self._prior, self._record = setting, prior, TrackRecord(prior)
        self._marks: list[Mark] = []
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
                self._precedents[field][sight] = hierarchies_of(field, values)
                if field in settled and (answer := sight.answers.get(field)):
                    self._marks.append(Mark(field, 0.0, Truth(field, values).bears_out(answer)))
        self._record = TrackRecord(self._prior, tuple(self._marks))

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
        ballots = [Ballot(weight, precedents[other], _NO_EVIDENCE) for other, weight in weighed]
        said = Candidate(answer, (), self._prior, "answer") if answer else None
        outcome = Weighing(field, {"": count_votes(field, ballots)}, Trust()).outcome(said, self._record)
        return [*(offer.wording for offer in outcome.offers[:1]), *outcome.alternatives]


@lru_cache(maxsize=4096)
def _weighed(sight: Sight, others: tuple[Sight, ...]) -> list[tuple[Sight, float]]:
    vectors = np.stack([other.vector for other in others])
    nearest = np.argsort(-(vectors @ sight.vector), kind="stable")[:NEIGHBOURS]
    weights = kernel_weights(image_kernel(np.vstack([sight.vector, vectors[nearest]])))
    return [(others[at], float(weight)) for at, weight in zip(nearest, weights, strict=True)]
