"""Giving proposals their vocabularies' concepts, before they are recorded."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from curatorium.catalog.term_lists import values_in
from curatorium.catalog.vocabularies.authorities import authority_link
from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.meaning import Meaning
from curatorium.catalog.vocabularies.thesaurus import meanings_of, parts_of, thesaurus_of, unless_contentious
from curatorium.core.errors import Refused
from curatorium.inference.proposals.exchange import Line, Said
from curatorium.inference.proposals.models import Proposal


def name_concepts(proposals: Sequence[Proposal]) -> None:
    """Reword unsaved proposals, about no withheld object. It may ask a service, so be in no transaction."""
    for field in {one.field for one in proposals}:
        if not (thesaurus := thesaurus_of(field)):
            continue
        own = [one for one in proposals if one.field == field]
        said = {text for one in own for text in (one.value, one.best_guess, *one.alternatives)}
        meanings = thesaurus.read(value for text in said for value in values_in(field, text))
        unknown = {value for one in own for value in values_in(field, one.value)} - meanings.keys()
        split = {text: parts for text in unknown if (parts := parts_of(field, text))}
        found = match(field, {parts.name for parts in split.values()}, outside=True)
        matches = {text: found[parts.name] for text, parts in split.items()}
        meanings |= meanings_of(
            {text: (split[text], one.concept) for text, one in matches.items() if one.concept}
        )
        failed = {text for text, one in matches.items() if one.failure}
        for one in own:
            if not failed.isdisjoint(values_in(field, one.value)):
                one.evidence = one.evidence | {"lookup_failed": True}
            _reword(one, meanings)


def _concept(meaning: Meaning) -> dict[str, str]:
    broader = ", ".join(label for _, label in meaning.broader[:2])
    return {"uri": meaning.uri, "vocabulary": meaning.vocabulary, "broader": broader}


def _reword(proposal: Proposal, meanings: Mapping[str, Meaning]) -> None:
    concepts = {}

    def worded(value: str) -> str:
        if meaning := meanings.get(value):
            value = unless_contentious(proposal.field, value, meaning.wording)
            concepts[value] = _concept(meaning)
        return value

    def preferred(text: str) -> str:
        return "; ".join(dict.fromkeys(map(worded, values_in(proposal.field, text))))

    # The value last, so that its concept stands where an alternative is a namesake.
    others = dict.fromkeys(map(preferred, proposal.alternatives))
    proposal.best_guess, proposal.value = preferred(proposal.best_guess), preferred(proposal.value)
    proposal.alternatives = [wording for wording in others if wording != proposal.value]
    if concepts:
        proposal.evidence = proposal.evidence | {"concepts": concepts}


def with_concepts(lines: Sequence[Line]) -> list[Line]:
    """Another system's words stay its own. They get the identifier that it gave, or else a vocabulary's."""
    proposed = [line.proposal for line in lines if line.proposal]
    meanings = {
        field: thesaurus.read(
            value for one in proposed if one.field == field for value in values_in(field, one.value)
        )
        for field in {one.field for one in proposed}
        if (thesaurus := thesaurus_of(field))
    }
    checked = cache(_identifier)

    def identified(said: Said, authority: str) -> Said:
        values, known = values_in(said.field, said.value), meanings.get(said.field, {})
        concepts = {value: _concept(known[value]) for value in values if value in known}
        is_one = bool(said.value) and values == [said.value]
        if is_one and (uri := checked(authority)) and uri != concepts.get(said.value, {}).get("uri"):
            concepts[said.value] = {"uri": uri, "vocabulary": "", "broader": ""}
        return said._replace(evidence=said.evidence | {"concepts": concepts}) if concepts else said

    return [
        line._replace(proposal=identified(line.proposal, line.authority))
        if line.proposal and (meanings or line.authority) and not line.asked
        else line
        for line in lines
    ]


def _identifier(text: str) -> str:
    """Other systems use the name for things of their own, which are passed over like any other key."""
    with suppress(Refused):
        return authority_link(text, "")
    return ""
