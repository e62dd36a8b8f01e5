"""The counts and balance of a set of rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from curatorium.catalog.splits import SPLITS
from curatorium.datasets.rows import Row

DIMENSIONS = ("country", "language", "region", "trust", "licence", "collection", "field")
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
