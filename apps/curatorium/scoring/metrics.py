"""Exact match, partial match and accuracy by field. Plain Python; docs/scores.md has the definitions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from curatorium.core.statistics import Share

SCORED = ("correct", "partial", "incorrect", "unsure", "abstained")
NOT_SCORED = ("no_reference", "failed", "unjudged")


@dataclass(frozen=True)
class Mark:
    """How one proposal fared."""

    field: str
    outcome: str  # one of SCORED or NOT_SCORED
    by_person: bool = False


@dataclass
class Scores:
    outcomes: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    objects: int = 0  # with a scored field
    all_right: int = 0
    any_right: int = 0
    by_people: int = 0

    def add_object(self, marks: Iterable[Mark]) -> None:
        right = []
        for mark in marks:
            self.outcomes[mark.field][mark.outcome] += 1
            if mark.outcome in SCORED:
                right.append(mark.outcome == "correct")
                self.by_people += mark.by_person
        if right:
            self.objects += 1
            self.all_right += all(right)
            self.any_right += any(right)

    @property
    def exact_match(self) -> Share:
        return Share(self.all_right, self.objects)

    @property
    def partial_match(self) -> Share:
        return Share(self.any_right, self.objects)

    def accuracy(self, field: str) -> Share:
        counts = self.outcomes[field]
        return Share(counts["correct"], sum(counts[outcome] for outcome in SCORED))

    def total(self, outcome: str) -> int:
        return sum(counts[outcome] for counts in self.outcomes.values())

    def as_json(self, fields: Iterable[str]) -> dict[str, Any]:
        return {
            "exact_match": self.exact_match.value,
            "partial_match": self.partial_match.value,
            "objects": self.objects,
            "decided_by_people": self.by_people,
            "fields": {
                name: {
                    "accuracy": self.accuracy(name).value,
                    "n": self.accuracy(name).n,
                    "interval": self.accuracy(name).interval,
                    **{outcome: self.outcomes[name][outcome] for outcome in SCORED + NOT_SCORED},
                }
                for name in fields
            },
        }
