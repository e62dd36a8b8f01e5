"""Everything that has happened to an object's record, newest first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from curatorium.catalog.claims import Change
from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.models import Claim, Note, Object, Source
from curatorium.catalog.queries import is_open_to, sees_withheld
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, joined, percentage
from curatorium.review.communities.history import answered_by, credit_for, events_for_curators
from curatorium.review.field_state import rules_in
from curatorium.review.models import Action, Decision, Submission
from curatorium.review.rewording import Rewording
from curatorium.review.statements import Statement

_DID = {
    "accept": Message("accepted"),
    "correct": Message("set to"),
    "keep": Message("kept as it was"),
    "leave": Message("left unchecked"),
    "reject": Message("proposal rejected"),
    "cannot_tell": Message("could not tell"),
}


@dataclass(frozen=True)
class Line:
    field: Field
    did: str
    claims: list[Claim] | None = None  # what the field held afterwards, where this changed it
    proposed: str = ""
    restorable: bool = False


@dataclass
class Event:
    when: datetime
    who: str
    lines: list[Line] = field(default_factory=list)
    text: str = ""
    submission: Submission | None = None
    undone: bool = False


def history_of(obj: Object, user: User | None = None) -> list[Event]:
    claims = {claim.pk: claim for claim in obj.claims.select_related("source__user")}
    decisions = obj.decisions.select_related(
        "submission__user", "submission__undone_by__user", "proposal__run", "proposal__suggestion"
    )
    if not sees_withheld(user):  # what was declined stays between the community and the curators
        decisions = decisions.exclude(action=Action.REJECT, proposal__suggestion__isnull=False)
    by_submission = defaultdict(list)
    for decision in decisions.order_by("pk"):
        by_submission[decision.submission].append(decision)
    events = _imports(
        [
            claims[pk]
            for pk in sorted(claims)
            if claims[pk].source.kind == Source.Kind.IMPORT and not claims[pk].rewords_id
        ]
    )
    for submission, made in by_submission.items():
        if submission.replacement_id:
            events += _replacing(submission, made[0], claims)
            continue
        undoing = getattr(submission, "undone_by", None)
        who = str(submission.user or _by_machine(submission.policy))
        lines = [line for decision in made for line in _lines(decision, claims, user)]
        credit = joined(credit_for(one, user) for one in made)
        events.append(Event(submission.created, who, lines, credit, submission, undone=bool(undoing)))
        if undoing:
            labels = joined((FIELDS[one.field].label.lower() for one in made), ", ")
            events.append(
                Event(
                    undoing.created,
                    str(undoing.user),
                    text=Message("Undid the decision on %(fields)s.", fields=labels),
                )
            )
    if sees_withheld(user):
        events += [Event(when, who, text=text) for when, who, text in events_for_curators(obj, user)]
        for note in obj.notes.exclude(kind=Note.Kind.COMMENT).select_related("user"):
            text = (
                Message("Withheld it: %(text)s", text=note.text)
                if note.kind == Note.Kind.WITHHELD
                else Message("Released it.")
            )
            events.append(Event(note.created, str(note.user), text=text))
    for event in events:
        event.lines = [replace(line, restorable=_differs(line, claims.values())) for line in event.lines]
    return sorted(events, key=lambda event: event.when, reverse=True)


def _replacing(submission: Submission, decision: Decision, claims: dict[int, Claim]) -> Iterator[Event]:
    def who(entry: Submission) -> str:
        return str(entry.user or Message("The command line"))

    def described(rule: Rewording) -> str:
        if rule.old != rule.new:
            return Message(
                "Replaced “%(old)s” by “%(new)s” throughout the collection.", old=rule.old, new=rule.new
            )
        if rule.authority:
            return Message(
                "Linked “%(value)s” to %(uri)s throughout the collection.", value=rule.old, uri=rule.authority
            )
        return Message("Unlinked “%(value)s” throughout the collection.", value=rule.old)

    undoing, said = getattr(submission, "undone_by", None), dict.fromkeys(rules_in(decision).values())
    line = Line(FIELDS[decision.field], "", [claims[pk] for pk in decision.result["standing"]])
    yield Event(
        submission.created, who(submission), [line], joined(map(described, said)), submission, bool(undoing)
    )
    if undoing:
        yield Event(undoing.created, who(undoing), text=Message("Undid the replacement."))


def _by_machine(policy: str) -> str:
    """A policy is stored by its English name, which is what the API gives."""
    if required := re.fullmatch(r"Auto-accept at ([\d.]+)% precision", policy):
        share = percentage(float(required[1]) / 100, len(required[1].partition(".")[2]))
        policy = Message("Auto-accept at %(share)s precision", share=share)
    return Message("By machine (%(policy)s)", policy=policy)


def _differs(line: Line, claims: Iterable[Claim]) -> bool:
    current = [claim for claim in claims if claim.current and claim.field == line.field.name]
    return line.claims is not None and [*map(Statement.of, line.claims)] != [*map(Statement.of, current)]


def _imports(claims: list[Claim]) -> list[Event]:
    sources: defaultdict[Source, defaultdict[str, dict[Statement, Claim]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for claim in claims:
        sources[claim.source][claim.field].setdefault(Statement.of(claim), claim)
    return [
        Event(
            source.created,
            source.description,
            [Line(FIELDS[name], "", list(held.values())) for name, held in fields.items()],
        )
        for source, fields in sources.items()
    ]


def _lines(decision: Decision, claims: dict[int, Claim], user: User | None) -> list[Line]:
    decided, change, proposal = FIELDS[decision.field], Change(**decision.result), decision.proposal
    if change.alters:
        standing = [claims[pk] for pk in change.standing]
        line = Line(decided, _DID[decision.action] if standing else Message("emptied"), standing)
        return [line] if change.before else [line, Line(decided, Message("not recorded until then"), [])]
    did = {"accept": Message("agreed with"), "correct": Message("confirmed")}.get(
        decision.action, _DID[decision.action]
    )
    if answered_by(decision):
        return [Line(decided, Message("suggestion declined") if decision.action == Action.REJECT else did)]
    if proposal is None or decision.action in ("keep", "leave", "correct"):
        return [Line(decided, did)]
    return [
        Line(decided, did, proposed=proposal.value if is_open_to(user, proposal.run.memory_from_id) else "")
    ]
