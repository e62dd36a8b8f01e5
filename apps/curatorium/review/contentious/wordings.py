"""Wordings that a proposal's agreeing does not vouch for: contentious terms, and outdated names."""

from collections.abc import Mapping, Sequence

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import ClaimsByField
from curatorium.catalog.vocabularies.thesaurus import Thesaurus, thesaurus_of
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Proposal
from curatorium.review.contentious.queries import terms_in_claims, undecided_claims
from curatorium.terms.places.outdated import outdated_names

TERM_CATALOGUED = Message("The catalogue has a contentious term, so this is your call.")
TERM_PROPOSED = Message("It has a contentious term, so this is your call.")
OUTDATED = Message("The catalogue's wording is not the preferred one, so this is your call.")


def wording_doubts(
    proposals: Sequence[Proposal], claims: Mapping[int, ClaimsByField], blind: bool = False
) -> dict[int, str]:
    """Why, by the proposal's id. With `blind`, it does not tell that a colleague has kept a term."""
    held = {one: claims[one.object_id][one.field] for one in proposals if one.value}
    every = [claim for own in held.values() for claim in own]
    flagged = set(terms_in_claims(every)) if blind else undecided_claims(every)
    thesauri = {field: thesaurus_of(field) for field in {one.field for one in held}}
    for field, thesaurus in thesauri.items():
        if thesaurus:
            said = [(one.value, *(c.wording for c in own)) for one, own in held.items() if one.field == field]
            thesaurus.read(wording for own in said for wording in own)
    finder, doubts = current_finder(), dict[int, str]()
    for one, own in held.items():
        if not flagged.isdisjoint(own):
            doubts[one.pk] = TERM_CATALOGUED
        elif any(_is_outdated(claim, one.value, thesauri[one.field]) for claim in own):
            doubts[one.pk] = OUTDATED
        elif finder and finder.keys_in(one.value, one.field):
            doubts[one.pk] = TERM_PROPOSED
    return doubts


def borne_out(claims: Sequence[Claim], proposed: str, keeps_terms: bool) -> list[Claim]:
    """Those that accepting a proposal confirms. That "Inuit" is right says nothing for "Eskimo"."""
    undecided = undecided_claims(claims)
    return [
        claim
        for claim in claims
        if (
            keeps_terms or claim not in undecided
            if claim.wording.casefold() == proposed.casefold()
            else not (claim in undecided or _is_outdated(claim, proposed, thesaurus_of(claim.field)))
        )
    ]


def _is_outdated(claim: Claim, proposed: str, thesaurus: Thesaurus | None) -> bool:
    """A vocabulary that has the wording has the last word on it."""
    if thesaurus and (theirs := thesaurus.meaning(claim.wording)):
        ours = thesaurus.meaning(proposed)
        return not theirs.is_preferred and (ours is None or ours.uri == theirs.uri)
    names = outdated_names(claim.wording)
    return bool(names if field_kind(claim.field) is FieldKind.CULTURE else names - outdated_names(proposed))
