"""One row of the review page: a field's catalogue value, proposal and verdict, and what was chosen."""

from dataclasses import dataclass

from django.http import QueryDict

from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import current_claims
from curatorium.core.errors import Refused
from curatorium.judging.cases import Label
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import current_verdicts, holds
from curatorium.proposals.models import Proposal
from curatorium.review.deciding import Choice
from curatorium.review.models import Action, Decision, Item
from curatorium.review.queries import latest_decisions, proposals_in


@dataclass
class Row:
    field: Field
    claims: list[Claim]
    proposal: Proposal
    verdict: Verdict | None
    decision: Decision | None
    action: str = ""  # as chosen in the form
    typed: str = ""

    @property
    def agrees(self) -> bool:
        """Accepting then leaves the catalogue's wording, which is usually the fuller."""
        return bool(self.claims and self.verdict and self.verdict.label == Label.CORRECT)

    @property
    def safe_action(self) -> str:
        """What "Accept all" does here. It never replaces a catalogue value."""
        if self.decision:
            return ""
        if self.claims and not self.agrees:
            return Action.KEEP
        disputed = self.verdict is not None and self.verdict.contradiction
        return Action.ACCEPT if self.proposal.value and not disputed else ""

    def choice(self) -> Choice | None:
        if not self.action:
            return None
        if self.action not in Action.values:
            raise Refused(f"“{self.action}” is not something that can be decided.")
        # A failed proposal is replaced when the run is retried, so nothing may point at it.
        proposal = None if self.proposal.status == Proposal.Status.FAILED else self.proposal
        return Choice(self.field.name, Action(self.action), proposal, self.typed, self.agrees)


def rows_of(item: Item, form: QueryDict) -> list[Row]:
    proposals = sorted(proposals_in(item), key=lambda proposal: list(FIELDS).index(proposal.field))
    claims = current_claims([item.object_id])[item.object_id]
    verdicts, decisions = current_verdicts(proposals), latest_decisions(proposals)
    rows = []
    for proposal in proposals:
        name, verdict = proposal.field, verdicts.get(proposal.pk)
        if verdict and verdict.label != FAILED and not holds(verdict, claims[name]):
            verdict = None
        row = Row(FIELDS[name], claims[name], proposal, verdict, decisions.get(proposal.pk))
        row.action, row.typed = form.get(f"action-{name}", ""), form.get(f"value-{name}", "")
        if "accept_all" in form:
            row.action = row.action or row.safe_action
        rows.append(row)
    return rows
