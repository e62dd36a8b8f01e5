"""How each proposal of a run fared. A person's decision outranks the judge."""

from collections import defaultdict
from collections.abc import Iterator

from curatorium.catalog.models import Object
from curatorium.catalog.queries import ClaimsByField, current_claims
from curatorium.core.batches import batches
from curatorium.judging.cases import Label
from curatorium.judging.models import Verdict
from curatorium.judging.queries import case_of, current_verdicts, holds, references_in
from curatorium.judging.rules import settle
from curatorium.proposals.models import Proposal, Run
from curatorium.review.models import Action, Decision
from curatorium.review.queries import latest_decisions
from curatorium.scoring.metrics import Mark
from curatorium.terms.text import fold


def marked_objects(run: Run) -> Iterator[tuple[Object, list[Mark]]]:
    objects = Object.objects.filter(pk__in=run.proposals.values("object")).defer("raw", "search_text")
    for batch in batches(objects.order_by("pk").iterator(), 150):
        proposals = list(run.proposals.filter(object__in=batch))
        claims = current_claims(obj.pk for obj in batch)
        verdicts, decisions = current_verdicts(proposals), latest_decisions(proposals)
        marks = defaultdict(list)
        for one in proposals:
            marks[one.object_id].append(
                _mark(one, claims[one.object_id], verdicts.get(one.pk), decisions.get(one.pk))
            )
        yield from ((obj, marks[obj.pk]) for obj in batch)


def _mark(
    proposal: Proposal, claims: ClaimsByField, verdict: Verdict | None, decision: Decision | None
) -> Mark:
    name = proposal.field
    if proposal.status == Proposal.Status.FAILED:
        return Mark(name, "failed")
    if not references_in(claims[name]):
        return Mark(name, Label.NO_REFERENCE)
    if proposal.status == Proposal.Status.ABSTAINED:
        return Mark(name, "abstained")
    if decision and (label := _persons_label(proposal, claims, decision)):
        return Mark(name, label, by_person=True)
    return Mark(name, verdict.label if verdict and holds(verdict, claims[name]) else "unjudged")


def _persons_label(proposal: Proposal, claims: ClaimsByField, decision: Decision) -> Label | None:
    """None where no person said whether it is right, or the catalogue has changed since they did."""
    standing = {claim.pk for claim in claims[proposal.field]}
    if decision.submission.user_id is None or standing != set(decision.result["standing"]):
        return None
    if decision.action != Action.CORRECT:
        return {"accept": Label.CORRECT, "reject": Label.INCORRECT}.get(decision.action)
    if fold(decision.value) == fold(proposal.value):
        return Label.CORRECT
    ruling = settle(case_of(proposal, claims))
    return Label.PARTIAL if ruling and ruling.label in (Label.CORRECT, Label.PARTIAL) else Label.INCORRECT
