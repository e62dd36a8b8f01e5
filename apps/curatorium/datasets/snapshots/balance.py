"""Counting rows by group, and thinning large countries and languages so that they drown no small one."""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median_low
from typing import Any

import numpy as np

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.splits import SPLITS
from curatorium.core.translation import Message, language_name, place_name
from curatorium.datasets.recipes import Recipe, Trust
from curatorium.datasets.rows import Row

# What rows are counted by: its name for people, and how to word one of its values.
DIMENSIONS: dict[str, tuple[str, Callable[[str], str]]] = {
    "country": (Message("Country"), place_name),
    "language": (Message("Language"), language_name),
    "region": (Message("Region"), place_name),
    "trust": (Message("Trust"), lambda level: str(Trust(level).label)),
    "field": (
        Message("Field"),
        lambda name: FIELDS[name].label if name else Message("Question and answer pairs"),
    ),
    "licence": (Message("Licence"), str),
    "collection": (Message("Collection"), str),
}
THINNED = "thinned"  # training rows that a cap or the temperature took out
Cell = tuple[str, str]  # country and language


class RowCounts:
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
            groups.append(
                Group(value, wording(value) or Message("Not recorded"), splits, counts[THINNED], share)
            )
        dimensions.append(Dimension(name, label, sorted(groups, key=lambda one: (-one.rows, one.value))))
    return dimensions


def quotas(sizes: Mapping[Cell, int], recipe: Recipe) -> dict[Cell, int]:
    """How many rows each cell keeps. Countries are thinned first, then languages. No row is repeated."""
    kept = dict(sizes)
    for axis, cap in enumerate((recipe.country_cap, recipe.language_cap)):
        groups: defaultdict[str, dict[Cell, int]] = defaultdict(dict)
        for cell, size in kept.items():
            if size:
                groups[cell[axis]][cell] = size
        totals = {name: sum(cells.values()) for name, cells in groups.items()}
        # Measured from the middle group: from the smallest, one stray row would shrink them all.
        middle = median_low(totals.values() or [1])
        for name, total in totals.items():
            tempered = round(middle * (total / middle) ** (1 / recipe.temperature))
            kept |= _shared_out(min(total, tempered, cap or total), groups[name])
    return kept


def _shared_out(places: int, sizes: Mapping[Cell, int]) -> dict[Cell, int]:
    """In proportion, by largest remainder."""
    total = sum(sizes.values())
    shares = {cell: size * places // total for cell, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda cell: (-(sizes[cell] * places % total), cell))
    for cell in by_remainder[: places - sum(shares.values())]:
        shares[cell] += 1
    return shares


def _hash_of(row: Row) -> int:
    return int.from_bytes(hashlib.sha256(row.id.encode()).digest()[:8])


class Sampler:
    """Each cell keeps its lowest hashes. A row's never changes, so later snapshots keep much the same."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.is_needed = bool(recipe.country_cap or recipe.language_cap or recipe.temperature > 1)
        self._hashes: defaultdict[Cell, array[int]] = defaultdict(lambda: array("Q"))

    def enter(self, row: Row) -> None:
        if row.split == "train":
            self._hashes[row.country, row.language].append(_hash_of(row))

    def keeps(self) -> Callable[[Row], bool]:
        kept = quotas({cell: len(hashes) for cell, hashes in self._hashes.items()}, self.recipe)
        highest = {
            cell: int(np.partition(np.array(self._hashes[cell], "u8"), size - 1)[size - 1]) if size else -1
            for cell, size in kept.items()
        }
        return lambda row: row.split != "train" or _hash_of(row) <= highest[row.country, row.language]
