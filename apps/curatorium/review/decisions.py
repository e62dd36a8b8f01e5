"""Deciding an object's fields: the only way in which a proposal reaches the catalogue."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from itertools import chain

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import QueryDict

from curatorium.catalog.claims import (
    Change,
    confirm,
    draft_claim,
    mark_emptied,
    replace_in_fields,
    save_summary,
    source_claims,
)
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.glossaries.queries import terms_in
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.queries import ClaimsByField, current_claims, is_open_to
from curatorium.catalog.term_lists import is_list, terms_listed
from curatorium.catalog.value_languages import AnySaid, untouched_by
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.catalog.vqa.models import Pair
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Chunk, Queue
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import SOURCE_TASK, SUGGESTION_TASK, Proposal
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.queries import current_verdicts, holds
from curatorium.judging.vocabularies import settle_here
from curatorium.review import decision_core
from curatorium.review.contentious.keeping import keep_in_fields
from curatorium.review.contentious.wordings import borne_out
from curatorium.review.models import Action, Decision, Item, Submission, Suggestion
from curatorium.review.queries import house_rules, standing_decisions
from curatorium.review.statements import LONGEST_VALUE, MOST_VALUES, Statement, as_stored, checked
from curatorium.review.states import settle_items
from curatorium.terms.text import fold, storable

AUTO_ACCEPT_JOB = "auto_accept"
_LOCKABLE = Object.objects.annotate(has_pairs=Exists(Pair.objects.filter(object=OuterRef("pk")))).order_by(
    "pk"
)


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
    keeps_terms: bool = False  # with ACCEPT: the person was shown its contentious terms, and lets them stay
    reply: str = ""  # to a community, on its suggestion
    # Whether the values in other languages stay. Left open, they do wherever a proposal is answered.
    keeps_languages: bool | None = None

    @property
    def suggestion(self) -> Suggestion | None:
        is_one = self.proposal is not None and self.proposal.run.task == SUGGESTION_TASK
        return self.proposal.suggestion if self.proposal and is_one else None

    @property
    def is_from_source(self) -> bool:
        return self.proposal is not None and self.proposal.run.task == SOURCE_TASK

    @property
    def keeps(self) -> bool:
        """Whether it stands behind all that the field holds."""
        return self.action == Action.KEEP or (self.action == Action.ACCEPT and self.keep_wording)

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
            *filter(None, [self.reply]),
        )

    @property
    def wording(self) -> str:
        if self.action == Action.CORRECT:
            return "; ".join(one.wording for one in self.statements or ())
        return self.proposal.value if self.proposal and self.action == Action.ACCEPT else ""


@dataclass(frozen=True)
class Sheet:
    """The choices made on one object, as it stood at `version`."""

    object_id: int
    version: int
    choices: Sequence[Choice]
    item: Item | None = None
    way: Decision.Way = Decision.Way.PLAIN


@transaction.atomic
def decide(
    user: User, request_key: str, sheets: Sequence[Sheet], form: QueryDict | None = None
) -> Submission:
    """A repeated request returns what it did then, and changes nothing.

    A page gives its `form`, since the choices that it reads from one depend on what is saved already.
    """
    objects = lock_objects(user, [sheet.object_id for sheet in sheets])
    asked = [(sheet.object_id, sheet.item and sheet.item.pk) for sheet in sheets]
    said = [one.content for sheet in sheets for one in sheet.choices]
    content = decision_core.form_content(form) if form else said
    submission = decision_core.begin(Submission, user, request_key, (asked, content))
    if not submission.pk:
        record(submission, objects, sheets)
    return submission


@transaction.atomic
def decide_by_policy(policy: str, sheets: Sequence[Sheet]) -> Submission:
    submission = Submission(policy=policy)
    record(submission, lock_objects(None, [sheet.object_id for sheet in sheets]), sheets)
    return submission


def begin_form(user: User, request_key: str, asked: object, form: QueryDict) -> Submission:
    """For a page that reads its choices against the present state, which a repeat need not fit."""
    submission = decision_core.begin(Submission, user, request_key, (asked, decision_core.form_content(form)))
    if submission.pk and hasattr(submission, "undone_by"):
        raise Stale(Message("What this form saved has since been undone, so this was not saved."))
    return submission


def lock_objects(user: User | None, ids: Iterable[int]) -> dict[int, Object]:
    """Each has `has_pairs`, which spares most decisions a query."""
    wanted = set(ids)
    locking = _LOCKABLE.filter(pk__in=wanted).select_for_update(no_key=True)
    locked: dict[int, Object] = {obj.pk: obj for obj in locking}
    if locked.keys() != wanted or not is_open_to(user, *{obj.collection_id for obj in locked.values()}):
        raise Refused(Message("That object is not in a collection that is open to you."))
    return locked


def record(submission: Submission, objects: dict[int, Object], sheets: Sequence[Sheet]) -> None:
    """Save a new submission, and all that follows from it. `objects` come from `lock_objects`."""
    proposals = [one.proposal for sheet in sheets for one in sheet.choices if one.proposal]
    if not is_open_to(submission.user, *{proposal.run.memory_from_id for proposal in proposals}):
        raise Refused(Message("That run draws on a collection that is not open to you."))
    decision_core.append(submission)
    claims, verdicts = current_claims(objects), current_verdicts(proposals)
    regions, decisions = {pk: obj.region for pk, obj in objects.items()}, []
    keeping = []
    for sheet in sheets:
        obj, held = objects[sheet.object_id], claims[sheet.object_id]
        decision_core.check_version(f"“{obj}”", sheet.version, obj.version)
        choices = check_choices(obj, sheet.choices)
        judged = {one.field: verdicts.get(one.proposal.pk) for one in choices if one.proposal}
        judged = {name: verdict for name, verdict in judged.items() if holds(verdict, held[name])}
        audited = _fields_under_audit(sheet) if submission.user else set()
        changes = _carry_out(submission, obj, choices, held)
        for choice in choices:
            decisions.append(
                Decision(
                    submission=submission,
                    object=obj,
                    item=sheet.item,
                    proposal=choice.proposal,
                    verdict=judged.get(choice.field),
                    field=choice.field,
                    action=choice.action,
                    value=choice.wording,
                    reply=storable(choice.reply).strip(),
                    way=Decision.Way.AUDIT if choice.field in audited else sheet.way,
                    proposal_right=_says_right(choice) if submission.user else None,
                    result=vars(changes[choice.field]),
                )
            )
            if choice.action == Action.KEEP or (choice.action == Action.ACCEPT and choice.keeps_terms):
                vouched = changes[choice.field].vouched
                keeping.append((decisions[-1], [one for one in held[choice.field] if one.pk in vouched]))
        save_summary(obj, chain(*held.values()))
        if vars(obj)["has_pairs"]:
            fact_changed(obj, [name for name, change in changes.items() if change.alters])
    Decision.objects.bulk_create(decisions)
    keep_in_fields(keeping)
    items = [sheet.item for sheet in sheets if sheet.item]
    settle_items(items, relocated=[pk for pk, obj in objects.items() if obj.region != regions[pk]])
    if submission.user and any(item.audit for item in items):
        schedule_auto_accept()


def _fields_under_audit(sheet: Sheet) -> set[str]:
    """Only a field's first decision is blind."""
    if not (sheet.item and sheet.item.audit and sheet.way == Decision.Way.PLAIN):
        return set()
    decided = standing_decisions().filter(item=sheet.item).values_list("field", flat=True)
    return {choice.field for choice in sheet.choices} - set(decided)


