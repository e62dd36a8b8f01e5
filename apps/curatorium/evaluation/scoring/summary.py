"""Every figure of a score, from its marks. Plain Python; docs/scores.md has the definitions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from curatorium.catalog.fields import TITLE, TOMBSTONE
from curatorium.core.statistics import Sample, average, gap
from curatorium.evaluation.scoring.marks import METADATA, NOT_SCORED, SCORED, Mark, Provenance

FIVE = (TITLE.name, *TOMBSTONE)  # the headline keeps to these, so that it means the same on every site
# Measures of whole objects: the fields that must all be scored, if any, and which of them must be right.
WHOLE: dict[str, tuple[Sequence[str], Callable[[Iterable[bool]], bool]]] = {
    "exact_match": ((), all),
    "partial_match": ((), any),
    "ctx": (TOMBSTONE, all),
    "acc": (FIVE, all),
}

Figure = dict[str, Any]  # the fields of an Estimate
Test = Callable[[Mark], Any]
_is_right: Test = attrgetter("is_right")


def grouped(marks: Iterable[Mark], key: Callable[[Mark], str]) -> dict[str, list[Mark]]:
    groups = defaultdict(list)
    for mark in marks:
        groups[key(mark)].append(mark)
    return dict(groups)


def sliced(marks: Iterable[Mark], dimension: str) -> dict[str, list[Mark]]:
    return dict(sorted(grouped(marks, lambda mark: mark.slices.get(dimension, "")).items()))


def sample_of(marks: Iterable[Mark], right: Test = _is_right) -> Sample:
    sample = Sample()
    for mark in marks:
        sample.add(mark.object, bool(right(mark)))
    return sample


def whole_object(measure: str, marks: Iterable[Mark]) -> bool | None:
    """Of one object's scored marks. None where it lacks a field that the measure needs."""
    needed, combine = WHOLE[measure]
    right = {mark.item: mark.is_right for mark in marks}
    if not right or not right.keys() >= set(needed):
        return None
    return combine(right[name] for name in needed or right)


def figure_of(sample: Sample) -> Figure:
    return dict(vars(sample.estimate()))


def figure_in(group: dict[str, Any], measure: str) -> Figure:
    """`measure` may be a field's name."""
    return group["fields"][measure]["accuracy"] if measure in group["fields"] else group[measure]


def summarise(marks: Sequence[Mark], about: Provenance) -> dict[str, Any]:
    scorer = _Scorer(marks, about.task == METADATA)
    scored = [mark for mark in marks if mark.is_scored]
    overall = scorer.group(marks)
    for name, field in overall["fields"].items():
        field["outcomes"] = _outcomes(mark for mark in marks if mark.item == name)
    slices = {name: sliced(marks, name) for name in about.dimensions}
    return {
        "headline": "mean" if scorer.by_field else "accuracy",
        # Lists, since PostgreSQL does not keep the order of keys.
        "fields": scorer.fields,
        "dimensions": [
            {
                "name": name,
                "heading": about.dimensions[name],
                "slices": [
                    {"value": value, **scorer.group(some)}
                    for value, some in groups.items()
                    if any(mark.outcome != "no_reference" for mark in some)
                ],
                "spread": scorer.spread(groups),
            }
            for name, groups in slices.items()
        ],
        "overall": overall,
        "in_catalogue": any(mark.object_id for mark in marks),
        "decided_by_people": sum(mark.by_person for mark in scored),
        "own_references": sum(mark.own_reference for mark in scored),
        "without_own_references": figure_of(scorer.headline(m for m in scored if not m.own_reference)),
        "audit": figure_of(sample_of((m for m in marks if m.audit is not None), attrgetter("audit"))),
    }


def _outcomes(marks: Iterable[Mark]) -> dict[str, int]:
    counts = Counter(mark.outcome for mark in marks)
    return {outcome: counts[outcome] for outcome in SCORED + NOT_SCORED}


class _Scorer:
    def __init__(self, marks: Sequence[Mark], by_field: bool) -> None:
        self.by_field = by_field
        self.fields = [*FIVE, *sorted({mark.item for mark in marks} - set(FIVE))] if by_field else []

    def headline(self, marks: Iterable[Mark], right: Test = _is_right) -> Sample:
        scored = (mark for mark in marks if mark.is_scored)
        if not self.by_field:
            return sample_of(scored, right)
        fields = grouped(scored, attrgetter("item"))
        return average(sample_of(fields.get(name, ()), right) for name in FIVE)

    def group(self, marks: Sequence[Mark]) -> dict[str, Any]:
        scored, baseline = [mark for mark in marks if mark.is_scored], attrgetter("baseline")
        samples = {"accuracy": sample_of(scored), "baseline": self.headline(scored, baseline)}
        if self.by_field:
            samples["mean"] = self.headline(scored)
        objects, items = grouped(scored, attrgetter("object")), grouped(scored, attrgetter("item"))
        for measure in WHOLE if self.by_field else ("exact_match", "partial_match"):
            samples[measure] = Sample()
            for obj, of_object in objects.items():
                if (right := whole_object(measure, of_object)) is not None:
                    samples[measure].add(obj, right)
        fields = {
            name: {
                "accuracy": figure_of(sample_of(items.get(name, ()))),
                "baseline": figure_of(sample_of(items.get(name, ()), baseline)),
            }
            for name in self.fields
        }
        figures = {name: figure_of(sample) for name, sample in samples.items()}
        return {**figures, "fields": fields, "outcomes": _outcomes(marks)}

    def spread(self, groups: dict[str, list[Mark]]) -> dict[str, Any] | None:
        """A slice of three objects is worst by chance, so small ones count only where little else does.

        Yet neglected cultures have the small slices, so the lowest of those is named too if it is lower.
        """
        named = {value: one for value, some in groups.items() if value and (one := self.headline(some)).n}
        if len(named) < 2:
            return None
        large = {value: sample for value, sample in named.items() if not sample.is_small}
        ranked = large if len(large) > 1 else named
        worst, lowest = (
            min(some, key=lambda value: (named[value].value, -named[value].n)) for some in (ranked, named)
        )
        is_lower = named[lowest].value < named[worst].value
        best = max(ranked, key=lambda value: (ranked[value].value, ranked[value].n))
        return {
            "worst": {"slice": worst, **figure_of(ranked[worst])},
            "worst_small": {"slice": lowest, **figure_of(named[lowest])} if is_lower else None,
            "best": {"slice": best, **figure_of(ranked[best])},
            "gap": dict(vars(gap(list(ranked.values())))),
            "macro": figure_of(average(named.values())),
            "slices": len(named),
            "ranked": len(ranked),
        }
