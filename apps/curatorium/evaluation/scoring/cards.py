"""Answers beside the pictures that they were about, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Object, ObjectImage
from curatorium.catalog.queries import objects_of
from curatorium.catalog.vqa.models import Pair
from curatorium.core.accounts.access import SignedIn
from curatorium.core.numbers import as_id
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.scoring.wording import OUTCOMES

CARDS_PER_PAGE = 36
_SIGNS = {"correct": "✓", "partial": "◐", "incorrect": "✕", "unsure": "?", "failed": "!"}


@dataclass(frozen=True)
class Said:
    mark: Mark

    @property
    def verdict(self) -> str:
        return f"{_SIGNS.get(self.mark.outcome, '○')} {OUTCOMES[self.mark.outcome]}"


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
