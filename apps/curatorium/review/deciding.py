"""Recording decisions: the only way in which a proposal reaches the catalogue."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.claims import Change, confirm, draft_claim, supersede
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.queries import current_claims, objects_of
from curatorium.catalog.summaries import save_changed
from curatorium.core.errors import Refused, Stale
from curatorium.judging.queries import current_verdicts
from curatorium.proposals.models import Proposal
from curatorium.review.models import Action, Decision, Item, Submission
from curatorium.review.queries import proposals_in, standing_decisions
from curatorium.terms.text import storable

LONGEST_VALUE = 5000


@dataclass(frozen=True)
class Choice:
    field: str
    action: Action
    proposal: Proposal | None = None  # none for a direct edit
    value: str = ""  # with CORRECT
    keep_wording: bool = False  # with ACCEPT: the proposal is right, and the catalogue says it better


@dataclass(frozen=True)
class Sheet:
    """The choices made on one object, as it stood at `version`."""

    object_id: int
    version: int
    choices: Sequence[Choice]
    item: Item | None = None


def decide(user: User, request_key: str, sheets: Sequence[Sheet]) -> Submission:
    """A key that this person has used before returns what it did then, and changes nothing."""
    user.require(May.REVIEW)
    if not 0 < len(request_key) <= 200:
        raise Refused("A request key needs 1 to 200 characters.")
    with transaction.atomic():
        submission, fresh = Submission.objects.get_or_create(user=user, request_key=storable(request_key))
        if fresh:
            _record(submission, sheets)
        elif {*submission.decisions.values_list("object", flat=True)} != {s.object_id for s in sheets}:
            raise Stale("This request key was already used for another object. Nothing was saved.")
    return submission


@transaction.atomic
def decide_by_policy(policy: str, sheets: Sequence[Sheet]) -> Submission:
    submission = Submission.objects.create(policy=policy)
    _record(submission, sheets)
    return submission


def lock_objects(user: User | None, ids: Sequence[int]) -> dict[int, Object]:
    objects = objects_of(user).filter(pk__in=ids).order_by("pk").select_for_update(no_key=True, of=["self"])
    locked = {obj.pk: obj for obj in objects}
    if locked.keys() != set(ids):
        raise Refused("That object is not in a collection that is open to you.")
    return locked


def _record(submission: Submission, sheets: Sequence[Sheet]) -> None:
    objects = lock_objects(submission.user, [sheet.object_id for sheet in sheets])
    for sheet in sheets:
        obj = objects[sheet.object_id]
        if obj.version != sheet.version:
            raise Stale(f"“{obj}” has changed since you opened it. Nothing was saved.")
        _check(sheet)
        claims = current_claims([obj.pk])[obj.pk]
        verdicts = current_verdicts(choice.proposal for choice in sheet.choices if choice.proposal)
        Decision.objects.bulk_create(
            [
                Decision(
                    submission=submission,
                    object=obj,
                    item=sheet.item,
                    proposal=choice.proposal,
                    verdict=verdicts.get(choice.proposal.pk) if choice.proposal else None,
                    field=choice.field,
                    action=choice.action,
                    value=_value(choice),
                    result=asdict(_carry_out(submission, obj, choice, claims[choice.field])),
                )
                for choice in sheet.choices
            ]
        )
        save_changed(obj)
        if sheet.item:
            settle_item(sheet.item)


def _check(sheet: Sheet) -> None:
    if not sheet.choices:
        raise Refused("Decide at least one field.")
    if len({choice.field for choice in sheet.choices}) < len(sheet.choices):
        raise Refused("A field can be decided only once in one request.")
    for choice in sheet.choices:
        label = FIELDS[choice.field].label.lower()
        if choice.action == Action.ACCEPT and not _value(choice):
            raise Refused(f"No {label} was proposed, so there is none to accept.")
        if choice.action == Action.CORRECT and not 0 < len(_value(choice)) <= LONGEST_VALUE:
            raise Refused(f"A corrected {label} needs a value of 1 to {LONGEST_VALUE:,} characters.")


def _value(choice: Choice) -> str:
    if choice.action == Action.CORRECT:
        return storable(choice.value).strip()
    return choice.proposal.value if choice.proposal and choice.action == Action.ACCEPT else ""


def _carry_out(submission: Submission, obj: Object, choice: Choice, current: list[Claim]) -> Change:
    if choice.action in (Action.REJECT, Action.CANNOT_TELL):
        return confirm([], current)
    if choice.action == Action.CORRECT:
        kind, name = Source.Kind.PERSON, ""
    else:
        stays = choice.action == Action.KEEP or choice.keep_wording
        agreed = [claim for claim in current if stays or claim.wording == _value(choice)]
        if agreed or choice.action == Action.KEEP:
            return confirm(agreed if submission.user else [], current)
        assert choice.proposal
        kind = Source.Kind.ACCEPTED if submission.user else Source.Kind.POLICY
        name = choice.proposal.run.model_name
    source = Source.objects.create(kind=kind, name=name, user=submission.user)
    return supersede(current, [draft_claim(obj, choice.field, _value(choice), source)])


def settle_item(item: Item) -> None:
    """Set its state from the decisions that stand, and end its reservation."""
    decisions = list(standing_decisions().filter(item=item).values_list("field", "submission__user"))
    offered = proposals_in(item).filter(status=Proposal.Status.PROPOSED).values_list("field", flat=True)
    if decisions and set(offered) <= {field for field, _ in decisions}:
        item.state = Item.State.DONE
    else:
        item.state = Item.State.PARTLY if any(user for _, user in decisions) else Item.State.OPEN
    item.reserved_by, item.reserved_until = None, None
    item.save(update_fields=["state", "reserved_by", "reserved_until"])