def schedule_auto_accept() -> None:
    """Call when there may be something new for it."""
    if house_rules().required_precision is None:
        return
    if not Chunk.objects.filter(job__kind=AUTO_ACCEPT_JOB, held=False, lease="").exists():
        start_job(AUTO_ACCEPT_JOB, Queue.FILES, {}, None)


def check_choices(obj: Object, choices: Sequence[Choice]) -> list[Choice]:
    """The choices, each correction with its statements as they are stored."""
    if not choices:
        raise Refused(Message("Decide at least one field."))
    if len({choice.field for choice in choices}) < len(choices):
        raise Refused(Message("A field can be decided only once in one request."))
    return [_check(obj, choice) for choice in choices]


def _check(obj: Object, choice: Choice) -> Choice:
    if choice.field not in FIELDS:
        raise Refused(Message("There is no field “%(name)s”.", name=choice.field[:60]))
    label = FIELDS[choice.field].label.lower()
    if choice.suggestion:
        _check_answer(choice, choice.suggestion)
    elif choice.reply:
        raise Refused(Message("Only a community's suggestion takes a reply."))
    if choice.proposal and choice.proposal.status == Proposal.Status.WITHDRAWN:
        raise Stale(Message("The source no longer gives that %(field)s. Nothing was saved.", field=label))
    if choice.action == Action.ACCEPT and not (choice.wording or choice.is_from_source):
        raise Refused(Message("No %(field)s was proposed, so there is none to accept.", field=label))
    if choice.action != Action.CORRECT:
        return choice
    if choice.statements is None:
        return replace(choice, statements=[checked(Statement(choice.value), label)])
    if len(choice.statements) > MOST_VALUES:
        raise Refused(
            Message("The %(field)s can hold %(most)s values at most.", field=label, most=MOST_VALUES)
        )
    claims = list(obj.claims.filter(field=choice.field))
    said = dict.fromkeys(as_stored(one, claims, label) for one in choice.statements)
    return replace(choice, value="", statements=list(said))


