"""Taking decisions back: a person's exactly, and the machine's as far as people have left them."""

import uuid

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.claims import Change, reverse
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.summaries import save_summary
from curatorium.core.errors import Refused, Stale
from curatorium.review.deciding import changed_fields, lock_objects, objects_in
from curatorium.review.models import Action, Decision, Item, Submission
from curatorium.review.queries import standing_decisions
from curatorium.review.states import settle_items
from curatorium.vqa.facts import fact_changed


@transaction.atomic
def undo(user: User, submission: Submission) -> Submission:
    """Put the catalogue back, and the objects in the queue again. Undoing twice changes nothing."""
    user.require(May.REVIEW if submission.user_id == user.pk else May.ADMINISTER)
    if submission.undoes_id:
        raise Refused("An undo cannot be undone. Decide again instead.")
    objects = lock_objects(user if submission.user_id else None, objects_in(submission))
    undoing, fresh = Submission.objects.get_or_create(
        undoes=submission, defaults={"user": user, "request_key": uuid.uuid4().hex}
    )
    if not fresh:
        return undoing
    decisions = list(submission.decisions.select_related("item").order_by("-pk"))
    items = {one.item for one in decisions if one.item} | {one.item for one in submission.opinions.all()}
    settled = standing_decisions().filter(item__in=items, way=Decision.Way.SETTLING)
    if submission.user_id and settled.exists():
        raise Stale("A colleague has since settled a disagreement about this, so it cannot be undone.")
    for decision in decisions:
        if submission.user_id:
            _reverse(objects[decision.object_id], decision)
        _retire_withdrawn(decision)
    for pk in {decision.object_id for decision in decisions}:
        save_summary(objects[pk])
        fact_changed(objects[pk], changed_fields(one for one in decisions if one.object_id == pk))
    flagged = [item.pk for item in items if item.state == Item.State.FLAGGED]
    settle_items(items)
    Item.objects.filter(pk__in=flagged).exclude(state__in=["done", "machine"]).update(
        state=Item.State.FLAGGED
    )
    return undoing


def _reverse(obj: Object, decision: Decision) -> None:
    change = Change(**decision.result)
    later = standing_decisions().filter(object=obj, field=decision.field, pk__gt=decision.pk)
    vouching = [Action.ACCEPT, Action.KEEP, Action.CORRECT]
    if later.filter(action__in=vouching).exclude(submission__user=None).exists():
        change.confirmed.clear()  # someone else has vouched for these since
    reverse(obj, decision.field, change)


def _retire_withdrawn(decision: Decision) -> None:
    """A machine-made value lasts only while its decision stands, even where an undo would bring it back."""
    field = {"object": decision.object_id, "field": decision.field}
    made = Claim.objects.filter(**field, current=True, confirmed=False, source__kind=Source.Kind.POLICY)
    if made.exists():
        results = standing_decisions().filter(**field, submission__user=None).values_list("result", flat=True)
        made.exclude(pk__in=[pk for result in results for pk in result["added"]]).update(current=False)
