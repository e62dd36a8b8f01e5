"""Taking decisions back: a person's exactly, and the machine's as far as people have left them."""

import uuid
from collections.abc import Sequence

from django.db import transaction

from curatorium.catalog.claims import Change, wordings
from curatorium.catalog.fields import FIELDS
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.review.decisions import lock_objects, objects_in
from curatorium.review.field_state import field_states
from curatorium.review.models import Decision, Item, Submission
from curatorium.review.offers import reconsider
from curatorium.review.queries import standing_decisions
from curatorium.review.states import settle_items


@transaction.atomic
def undo(user: User, submission: Submission) -> Submission:
    """The catalogue and the queue become as they would be without it. Undoing twice changes nothing."""
    user.require(Permission.REVIEW if submission.user_id == user.pk else Permission.ADMINISTER)
    if submission.undoes_id:
        raise Refused("An undo cannot be undone. Decide again instead.")
    lock_objects(user if submission.user_id else None, objects_in(submission))
    undoing, fresh = Submission.objects.get_or_create(
        undoes=submission, defaults={"user": user, "request_key": uuid.uuid4().hex}
    )
    if not fresh:
        return undoing
    decisions = list(submission.decisions.select_related("item", "object"))
    items = {one.item for one in decisions if one.item} | {one.item for one in submission.opinions.all()}
    if submission.user_id:
        _check_nothing_rests_on(submission, decisions, items)
    flagged = [item.pk for item in items if item.state == Item.State.FLAGGED]
    reconsider({(one.object_id, one.field) for one in decisions})
    settle_items(items, relocated={one.object_id for one in decisions})
    Item.objects.filter(pk__in=flagged).exclude(state__in=["done", "machine"]).update(
        state=Item.State.FLAGGED
    )
    return undoing


def _check_nothing_rests_on(submission: Submission, decisions: Sequence[Decision], items: set[Item]) -> None:
    if (
        standing_decisions()
        .filter(item__in=items, way=Decision.Way.SETTLING, submission__gt=submission.pk)
        .exists()
    ):
        raise Stale("A colleague has since settled a disagreement about this, so it cannot be undone.")
    states = field_states({one.object_id for one in decisions})
    for decision in decisions:
        later = [one for one in states[decision.object_id, decision.field].reviews if one.pk > decision.pk]
        if Change(**decision.result).alters and any(Change(**one.result).alters for one in later):
            label = FIELDS[decision.field].label.lower()
            raise Stale(
                f"The {label} of “{decision.object}” has changed again since, so this cannot be undone."
            )


def outcome_of_undoing(submission: Submission) -> str:
    """For the person who has just undone it."""
    decisions = list(submission.decisions.select_related("object"))
    states, differences = field_states({one.object_id for one in decisions}), []
    for decision in decisions:
        state, label = states[decision.object_id, decision.field], FIELDS[decision.field].label.lower()
        before = [state.claims[pk] for pk in Change(**decision.result).before]
        if set(wordings(before)) != set(wordings(state.current)):
            last = state.reviews[-1].submission.user if state.reviews else None
            why = f"stays as {last} left it" if last else "is now what its source says"
            differences.append(f"The {label} of “{decision.object}” {why}.")
    return " ".join(["Undone.", *(differences[:3] or ["The catalogue is as it was."])])
