"""Everything that has happened to an object's record, newest first."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Note, Object, Source
from curatorium.review.models import Decision, Submission

_DID = {
    "accept": "accepted",
    "correct": "set to",
    "keep": "kept as it was",
    "reject": "proposal rejected",
    "cannot_tell": "could not tell",
}


@dataclass(frozen=True)
class Line:
    label: str
    did: str
    claims: list[Claim]  # what the field held afterwards, where this changed it
    proposed: str = ""

    @property
    def restorable(self) -> bool:
        return not all(claim.current for claim in self.claims)


@dataclass
class Event:
    when: datetime
    who: str
    lines: list[Line] = field(default_factory=list)
    text: str = ""
    submission: Submission | None = None
    undone: bool = False


def history_of(obj: Object) -> list[Event]:
    claims = {claim.pk: claim for claim in obj.claims.select_related("source__user")}
    decisions = obj.decisions.select_related("submission__user", "submission__undone_by__user", "proposal")
    by_submission = defaultdict(list)
    for decision in decisions.order_by("pk"):
        by_submission[decision.submission].append(decision)
    decided = {pk for made in by_submission.values() for one in made for pk in one.result["added"]}
    events = _imports([claim for pk, claim in claims.items() if pk not in decided])
    for submission, made in by_submission.items():
        undoing = getattr(submission, "undone_by", None)
        who = str(submission.user or f"By machine ({submission.policy})")
        lines = [_line(decision, claims) for decision in made]
        events.append(Event(submission.created, who, lines, submission=submission, undone=bool(undoing)))
        if undoing:
            labels = ", ".join(line.label.lower() for line in lines)
            events.append(Event(undoing.created, str(undoing.user), text=f"Undid the decision on {labels}."))
    for note in obj.notes.exclude(kind=Note.Kind.COMMENT).select_related("user"):
        text = f"Withheld it: {note.text}" if note.kind == Note.Kind.WITHHELD else "Released it."
        events.append(Event(note.created, str(note.user), text=text))
    return sorted(events, key=lambda event: event.when, reverse=True)


def _imports(claims: list[Claim]) -> list[Event]:
    sources: defaultdict[Source, defaultdict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        sources[claim.source][claim.field].append(claim)
    return [
        Event(
            source.created,
            source.description,
            [Line(FIELDS[f].label, "", held) for f, held in fields.items()],
        )
        for source, fields in sources.items()
    ]


def _line(decision: Decision, claims: dict[int, Claim]) -> Line:
    label, result = FIELDS[decision.field].label, decision.result
    if result["added"] or result["retired"]:
        standing = [claims[pk] for pk in result["standing"] if pk in claims]
        return Line(label, _DID[decision.action] if standing else "emptied", standing)
    proposed = decision.proposal.value if decision.proposal and decision.action != "keep" else ""
    did = {"accept": "agreed with", "correct": "confirmed"}.get(decision.action, _DID[decision.action])
    return Line(label, did, [], proposed if decision.action != "correct" else "")
