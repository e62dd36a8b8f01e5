"""Reviewing at once the objects that have the same proposal."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from curatorium.accounts.models import User
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import current_claims
from curatorium.core.errors import Refused, Stale
from curatorium.core.paging import page_of
from curatorium.judging.queries import current_verdicts, holds
from curatorium.proposals.models import Proposal
from curatorium.review.deciding import Choice, Sheet, decide
from curatorium.review.models import Action, Decision, Item, Submission
from curatorium.review.queries import items_of, standing_decisions
from curatorium.review.queues import waiting
from curatorium.review.reserving import free_for
from curatorium.review.rows import Row

WINDOW = 1000  # items looked through at a time, so that a long queue costs no more than a short one
MOST_AT_ONCE = 60


@dataclass(frozen=True)
class Groups:
    """Undecided proposals' ids, by field and value."""

    members: dict[tuple[str, str], list[int]]
    after: int | None


def groups_in(user: User, items: QuerySet[Item], after: int | None) -> Groups:
    eligible = free_for(user, waiting(items, user)).filter(audit=False, from_source=False)
    page = page_of(eligible.only("run", "object"), after, WINDOW)
    wanted, objects = (
        {(item.run_id, item.object_id) for item in page.rows},
        {item.object_id for item in page.rows},
    )
    decided = set(standing_decisions().filter(object__in=objects).values_list("proposal", flat=True))
    proposals = Proposal.objects.filter(object__in=objects, status=Proposal.Status.PROPOSED).order_by("pk")
    by_object: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for pk, run, obj, field, value in proposals.values_list("pk", "run", "object", "field", "value"):
        if (run, obj) in wanted and pk not in decided:
            by_object[field, value][obj] = pk
    return Groups({key: list(found.values()) for key, found in by_object.items()}, page.after)


def rows_for(user: User, proposal_ids: list[int]) -> list[tuple[Item, Row]]:
    proposals = list(Proposal.objects.filter(pk__in=proposal_ids).select_related("run").order_by("pk"))
    objects = [one.object_id for one in proposals]
    found = items_of(user).filter(object__in=objects, from_source=False).select_related("object")
    items = {(item.run_id, item.object_id): item for item in found}
    claims, verdicts = current_claims(objects), current_verdicts(proposals)
    rows = []
    for proposal in proposals:
        held, verdict = claims[proposal.object_id][proposal.field], verdicts.get(proposal.pk)
        if item := items.get((proposal.run_id, proposal.object_id)):
            rows.append(
                (
                    item,
                    Row(
                        FIELDS[proposal.field],
                        held,
                        proposal,
                        verdict if holds(verdict, held) else None,
                        None,
                    ),
                )
            )
    return rows


@transaction.atomic
def accept_together(user: User, request_key: str, versions: Mapping[int, int]) -> Submission:
    """Accept these proposals, each given with its object's version, as one submission."""
    if not 0 < len(versions) <= MOST_AT_ONCE:
        raise Refused(f"Tick 1 to {MOST_AT_ONCE} objects.")
    rows = rows_for(user, list(versions))
    if len(rows) < len(versions) or any(item.hides_verdicts for item, _ in rows):
        raise Stale("Some of these are no longer open to bulk review. Nothing was saved.")
    sheets = [
        Sheet(
            item.object_id,
            versions[row.proposal.pk],
            [Choice(row.field.name, Action.ACCEPT, row.proposal, keep_wording=row.agrees)],
            item,
            Decision.Way.BULK,
        )
        for item, row in rows
    ]
    return decide(user, request_key, sheets)
