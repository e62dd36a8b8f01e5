"""The counts and balance of a set of rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.splits import SPLITS
from curatorium.datasets.recipes import Trust
from curatorium.datasets.rows import Row
from curatorium.terms.languages import language_name

# What rows are counted by: its name for people, and how to word one of its values.
DIMENSIONS: dict[str, tuple[str, Callable[[str], str]]] = {
    "country": ("Country", str),
    "language": ("Language", language_name),
    "region": ("Region", str),
    "trust": ("Trust", lambda level: str(Trust(level).label)),
    "field": ("Field", lambda name: FIELDS[name].label if name else "Question and answer pairs"),
    "licence": ("Licence", str),
    "collection": ("Collection", str),
}
THINNED = "thinned"  # training rows that a cap or the temperature took out


class Tally:
    def __init__(self) -> None:
        self._rows: Counter[str] = Counter()
        self._preferences: Counter[str] = Counter()
        self._by: dict[str, defaultdict[str, Counter[str]]] = {
            one: defaultdict(Counter) for one in DIMENSIONS
        }
        self._objects, self._last_object = 0, 0

    def add(self, row: Row, kept: bool = True) -> None:
        """An object's rows must come together."""
        part = row.split if kept else THINNED
        self._rows[part] += 1
        self._preferences[part] += len(row.rejected)
        for name, counts in self._by.items():
            counts[getattr(row, name)][part] += 1
        if kept and row.object_id != self._last_object:
            self._objects, self._last_object = self._objects + 1, row.object_id

    def summary(self, left_out: Mapping[str, int]) -> dict[str, Any]:
        return {
            "rows": sum(self._rows[split] for split in SPLITS),
            "objects": self._objects,
            "splits": {split: self._rows[split] for split in SPLITS},
            "preferences": {split: self._preferences[split] for split in SPLITS},
            "thinned": self._rows[THINNED],
            "left_out": dict(left_out),
            "by": {
                name: {value: {part: n[part] for part in (*SPLITS, THINNED)} for value, n in counts.items()}
                for name, counts in self._by.items()
            },
        }


@dataclass(frozen=True)
class Group:
    value: str
    label: str
    splits: list[int]
    thinned: int
    share: float  # of all rows

    @property
    def rows(self) -> int:
        return sum(self.splits)


@dataclass(frozen=True)
class Dimension:
    name: str
    label: str
    groups: list[Group]  # largest first


def balance(summary: Mapping[str, Any]) -> list[Dimension]:
    dimensions = []
    for name, (label, wording) in DIMENSIONS.items():
        groups = []
        for value, counts in summary["by"][name].items():
            splits = [counts[split] for split in SPLITS]
            share = sum(splits) / (summary["rows"] or 1)
            groups.append(Group(value, wording(value) or "Not recorded", splits, counts[THINNED], share))
        dimensions.append(Dimension(name, label, sorted(groups, key=lambda one: (-one.rows, one.value))))
    return dimensions
