"""Taking decisions back: a person's exactly, and the machine's as far as people have left them."""

from django.db import transaction

from curatorium.catalog.claims import Change, wordings
from curatorium.catalog.fields import FIELDS
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, joined
from curatorium.review import decision_core
from curatorium.review.decisions import lock_objects
from curatorium.review.field_state import field_states
from curatorium.review.models import Decision, Item, Submission
from curatorium.review.offers import reconsider
from curatorium.review.queries import standing_decisions
from curatorium.review.states import settle_items


@transaction.atomic
def undo(user: User, submission: Submission) -> Submission:
    """The catalogue and the queue become as they would be without it. Undoing twice changes nothing."""
    decided = submission.decisions.values_list("object", flat=True)
    seconded = submission.opinions.values_list("item__object", flat=True)
    lock_objects(user if submission.user_id else None, {*decided, *seconded})
    return decision_core.undo(user, submission, _obstacle, reverse)


def _items_in(submission: Submission) -> list[Item]:
    ids = {*submission.decisions.values_list("item", flat=True)}
    return list(Item.objects.filter(pk__in=ids.union(submission.opinions.values_list("item", flat=True))))


def _obstacle(submission: Submission) -> str:
    if submission.replacement_id:
        return Message("It is one part of a replacement")
    if not submission.user_id:
        return ""
    rulings = standing_decisions().filter(way=Decision.Way.SETTLING, submission__gt=submission.pk)
    if rulings.filter(item__in=_items_in(submission)).exists():
        return Message("A colleague has since settled a disagreement about this")
    decisions = list(submission.decisions.select_related("object"))
    states = field_states({one.object_id for one in decisions})
    for decision in decisions:
        later = [one for one in states[decision.object_id, decision.field].reviews if one.pk > decision.pk]
        if Change(**decision.result).alters and any(Change(**one.result).alters for one in later):
            return Message(
                "The %(field)s of “%(object)s” has changed again since",
                field=FIELDS[decision.field].label.lower(),
                object=decision.object,
            )
    return ""


def reverse(submission: Submission, reversal: Submission) -> None:
    reversal.save()
    fields, items = set(submission.decisions.values_list("object", "field")), _items_in(submission)
    flagged = Item.objects.filter(pk__in=[item.pk for item in items if item.state == Item.State.FLAGGED])
    reconsider(fields)
    settle_items(items, relocated={pk for pk, _ in fields})
    flagged.exclude(state__in=[Item.State.DONE, Item.State.MACHINE]).update(state=Item.State.FLAGGED)


def outcome_of_undoing(submission: Submission) -> str:
    """For the person who has just undone it."""
    decisions = list(submission.decisions.select_related("object"))
    states, differences = field_states({one.object_id for one in decisions}), []
    for decision in decisions:
        state, label = states[decision.object_id, decision.field], FIELDS[decision.field].label.lower()
        before = [state.claims[pk] for pk in Change(**decision.result).before]
        if set(wordings(before)) != set(wordings(state.current)):
            last = state.reviews[-1].submission.user if state.reviews else None
            differences.append(
                Message(
                    "The %(field)s of “%(object)s” stays as %(person)s left it.",
                    field=label,
                    object=decision.object,
                    person=last,
                )
                if last
                else Message(
                    "The %(field)s of “%(object)s” is now what its source says.",
                    field=label,
                    object=decision.object,
                )
            )
    return joined(differences[:3]) or Message("The catalogue is as it was.")
