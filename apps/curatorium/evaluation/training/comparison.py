"""The tuned model against its base, on each snapshot: in all, and by field, region and language."""

from dataclasses import asdict, dataclass
from typing import Any

from curatorium.catalog.fields import FIELDS
from curatorium.core.statistics import Change
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.datasets.recipes import Recipe, RowEvidence
from curatorium.datasets.rows import Row
from curatorium.evaluation.scoring.comparison import FIELD, change_of, table_of
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.training.models import Answer, Training
from curatorium.evaluation.training.queries import scored_snapshots
from curatorium.inference.proposals.models import VQA
from curatorium.judging.cases import Label

_DIMENSIONS = {FIELD: Message("Field"), "region": Message("Region"), "language": Message("Language")}


@dataclass(frozen=True)
class Comparison:
    snapshot: str
    groups: list[tuple[str, list[Change]]]  # none if the snapshot had nothing to score
    failed: int  # rows left out, because either model failed on them
    unsure: list[int]  # the base's and the tuned model's answers that were not settled, and count as wrong
    evidence: str  # that the snapshot's rows show

    @property
    def shown(self) -> str:
        return RowEvidence(self.evidence).label.lower()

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
            stored.get("evidence", Recipe.evidence),
        )
        for stored in training.scores
    ]


def summarise(training: Training) -> list[dict[str, Any]]:
    return [asdict(_compare(training, snapshot)) for snapshot in scored_snapshots(training)]


def _compare(training: Training, snapshot: Snapshot) -> Comparison:
    answers = training.answers.filter(snapshot=snapshot)
    base, tuned = (
        {one.position: _mark(one) for one in answers.filter(tuned=is_tuned).iterator()}
        for is_tuned in (False, True)
    )
    # An object may have been withheld between the two models' turns.
    asked = [(base[at], mark) for at, mark in tuned.items() if at in base]
    shared = [(was, now) for was, now in asked if was.is_scored and now.is_scored]
    groups = [("All", [change_of(Message("All answers"), shared)])] if shared else []
    for dimension, heading in _DIMENSIONS.items():
        changes = list(table_of(shared, dimension, heading).changes.values())
        if len(changes) > (1 if dimension == "language" else 0):
            groups.append((heading, changes))
    unsure = [sum(both[side].outcome == Label.UNSURE for both in shared) for side in (0, 1)]
    evidence = Recipe(**snapshot.recipe).evidence
    return Comparison(snapshot.name, groups, len(asked) - len(shared), unsure, evidence)


def _mark(answer: Answer) -> Mark:
    item = answer.field if answer.field in FIELDS else Message("Questions")
    slices = {"region": answer.region, "language": answer.language}
    return Mark(f"{answer.collection}/{answer.external_id}", item, answer.outcome, slices)
