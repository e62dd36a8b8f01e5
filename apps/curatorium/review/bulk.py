"""Reviewing at once the objects that have the same proposal."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import QueryDict

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import current_claims
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused, Stale
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, plural
from curatorium.inference.proposals.models import Proposal
from curatorium.judging.cases import Label
from curatorium.judging.models import Verdict
from curatorium.judging.queries import current_verdicts, holds
from curatorium.review.decisions import Choice, Sheet, begin_form, lock_objects, record
from curatorium.review.exclusions import held_back
from curatorium.review.models import Action, Decision, Item, Submission
from curatorium.review.queries import items_of, standing_decisions
from curatorium.review.queues import free_for, waiting
from curatorium.review.rows import FieldRow, seen_in

WINDOW = 1000  # items looked through at a time, so that a long queue costs no more than a short one
MOST_AT_ONCE = 60


@dataclass
class Group:
    """Undecided proposals' ids, by their object."""

    undisputed: dict[int, int] = field(default_factory=dict)
    disputed: dict[int, int] = field(default_factory=dict)  # accepting would replace the catalogue's value

    @property
    def proposals(self) -> list[int]:
        return [
            *self.undisputed.values(),
            *(pk for obj, pk in self.disputed.items() if obj not in self.undisputed),
        ]


def groups_in(
    user: User, items: QuerySet[Item], after: int | None, exceptions: Container[int]
) -> tuple[dict[tuple[str, str], Group], int | None]:
    """The groups by field and value, and the cursor of the next window."""
    eligible = free_for(user, waiting(items, user)).filter(audit=False, from_source=False)
    page = page_of(eligible.only("run", "object", "fields", "audit"), after, WINDOW)
    wanted = {(item.run_id, item.object_id): item for item in page.rows}
    held = Claim.objects.filter(object=OuterRef("object"), field=OuterRef("field"), current=True)
    proposals = Proposal.objects.filter(
        ~Exists(standing_decisions().filter(proposal=OuterRef("pk"))),
        object__in={obj for _, obj in wanted},
        pair=None,
        status=Proposal.Status.PROPOSED,
    ).annotate(
        recorded=Exists(held),
        repeated=Exists(held.filter(wording=OuterRef("value"))),  # it may have no verdict yet
        agreed=Exists(Verdict.objects.filter(proposal=OuterRef("pk"), current=True, label=Label.CORRECT)),
    )
    listed = proposals.order_by("pk").only("run", "object", "field", "value")
    found = [
        one
        for one in listed
        if (item := wanted.get((one.run_id, one.object_id))) and item.asks(one.field)
        if one.pk not in exceptions
    ]
    barred = held_back(found)
    groups: dict[tuple[str, str], Group] = defaultdict(Group)
    for one in found:
        if one.pk not in barred:
            group = groups[one.field, one.value]
            is_disputed = one.recorded and not (one.repeated or one.agreed)
            (group.disputed if is_disputed else group.undisputed)[one.object_id] = one.pk
    return groups, page.after


def rows_for(
    user: User, proposal_ids: list[int], form: QueryDict | None = None
) -> list[tuple[Item, FieldRow]]:
    found = Proposal.objects.select_related("run").in_bulk(proposal_ids)
    proposals = [found[pk] for pk in proposal_ids if pk in found]
    objects = [one.object_id for one in proposals]
    queued = items_of(user).filter(object__in=objects, from_source=False).select_related("object")
    items = {(item.run_id, item.object_id): item for item in queued}
    claims, verdicts = current_claims(objects), current_verdicts(proposals)
    rows = []
    for proposal in proposals:
        held, verdict = claims[proposal.object_id][proposal.field], verdicts.get(proposal.pk)
        if item := items.get((proposal.run_id, proposal.object_id)):
            row = FieldRow(
                FIELDS[proposal.field], held, proposal, verdict if holds(verdict, held) else None, None
            )
            rows.append((item, replace(row, seen=seen_in(form, proposal.pk)) if form else row))
    return rows


@transaction.atomic
def accept_together(user: User, request_key: str, versions: Mapping[int, int], form: QueryDict) -> Submission:
    """Accept these proposals, each given with its object's version, as one submission."""
    if not 0 < len(versions) <= MOST_AT_ONCE:
        raise Refused(Message("Tick 1 to %(most)s objects.", most=MOST_AT_ONCE))
    queued = [item.object_id for item, _ in rows_for(user, list(versions))]
    objects = lock_objects(user, queued)
    rows = rows_for(user, list(versions), form)
    submission = begin_form(user, request_key, [(item.object_id, item.pk) for item, _ in rows], form)
    if submission.pk:
        return submission
    barred = held_back([row.proposal for _, row in rows])
    if barred or len(rows) < len(versions) or any(item.hides_verdicts for item, _ in rows):
        raise Stale(Message("Some of these are no longer open to bulk review. Nothing was saved."))
    changed = [
        f"“{item.object}”"
        for item, row in rows
        if objects[item.object_id].version != versions[row.proposal.pk] or not row.is_as_seen("accept")
    ]
    if changed:
        raise Stale(
            plural(
                "%(names)s has changed since you opened the grid. Nothing was saved.",
                "%(names)s have changed since you opened the grid. Nothing was saved.",
                len(changed),
                names=", ".join(changed),
            )
        )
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
    record(submission, objects, sheets)
    return submission
