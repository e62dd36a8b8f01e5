"""What always giving the commonest value would score."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from curatorium.catalog.vqa.models import Kind
from curatorium.evaluation.scoring.labels import slice_name
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.scoring.run_marks import BROADER, References, RunMarks
from curatorium.evaluation.scoring.summary import grouped
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.rules.choices import yes_or_no
from curatorium.judging.vocabularies import settle_here
from curatorium.terms.text import fold

Guesses = dict[str, str]


def commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda value: (-counts[value], value))


def with_commonest(
    marks: Sequence[Mark],
    group: Callable[[Mark], str] = lambda mark: "",
    key: Callable[[Mark], str] = lambda mark: mark.reference,
) -> tuple[list[Mark], Guesses]:
    """The marks with their baselines, and each group's commonest key. Keys match exactly or not at all."""
    groups = grouped((mark for mark in marks if mark.is_scored), group)
    guesses = {name: commonest(Counter(map(key, some))) for name, some in groups.items()}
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


def with_commonest_values(marking: RunMarks) -> tuple[Iterator[Mark], Guesses]:
    """One value for each field, marked by the judge's rules.

    Origins and dates are worded so variously that the commonest country and century are tried too.
    """
    guesses, fitted = {}, {}
    for field, counts in marking.references.items():
        wordings = Counter[str]()
        for references, count in counts.items():
            wordings[references[0][0]] += count
        tried = [commonest(wordings)]
        if broader := marking.broader[field]:
            tried.append(slice_name(BROADER[field], commonest(broader)))
        fits = {
            guess: {one for one in counts if _is_right(field, guess, one)} for guess in dict.fromkeys(tried)
        }
        guesses[field] = max(fits, key=lambda guess: sum(counts[one] for one in fits[guess]))
        fitted[field] = fits[guesses[field]]
        counts.clear()  # there may be as many as there are objects

    def marks() -> Iterator[Mark]:
        for mark, references in marking:
            mark.baseline = mark.is_scored and references in fitted[mark.item]
            yield mark

    return marks(), guesses


def _is_right(field: str, guess: str, references: References) -> bool:
    ruling = settle_here(Case(field, guess, tuple(Reference(*one) for one in references)))
    return ruling is not None and ruling.label == Label.CORRECT
