"""How one snapshot's rows differ from another's, in one pass over both."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from curatorium.catalog.fields import FIELDS
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.datasets.recipes import Trust
from curatorium.datasets.rows import Row
from curatorium.datasets.selection import Progress
from curatorium.datasets.snapshots.balance import balance
from curatorium.datasets.snapshots.queries import stored_rows

# A row counts once, under the first of these that fits it.
DIFFERENCES = {
    "added": Message("Added"),
    "removed": Message("Removed"),
    "reworded": Message("Question or answer changed"),
    "moved": Message("Moved to another split"),
    "retrusted": Message("Trust changed"),
    "other": Message("Image, country, credit or the like changed"),
    "same": Message("Unchanged"),
}
EXAMPLES = 20


def compare(old: Snapshot, new: Snapshot, progress: Progress) -> dict[str, Any]:
    """`leaked` counts objects that one snapshot trains on and the other tests on."""
    counts: Counter[str] = Counter()
    examples: list[dict[str, Any]] = []
    leaked = 0
    for before, after in _by_object(old, new):
        progress(len(before) + len(after))
        leaked += {"train", "test"} == {row.split for row in (*before.values(), *after.values())}
        for key in before | after:
            was, now = before.get(key), after.get(key)
            counts[kind := _difference(was, now)] += 1
            if kind != "same" and counts[kind] <= EXAMPLES:
                row = now or before[key]
                about = FIELDS[row.field].label if row.field else row.question[:300]
                named = {"object": row.object_id, "external_id": row.external_id, "about": about}
                examples.append({"kind": kind, **named, "sides": [was and _brief(was), now and _brief(now)]})
    return {"counts": {kind: counts[kind] for kind in DIFFERENCES}, "leaked": leaked, "examples": examples}


def side_by_side(old: Snapshot, new: Snapshot) -> dict[str, list[tuple[str, int, int]]]:
    """By dimension, the groups whose rows differ in number: the largest difference first."""
    found = {}
    for before, after in zip(balance(old.summary), balance(new.summary), strict=True):
        was, now = (Counter({one.label: one.rows for one in side.groups}) for side in (before, after))
        changed = [(label, was[label], now[label]) for label in was | now if was[label] != now[label]]
        if changed:
            found[before.label] = sorted(changed, key=lambda one: (-abs(one[2] - one[1]), one[0]))
    return found


def _by_object(old: Snapshot, new: Snapshot) -> Iterator[tuple[dict[str, Row], dict[str, Row]]]:
    both = heapq.merge(
        ((0, row) for row in stored_rows(old)),
        ((1, row) for row in stored_rows(new)),
        key=lambda sided: sided[1].object_id,
    )
    for _, group in groupby(both, key=lambda sided: sided[1].object_id):
        sides: tuple[dict[str, Row], dict[str, Row]] = ({}, {})
        for side, row in group:
            sides[side][str(row.field or row.pair_id)] = row
        yield sides


def _difference(was: Row | None, now: Row | None) -> str:
    if not (was and now):
        return "removed" if was else "added"
    if (was.question, was.answer, was.turns) != (now.question, now.answer, now.turns):
        return "reworded"
    if was.split != now.split:
        return "moved"
    if was.trust != now.trust:
        return "retrusted"
    if not (was.slices and now.slices):  # an older snapshot holds none, which is no change
        now = replace(now, slices=was.slices)
    return "same" if was == replace(now, collection=was.collection) else "other"


def _brief(row: Row) -> dict[str, str]:
    trusted = str(Trust(row.trust).label)
    return {"answer": row.answer[:300], "split": row.split, "trust": row.trust, "trusted": trusted}
