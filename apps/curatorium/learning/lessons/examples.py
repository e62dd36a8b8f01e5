"""Reviewers' decisions, as examples of wording."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from curatorium.catalog.models import Claim
from curatorium.inference.proposals.models import SOURCE_TASK
from curatorium.learning.lessons.style.support import Example
from curatorium.review.models import Action, Decision
from curatorium.review.queries import standing_decisions

WINDOW = 1000  # rules are drawn from this many of a field's latest corrections, and as many acceptances


def teaching_decisions() -> QuerySet[Decision]:
    """People's, one object at a time."""
    decisions = standing_decisions().filter(
        action__in=[Action.ACCEPT, Action.CORRECT], object__withheld=False
    )
    by_hand = decisions.filter(submission__user__isnull=False).exclude(way=Decision.Way.BULK)
    return by_hand.exclude(proposal__run__task=SOURCE_TASK)


def latest_examples(decisions: QuerySet[Decision], field: str) -> list[Example]:
    """Oldest first. The key of each is its decision's id."""
    newest = decisions.filter(field=field).order_by("-pk")
    found = [
        example
        for action in (Action.CORRECT, Action.ACCEPT)
        for example in examples_of(newest.filter(action=action)[:WINDOW])[field]
    ]
    return sorted(found, key=lambda example: example.key)


def examples_of(decisions: QuerySet[Decision]) -> defaultdict[str, list[Example]]:
    """By field."""
    columns = ("pk", "object", "field", "value", "result", "proposal__value", "proposal__evidence__unstyled")
    # A decision that added nothing left the catalogue's wording, and says nothing of the proposal's.
    rows = [row for row in decisions.values_list(*columns) if row[4].get("added")]
    edited = _wordings(pk for row in rows if not row[5] for pk in row[4]["retired"])
    found: defaultdict[str, list[Example]] = defaultdict(list)
    for pk, obj, field, value, result, proposed, unstyled in rows:
        # Where nothing was proposed, it is the catalogue that was corrected.
        one_for_one = len(result["retired"]) == len(result["standing"]) == 1
        shown = proposed or (edited[result["retired"][0]] if one_for_one else "")
        found[field].append(Example(pk, obj, shown, value, str(unstyled or "")))
    return found


def _wordings(claims: Iterable[int]) -> dict[int, str]:
    return dict(Claim.objects.filter(pk__in=list(claims)).values_list("pk", "wording"))
