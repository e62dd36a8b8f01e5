"""Carrying out a replacement and its undo. Each transaction is one submission, so either may be killed."""

import uuid
from dataclasses import replace

from django.db.models import F

from curatorium.catalog.models import Object
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.review import decision_core
from curatorium.review.field_state import FieldState, field_states, restate, rules_in
from curatorium.review.models import Action, Decision, Replacement, Submission
from curatorium.review.offers import renew_offers
from curatorium.review.rewording import Rewording, Rules, applied
from curatorium.review.states import settle_items
from curatorium.review.undo import reverse
from curatorium.review.values.actions import REPLACE_JOB, UNDO_JOB


def _locked(ids: list[int]) -> dict[int, Object]:
    """Without any that a withdrawal has taken away."""
    objects = Object.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
    return {obj.pk: obj for obj in objects}


def _count(replacement: Replacement, changed: int, kept: int) -> None:
    Replacement.objects.filter(pk=replacement.pk).update(
        changed=F("changed") + changed, kept=F("kept") + kept
    )


@handles(REPLACE_JOB)
def replace_values(lease: Lease) -> None:
    replacement = Replacement.objects.get(job=lease.job)
    with lease.checkpoint():
        submission, is_new = replacement.submissions.get_or_create(
            user_id=replacement.user_id, request_key=f"replacement {replacement.pk} from {lease.items[0]}"
        )
        if is_new:  # a chunk may be met twice
            _replace(replacement, submission, _locked(lease.items))


def _replace(replacement: Replacement, submission: Submission, objects: dict[int, Object]) -> None:
    wanted = {one[0]: Rewording(*one) for one in replacement.rewordings}
    states, decisions, kept = field_states(objects), {}, 0
    for key in ((pk, replacement.field) for pk in objects):
        rules = {
            claim.wording: rule
            for claim, said in states[key].as_replaced
            if (rule := wanted.get(said.wording)) and applied(rule, said) != said
        }
        if not rules or _is_decided_since(states[key], rules, replacement.as_of):
            kept += 1
            continue
        decisions[key] = Decision(
            submission=submission,
            object_id=key[0],
            field=replacement.field,
            action=Action.CORRECT,
            way=Decision.Way.REPLACE,
            value="; ".join(dict.fromkeys(rule.new for rule in rules.values())),
            result={"rewordings": rules},
        )
        states[key].replacements.append(decisions[key])
    for key, change in restate(objects, states, decisions).items():
        decisions[key].result = vars(replace(change, **decisions[key].result))
    Decision.objects.bulk_create(decisions.values())
    renew_offers({key: states[key] for key in decisions})
    settle_items([], relocated=[pk for pk, _ in decisions])
    _count(replacement, len(decisions), kept)


def _is_decided_since(state: FieldState, rules: Rules, as_of: int) -> bool:
    """A later link leaves the wording open."""
    later = [rules_in(one) for one in state.replacements if one.pk > as_of]
    is_reworded = any(own[old].old != own[old].new for own in later for old in own.keys() & rules.keys())
    return is_reworded or any(one.pk > as_of for one in state.reviews)


@handles(UNDO_JOB)
def undo_replacement(lease: Lease) -> None:
    reversal = Replacement.objects.get(job=lease.job)
    standing = decision_core.standing(Submission).filter(replacement=reversal.undoes_id)
    for submission in standing.order_by("pk"):
        decisions = list(submission.decisions.all())
        with lease.checkpoint(done=F("done") + len(decisions)):
            objects = _locked([one.object_id for one in decisions])
            key = uuid.uuid4().hex
            undoing = Submission(
                user_id=reversal.user_id, undoes=submission, replacement=reversal, request_key=key
            )
            reverse(submission, undoing)
            states = field_states(objects)
            kept = sum(not _is_as_before(states[one.object_id, one.field], one) for one in decisions)
            _count(reversal, len(decisions) - kept, kept)
            lease.row.update(attempts=1)


def _is_as_before(state: FieldState, decision: Decision) -> bool:
    now = {(one.wording, one.authority) for one in state.current}
    return all(
        (one.wording, one.authority) in now for one in (state.claims[pk] for pk in decision.result["retired"])
    )
