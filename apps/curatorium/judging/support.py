"""Where the catalogue has no value: how far the evidence bears a proposal out.

Support is no verdict of right or wrong. Scores and auto-accept read only the label.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from curatorium.catalog.fields import FIELDS, FieldKind, field_kind
from curatorium.core.translation import Message
from curatorium.inference.evidence import Evidence, EvidenceKind
from curatorium.inference.facts import GENRES, TOPICS
from curatorium.inference.proposals.models import Proposal
from curatorium.judging.cases import Case, Label, Reference, Ruling
from curatorium.judging.models import Support
from curatorium.judging.rules.findings import quoted
from curatorium.judging.vocabularies import settle_here
from curatorium.terms.makers import parse_makers
from curatorium.terms.makers.spelling import is_given_name
from curatorium.terms.mentions import Basis, Mention, find_mentions
from curatorium.terms.phrases import words_of

_PLAIN = (Basis.STATED, Basis.SIGNED)


def weigh_gap(proposal: Proposal, case: Case, ruling: Ruling) -> tuple[Support, Ruling]:
    """The judge reads the record itself, since a proposal need not come with evidence."""
    support, reason = _own_support(proposal)
    if support is not Support.STATED:
        found = list(_mentions(case))
        plain = [one for one in found if one[0].basis in _PLAIN]
        if agreeing := [said for mention, said in found if _states(proposal, mention.wording)]:
            support, reason = Support.STATED, agreeing[0]
        elif plain and all(_differs(proposal, mention.wording) for mention, _ in plain):
            return support, replace(ruling, reason=plain[0][1], contradiction=True)
    return support, ruling if ruling.contradiction else replace(ruling, reason=reason)


def _mentions(case: Case) -> Iterator[tuple[Mention, str]]:
    """What the record's texts say of this field, each with a sentence."""
    for name, genre in GENRES.items():
        for text in (one.wording for one in case.record.get(name, ())):
            for one in find_mentions(text, genre):
                if one.topic is TOPICS.get(case.field) and one.basis is not Basis.PASSING:
                    yield (
                        one,
                        Message(
                            "The %(field)s says %(words)s.",
                            field=FIELDS[name].label.lower(),
                            words=quoted(text[one.start : one.end]),
                        ),
                    )


def _own_support(proposal: Proposal) -> tuple[Support, str]:
    """With a sentence, which names no other object: that may be withheld later."""
    items = [Evidence.load(dump) for dump in proposal.evidence.get("items", ())]
    for item in items:
        if item.kind in (EvidenceKind.RECORD, EvidenceKind.LABEL) and _states(proposal, item.text):
            if item.field not in FIELDS:
                return Support.STATED, Message("Text in a view names it.")
            return Support.STATED, Message("The %(field)s names it.", field=FIELDS[item.field].label.lower())
    if any(item.kind is EvidenceKind.IMPLIED for item in items):
        return Support.INDIRECT, Message("It fits the rest of the record, which does not state it.")
    # A precedent's text is its title and then its value.
    precedents = [item.text.rpartition(": ")[2] for item in items if item.kind is EvidenceKind.PRECEDENT]
    if any(_agrees(proposal, value) for value in precedents) or _recalled_by_release(proposal):
        return Support.INDIRECT, Message("Similar objects have it, but nothing on this one states it.")
    if any(item.kind in (EvidenceKind.RECORD, EvidenceKind.LABEL) for item in items):
        return Support.NONE, Message("The words quoted do not state it.")
    return Support.NONE, Message("It comes with no evidence that can be checked.")


def _recalled_by_release(proposal: Proposal) -> bool:
    return bool((proposal.evidence.get("shown") or {}).get("precedents"))


def _label(proposal: Proposal, wording: str) -> Label | None:
    ruling = settle_here(Case(proposal.field, proposal.value, (Reference(wording),)))
    return ruling.label if ruling else None


def _differs(proposal: Proposal, wording: str) -> bool:
    """The rules leave two unlike names open, in case they are one person's. A curator should see both."""
    label = _label(proposal, wording)
    return label is Label.INCORRECT or (label is None and field_kind(proposal.field) is FieldKind.NAME)


def _agrees(proposal: Proposal, wording: str) -> bool:
    return _label(proposal, wording) in (Label.CORRECT, Label.PARTIAL)


def _states(proposal: Proposal, quotation: str) -> bool:
    said, kind = words_of(quotation), field_kind(proposal.field)
    if kind is FieldKind.NAME:
        # A signature seldom has the whole name, so a surname will do.
        names = [maker.name for maker in parse_makers(proposal.value) if maker.name]
        words = [word.strip(",") for name in names for word in name.split() if not word.islower()]
        surnames = [word for word in words if len(word) > 2 and not is_given_name(word)]
        return any(_within(one, said) for one in names + (surnames or words[-1:]))
    if kind is FieldKind.DATE:
        years = re.findall(r"\d{3,4}", proposal.value)
        if years and years[0] in re.findall(r"\d+", quotation):
            return True
    stem = " ".join(words_of(proposal.value))
    if len(stem) > 4 and re.search(rf"\b{re.escape(stem)}[a-z]{{1,2}}\b", " ".join(said)):
        return True  # "attisch" in "attische Olpe"
    return _within(proposal.value, said) or _agrees(proposal, quotation)


def _within(phrase: str, said: list[str]) -> bool:
    return f" {' '.join(words_of(phrase))} " in f" {' '.join(said)} "
