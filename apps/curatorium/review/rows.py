"""One row of the review page: a field's catalogue value, proposal and verdict, and what was chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from django.http import QueryDict

from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import current_claims
from curatorium.core.errors import Refused
from curatorium.judging.cases import Label
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import current_verdicts, holds
from curatorium.proposals.models import Proposal
from curatorium.review.choices import Choice
from curatorium.review.models import Action, Decision, Item
from curatorium.review.queries import latest_decisions, proposals_in
from curatorium.review.seconding import first_reviews
from curatorium.review.statements import Statement
from curatorium.terms.text import fold

SUGGESTION = "suggestion"
_ALTERNATIVES = 3


@dataclass
class Row:
    field: Field
    claims: list[Claim]
    proposal: Proposal
    verdict: Verdict | None
    decision: Decision | None
    is_blind: bool = False
    from_source: bool = False
    # As the form has it.
    action: str = ""
    typed: Sequence[Statement] = ()
    keeps_others: bool = False

    @property
    def agrees(self) -> bool:
        """Accepting then leaves the catalogue's wording, which is usually the fuller."""
        if not self.claims or self.from_source:
            return False
        if self.verdict and self.verdict.label == Label.CORRECT:
            return True
        # An auditor says only whether it is right, and corrects the field to change it.
        return self.is_blind or fold(self.proposal.value) in (fold(claim.wording) for claim in self.claims)

    @property
    def can_accept(self) -> bool:
        return self.proposal.status == Proposal.Status.PROPOSED

    @property
    def safe_action(self) -> str:
        """What "Accept all" does here. It never replaces a catalogue value, nor vouches for a machine's."""
        if self.decision or self.is_blind or self.from_source or any(one.machine_made for one in self.claims):
            return ""
        if self.claims:
            return Action.ACCEPT if self.can_accept and self.agrees else Action.KEEP
        disputed = self.verdict is not None and self.verdict.contradiction
        is_weak = (self.proposal.evidence.get("shown") or {}).get("weak_lead")
        return Action.ACCEPT if self.can_accept and not (disputed or is_weak) else ""

    @property
    def safe_effect(self) -> str:
        if self.safe_action == Action.ACCEPT:
            return "agrees" if self.claims else "fills in"
        return "keeps" if self.safe_action else ""

    @property
    def offers(self) -> dict[str, str]:
        """The other values that one key takes, by the action that names each."""
        others = [one for one in self.proposal.alternatives if one != self.proposal.value][:_ALTERNATIVES]
        offers = {f"alternative-{number}": value for number, value in enumerate(others, 1)}
        return (
            {SUGGESTION: self.verdict.suggestion, **offers}
            if self.verdict and self.verdict.suggestion
            else offers
        )

    @property
    def starting_text(self) -> str:
        return self.claims[0].wording if len(self.claims) == 1 else "" if self.claims else self.proposal.value

    def choice(self) -> Choice | None:
        if not self.action:
            return None
        # A failed proposal is replaced when the run is retried, so nothing may point at it.
        proposal = None if self.proposal.status == Proposal.Status.FAILED else self.proposal
        if self.action == Action.CORRECT or self.action in self.offers:
            return Choice(self.field.name, Action.CORRECT, proposal, statements=self._statements())
        if self.action not in Action.values:
            raise Refused(f"That choice for the {self.field.label.lower()} is no longer on offer.")
        return Choice(self.field.name, Action(self.action), proposal, keep_wording=self.agrees)

    def _statements(self) -> list[Statement]:
        held = {claim.wording: Statement.of(claim) for claim in self.claims}
        if offered := self.offers.get(self.action):
            # Taking the catalogue's own word for one of two makers does not drop the other.
            return list(held.values()) if offered in held else [Statement(offered)]
        typed = self.typed or [Statement("")]
        said = [held.get(one.wording, one) if one == Statement(one.wording) else one for one in typed]
        return [*held.values(), *said] if self.keeps_others else said


def typed_in(form: QueryDict, name: str) -> list[Statement]:
    """The corrections for a field, without the boxes that were left empty."""
    columns = [form.getlist(f"{part}-{name}") for part in ("value", "qualifier", "citation", "authority")]
    return [
        Statement(value, qualifier, citation, authority)
        for value, qualifier, citation, authority in zip_longest(*columns, fillvalue="")
        if (value + qualifier + citation + authority).strip()
    ]


def rows_of(item: Item, form: QueryDict, as_second: bool = False) -> list[Row]:
    """A second reviewer is shown the fields as the first found them."""
    proposals = sorted(proposals_in(item), key=lambda proposal: list(FIELDS).index(proposal.field))
    claims = current_claims([item.object_id])[item.object_id]
    verdicts, decisions = current_verdicts(proposals), latest_decisions(proposals)
    if as_second:
        firsts = first_reviews(item)
        claims.update({name: first.before for name, first in firsts.items()})
        # The judge may since have seen the first reviewer's value.
        earlier = Verdict.objects.filter(decisions__in=[first.decision for first in firsts.values()])
        verdicts |= {verdict.proposal_id: verdict for verdict in earlier}
        decisions = {pk: one for pk, one in decisions.items() if one.submission.user_id is None}
    rows = []
    for proposal in proposals:
        name, verdict = proposal.field, None if item.hides_verdicts else verdicts.get(proposal.pk)
        if verdict and verdict.label != FAILED and not holds(verdict, claims[name]):
            verdict = None
        rows.append(
            Row(
                FIELDS[name],
                claims[name],
                proposal,
                verdict,
                decisions.get(proposal.pk),
                is_blind=item.hides_verdicts,
                from_source=item.from_source,
                action=form.get(f"action-{name}", ""),
                typed=typed_in(form, name),
                keeps_others=f"also-{name}" in form,
            )
        )
    return rows


def choices_in(rows: list[Row], accept_all: bool) -> list[Choice]:
    filled = [replace(row, action=row.action or row.safe_action) for row in rows] if accept_all else rows
    return [choice for row in filled if (choice := row.choice())]
