"""What replacements make of a field's values.

A replacement changes how something is said, and vouches for nothing. So the new claim keeps the source and
the standing of the one that it rewords, and the rule still holds when the source says the old words again.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from curatorium.catalog.claims import Draft, draft
from curatorium.catalog.models import Claim, Source
from curatorium.terms.text import fold


class Rewording(NamedTuple):
    old: str
    new: str
    authority: str | None = None  # None keeps the identifier that each value has
    language: str = ""  # of `new`. A value in another language keeps its wording.
    is_link: bool = False  # it passes over a value that has another identifier, which is a namesake


# What one replacement does to one field, by the wording that the field has without any replacement.
Rules = Mapping[str, Rewording]


@lru_cache(maxsize=4096)
def applied(rule: Rewording, said: Draft) -> Draft:
    if rule.is_link and said.authority not in ("", rule.authority):
        return said
    if rule.authority is not None:
        said = said._replace(authority=rule.authority)
    languages = {tag.partition("-")[0].lower() for tag in (rule.language, said.language) if tag}
    if rule.new == said.wording or len(languages) > 1:
        return said
    was, now = (draft(said.field, wording) for wording in (said.wording, rule.new))
    # The source's own years are the better ones, for as long as the wording means the same.
    dated = said if (was.year_begin, was.year_end) == (now.year_begin, now.year_end) else now
    is_qualified = said.qualifier and fold(said.qualifier) in fold(rule.new)
    return said._replace(
        wording=rule.new,
        qualifier=said.qualifier if is_qualified else now.qualifier,
        year_begin=dated.year_begin,
        year_end=dated.year_end,
    )


def _content(claim: Claim) -> Draft:
    return Draft(*(getattr(claim, part) for part in Draft._fields))


def as_replaced(claim: Claim, replacements: Iterable[Rules]) -> Draft:
    said = _content(claim)
    for rules in replacements:
        if rule := rules.get(claim.wording) or _rule_for(said.wording, rules):
            said = applied(rule, said)
    if claim.source.is_suggested and said.wording != claim.wording:
        return said._replace(citation="")  # a community is credited only with words that it gave
    return said


def _rule_for(wording: str, rules: Rules) -> Rewording | None:
    """Once the source has taken over a wording. It may have had no place for the identifier."""
    links = (one._replace(old=one.new, is_link=True) for one in rules.values() if one.authority)
    return next((one for one in (*rules.values(), *links) if one.old == wording), None)


def reworded(claims: Sequence[Claim], replacements: Sequence[Rules], known: Iterable[Claim]) -> list[Claim]:
    """Each claim, or what stands in for it. One that is not among the `known` is unsaved."""
    made = {(one.rewords_id, _content(one)): one for one in known if one.rewords_id}
    result: list[Claim] = []
    for claim in claims:
        if (said := as_replaced(claim, replacements)) != _content(claim):
            claim = made.get((claim.pk, said)) or _stand_in(claim, said)
        if twin := next((one for one in result if _is_merged(one, claim)), None):
            result[result.index(twin)] = max(twin, claim, key=_worth)
        else:
            result.append(claim)
    return result


def _stand_in(claim: Claim, said: Draft) -> Claim:
    return Claim(
        object_id=claim.object_id,
        source=claim.source,
        rewords=claim,
        confirmed=claim.confirmed,
        retracted=claim.source.kind == Source.Kind.IMPORT,  # since the source never said these words
        **said._asdict(),
    )


def _is_merged(one: Claim, other: Claim) -> bool:
    is_same = (one.wording, one.language, one.role) == (other.wording, other.language, other.role)
    are_namesakes = len({one.authority, other.authority} - {""}) > 1
    return is_same and not are_namesakes and bool(one.rewords_id or other.rewords_id)


def _worth(claim: Claim) -> tuple[bool, ...]:
    return claim.confirmed, bool(claim.authority), bool(claim.citation), not claim.rewords_id
