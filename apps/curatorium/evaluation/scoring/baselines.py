"""What always giving the commonest value would score."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from curatorium.catalog.fields import ORIGIN, PERIOD
from curatorium.catalog.vqa.models import Kind
from curatorium.evaluation.scoring.labels import slice_name
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.scoring.summary import grouped
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.rules import settle
from curatorium.judging.rules.choices import yes_or_no
from curatorium.terms.text import fold

Guesses = dict[str, str]


def commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value))


def with_commonest(
    marks: Sequence[Mark],
    group: Callable[[Mark], str] = lambda mark: "",
    key: Callable[[Mark], str] = lambda mark: mark.reference,
) -> tuple[list[Mark], Guesses]:
    """The marks with their baselines, and each group's commonest key. Keys match exactly or not at all."""
    groups = grouped((mark for mark in marks if mark.is_scored), group)
    guesses = {name: commonest(map(key, some)) for name, some in groups.items()}
    return [replace(mark, baseline=key(mark) == guesses.get(group(mark))) for mark in marks], guesses


def with_commonest_answers(marks: Sequence[Mark]) -> tuple[list[Mark], Guesses]:
    """One letter, one of yes and no, and one open answer in each language."""

    def group(mark: Mark) -> str:
        kind = slice_name("kind", mark.slices["kind"])
        language = slice_name("language", mark.slices["language"])
        return f"{kind}, in {language}" if mark.slices["kind"] == Kind.OPEN else kind

    def key(mark: Mark) -> str:
        if mark.slices["kind"] == Kind.CHOICE and mark.reference[1:3] == ". ":
            return mark.reference[0]
        said = yes_or_no(mark.reference) if mark.slices["kind"] == Kind.TRUE_FALSE else set()
        return said.pop() if len(said) == 1 else fold(mark.reference)

    return with_commonest(marks, group, key)


def with_commonest_values(marks: Sequence[Mark], cases: Sequence[Case]) -> tuple[list[Mark], Guesses]:
    """One value for each field, marked by the judge's rules.

    Origins and dates are worded so variously that the commonest country and century are tried too.
    """
    scored = defaultdict(list)
    for mark, case in zip(marks, cases, strict=True):
        if mark.is_scored:
            scored[mark.item].append((mark, case.references))
    guesses = {}
    for field, some in scored.items():
        tried = [commonest(references[0].wording for _, references in some)]
        if dimension := {ORIGIN.name: "country", PERIOD.name: "century"}.get(field):
            known = [mark.slices[dimension] for mark, _ in some if mark.slices.get(dimension)]
            tried += [slice_name(dimension, commonest(known))] if known else []
        guesses[field] = max(tried, key=lambda one: sum(_is_right(field, one, refs) for _, refs in some))
    return [
        replace(mark, baseline=mark.is_scored and _is_right(mark.item, guesses[mark.item], case.references))
        for mark, case in zip(marks, cases, strict=True)
    ], guesses


@lru_cache(maxsize=50_000)
def _is_right(field: str, guess: str, references: tuple[Reference, ...]) -> bool:
    ruling = settle(Case(field, guess, references))
    return ruling is not None and ruling.label == Label.CORRECT
