from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Count, FilteredRelation, Q, QuerySet

from curatorium.catalog.models import Claim
from curatorium.catalog.queries import ClaimsByField, current_claims, hidden_from, is_machine_made
from curatorium.core.accounts.models import User
from curatorium.core.batches import batches
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.judging.calibration import Thresholds, shipped_thresholds
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.models import FAILED, Calibration, Verdict
from curatorium.judging.vocabularies import with_meanings


def references_in(claims: Sequence[Claim]) -> tuple[Reference, ...]:
    """A guess that no person has seen is no reference."""
    return tuple(Reference(c.wording, c.year_begin, c.year_end) for c in claims if not c.machine_made)


def as_stored(references: Iterable[Reference]) -> list[list[Any]]:
    return [[one.wording, one.year_begin, one.year_end] for one in references]


def case_of(proposal: Proposal, claims: ClaimsByField) -> Case:
    others = {name: references_in(held) for name, held in claims.items() if name != proposal.field and held}
    return Case(proposal.field, proposal.value, references_in(claims[proposal.field]), record=others)


def current_verdicts(proposals: Iterable[Proposal]) -> dict[int, Verdict]:
    return verdicts_on(proposal.pk for proposal in proposals)


def verdicts_on(proposal_ids: Iterable[int]) -> dict[int, Verdict]:
    verdicts = Verdict.objects.filter(proposal__in=list(proposal_ids), current=True)
    return {verdict.proposal_id: verdict for verdict in verdicts}


def holds(verdict: Verdict | None, claims: Sequence[Claim]) -> bool:
    """Whether it is a real verdict, and on what the catalogue says now."""
    if verdict is None or verdict.label == FAILED:
        return False
    return verdict.references == as_stored(references_in(claims))


def awaiting_verdict(proposals: Iterable[Proposal]) -> Iterator[tuple[Proposal, Case]]:
    for batch in batches((one for one in proposals if one.status == Proposal.Status.PROPOSED), 500):
        claims, verdicts = current_claims(one.object_id for one in batch), current_verdicts(batch)
        held = {one: claims[one.object_id][one.field] for one in batch}
        waiting = [one for one in batch if not holds(verdicts.get(one.pk), held[one])]
        cases = [case_of(one, claims[one.object_id]) for one in waiting]
        yield from zip(waiting, with_meanings(cases, [held[one] for one in waiting]), strict=True)


def ids_awaiting_verdict(run: Run) -> Iterator[int]:
    """As `awaiting_verdict`, for a whole run, whose instances would take longer to make than its score."""
    proposed = run.proposals.filter(status=Proposal.Status.PROPOSED).order_by("pk")
    real = Q(verdicts__current=True, verdicts__label__in=list(Label))
    judged = proposed.annotate(verdict=FilteredRelation("verdicts", condition=real))
    for batch in batches(judged.values_list("pk", "object", "field", "verdict__references").iterator(), 2000):
        claims = Claim.objects.filter(object__in={row[1] for row in batch}, current=True)
        held = defaultdict(list)
        for row in claims.exclude(is_machine_made()).values_list(
            "object", "field", "wording", "year_begin", "year_end"
        ):
            held[row[:2]].append(list(row[2:]))
        yield from (pk for pk, obj, field, references in batch if references != held[obj, field])


def _verdicts_of(run: Run, user: User | None) -> QuerySet[Verdict]:
    verdicts = Verdict.objects.filter(proposal__run=run, current=True)
    return verdicts.exclude(proposal__object__in=hidden_from(user))


def label_counts(run: Run, user: User | None = None) -> dict[str, int]:
    counted = dict(_verdicts_of(run, user).values_list("label").annotate(Count("pk")))
    return {str(label): counted.get(label, 0) for label in [*Label, FAILED]}


def failure_causes(run: Run, user: User | None = None) -> list[tuple[str, int]]:
    """Why the judge failed on a run's proposals, and on how many: the commonest causes."""
    failed = _verdicts_of(run, user).filter(label=FAILED)
    return list(failed.values_list("reason").annotate(times=Count("pk")).order_by("-times", "reason")[:5])


def thresholds_of(model: str) -> dict[str, Thresholds]:
    """Empty for a model that has not been calibrated."""
    fitted = Calibration.objects.filter(model=model).order_by("pk").last()
    if fitted is None:
        return shipped_thresholds(model)
    return {kind: Thresholds(**pair) for kind, pair in fitted.thresholds.items()}
