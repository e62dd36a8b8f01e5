"""Recording decisions: the only way in which a proposal reaches the catalogue."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.http import QueryDict

from curatorium.catalog.claims import Change
from curatorium.catalog.models import Object
from curatorium.catalog.queries import current_claims, is_open_to
from curatorium.catalog.summaries import save_summary
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.bulk import Among
from curatorium.core.errors import Refused, Stale
from curatorium.core.request_keys import RequestKey, form_content
from curatorium.inference.judging.queries import current_verdicts, holds
from curatorium.review.choices import Choice, carry_out, check_choices, says_right
from curatorium.review.models import Action, Decision, Item, Submission
from curatorium.review.queries import standing_decisions
from curatorium.review.scheduling import wake_policy
from curatorium.review.statements import Statement
from curatorium.review.states import settle_items

__all__ = ["Action", "Choice", "Sheet", "Statement", "decide"]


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
    asked = [(sheet.object_id, sheet.item and sheet.item.pk) for sheet in sheets]
    content = form_content(form) if form else [one.content for sheet in sheets for one in sheet.choices]
    submission, fresh = begin_submission(user, request_key, (asked, content))
    if fresh:
        _record(submission, sheets)
        if any(sheet.item and sheet.item.audit for sheet in sheets):
            wake_policy()
    return submission


@transaction.atomic
def decide_by_policy(policy: str, sheets: Sequence[Sheet]) -> Submission:
    submission = Submission.objects.create(policy=policy)
    _record(submission, sheets)
    return submission


def begin_submission(user: User, request_key: str, content: object) -> tuple[Submission, bool]:
    """The submission under this key, and whether it is new. Call inside a transaction."""
    user.require(Permission.REVIEW)
    request = RequestKey.of(request_key, content)
    earlier, is_new = user.submissions.get_or_create(
        request_key=request.key, defaults={"request_digest": request.digest}
    )
    request.check_repeat(earlier.request_digest)
    return earlier, is_new


def objects_in(submission: Submission) -> set[int]:
    decided = submission.decisions.values_list("object", flat=True)
    return {*decided, *submission.opinions.values_list("item__object", flat=True)}


def lock_objects(user: User | None, ids: Iterable[int]) -> dict[int, Object]:
    wanted = set(ids)
    locked = {
        obj.pk: obj
        for obj in Object.objects.filter(Among("pk", wanted)).order_by("pk").select_for_update(no_key=True)
    }
    collections = {obj.collection_id for obj in locked.values()}
    if locked.keys() != wanted or not is_open_to(user, *collections):
        raise Refused("That object is not in a collection that is open to you.")
    return locked


def _record(submission: Submission, sheets: Sequence[Sheet]) -> None:
    objects = lock_objects(submission.user, [sheet.object_id for sheet in sheets])
    lenders = {one.proposal.run.memory_from_id for sheet in sheets for one in sheet.choices if one.proposal}
    if not is_open_to(submission.user, *lenders):
        raise Refused("That run draws on a collection that is not open to you.")
    regions = {pk: obj.region for pk, obj in objects.items()}
    for sheet in sheets:
        obj = objects[sheet.object_id]
        if obj.version != sheet.version:
            raise Stale(f"“{obj}” has changed since you opened it. Nothing was saved.")
        decisions = Decision.objects.bulk_create(_decisions(submission, obj, sheet))
        save_summary(obj)
        fact_changed(obj, [one.field for one in decisions if Change(**one.result).alters])
    moved = [pk for pk, obj in objects.items() if obj.region != regions[pk]]
    settle_items((sheet.item for sheet in sheets if sheet.item), relocated=moved)


def _decisions(submission: Submission, obj: Object, sheet: Sheet) -> list[Decision]:
    claims = current_claims([obj.pk])[obj.pk]
    verdicts = current_verdicts(choice.proposal for choice in sheet.choices if choice.proposal)
    audited = _fields_under_audit(sheet) if submission.user else set()
    decisions = []
    for choice in check_choices(obj, sheet.choices):
        verdict = verdicts.get(choice.proposal.pk) if choice.proposal else None
        decisions.append(
            Decision(
                submission=submission,
                object=obj,
                item=sheet.item,
                proposal=choice.proposal,
                verdict=verdict if holds(verdict, claims[choice.field]) else None,
                field=choice.field,
                action=choice.action,
                value=choice.wording,
                way=Decision.Way.AUDIT if choice.field in audited else sheet.way,
                proposal_right=says_right(choice) if submission.user else None,
                result=vars(carry_out(submission, obj, choice, claims[choice.field])),
            )
        )
    return decisions


def _fields_under_audit(sheet: Sheet) -> set[str]:
    """Only a field's first decision is blind."""
    if not (sheet.item and sheet.item.audit and sheet.way == Decision.Way.PLAIN):
        return set()
    decided = standing_decisions().filter(item=sheet.item).values_list("field", flat=True)
    return {choice.field for choice in sheet.choices} - set(decided)
