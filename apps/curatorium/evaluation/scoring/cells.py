"""The answers behind one figure, and a page of them beside the pictures that they were about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Object, ObjectImage
from curatorium.catalog.queries import objects_of
from curatorium.catalog.vqa.models import Pair
from curatorium.catalog.vqa.queries import FACETS
from curatorium.core.accounts.access import SignedIn
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message, joined
from curatorium.evaluation.scoring.labels import MEASURES, OUTCOMES, measure_name, slice_name
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.summary import WHOLE, figure_in, grouped, whole_object
from curatorium.review.models import Item
from curatorium.review.workbench.filters import NONE

# Besides an outcome, a cell can be narrowed to these.
KINDS_OF_MARK = {
    "by_person": Message("Decided by a person"),
    "own_reference": Message("Against the model's own words"),
    "audit": Message("In the random audit"),
}
CARDS_PER_PAGE = 36
_SIGNS = {"correct": "✓", "partial": "◐", "incorrect": "✕", "unsure": "?", "failed": "!"}


def awaiting_audit(user: User | None, *scores: Score) -> set[int]:
    """Objects whose verdicts reviewers must not see yet. The command line is no reviewer."""
    runs = [score.run_id for score in scores if score.run_id]
    items = Item.objects.filter(run__in=runs, audit=True).only("object", "audit", "state", "second")
    return {item.object_id for item in items if item.hides_verdicts} if user else set()


@dataclass(frozen=True)
class Cell:
    score: Score
    by: str = ""  # a dimension; without one, the whole score
    value: str = ""
    measure: str = ""  # or a field; without one, the headline
    outcome: str = ""  # or one of KINDS_OF_MARK

    @classmethod
    def read(cls, score: Score, given: Mapping[str, Any]) -> "Cell":
        cell = cls(score, *(str(given.get(name) or "") for name in ("by", "value", "measure", "outcome")))
        for name, known in (
            ("by", list(score.about.dimensions)),
            ("measure", [*score.summary["fields"], *(m for m in MEASURES if m in score.summary["overall"])]),
            ("outcome", [*OUTCOMES, *KINDS_OF_MARK]),
        ):
            if getattr(cell, name) not in ("", *known):
                raise Refused(
                    Message("“%(name)s” can be one of: %(choices)s.", name=name, choices=", ".join(known))
                )
        return cell

    @property
    def name(self) -> str:
        parts = [
            slice_name(self.by, self.value) if self.by else "",
            measure_name(self.measure),
            (OUTCOMES | KINDS_OF_MARK).get(self.outcome, ""),
        ]
        return joined(parts, " · ") or Message("All answers")

    @property
    def figure(self) -> dict[str, Any] | None:
        summary = self.score.summary
        groups = [one for d in summary["dimensions"] if d["name"] == self.by for one in d["slices"]]
        group = (
            next((one for one in groups if one["value"] == self.value), None)
            if self.by
            else summary["overall"]
        )
        return group and figure_in(group, self.measure or summary["headline"])

    @property
    def query(self) -> str:
        given = {"by": self.by, "value": self.value, "measure": self.measure, "outcome": self.outcome}
        return urlencode({name: value for name, value in given.items() if value})

    @property
    def url(self) -> str:
        return f"{self.score.get_absolute_url()}objects/?{self.query}"

    @property
    def queue_url(self) -> str:
        """Empty for pairs, and for a benchmark that is no part of the catalogue."""
        is_offered = self.score.summary["in_catalogue"] and not self.score.languages
        return f"{self.score.get_absolute_url()}review/?{self.query}" if is_offered else ""

    @property
    def workbench_url(self) -> str:
        """Where the slice's pairs are reviewed."""
        if not (self.score.languages and self.score.run and self.by in FACETS):
            return ""
        query = {"collection": self.score.run.collection.name, self.by: self.value or NONE}
        return reverse("workbench:next", query=query)

    def visible_marks(self, user: User | None) -> tuple[list[Mark], int]:
        """Whatever their outcome, and how many objects are held back until their audit."""
        marks = self._measured(
            mark for mark in self.score.marks() if not self.by or mark.slices.get(self.by, "") == self.value
        )
        blind = awaiting_audit(user, self.score) & {mark.object_id for mark in marks}
        return [mark for mark in marks if mark.object_id not in blind], len(blind)

    def takes(self, mark: Mark) -> bool:
        if self.outcome == "audit":
            return mark.audit is not None
        if self.outcome in KINDS_OF_MARK:
            return mark.is_scored and getattr(mark, self.outcome)
        return mark.outcome == self.outcome if self.outcome else mark.outcome != "no_reference"

    def with_outcome(self, outcome: str) -> "Cell":
        return replace(self, outcome=outcome)

    def _measured(self, marks: Iterable[Mark]) -> list[Mark]:
        if self.measure in self.score.summary["fields"]:
            return [mark for mark in marks if mark.item == self.measure]
        if self.measure not in WHOLE:
            return list(marks)
        needed = WHOLE[self.measure][0]
        return [
            mark
            for some in grouped(marks, attrgetter("object")).values()
            if whole_object(self.measure, (one for one in some if one.is_scored)) is not None
            for mark in some
            if not needed or mark.item in needed
        ]


