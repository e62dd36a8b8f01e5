"""Judging a proposed creator by the names alone."""

from dataclasses import dataclass

from curatorium.core.translation import Message, joined
from curatorium.judging.cases import Case, Label, Ruling
from curatorium.judging.rules.findings import WORST_FIRST, with_and
from curatorium.terms.makers import Attribution, Identity, Maker, identify, parse_makers
from curatorium.terms.text import fold

# No real creator statement comes near this, and comparing every name with every other is quadratic.
_MOST_MAKERS = 40


@dataclass(frozen=True)
class _Finding:
    label: Label  # UNSURE: the names alone cannot tell
    reason: str
    reference: str
    named: bool = True  # the proposal has this maker's name, whatever it makes of the attribution


def settle_creator(case: Case) -> Ruling | None:
    """The verdict on a creator, or None when it takes knowledge that the names do not hold."""
    wordings = [reference.wording for reference in case.references if reference.wording.strip()]
    if not wordings:
        return Ruling(Label.NO_REFERENCE, Message("The catalogue names no creator to compare with."), "rule")
    for wording in wordings:
        if fold(wording) == fold(case.proposal):
            return Ruling(Label.CORRECT, Message("The same wording as the catalogue."), "rule", wording)

    proposed = parse_makers(case.proposal)
    catalogued = [(maker, wording) for wording in wordings for maker in parse_makers(wording)]
    if not catalogued or len(catalogued) > _MOST_MAKERS:
        return None
    if not proposed:
        finding = _Finding(Label.INCORRECT, Message("The proposal names no maker."), wordings[0])
    elif len(proposed) > _MOST_MAKERS:
        finding = _Finding(
            Label.INCORRECT, Message("The proposal lists %(count)s makers.", count=len(proposed)), wordings[0]
        )
    else:
        finding = _weigh(proposed, catalogued)
    if finding.label is Label.UNSURE and not finding.named:
        return None
    suggestion = "" if finding.label is Label.CORRECT else _suggestion(finding.reference, catalogued)
    return Ruling(finding.label, finding.reason, "rule", finding.reference, suggestion)


def _rank(finding: _Finding) -> int:
    return WORST_FIRST.index(finding.label)


def _weigh(proposed: list[Maker], catalogued: list[tuple[Maker, str]]) -> _Finding:
    """Any one catalogued maker is acceptable, but every proposed maker must be among them."""
    findings = [
        max(
            (_compare(maker, known, wording) for known, wording in catalogued),
            key=lambda finding: (finding.named, _rank(finding)),
        )
        for maker in proposed
    ]
    best, worst = max(findings, key=_rank), min(findings, key=_rank)
    if best.label is Label.UNSURE and len(proposed) > 1:
        return _weigh_open_list(proposed, catalogued, best, worst)
    if best.label is worst.label or best.label is Label.INCORRECT:
        return best
    if worst.label is Label.PARTIAL:
        return worst
    strays = [maker for maker, found in zip(proposed, findings, strict=True) if _rank(found) < 2]
    if len(strays) > 2:
        reason = Message(
            "The proposal hedges across %(count)s makers, most of whom are not catalogued.",
            count=len(proposed),
        )
        return _Finding(Label.INCORRECT, reason, best.reference)
    others = with_and(f"“{_written(maker)}”" for maker in strays)
    return _Finding(
        Label.PARTIAL,
        Message("Names “%(wording)s”, but also %(others)s.", wording=best.reference, others=others),
        best.reference,
    )


def _weigh_open_list(
    proposed: list[Maker], catalogued: list[tuple[Maker, str]], best: _Finding, worst: _Finding
) -> _Finding:
    """The model is not asked about a hedge, lest one name carry the others."""
    hedges = len(proposed) > len(catalogued) or any(maker.alternative for maker in proposed)
    if hedges or worst.label is Label.INCORRECT:
        return _Finding(
            Label.INCORRECT,
            Message("None of the names is “%(wording)s”.", wording=best.reference),
            best.reference,
        )
    return best


def _written(maker: Maker) -> str:
    return f"{maker.qualifier} {maker.name or 'unknown'}".strip()


