"""The tuned model against its base, on each snapshot: in all, and by field, region and language."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from curatorium.catalog.fields import FIELDS
from curatorium.core.statistics import Change, change_in
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.training.models import Answer, Training
from curatorium.evaluation.training.queries import scored_snapshots
from curatorium.inference.judging.cases import Label
from curatorium.inference.proposals.models import VQA
from curatorium.terms.languages import language_name

UNPLACED = "No region recorded"
_ALL = ("All", "All answers")
_HEADINGS = (_ALL[0], "Field", "Region", "Language")


@dataclass(frozen=True)
class Comparison:
    snapshot: str
    groups: list[tuple[str, list[Change]]]  # none if the snapshot had nothing to score
    failed: int  # rows left out, because either model failed on them
    unsure: list[int]  # the base's and the tuned model's answers that were not settled, and count as wrong

    @property
    def worse(self) -> list[Change]:
        return [change for _, changes in self.groups for change in changes if change.finding == "worse"]


def draft_answer(row: Row, mark: Mark, **about: Any) -> Answer:
    """What is kept of a test row's mark, unsaved."""
    copied = {name: getattr(row, name) for name in ("collection", "external_id", "region", "language")}
    return Answer(field=row.field or VQA, value=mark.answer, outcome=mark.outcome, **copied, **about)


def comparisons(training: Training) -> list[Comparison]:
    return [
        Comparison(
            stored["snapshot"],
            [(heading, [Change(**one) for one in changes]) for heading, changes in stored["groups"]],
            stored["failed"],
            stored["unsure"],
        )
        for stored in training.scores
    ]


def summarise(training: Training) -> list[dict[str, Any]]:
    return [asdict(_compare(training, snapshot)) for snapshot in scored_snapshots(training)]


def _compare(training: Training, snapshot: Snapshot) -> Comparison:
    tallies: defaultdict[tuple[str, str], defaultdict[tuple[str, str], Counter[str]]]
    tallies, failed, unsure = defaultdict(lambda: defaultdict(Counter)), 0, [0, 0]
    answers = training.answers.filter(snapshot=snapshot).order_by("position", "tuned").iterator()
    for _, group in groupby(answers, lambda answer: answer.position):
        both = list(group)
        if len(both) < 2:  # withheld in between
            continue
        if any(answer.outcome == "failed" for answer in both):
            failed += 1
            continue
        before, after = (int(answer.outcome == Label.CORRECT) for answer in both)
        for answer in both:
            unsure[answer.tuned] += answer.outcome == Label.UNSURE
        for key in _groups_of(both[0]):
            tallies[key][both[0].collection, both[0].external_id].update(n=1, before=before, after=after)
    changes = defaultdict(list)
    for (heading, label), objects in sorted(tallies.items(), key=lambda one: (one[0][1] == UNPLACED, one[0])):
        counts = ((one["n"], one["before"], one["after"]) for one in objects.values())
        changes[heading].append(change_in(label, counts))
    if len(changes["Language"]) == 1:
        del changes["Language"]
    return Comparison(
        snapshot.name, [(one, changes[one]) for one in _HEADINGS if changes[one]], failed, unsure
    )


def _groups_of(answer: Answer) -> list[tuple[str, str]]:
    return [
        _ALL,
        ("Field", FIELDS[answer.field].label if answer.field in FIELDS else "Questions"),
        ("Region", answer.region or UNPLACED),
        ("Language", language_name(answer.language)),
    ]
