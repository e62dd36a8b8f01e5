"""Judging by what the field's vocabulary says of the two wordings, which the case brings with it."""

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.vocabularies.meaning import Meaning
from curatorium.core.translation import Message
from curatorium.judging.cases import Case, Label
from curatorium.judging.rules.findings import Finding, best_or_open, quoted
from curatorium.terms.places import Kind, read_places


def judge_concepts(case: Case) -> Finding | None:
    if not (ours := case.meanings.get(case.proposal)):
        return None
    findings = []
    for wording in (reference.wording for reference in case.references):
        theirs = case.meanings.get(wording)
        related = theirs and theirs.vocabulary == ours.vocabulary and _relate(ours, theirs, case.field)
        findings.append(Finding(*related, wording) if related else None)
    return best_or_open(findings)


def _relate(ours: Meaning, theirs: Meaning, field: str) -> tuple[Label, str] | None:
    kind, where = field_kind(field), quoted(ours.vocabulary)
    if ours.uri == theirs.uri:
        return Label.CORRECT, Message(
            "In %(vocabulary)s, both are names for %(term)s.", vocabulary=where, term=quoted(ours.label)
        )
    if kind in (FieldKind.DATE, FieldKind.TEXT):
        return None  # periods overlap, and years tell more than their names
    if kind is FieldKind.NAME:
        return Label.INCORRECT, Message(
            "In %(vocabulary)s, %(ours)s is not %(theirs)s.",
            vocabulary=where,
            ours=quoted(ours.label),
            theirs=quoted(theirs.label),
        )
    for inner, outer in ((theirs, ours), (ours, theirs)):
        if inner.is_within(outer):
            # As in the built-in tables, a country is a full answer for its town, and the other way round.
            is_enough = kind is FieldKind.PLACE and _is_country(outer.label)
            label = Label.CORRECT if is_enough else Label.PARTIAL
            return label, Message(
                "In %(vocabulary)s, %(inner)s comes under %(outer)s.",
                vocabulary=where,
                inner=quoted(inner.label),
                outer=quoted(outer.label),
            )
    if ours.broader and theirs.broader:  # a flat list does not say that oak is wood
        return Label.INCORRECT, Message(
            "In %(vocabulary)s, %(ours)s is not %(theirs)s.",
            vocabulary=where,
            ours=quoted(ours.label),
            theirs=quoted(theirs.label),
        )
    return None


def _is_country(label: str) -> bool:
    reading = read_places(label)
    return not reading.unread and [place.kind for place in reading.places] == [Kind.COUNTRY]
