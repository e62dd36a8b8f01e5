"""What a reviewer can choose for a field, and what each choice does to the catalogue."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace

from curatorium.catalog.claims import Change, draft_claim, mark_emptied, replace_claims, source_claims, vouch
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Object, Source
from curatorium.core.errors import Refused, Stale
from curatorium.inference.judging.cases import Case, Label, Reference
from curatorium.inference.judging.rules import settle
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal
from curatorium.review.models import Action, Submission
from curatorium.review.statements import MOST_VALUES, Statement, as_stored, checked
from curatorium.terms.text import fold


@dataclass(frozen=True)
class Choice:
    field: str
    action: Action
    proposal: Proposal | None = None  # none for a direct edit
    value: str = ""  # with CORRECT
    keep_wording: bool = False  # with ACCEPT: the proposal is right, and the catalogue says it better
    # With CORRECT, in place of `value`: all that the field is to hold. A claim repeated exactly stays.
    statements: Sequence[Statement] | None = None
    restores: Sequence[Claim] = ()  # earlier claims that return, with their sources, where they are repeated

    @property
    def is_from_source(self) -> bool:
        return self.proposal is not None and self.proposal.run.task == SOURCE_TASK

    @property
    def content(self) -> tuple[object, ...]:
        """What was asked for, in plain values."""
        said = None if self.statements is None else [astuple(one) for one in self.statements]
        return (
            self.field,
            str(self.action),
            self.proposal and self.proposal.pk,
            self.value,
            self.keep_wording,
            said,
        )

    @property
    def wording(self) -> str:
        if self.action == Action.CORRECT:
            return "; ".join(one.wording for one in self.statements or ())
        return self.proposal.value if self.proposal and self.action == Action.ACCEPT else ""


def check_choices(obj: Object, choices: Sequence[Choice]) -> list[Choice]:
    """The choices, each correction with its statements as they are stored."""
    if not choices:
        raise Refused("Decide at least one field.")
    if len({choice.field for choice in choices}) < len(choices):
        raise Refused("A field can be decided only once in one request.")
    return [_check(obj, choice) for choice in choices]


def _check(obj: Object, choice: Choice) -> Choice:
    if choice.field not in FIELDS:
        raise Refused(f"There is no field “{choice.field[:60]}”.")
    label = FIELDS[choice.field].label.lower()
    if choice.proposal and choice.proposal.status == Proposal.Status.WITHDRAWN:
        raise Stale(f"The source no longer gives that {label}. Nothing was saved.")
    if choice.action == Action.ACCEPT and not (choice.wording or choice.is_from_source):
        raise Refused(f"No {label} was proposed, so there is none to accept.")
    if choice.action != Action.CORRECT:
        return choice
    if choice.statements is None:
        return replace(choice, statements=[checked(Statement(choice.value), label)])
    if len(choice.statements) > MOST_VALUES:
        raise Refused(f"The {label} can hold {MOST_VALUES} values at most.")
    claims = list(obj.claims.filter(field=choice.field))
    said = dict.fromkeys(as_stored(one, claims, label) for one in choice.statements)
    return replace(choice, value="", statements=list(said))


def staying(choice: Choice, current: Sequence[Claim]) -> list[Claim]:
    """The current claims that the choice vouches for."""
    if choice.action == Action.CORRECT:
        repeated = () if choice.value else choice.statements or ()
        return [claim for claim in current if Statement.of(claim) in repeated]
    if choice.action == Action.KEEP or (choice.action == Action.ACCEPT and choice.keep_wording):
        return list(current)
    return [claim for claim in current if choice.action == Action.ACCEPT and claim.wording == choice.wording]


def carry_out(submission: Submission, obj: Object, choice: Choice, current: list[Claim]) -> Change:
    wanted = _replacement(submission, obj, choice, current)
    if wanted is None:
        change, vouched = Change(standing=[claim.pk for claim in current]), staying(choice, current)
        is_kept = choice.action == Action.KEEP or (choice.action == Action.ACCEPT and choice.keep_wording)
        emptied = is_kept and choice.field in obj.emptied
    else:
        change, vouched, emptied = replace_claims(current, wanted), wanted, not wanted
        mark_emptied(obj, choice.field, emptied)
    return replace(vouch(change, vouched), emptied=emptied) if submission.user else change


def _replacement(
    submission: Submission, obj: Object, choice: Choice, current: list[Claim]
) -> list[Claim] | None:
    """All that the field is to hold, or None where the choice leaves it as it is."""
    if choice.action == Action.CORRECT:
        return _corrected(submission, obj, choice, current)
    if choice.action != Action.ACCEPT or choice.proposal is None:
        return None
    if choice.is_from_source:
        return None if choice.keep_wording else source_claims(obj, choice.field)
    if staying(choice, current):
        return None
    return [draft_claim(obj, choice.field, choice.wording, _source(submission, choice.proposal))]


def _corrected(submission: Submission, obj: Object, choice: Choice, current: list[Claim]) -> list[Claim]:
    known = {Statement.of(claim): claim for claim in (*staying(choice, current), *choice.restores)}
    proposal = None if choice.is_from_source else choice.proposal
    models_words = {proposal.value, *proposal.alternatives} if proposal else set()
    return [
        known.get(one)
        or draft_claim(
            obj,
            choice.field,
            source=_source(submission, proposal if {one.wording, one.unqualified} & models_words else None),
            **asdict(one),
        )
        for one in choice.statements or ()
    ]


def _source(submission: Submission, proposal: Proposal | None) -> Source:
    """A submission's claims share one for the person, and one for each model."""
    kind, name = Source.Kind.PERSON, ""
    if proposal:
        kind, name = Source.Kind.ACCEPTED if submission.user else Source.Kind.POLICY, proposal.run.model_name
    made: dict[tuple[str, str], Source] = vars(submission).setdefault("sources", {})
    if (kind, name) not in made:
        made[kind, name] = Source.objects.create(kind=kind, name=name, user=submission.user)
    return made[kind, name]


def says_right(choice: Choice) -> bool | None:
    """Whether the choice calls a model's proposal right or wrong. Keeping the catalogue says neither."""
    if not (choice.proposal and choice.proposal.value) or choice.is_from_source:
        return None
    if choice.action != Action.CORRECT:
        return {Action.ACCEPT: True, Action.REJECT: False}.get(choice.action)
    references = tuple(Reference(one.wording) for one in choice.statements or ())
    if fold(choice.proposal.value) in (fold(one.wording) for one in references):
        return True
    # "Dürer, Albrecht" retyped as "Albrecht Dürer" may be house style, and no fault in the proposal.
    ruling = settle(Case(choice.field, choice.proposal.value, references))
    return None if ruling and ruling.label is Label.CORRECT else False
