"""Giving cases what the site's vocabularies say of their wordings."""

from collections.abc import Sequence
from dataclasses import replace

from curatorium.catalog.models import Claim
from curatorium.catalog.vocabularies.thesaurus import thesaurus_of
from curatorium.judging.cases import Case, Ruling
from curatorium.judging.rules import settle


def with_meanings(cases: Sequence[Case], claims: Sequence[Sequence[Claim]] = ()) -> list[Case]:
    """`claims` are each case's references, whose identifiers say which of several namesakes is meant."""
    informed = list(cases)
    for field in {case.field for case in cases}:
        if not (thesaurus := thesaurus_of(field)):
            continue
        own = {at: case for at, case in enumerate(cases) if case.field == field and not case.meanings}
        thesaurus.read(wording for case in own.values() for wording in _wordings(case))
        for at, case in own.items():
            meanings = thesaurus.read(_wordings(case))
            held = claims[at] if claims else ()
            links = {
                one.wording: one.authority for one in held if one.authority and one.wording not in meanings
            }
            informed[at] = replace(case, meanings=meanings | thesaurus.linked(links) if links else meanings)
    return informed


def _wordings(case: Case) -> list[str]:
    return [case.proposal, *(reference.wording for reference in case.references)]


def settle_here(case: Case) -> Ruling | None:
    """`settle`, with this site's vocabularies."""
    return settle(with_meanings([case])[0])