def _check_answer(choice: Choice, suggestion: Suggestion) -> None:
    if Proposal.objects.filter(pk=suggestion.proposal_id, status=Proposal.Status.WITHDRAWN).exists():
        raise Stale(Message("The community has taken this suggestion back. Nothing was saved."))
    if standing_decisions().filter(proposal=suggestion.proposal_id).exclude(action=Action.REJECT).exists():
        raise Stale(Message("This suggestion has been accepted. Undo that, or edit the object's record."))
    is_emptied = choice.statements is not None and not choice.statements
    if choice.action not in (Action.ACCEPT, Action.CORRECT, Action.REJECT) or choice.keeps or is_emptied:
        raise Refused(Message("Accept the suggestion, amend it or decline it."))
    if choice.action == Action.REJECT and not storable(choice.reply).strip():
        raise Refused(Message("To decline a suggestion, write the community a reply."))
    if len(choice.reply) > LONGEST_VALUE:
        raise Refused(Message("A reply takes %(most)s characters at most.", most=LONGEST_VALUE))


def staying(choice: Choice, current: Sequence[Claim]) -> list[Claim]:
    """The current claims that the choice vouches for."""
    if choice.action == Action.CORRECT:
        repeated = () if choice.value else choice.statements or ()
        return [claim for claim in current if Statement.of(claim) in repeated]
    if choice.keeps:
        return list(current)
    return [claim for claim in current if choice.action == Action.ACCEPT and claim.wording == choice.wording]


def with_other_languages(choice: Choice, new: list[AnySaid], held: list[AnySaid]) -> list[AnySaid]:
    """The new values take the place of those that they replace, or else come last."""
    is_whole = choice.is_from_source and choice.action == Action.ACCEPT
    if is_whole or not (choice.proposal if choice.keeps_languages is None else choice.keeps_languages):
        return new
    kept = [one for one in untouched_by(new, held) if one not in new]
    at = next((at for at, one in enumerate(held) if one not in kept), len(held))
    return [*kept[:at], *new, *kept[at:]]


