"""Judging a proposed origin or culture by the places that it names."""

from collections.abc import Collection, Sequence

from curatorium.catalog.fields import FieldKind
from curatorium.core.translation import Message, place_name
from curatorium.judging.cases import Label
from curatorium.judging.rules.findings import Finding, best, best_or_open, quoted, weigh_answers
from curatorium.judging.rules.wording import alternatives, listed_items
from curatorium.terms.places import Kind, Place, Reading, read_places


def judge_place(
    proposal: str, wordings: Sequence[str], kind: FieldKind | None, echoed: Collection[str] = ()
) -> Finding | None:
    """The answer to a question has no `kind`, and the words `echoed` from the question mean nothing in it."""
    # As an origin "Edo" may well be Tokyo. As a culture it is the people, whatever the proposal says.
    hints = read_places(proposal).places if kind is FieldKind.PLACE else ()
    known = [(wording, read_places(wording, hints)) for wording in wordings]
    placed = [(wording, reading) for wording, reading in known if reading.places]
    proposed = read_places(proposal, tuple(place for _, reading in placed for place in reading.places))
    familiar = {word for _, reading in known for word in reading.unread}
    strange = [word for word in proposed.unread if word not in familiar and word not in echoed]
    if not proposed.places:
        return _by_unlisted_name(proposed, known)
    if not placed:
        return None
    finding = weigh_answers(
        [
            best(_compare(place, proposed, wording, reading, kind) for wording, reading in placed)
            for place in proposed.narrowest
        ]
    )
    deciding = dict(placed)[finding.reference]
    is_narrower = any(set(place.lineage[1:]) & set(deciding.narrowest) for place in proposed.narrowest)
    if finding.label is Label.CORRECT and is_narrower and set(deciding.unread) - {*proposed.unread, *echoed}:
        return None  # "Augsburg" for "Neuwied, Germany": the catalogue names a town that is not listed
    if finding.label is Label.CORRECT and strange:
        offered = alternatives(proposal)
        if len(offered) > len(proposed.places):
            label = Label.PARTIAL if len(offered) == 2 else Label.INCORRECT
            return Finding(
                label,
                Message("It hedges between %(wording)s and others.", wording=quoted(finding.reference)),
                finding.reference,
            )
        # An unlisted town or people may or may not be the catalogue's.
        is_closer = deciding.unread or not set(deciding.narrowest) <= set(proposed.places)
        if is_closer or kind is not FieldKind.PLACE or not _is_address(proposal):
            return None
    return finding if len(placed) == len(known) else best_or_open([finding, None])


def _is_address(proposal: str) -> bool:
    """Whether its unread words stand where a town would: "Mashiko, Japan", but not "Japan is wrong"."""
    *nearer, last = listed_items(proposal) or [""]
    return not read_places(last).unread and all(len(part.split()) <= 3 for part in nearer)


def _by_unlisted_name(proposed: Reading, known: list[tuple[str, Reading]]) -> Finding | None:
    for wording, reading in known:
        if proposed.unread and proposed.unread == reading.unread:
            return Finding(
                Label.CORRECT,
                Message("It gives the same name as %(wording)s.", wording=quoted(wording)),
                wording,
            )
    return None


def _compare(ours: Place, proposed: Reading, wording: str, known: Reading, kind: FieldKind | None) -> Finding:
    findings = []
    for theirs in known.narrowest:
        label, reason = _relate(ours, theirs, known, kind)
        if label is Label.INCORRECT:
            shared = [one for one in proposed.places if not one.is_broad and one in theirs.lineage]
            if shared and shared[0] in ours.lineage:
                label, reason = (
                    Label.PARTIAL,
                    Message(
                        "%(shared)s is right, but %(ours)s is not %(theirs)s",
                        shared=place_name(shared[0].name),
                        ours=place_name(ours.name),
                        theirs=place_name(theirs.name),
                    ),
                )
        elif (
            ours is theirs and proposed.bearings and known.bearings and not proposed.bearings & known.bearings
        ):
            label, reason = (
                Label.PARTIAL,
                Message("It names another part of %(place)s", place=place_name(ours.name)),
            )
        elif theirs in proposed.places and theirs in ours.lineage[1:] and not theirs.is_broad:
            label, reason = Label.CORRECT, Message("Both name %(place)s", place=place_name(theirs.name))
        findings.append(
            Finding(
                label,
                Message("%(reason)s; the catalogue has %(wording)s.", reason=reason, wording=quoted(wording)),
                wording,
            )
        )
    return best(findings)


def _relate(ours: Place, theirs: Place, known: Reading, kind: FieldKind | None) -> tuple[Label, str]:
    if ours is theirs:
        return Label.CORRECT, Message("Both name %(place)s", place=place_name(ours.name))
    if ours in theirs.lineage or (ours in known.places and ours.touches(theirs)):
        if _is_close_enough(ours, theirs, known, kind):
            return Label.CORRECT, Message(
                "%(inner)s belongs to %(outer)s", inner=place_name(theirs.name), outer=place_name(ours.name)
            )
        return Label.PARTIAL, Message(
            "%(ours)s is right but much vaguer than %(theirs)s",
            ours=place_name(ours.name),
            theirs=place_name(theirs.name),
        )
    if theirs in ours.lineage:
        # A people is not the modern state in which it lives or lived.
        if theirs.is_broad or (
            kind is FieldKind.CULTURE and ours.kind is Kind.CULTURE and theirs.kind is Kind.COUNTRY
        ):
            return Label.PARTIAL, Message(
                "%(ours)s fits %(theirs)s, but says more than can be confirmed",
                ours=place_name(ours.name),
                theirs=place_name(theirs.name),
            )
        return Label.CORRECT, Message(
            "%(inner)s belongs to %(outer)s", inner=place_name(ours.name), outer=place_name(theirs.name)
        )
    spread = kind is FieldKind.PLACE and ours.kind in (Kind.HISTORICAL, Kind.CULTURE) and ours.country is None
    if ours.touches(theirs) or (
        spread and any(one in ours.overlaps and not one.is_broad for one in known.places)
    ):
        return Label.PARTIAL, Message(
            "%(ours)s and %(theirs)s overlap, but are not the same",
            ours=place_name(ours.name),
            theirs=place_name(theirs.name),
        )
    return Label.INCORRECT, Message(
        "It points to %(ours)s, and not to %(theirs)s",
        ours=place_name(ours.name),
        theirs=place_name(theirs.name),
    )


def _is_close_enough(outer: Place, inner: Place, known: Reading, kind: FieldKind | None) -> bool:
    """Whether naming only what holds the catalogue's place is a full answer, as its country is for a town."""
    if outer.is_broad or kind is None:
        return False
    if outer in known.places or kind is FieldKind.PLACE:
        return True
    return inner.kind is not Kind.CULTURE and inner.region is outer.region
