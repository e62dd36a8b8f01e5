"""How many each stage passed and dropped, and why."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from curatorium.core.translation import Message, joined, plural
from curatorium.terms.text import storable

MOST_REASONS = 40  # of failure, whose wording a server chooses
NO_IMAGE = Message("No image, so it stopped before the filter")
NO_REGION = Message("No region")


class Stage(StrEnum):
    IMAGES = "images"
    SELECT = "select"
    FILL = "fill"
    REFINE = "refine"
    OPTIONS = "options"
    FILTER = "filter"
    REVIEW = "review"


class Outcome(StrEnum):
    PASSED = "passed"
    DROPPED = "dropped"
    SKIPPED = "skipped"  # went on without this stage
    FAILED = "failed"


_HEADINGS = {
    Stage.IMAGES: (Message("Fetch from Commons"), Message("images")),
    Stage.SELECT: (Message("Select"), Message("statements")),
    Stage.FILL: (Message("Fill templates"), Message("wordings")),
    Stage.REFINE: (Message("Refine"), Message("refinements")),
    Stage.OPTIONS: (Message("Add options and statements"), Message("pairs")),
    Stage.FILTER: (Message("Filter"), Message("pairs")),
    Stage.REVIEW: (Message("To review"), Message("pairs")),
}
Key = tuple[str, str, str, str]


def _cut(text: str, longest: int) -> str:
    """A message that needs no cutting stays one."""
    cut = storable(text)[:longest]
    return text if cut == text else cut


class StageCounts:
    """Counts by stage, outcome, reason and group, with the first example of each."""

    def __init__(self, stored: list[list[Any]] | None = None) -> None:
        self.counts: Counter[Key] = Counter()
        self.examples: dict[Key, str] = {}
        for stage, outcome, reason, group, count, example in stored or ():
            self.add(stage, outcome, reason, group, example, count)

    def add(
        self, stage: str, outcome: str, reason: str = "", group: str = "", example: str = "", count: int = 1
    ) -> None:
        """`group` is a language, or for the filter a region: an average would hide uneven dropping."""
        if not count:
            return
        reason = _cut(reason, 300)
        if outcome == Outcome.FAILED:
            known = {key[2] for key in self.counts if key[1] == outcome}
            reason = reason if reason in known or len(known) < MOST_REASONS else Message("Other causes")
        key = (str(stage), str(outcome), reason, group)
        self.counts[key] += count
        self.examples.setdefault(key, _cut(example, 400))

    def stored(self) -> list[list[Any]]:
        return [[*key, count, self.examples[key]] for key, count in self.counts.items()]

    def total(self, stage: str = "", outcome: str = "", group: str | None = None) -> int:
        return sum(
            count
            for key, count in self.counts.items()
            if stage in ("", key[0]) and outcome in ("", key[1]) and group in (None, key[3])
        )

    def report(self) -> list["StageReport"]:
        return [self._report(stage) for stage in Stage if stage != Stage.IMAGES or self.total(stage)]

    def _report(self, stage: Stage) -> "StageReport":
        reasons: dict[tuple[str, str], dict[str, Any]] = {}
        keys = [key for key, _ in self.counts.most_common() if key[0] == stage]
        for key in keys:
            if key[2]:
                first = {"outcome": key[1], "reason": key[2], "count": 0, "example": self.examples[key]}
                reasons.setdefault(key[1:3], first)["count"] += self.counts[key]

        def counts(group: str | None = None) -> dict[str, int]:
            return {str(outcome): self.total(stage, outcome, group) for outcome in Outcome}

        groups = {group: counts(group) for group in sorted({key[3] for key in keys} - {""})}
        commonest = sorted(reasons.values(), key=lambda one: -one["count"])
        return StageReport(stage, *_HEADINGS[stage], counts(), commonest, groups)


@dataclass(frozen=True)
class StageReport:
    stage: str
    heading: str
    unit: str
    counts: dict[str, int]
    reasons: list[dict[str, Any]]
    groups: dict[str, dict[str, int]]

    @property
    def summary(self) -> str:
        counts = self.counts
        said = {
            "passed": Message("%(count)s passed", count=counts["passed"]),
            "dropped": Message("%(count)s dropped", count=counts["dropped"]),
            "skipped": Message("%(count)s skipped", count=counts["skipped"]),
            "failed": Message("%(count)s failed", count=counts["failed"]),
        }
        return joined((text for outcome, text in said.items() if counts[outcome]), ", ") or Message("none")

    def __str__(self) -> str:
        reasons = (f"  {one['count']:>7,} {one['outcome']}: {one['reason']}" for one in self.reasons)
        return "\n".join([f"{self.heading} ({self.unit}): {self.summary}", *reasons])


def remarks(counter: StageCounts) -> list[str]:
    """What the counts alone might let a reader miss."""
    said: list[str] = []
    if unpictured := sum(count for key, count in counter.counts.items() if key[2] == NO_IMAGE):
        said.append(
            plural(
                "%(count)s pair has no image, so it stopped before the filter. No model has seen it.",
                "%(count)s pairs have no image, so they stopped before the filter. No model has seen them.",
                unpictured,
            )
        )
    if failed := counter.total(outcome=Outcome.FAILED):
        said.append(
            Message(
                "%(count)s failed, which says nothing against them. Making pairs again tries them again.",
                count=failed,
            )
        )
    return said