def _carry_out(
    submission: Submission, obj: Object, choices: Sequence[Choice], claims: ClaimsByField
) -> dict[str, Change]:
    """By field. The object's current `claims` are kept up to date."""
    replaced, vouched, emptied = {}, {}, {}
    for choice in choices:
        name, current = choice.field, claims[choice.field]
        if choice.suggestion and choice.action != Action.REJECT:
            replaced[name], vouched[name] = _with_suggested(submission, obj, choice, current)
            emptied[name] = False
            mark_emptied(obj, name, False)
        elif (wanted := _replacement(submission, obj, choice, current)) is None:
            vouched[name], emptied[name] = staying(choice, current), choice.keeps and name in obj.emptied
            if choice.action == Action.ACCEPT and not choice.is_from_source:
                vouched[name] = borne_out(vouched[name], choice.wording, choice.keeps_terms)
        else:
            replaced[name] = with_other_languages(choice, wanted, current)
            vouched[name], emptied[name] = wanted, not wanted
            mark_emptied(obj, name, not wanted)
    changes = {name: Change(standing=[claim.pk for claim in claims[name]]) for name in vouched}
    made = replace_in_fields([(claims[name], wanted) for name, wanted in replaced.items()])
    changes.update(zip(replaced, made, strict=True))
    claims.update(replaced)
    if submission.user:
        fresh = confirm(chain(*vouched.values()))
        for name, held in vouched.items():
            ids = [claim.pk for claim in held]
            confirmed = [pk for pk in ids if pk in fresh]
            changes[name] = replace(changes[name], vouched=ids, confirmed=confirmed, emptied=emptied[name])
    return changes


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
    link = choice.proposal.authority if submission.user else ""  # no link comes in without a person
    same = staying(choice, current)
    if same and not (link and len(current) == 1 and not (choice.keep_wording or same[0].authority)):
        return None
    if not choice.keeps_terms and (terms := terms_in(choice.wording, choice.field)):
        said = Message(
            "“%(term)s” is a contentious term, which only a person can keep.", term=terms[0].wording
        )
        raise Refused(said)
    # Where the catalogue has the words already, only the link is new, and that is the person's.
    source = _source(submission, None if same and not same[0].machine_made else choice.proposal)
    if is_list(choice.field) and not (same or link):
        links = {part: choice.proposal.authority_of(part) for part in terms_listed(choice.wording)}
        return [
            draft_claim(obj, choice.field, part, source, authority=uri if submission.user else "")
            for part, uri in links.items()
        ]
    said_before = Statement.of(same[0]) if same else Statement(choice.wording)
    return [draft_claim(obj, choice.field, source=source, **asdict(replace(said_before, authority=link)))]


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
            **asdict(one)
            | {"authority": one.authority or (proposal.authority_of(one.unqualified) if proposal else "")},
        )
        for one in choice.statements or ()
    ]


def _with_suggested(
    submission: Submission, obj: Object, choice: Choice, current: list[Claim]
) -> tuple[list[Claim], list[Claim]]:
    """All that the field is to hold, and what the curator vouches for: not the values that merely stay."""
    suggestion, held, vouched = choice.suggestion, {claim.wording: claim for claim in current}, []
    assert suggestion
    for one in (choice.action == Action.CORRECT and choice.statements) or [Statement(choice.wording)]:
        if one.wording not in held or one not in (Statement(one.wording), Statement.of(held[one.wording])):
            kind = Source.Kind.SUGGESTED if one.wording == suggestion.proposal.value else Source.Kind.AMENDED
            source = Source.objects.create(kind=kind, name=suggestion.community.name, user=submission.user)
            # As a citation, the credit goes wherever the value's details do.
            citation = "; ".join(filter(None, [suggestion.credit, one.citation]))
            said = replace(one, language=one.language or suggestion.language, citation=citation)
            held[one.wording] = draft_claim(obj, choice.field, source=source, **asdict(said))
        vouched.append(held[one.wording])
    added, wanted = [claim for claim in vouched if not claim.pk], []
    for claim in current:
        is_replaced = claim.wording == suggestion.replaces or not held[claim.wording].pk
        if claim in vouched or not (is_replaced or claim.machine_made):
            wanted.append(claim)
        elif is_replaced:  # the new value takes its place in the order
            wanted, added = wanted + added, []
    return wanted + added, vouched


def _source(submission: Submission, proposal: Proposal | None) -> Source:
    """A submission's claims share one for the person, and one for each model."""
    kind, name = Source.Kind.PERSON, ""
    if proposal:
        kind, name = Source.Kind.ACCEPTED if submission.user else Source.Kind.POLICY, proposal.run.model_name
    made: dict[tuple[str, str], Source] = vars(submission).setdefault("sources", {})
    if (kind, name) not in made:
        made[kind, name] = Source.objects.create(kind=kind, name=name, user=submission.user)
    return made[kind, name]


def _says_right(choice: Choice) -> bool | None:
    """Whether the choice calls a model's proposal right or wrong. Keeping the catalogue says neither."""
    if not (choice.proposal and choice.proposal.value) or choice.is_from_source or choice.suggestion:
        return None
    if choice.action != Action.CORRECT:
        return {Action.ACCEPT: True, Action.REJECT: False}.get(choice.action)
    references = tuple(Reference(one.wording) for one in choice.statements or ())
    if fold(choice.proposal.value) in (fold(one.wording) for one in references):
        return True
    # "Dürer, Albrecht" retyped as "Albrecht Dürer" may be house style, and no fault in the proposal.
    ruling = settle_here(Case(choice.field, choice.proposal.value, references))
    return None if ruling and ruling.label is Label.CORRECT else False
