"""What always giving the commonest value would score."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from curatorium.scoring.marks import Mark
from curatorium.scoring.summary import grouped


def commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value))


def with_commonest(
    marks: Sequence[Mark],
    group: Callable[[Mark], str] = lambda mark: "",
    key: Callable[[Mark], str] = lambda mark: mark.reference,
) -> tuple[list[Mark], dict[str, str]]:
    """The marks with their baselines, and each group's commonest key. Keys match exactly or not at all."""
    groups = grouped((mark for mark in marks if mark.is_scored), group)
    guesses = {name: commonest(map(key, some)) for name, some in groups.items()}
    return [replace(mark, baseline=key(mark) == guesses.get(group(mark))) for mark in marks], guesses