@dataclass(frozen=True)
class Said:
    mark: Mark

    @property
    def verdict(self) -> str:
        return joined([_SIGNS.get(self.mark.outcome, "○"), OUTCOMES[self.mark.outcome]])


@dataclass(frozen=True)
class Line:
    """One item, as one score has it or as two do."""

    sides: list[Said]

    @property
    def mark(self) -> Mark:
        return self.sides[-1].mark

    @property
    def label(self) -> str:
        return FIELDS[self.mark.item].label if self.mark.item in FIELDS else self.mark.question

    @property
    def earlier_reference(self) -> str:
        first = self.sides[0].mark.reference
        return "" if first == self.mark.reference else first


@dataclass(frozen=True)
class Card:
    name: str
    object: Object | None  # None where it is no part of the catalogue
    view: ObjectImage | None
    lines: list[Line]


def page_of_cards(request: SignedIn, items: Sequence[Sequence[Mark]]) -> dict[str, object]:
    """The objects with most wrong come first."""
    groups: dict[str, list[Line]] = {}
    for marks in items:
        groups.setdefault(marks[-1].object, []).append(Line(list(map(Said, marks))))
    ordered = sorted(groups.values(), key=lambda lines: -sum(_is_wrong(line.mark) for line in lines))
    start = as_id(request.GET.get("from", "")) or 0
    shown = ordered[start : start + CARDS_PER_PAGE]
    firsts = [lines[0].mark for lines in shown]
    objects = objects_of(request.user).defer("raw", "search_text").prefetch_related("views")
    found = objects.in_bulk([mark.object_id for mark in firsts if mark.object_id])
    pairs = Pair.objects.filter(pk__in=[mark.pair_id for mark in firsts if mark.pair_id])
    images: dict[int | None, int | None] = dict(pairs.values_list("pk", "image"))
    order = {name: at for at, name in enumerate(FIELDS)}
    cards = []
    for mark, lines in zip(firsts, shown, strict=True):
        obj = found.get(mark.object_id or 0)
        image = obj and (images.get(mark.pair_id) or obj.cover_id)
        view = next((one for one in obj.views.all() if one.image_id == image), None) if obj else None
        cards.append(Card(mark.object, obj, view, sorted(lines, key=lambda one: order.get(one.mark.item, 0))))
    return {
        "cards": cards,
        "objects": len(ordered),
        "previous": max(0, start - CARDS_PER_PAGE) if start else None,
        "next": start + CARDS_PER_PAGE if ordered[start + CARDS_PER_PAGE :] else None,
    }


def _is_wrong(mark: Mark) -> bool:
    return mark.is_scored and not mark.is_right
