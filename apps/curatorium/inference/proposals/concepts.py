"""Putting a run's proposals into their vocabularies' wording, with identifiers, before they are recorded."""

from collections.abc import Mapping, Sequence

from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.meaning import Meaning
from curatorium.catalog.vocabularies.thesaurus import meanings_of, parts_of, thesaurus_of, worded
from curatorium.inference.proposals.models import Proposal


def name_concepts(proposals: Sequence[Proposal]) -> None:
    """Rewrite unsaved proposals, about no withheld object. It may ask a service, so be in no transaction."""
    for field in {one.field for one in proposals}:
        if not (thesaurus := thesaurus_of(field)):
            continue
        own = [one for one in proposals if one.field == field]
        meanings = thesaurus.read(
            text for one in own for text in (one.value, one.best_guess, *one.alternatives)
        )
        unknown = {one.value for one in own} - meanings.keys()
        split = {text: parts for text in unknown if (parts := parts_of(field, text))}
        found = match(field, {parts.name for parts in split.values()}, outside=True)
        matches = {text: found[parts.name] for text, parts in split.items()}
        meanings |= meanings_of(
            {text: (split[text], one.concept) for text, one in matches.items() if one.concept}
        )
        for one in own:
            if one.value in matches and matches[one.value].failure:
                one.evidence = one.evidence | {"lookup_failed": True}
            _reword(one, meanings)


def _reword(proposal: Proposal, meanings: Mapping[str, Meaning]) -> None:
    concepts = {}

    def preferred(text: str) -> str:
        if not (meaning := meanings.get(text)):
            return text
        wording = worded(proposal.field, text, meaning)
        broader = ", ".join(label for _, label in meaning.broader[:2])
        concepts[wording] = {"uri": meaning.uri, "vocabulary": meaning.vocabulary, "broader": broader}
        return wording

    proposal.value, proposal.best_guess = preferred(proposal.value), preferred(proposal.best_guess)
    others = dict.fromkeys(map(preferred, proposal.alternatives))
    proposal.alternatives = [wording for wording in others if wording != proposal.value]
    if concepts:
        proposal.evidence = proposal.evidence | {"concepts": concepts}
