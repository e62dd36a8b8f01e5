"""A proposal's reason and evidence, made ready for the desk."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import ClaimsByField, open_to
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message
from curatorium.inference.evidence import Evidence, EvidenceKind
from curatorium.inference.proposals.models import Proposal
from curatorium.inference.proposals.queries import evidence_shown

_CONTEXT = 160  # characters on each side of a quotation
_PRECEDENTS = 4
_RELEASED_REASONS = {
    "model": Message("From the model alone."),
    "precedents": Message("From similar objects."),
    "both": Message("From the model and similar objects."),
}


class Quotation(NamedTuple):
    source: str
    before: str
    words: str
    after: str
    has_changed: bool = False


@dataclass
class Grounds:
    reason: str
    quotations: list[Quotation] = field(default_factory=list)
    labels: list[Evidence] = field(default_factory=list)
    precedents: list[list[Claim]] = field(default_factory=list)  # each object's, as they were recalled
    remarks: list[Evidence] = field(default_factory=list)

    @property
    def has_evidence(self) -> bool:
        return bool(self.quotations or self.labels or self.precedents or self.remarks)


def grounds_of(user: User, proposals: Sequence[Proposal], record: ClaimsByField) -> dict[int, Grounds]:
    """For the proposals about one object, by id. No withheld or closed object is in them."""
    items = evidence_shown(user, proposals)
    recalled = {
        one.pk: [item.claims for item in items[one.pk] if item.claims] or _released(one).get("precedents", [])
        for one in proposals
    }
    wanted = {pk for own in recalled.values() for ids in own for pk in ids}
    claims = Claim.objects.filter(pk__in=wanted, object__withheld=False).select_related("object")
    visible = open_to(user, claims, "object__collection").in_bulk() if wanted else {}
    found = {}
    for one in proposals:
        grounds = found[one.pk] = Grounds(_reason(one))
        held = ([visible[pk] for pk in ids if pk in visible] for ids in recalled[one.pk])
        grounds.precedents = list({own[0].object_id: own for own in held if own}.values())[:_PRECEDENTS]
        for item in items[one.pk]:
            if item.kind is EvidenceKind.RECORD and item.field in FIELDS:
                grounds.quotations.append(_in_context(item, record[item.field]))
            elif item.kind is EvidenceKind.LABEL:
                grounds.labels.append(item)
            elif not item.claims and item.kind is not EvidenceKind.LESSON and item.text != grounds.reason:
                grounds.remarks.append(item)
        answer = one.evidence.get("model_answer")
        if answer and answer != one.value and not any(answer in item.text for item in grounds.remarks):
            grounds.remarks.append(
                Evidence(EvidenceKind.MODEL, Message("The model answered “%(answer)s”.", answer=answer))
            )
    return found


def _released(proposal: Proposal) -> dict[str, Any]:
    """As the first release stored what memory had said."""
    return proposal.evidence.get("shown") or proposal.evidence.get("best_guess") or {}


def _reason(proposal: Proposal) -> str:
    if _released(proposal).get("weak_lead"):
        return Message("The maker of a look-alike, which proves nothing.")
    return proposal.evidence.get("reason") or _RELEASED_REASONS.get(_released(proposal).get("basis", ""), "")


def _in_context(item: Evidence, claims: Sequence[Claim]) -> Quotation:
    source = FIELDS[item.field].label
    for claim in claims:
        before, words, after = claim.wording.partition(item.text)
        if words:
            before = f"…{before[-_CONTEXT:].split(' ', 1)[-1]}" if len(before) > _CONTEXT else before
            after = f"{after[:_CONTEXT].rsplit(' ', 1)[0]}…" if len(after) > _CONTEXT else after
            return Quotation(source, before, words, after)
    return Quotation(source, "", item.text, "", has_changed=True)
