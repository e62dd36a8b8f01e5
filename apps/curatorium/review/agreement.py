"""Agreement beyond chance: of the judge with reviewers, and of reviewers with each other. Plain Python."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from curatorium.core.statistics import Share
from curatorium.judging.cases import Label

LABELS = (Label.CORRECT, Label.PARTIAL, Label.INCORRECT, Label.UNSURE)
_NOT_RIGHT = (Label.PARTIAL, Label.INCORRECT)


@dataclass
class Confusion:
    """Counts by the judge's label, and whether the reviewer found the proposal right."""

    counts: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def total(self, labels: Iterable[str] = LABELS, sides: Sequence[bool] = (True, False)) -> int:
        return sum(self.counts[label, right] for label in labels for right in sides)

    @property
    def table(self) -> list[tuple[str, int, int]]:
        return [(label, self.counts[label, True], self.counts[label, False]) for label in LABELS]

    @property
    def agreement(self) -> Share:
        """`unsure` agrees with nobody."""
        return Share(self.counts[Label.CORRECT, True] + self.total(_NOT_RIGHT, [False]), self.total())

    @property
    def precision(self) -> Share:
        return Share(self.counts[Label.CORRECT, True], self.total([Label.CORRECT]))

    @property
    def kappa(self) -> tuple[float, float, float] | None:
        """Cohen's kappa, and the ends of the agreement's interval put on the same scale."""
        observed = self.agreement
        if observed.value is None:
            return None
        both_right = self.total([Label.CORRECT]) * self.total(sides=[True])
        both_wrong = self.total(_NOT_RIGHT) * self.total(sides=[False])
        chance = (both_right + both_wrong) / observed.n**2
        if chance == 1:
            return None
        value, low, high = (
            max(-1.0, (share - chance) / (1 - chance)) for share in (observed.value, *observed.interval)
        )
        return value, low, high


def krippendorff_alpha(units: Iterable[Sequence[Hashable | None]]) -> float | None:
    """For nominal values. A unit lists what each observer said, or None. Undefined without variation."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        said = Counter(value for value in unit if value is not None)
        if said.total() > 1:
            totals += said
            observed += _unlike_pairs(said) / (said.total() - 1)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unlike_pairs(values: Counter[Hashable]) -> int:
    return values.total() ** 2 - sum(count**2 for count in values.values())
