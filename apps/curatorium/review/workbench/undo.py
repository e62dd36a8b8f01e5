"""Taking a decision on a pair back."""

from django.db.models import Exists, OuterRef, QuerySet

from curatorium.catalog.vqa import buckets, facts
from curatorium.catalog.vqa.actions import take_back
from curatorium.catalog.vqa.models import PairRevision, Status
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message
from curatorium.review import decision_core
from curatorium.review.workbench.decisions import (
    decisions_open_to,
    locked_pair,
    revise,
    save_version,
    standing_decisions,
)
from curatorium.review.workbench.doubts import reconsider
from curatorium.review.workbench.models import (
    Action,
    Check,
    PairDecision,
    Way,
)
from curatorium.review.workbench.siblings import release_agreeing


def _not_checks() -> QuerySet[PairDecision]:
    return standing_decisions().exclude(way=Way.CHECK)


def undo(user: User, decision: PairDecision) -> PairDecision:
    with buckets.locked(decision.pair.bucket.collection_id):
        decision.refresh_from_db()
        decision.pair = locked_pair(user, decision.pair, undone_too=True)
        return decision_core.undo(user, decision, _obstacle, _reverse)


def _obstacle(decision: PairDecision) -> str:
    later = _not_checks().filter(pair=decision.pair_id, pk__gt=decision.pk)
    return Message("This pair has been decided again since") if later.exists() else ""


def _reverse(decision: PairDecision, reversal: PairDecision) -> None:
    pair = decision.pair
    reversal.pair, reversal.status_before, reversal.flags_before = pair, pair.status, pair.flags
    reversal.action = Action.UNDO
    if decision.action == Action.ADD:
        take_back(pair)
    elif decision.way == Way.CHECK:
        Check.objects.filter(user=decision.user, settlement__pair=pair).update(is_open=True)
    elif decision.way == Way.BLIND:
        _withdraw_review(decision)
    else:
        _restore(decision, reversal)
        return
    reversal.save()


def _withdraw_review(decision: PairDecision) -> None:
    pair = decision.pair
    if decision.stands_at != pair.version:  # it has lapsed
        return
    if pair.status == Status.DISPUTED:
        pair.status = decision.status_before or Status.UNREVIEWED
        save_version(pair, decision.stood_before)
    else:
        pair.decisions.filter(pk=decision.pk).update(stands_at=None)


def _restore(decision: PairDecision, reversal: PairDecision) -> None:
    pair = decision.pair
    if decision.revision:
        PairRevision.objects.filter(pk=decision.revision.pk).update(fact=None)
        reversal.revision = revise(pair, reversal.user, Wording.of(**decision.revision.before))
    doubted_since = pair.flags & facts.DOUBTED
    pair.status, pair.flags = decision.status_before, decision.flags_before | doubted_since
    if doubted_since and pair.status != Status.REJECTED:
        pair.status = Status.FLAGGED
    save_version(pair, () if doubted_since else decision.stood_before)
    decision_core.append(reversal)
    reconsider(reversal)
    release_agreeing(pair.object_id)
    pair.refresh_from_db()


def last_undoable(user: User) -> PairDecision | None:
    """Past any of hers on a pair that has been decided again since, or is no longer open to her."""
    later = _not_checks().filter(pair=OuterRef("pair"), pk__gt=OuterRef("pk"))
    free = decisions_open_to(user).filter(~Exists(later)).select_related("pair__object")
    return decision_core.last_undoable(user, free)