def _compare(proposed: Maker, known: Maker, wording: str) -> _Finding:
    if proposed.unknown or known.unknown:
        label, reason = _compare_unknown(proposed, known, wording)
        return _Finding(label, reason, wording, named=label is not Label.INCORRECT)
    identity, english = identify(proposed, known)
    why = Message.of(english, "", {})
    if identity is Identity.DIFFERENT:
        return _Finding(
            Label.INCORRECT,
            Message("Not taken for the same maker as “%(wording)s”: %(why)s.", wording=wording, why=why),
            wording,
            named=False,
        )
    if objection := _compare_attributions(proposed, known, wording):
        if identity is Identity.OPEN:  # wrong at best in part, whoever the name turns out to be
            return _Finding(
                Label.INCORRECT,
                Message("Neither the name nor the attribution is “%(wording)s”.", wording=wording),
                wording,
                named=False,
            )
        return _Finding(*objection, wording)
    if identity is Identity.OPEN:
        return _Finding(Label.UNSURE, "", wording, named=False)
    if identity is Identity.NAMESAKE:
        return _Finding(
            Label.UNSURE,
            Message("It may be “%(wording)s” or a namesake: %(why)s.", wording=wording, why=why),
            wording,
        )
    if identity is Identity.VAGUER:
        return _Finding(
            Label.PARTIAL, Message("Vaguer than “%(wording)s”: %(why)s.", wording=wording, why=why), wording
        )
    same: str = Message("The same maker as “%(wording)s”: %(why)s.", wording=wording, why=why)
    if proposed.attribution != known.attribution:
        same = joined([same, Message("Only the certainty of the attribution differs.")])
    return _Finding(Label.CORRECT, same, wording)


def _compare_attributions(proposed: Maker, known: Maker, wording: str) -> tuple[Label, str] | None:
    """What is wrong with the proposal, supposing that it has the right name."""
    ours, theirs = proposed.attribution, known.attribution
    if ours is theirs or (ours.by_named_person and theirs.by_named_person):
        return None
    if theirs is Attribution.REJECTED:
        return Label.INCORRECT, Message(
            "The catalogue no longer holds this attribution: “%(wording)s”.", wording=wording
        )
    if theirs is Attribution.BYSTANDER:
        return Label.INCORRECT, Message(
            "The catalogue names this person, but not as a creator: “%(wording)s”.", wording=wording
        )
    if ours in (Attribution.REJECTED, Attribution.BYSTANDER):
        return Label.INCORRECT, Message(
            "The proposal does not give the work to “%(wording)s”.", wording=wording
        )
    if ours.by_named_person:
        return Label.INCORRECT, Message(
            "“%(wording)s” means someone other than %(name)s.", wording=wording, name=known.name
        )
    if theirs.by_named_person:
        return Label.INCORRECT, Message(
            "“%(proposal)s” means someone other than “%(wording)s”.",
            proposal=_written(proposed),
            wording=wording,
        )
    return (
        Label.PARTIAL,
        Message(
            "The right master, but the catalogue says “%(theirs)s”, not “%(ours)s”.",
            theirs=known.qualifier,
            ours=proposed.qualifier,
        ),
    )


def _compare_unknown(proposed: Maker, known: Maker, wording: str) -> tuple[Label, str]:
    if not known.unknown:
        return Label.INCORRECT, Message(
            "The proposal names nobody, but the catalogue has “%(wording)s”.", wording=wording
        )
    ours, theirs = (set(fold(text).split()) for text in (proposed.description, known.description))
    if not proposed.unknown:
        if theirs and set(fold(proposed.name).split()) <= theirs:  # "Dogon" for "Dogon artist"
            return Label.CORRECT, Message(
                "Describes the unknown maker as the catalogue does: “%(wording)s”.", wording=wording
            )
        return Label.INCORRECT, Message(
            "The proposal names a maker, but the catalogue knows of none: “%(wording)s”.", wording=wording
        )
    if not ours or ours <= theirs or (theirs and theirs <= ours):
        return Label.CORRECT, Message("Both say that the maker is unknown.")
    if not theirs:
        return (
            Label.PARTIAL,
            Message(
                "The maker is unknown, and the catalogue does not say “%(description)s”.",
                description=proposed.description,
            ),
        )
    return Label.INCORRECT, Message("The maker is unknown, but described as “%(wording)s”.", wording=wording)


def _suggestion(deciding: str, catalogued: list[tuple[Maker, str]]) -> str:
    """The catalogue's wording to offer: never a rejected attribution or a sitter."""
    excluded = (Attribution.REJECTED, Attribution.BYSTANDER)
    current = [wording for maker, wording in catalogued if maker.attribution not in excluded]
    return deciding if deciding in current else next(iter(current), "")
