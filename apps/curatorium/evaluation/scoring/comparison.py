"""Two scores on the answers that they share: of two models, two settings, or one run before and after."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from curatorium.core.errors import Refused
from curatorium.core.statistics import Change, allowing_for_many, change_in
from curatorium.core.translation import Message, joined
from curatorium.evaluation.scoring.labels import evidence_setting, measure_name, slice_name
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.scoring.models import Score

FIELD = "field"  # a dimension that only comparisons have

Both = tuple[Mark, Mark]


@dataclass(frozen=True)
class Table:
    dimension: str
    heading: str
    changes: dict[str, Change]  # by the slice's value


@dataclass
class Comparison:
    a: Score
    b: Score
    shared: list[Both]  # scored in both
    only_a: int
    only_b: int

    @property
    def is_rescoring(self) -> bool:
        return self.a.run_id is not None and self.a.run_id == self.b.run_id

    @cached_property
    def overall(self) -> Change:
        return change_of(Message("All answers"), self.shared)

    @cached_property
    def dimensions(self) -> dict[str, str]:
        shared = {
            key: name for key, name in self.b.about.dimensions.items() if key in self.a.about.dimensions
        }
        return ({FIELD: Message("Field")} if self.b.summary["fields"] else {}) | shared

    @cached_property
    def tables(self) -> list[Table]:
        """A dimension with one slice says nothing that the whole does not."""
        tables = (table_of(self.shared, name, heading) for name, heading in self.dimensions.items())
        return [table for table in tables if len(table.changes) > 1]

    @cached_property
    def counts(self) -> dict[str, int]:
        def count(test: Callable[[Mark, Mark], bool]) -> int:
            return sum(test(*both) for both in self.shared)

        return {
            "gained": count(lambda was, now: now.is_right and not was.is_right),
            "lost": count(lambda was, now: was.is_right and not now.is_right),
            "references_changed": count(lambda was, now: was.reference != now.reference),
            "only_a": self.only_a,
            "only_b": self.only_b,
        }

    @property
    def warnings(self) -> list[str]:
        found = []
        # Two settings of a benchmark may word one reference differently: as a letter, or as a name.
        is_same_setting = self.a.about.setting == self.b.about.setting
        if self.counts["references_changed"] and is_same_setting and not self.is_rescoring:
            found.append(
                Message(
                    "Answers held against different references: %(count)s. Score both on one snapshot to "
                    "compare the models alone.",
                    count=self.counts["references_changed"],
                )
            )
        if self.a.about.judge != self.b.about.judge:
            found.append(Message("They had different judges, which may account for some of the difference."))
        if self.a.about.known_evidence != self.b.about.known_evidence:
            a, b = (evidence_setting(one.about).lower() for one in (self.a, self.b))
            found.append(Message("They had different evidence. A: %(a)s. B: %(b)s.", a=a, b=b))
        each = [
            joined([side, text], ": ")
            for side, one in (("A", self.a), ("B", self.b))
            for text in one.about.warnings
        ]
        return found + each

    def differing(self, by: str = "", value: str = "") -> list[Both]:
        """Where one is right and the other not, or a correction has changed the reference."""
        return [
            (was, now)
            for was, now in self.shared
            if was.is_right != now.is_right or (self.is_rescoring and was.reference != now.reference)
            if not by or _slice(now, by) == value
        ]


def table_of(shared: Iterable[Both], dimension: str, heading: str) -> Table:
    groups: dict[str, list[Both]] = {}
    for both in shared:
        groups.setdefault(_slice(both[1], dimension), []).append(both)
    values = sorted(groups, key=lambda value: (not value, -len(groups[value]), value))
    changes = allowing_for_many([change_of(label_of(dimension, one), groups[one]) for one in values])
    return Table(dimension, heading, dict(zip(values, changes, strict=True)))


def compare(a: Score, b: Score) -> Comparison:
    if a.about.task != b.about.task:
        raise Refused(
            Message("%(a)s and %(b)s are of different tasks, so they cannot be compared.", a=a, b=b)
        )
    if a.run and b.run and a.run.collection_id != b.run.collection_id:
        raise Refused(
            Message("%(a)s and %(b)s are about different collections, so they share no object.", a=a, b=b)
        )
    first, second = ({(m.object, m.item): m for m in one.marks() if m.is_scored} for one in (a, b))
    shared = [(first[key], mark) for key, mark in second.items() if key in first]
    if not shared:
        raise Refused(Message("No answer is scored in both %(a)s and %(b)s.", a=a, b=b))
    return Comparison(a, b, shared, len(first) - len(shared), len(second) - len(shared))


def label_of(dimension: str, value: str) -> str:
    return measure_name(value) if dimension == FIELD else slice_name(dimension, value)


def _slice(mark: Mark, dimension: str) -> str:
    return mark.item if dimension == FIELD else mark.slices.get(dimension, "")


def change_of(label: str, shared: Iterable[Both]) -> Change:
    n, before, after = Counter[str](), Counter[str](), Counter[str]()
    for was, now in shared:
        n[now.object] += 1
        before[now.object] += was.is_right
        after[now.object] += now.is_right
    return change_in(label, [(n[obj], before[obj], after[obj]) for obj in n])
