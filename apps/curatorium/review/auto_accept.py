"""Accepting proposals without a person, in the slices where audits have earned it."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from curatorium.catalog.queries import current_claims
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.batches import batches
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.options import set_option
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.judging.cases import Label
from curatorium.judging.models import Verdict
from curatorium.judging.queries import holds
from curatorium.review.acceptance_window import AcceptanceWindow, Audit, acceptance_window
from curatorium.review.decisions import Choice, Sheet, decide_by_policy, schedule_auto_accept
from curatorium.review.exclusions import held_back, vague
from curatorium.review.models import Action, Decision, Item, Submission
from curatorium.review.queries import RULES_OPTION, HouseRules, house_rules, not_undone, standing_decisions
from curatorium.review.queues import free_for, untouched

WITHDRAWAL_JOB = "undo_auto_accept"
AGREES, FILLS = "agrees", "fills"
CONFIDENCE_TO_FILL = 0.8
_LEAST_AUDIT_SHARE = 0.01


class Slice(NamedTuple):
    """Proposals alike enough that an audit of some speaks for the rest."""

    stratum: int
    field: str
    basis: str  # AGREES with the catalogue, or FILLS an empty field
    judge: str
    model: str


@transaction.atomic
def set_house_rules(by: User, rules: HouseRules) -> None:
    by.require(Permission.ADMINISTER)
    if not (0 <= rules.second_share <= 1 and 0 <= rules.audit_share <= 1):
        raise Refused(Message("A share lies between 0 and 100%."))
    if rules.required_precision is not None:
        if not 0.5 <= rules.required_precision <= 0.999:
            raise Refused(Message("The required precision lies between 50 and 99.9%."))
        if rules.audit_share < _LEAST_AUDIT_SHARE:
            raise Refused(Message("Auto-accept rests on audits. Set their share to at least 1%."))
    set_option(RULES_OPTION, asdict(rules))
    untouched(Item.objects.filter(draw__lt=rules.audit_share)).update(audit=True, state=Item.State.OPEN)
    surplus = Item.objects.filter(audit=True, state=Item.State.OPEN, draw__gte=rules.audit_share)
    undecided = ~Exists(standing_decisions().filter(item=OuterRef("pk")))
    free_for(None, surplus).filter(undecided, fields=[]).update(audit=False, state=Item.State.QUIET)
    free_for(None, surplus).update(audit=False)
    if not rules.second_share:
        Item.objects.filter(second=Item.Second.WANTED).update(second="")
    schedule_auto_accept()


def _with_basis(verdicts: QuerySet[Verdict]) -> QuerySet[Any]:
    """The one definition of what could be accepted, for audits and acceptances alike."""
    basis = Case(
        When(vague("proposal__"), then=Value("")),
        When(contradiction=True, then=Value("")),
        When(label=Label.CORRECT, then=Value(AGREES)),
        When(label=Label.NO_REFERENCE, proposal__confidence__gte=CONFIDENCE_TO_FILL, then=Value(FILLS)),
        default=Value(""),
    )
    return verdicts.annotate(basis=basis).exclude(basis="")


def _models_by_run() -> dict[int, str]:
    """What a model has earned on images alone says nothing of it with the record, or the reverse."""
    return {run.pk: _model_of(run) for run in Run.objects.all()}


def _model_of(run: Run) -> str:
    model = run.model_name
    if run.has_model and run.evidence == Run.Evidence.ALL:
        model = Message("%(model)s and the record", model=model)
    return Message("%(model)s with memory", model=model) if run.memory else model


def _queued_in(item: str) -> Coalesce:
    return Coalesce(f"{item}__first_stratum", f"{item}__stratum")


def audits_by_slice(share: float) -> dict[Slice, list[Audit]]:
    """An audit counts as right only where the reviewer said so: "cannot tell" counts against."""
    said = ("proposal__field", "basis", "judged_by", "proposal__run")
    done = Verdict.objects.filter(
        decisions__way=Decision.Way.AUDIT,
        decisions__submission__undone_by=None,
        decisions__item__draw__lt=share,
    )
    rows: list[tuple[Any, ...]] = [
        (item, bool(right), *rest)
        for item, right, *rest in _with_basis(done).values_list(
            "decisions__item", "decisions__proposal_right", _queued_in("decisions__item"), *said
        )
    ]
    unfinished = Item.objects.filter(audit=True, draw__lt=share).exclude(state=Item.State.DONE)
    waiting = Verdict.objects.filter(
        ~Exists(standing_decisions().filter(proposal=OuterRef("proposal"))),
        ~image_replaced("proposal__"),  # nobody is served it, so it would halt its slice for good
        proposal__object__items__in=unfinished,
        proposal__object__items__run=F("proposal__run"),
        current=True,
    )
    rows += [
        (item, None, *rest)
        for item, *rest in _with_basis(waiting).values_list(
            "proposal__object__items", _queued_in("proposal__object__items"), *said
        )
    ]
    models, slices = _models_by_run(), defaultdict(list)
    for item, right, stratum, field, basis, judge, run in sorted(rows, key=lambda row: row[0]):
        slices[Slice(stratum, field, basis, judge, models[run])].append(Audit(item, right))
    return slices


@dataclass(frozen=True)
class Standing:
    slice: Slice
    audits: list[Audit]
    window: AcceptanceWindow | None


def standings(rules: HouseRules) -> list[Standing]:
    required = rules.required_precision
    return [
        Standing(key, audits, acceptance_window(audits, required) if required else None)
        for key, audits in sorted(audits_by_slice(rules.audit_share).items())
        if key.basis == AGREES or rules.fill_empty
    ]


def apply_policy(checkpoint: Callable[[], Any] = transaction.atomic) -> None:
    """Accept all that the audits now cover. Each batch is written inside `checkpoint()`."""
    rules = house_rules()
    if rules.required_precision is None:
        return
    name = f"Auto-accept at {rules.required_precision * 100:g}% precision"
    for standing in standings(rules):
        if standing.window is None:
            continue
        for ids in batches(_covered(standing.slice, standing.window).values_list("pk", flat=True), 50):
            # What a person has just changed is left for the next time.
            with suppress(Stale), checkpoint():
                if house_rules() != rules:
                    return
                covered = _covered(standing.slice, standing.window).filter(pk__in=ids)
                if sheets := _sheets(standing.slice, covered):
                    decide_by_policy(name, sheets)


def _acceptable(key: Slice) -> QuerySet[Verdict]:
    verdicts = Verdict.objects.filter(current=True, judged_by=key.judge, proposal__field=key.field)
    # An undone decision counts too: what a person took back is not accepted again.
    fresh = verdicts.filter(~Exists(Decision.objects.filter(proposal=OuterRef("proposal"))))
    return _with_basis(fresh).filter(basis=key.basis)


def _covered(key: Slice, allowed: AcceptanceWindow) -> QuerySet[Item]:
    runs = [pk for pk, model in _models_by_run().items() if model == key.model]
    items = Item.objects.filter(
        stratum=key.stratum, first_stratum=None, state=Item.State.OPEN, run__in=runs, pk__gt=allowed.after
    )
    if key.basis == FILLS:  # a lender's wording is not for everyone who can read this collection
        items = items.filter(Q(run__memory_from=None) | Q(run__memory_from=F("collection")))
    if allowed.before != float("inf"):
        items = items.filter(pk__lt=allowed.before)
    by_people = (
        standing_decisions().filter(object=OuterRef("object"), field=key.field).exclude(submission__user=None)
    )
    proposed = _acceptable(key).filter(proposal__run=OuterRef("run"), proposal__object=OuterRef("object"))
    items = items.filter(Exists(proposed), ~Exists(by_people), audit=False, object__withheld=False)
    return free_for(None, items).order_by("pk")


def _sheets(key: Slice, covered: QuerySet[Item]) -> list[Sheet]:
    items = {(item.run_id, item.object_id): item for item in covered.select_related("object")}
    claims = current_claims(pk for _, pk in items)
    of_these = _acceptable(key).filter(proposal__object__in=[pk for _, pk in items])
    verdicts = list(of_these.select_related("proposal__run"))
    barred, sheets = held_back([verdict.proposal for verdict in verdicts]), {}
    for verdict in (one for one in verdicts if one.proposal_id not in barred):
        proposal, held = verdict.proposal, claims[verdict.proposal.object_id][key.field]
        item = items.get((proposal.run_id, proposal.object_id))
        # A catalogue value is never replaced: it is either agreed with, or absent.
        if item and item.asks(key.field) and holds(verdict, held) and bool(held) == (key.basis == AGREES):
            choice = Choice(key.field, Action.ACCEPT, proposal, keep_wording=bool(held))
            sheets[item.object_id] = Sheet(item.object_id, item.object.version, [choice], item)
    return list(sheets.values())


def policy_submissions() -> QuerySet[Submission]:
    return Submission.objects.filter(not_undone("pk"), user=None, replacement=None).order_by("pk")


@transaction.atomic
def withdraw_all(by: User) -> Job:
    """Switch auto-accept off, and start undoing all that it decided."""
    rules = house_rules()
    set_house_rules(by, HouseRules(rules.second_share, rules.audit_share, None, rules.fill_empty))
    return start_job(WITHDRAWAL_JOB, Queue.FILES, {}, by)
