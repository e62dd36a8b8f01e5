"""A score's marks as columns of numbers, so that a million are small and quick to count. Plain Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.evaluation.scoring.marks import NOT_SCORED, SCORED, Mark

Rows = NDArray[np.integer]  # some marks, by their places in the table
OUTCOMES = SCORED + NOT_SCORED
_PLAIN = ("object", "item", "reference", "outcome", "baseline", "by_person", "own_reference", "audit")


@dataclass(frozen=True)
class Column:
    values: list[Any]  # each once
    codes: NDArray[np.integer]  # for each mark, the place of its value

    def holds(self, *wanted: object) -> NDArray[np.bool_]:
        return np.array([value in wanted for value in self.values], bool)[self.codes]

    def groups(self) -> dict[Any, Rows]:
        """In the order of their values."""
        rows = np.split(np.argsort(self.codes, kind="stable"), np.bincount(self.codes).cumsum())
        return dict(sorted(zip(self.values, rows, strict=False), key=lambda group: group[0]))

    def ranks(self) -> NDArray[np.integer]:
        in_order = sorted(range(len(self.values)), key=self.values.__getitem__)
        return np.argsort(in_order).astype(self.codes.dtype)[self.codes]


class _Coder:
    def __init__(self) -> None:
        self._places: defaultdict[Any, int] = defaultdict(count().__next__)
        self._codes: list[NDArray[np.integer]] = [np.empty(0, np.uint8)]

    def extend(self, values: Iterable[Any]) -> None:
        codes = list(map(self._places.__getitem__, values))
        self._codes.append(np.array(codes, np.min_scalar_type(len(self._places))))

    def column(self) -> Column:
        return Column(list(self._places), np.concatenate(self._codes))


class Table:
    def __init__(self, marks: Iterable[Mark], dimensions: Iterable[str]) -> None:
        """The marks are read once, and not kept."""
        plain, slices = ({name: _Coder() for name in names} for names in (_PLAIN, dimensions))
        self.in_catalogue, self.languages = False, set[str]()
        for batch in batches(marks, 1000):
            for name, coder in plain.items():
                coder.extend(map(attrgetter(name), batch))
            for name, coder in slices.items():
                coder.extend([mark.slices.get(name, "") for mark in batch])
            self.in_catalogue = self.in_catalogue or any(mark.object_id for mark in batch)
            self.languages.update(mark.slices.get("language", "") for mark in batch if mark.pair_id)
        self.columns = {name: plain.pop(name).column() for name in _PLAIN}
        self.slices = {name: slices.pop(name).column() for name in list(slices)}
        self._in_order = np.lexsort([self["item"].ranks(), self["object"].ranks()]).astype(np.int32)
        self._check()

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def asked(self) -> Iterator[list[tuple[str, str, str]]]:
        """Batches of the object, item and reference of each mark that has one, sorted."""
        rows = self._in_order[~self["outcome"].holds("no_reference")[self._in_order]]
        for start in range(0, len(rows), 1000):
            some = rows[start : start + 1000]
            yield list(
                zip(*(self._read(name, some) for name in ("object", "item", "reference")), strict=True)
            )

    def _read(self, name: str, rows: Rows) -> Iterator[Any]:
        return map(self[name].values.__getitem__, self[name].codes[rows].tolist())

    def _check(self) -> None:
        if unknown := set(self["outcome"].values).difference(OUTCOMES):
            raise ValueError(f"{unknown.pop()!r} is not an outcome.")
        objects, items = (np.diff(self[name].codes[self._in_order]) for name in ("object", "item"))
        if (twice := self._in_order[1:][(objects == 0) & (items == 0)]).size:
            obj, item = (next(self._read(name, twice)) for name in ("object", "item"))
            raise Refused(
                Message(
                    "“%(object)s” has two answers to “%(item)s”, so it cannot be scored.",
                    object=obj,
                    item=item,
                )
            )
