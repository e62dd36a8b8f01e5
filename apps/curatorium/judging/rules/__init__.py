"""The verdicts that need no language model."""

from curatorium.judging.cases import Case, Label, Ruling
from curatorium.terms.text import fold


def settle(case: Case) -> Ruling | None:
    """The ruling, or None where the rules cannot tell."""
    if not case.references:
        return Ruling(Label.NO_REFERENCE, "The catalogue records nothing to compare it with.", "rule")
    if case.field == "creator":
        from curatorium.judging.rules.creator import settle_creator

        return settle_creator(case)
    for reference in case.references:
        if fold(reference.wording) == fold(case.proposal):
            return Ruling(Label.CORRECT, "It is the catalogue's wording.", "rule", reference.wording)
    return None
