import uuid

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.claims import Change, reverse
from curatorium.catalog.summaries import save_changed
from curatorium.core.errors import Refused
from curatorium.review.deciding import lock_objects, settle_item
from curatorium.review.models import Submission
from curatorium.review.queries import standing_decisions


@transaction.atomic
def undo(user: User, submission: Submission) -> Submission:
    """Put the catalogue back, and the objects in the queue again. Undoing twice changes nothing."""
    user.require(May.REVIEW if submission.user_id == user.pk else May.ADMINISTER)
    if submission.undoes_id:
        raise Refused("An undo cannot be undone. Decide again instead.")
    decisions = list(submission.decisions.select_related("item").order_by("-pk"))
    objects = lock_objects(user, [decision.object_id for decision in decisions])
    undoing, fresh = Submission.objects.get_or_create(
        undoes=submission, defaults={"user": user, "request_key": uuid.uuid4().hex}
    )
    if not fresh:
        return undoing
    for decision in decisions:
        change = Change(**decision.result)
        later = standing_decisions().filter(
            object=decision.object_id, field=decision.field, pk__gt=decision.pk
        )
        if later.filter(action__in=["accept", "keep"]).exclude(submission__user=None).exists():
            change.confirmed.clear()  # someone else has vouched for these since
        reverse(objects[decision.object_id], decision.field, change)
    for obj in objects.values():
        save_changed(obj)
    for item in {decision.item for decision in decisions if decision.item}:
        settle_item(item)
    return undoing
