"""Thinning large countries and languages, so that they do not drown small ones."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping
from statistics import median_low

import numpy as np

from curatorium.datasets.recipes import Recipe
from curatorium.datasets.rows import Row

Cell = tuple[str, str]  # country and language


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


def _ticket(row: Row) -> int:
    return int.from_bytes(hashlib.sha256(row.id.encode()).digest()[:8])


class Draw:
    """Each cell keeps its lowest tickets. A row's never changes, so later snapshots keep much the same."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.is_needed = bool(recipe.country_cap or recipe.language_cap or recipe.temperature > 1)
        self._tickets: defaultdict[Cell, array[int]] = defaultdict(lambda: array("Q"))

    def enter(self, row: Row) -> None:
        if row.split == "train":
            self._tickets[row.country, row.language].append(_ticket(row))

    def winners(self) -> Callable[[Row], bool]:
        kept = quotas({cell: len(tickets) for cell, tickets in self._tickets.items()}, self.recipe)
        highest = {
            cell: int(np.partition(np.array(self._tickets[cell], "u8"), size - 1)[size - 1]) if size else -1
            for cell, size in kept.items()
        }
        return lambda row: row.split != "train" or _ticket(row) <= highest[row.country, row.language]
