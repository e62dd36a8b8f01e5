"""Which proposals are worth a curator's time: values for empty fields, and doubts about filled ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import ClaimsByField, current_claims, hidden_from
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, joined
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.judging.cases import Case, Label
from curatorium.judging.queries import references_in
from curatorium.judging.rules.contradictions import find_contradiction
from curatorium.judging.rules.wording import says_nothing
from curatorium.judging.vocabularies import settle_here
from curatorium.review.exclusions import REJECTED, held_back
from curatorium.review.models import UNFINISHED, Item
from curatorium.review.queries import standing_decisions
from curatorium.terms.makers import parse_makers
from curatorium.terms.text import fold

CONFIDENCE_TO_DOUBT = 0.8


@dataclass(frozen=True)
class Findings:
    """What became of a run's objects."""

    run: Run
    by_state: Counter[str]

    @property
    def waiting(self) -> int:
        return sum(self.by_state[state] for state in UNFINISHED)

    @property
    def quiet(self) -> int:
        return self.by_state[Item.State.QUIET]

    @property
    def is_nothing(self) -> bool:
        is_over = not (self.run.job and self.run.job.is_running)
        return is_over and 0 < self.quiet == self.by_state.total()

    def __str__(self) -> str:
        if self.is_nothing:
            return Message(
                "It found nothing worth reviewing: no new value for an empty field, and no confident "
                "doubt about a filled one."
            )
        reviewed = self.by_state[Item.State.DONE] + self.by_state[Item.State.MACHINE]
        parts = (
            Message("%(count)s to review", count=self.waiting),
            Message("%(count)s reviewed", count=reviewed),
            Message("%(count)s with nothing worth reviewing", count=self.quiet),
            Message("%(count)s replaced by a later run", count=self.by_state[Item.State.REPLACED]),
        )
        said = joined((one for one in parts if one.parameters["count"]), ", ")
        return Message("Objects: %(counts)s.", counts=said) if said else ""


def findings_of(run: Run, user: User | None = None) -> Findings:
    items = run.items.exclude(object__in=hidden_from(user))
    return Findings(run, Counter(dict(items.values_list("state").annotate(Count("pk")))))


def worth_review(proposals: Sequence[Proposal]) -> defaultdict[int, set[str]]:
    """Their fields, by object. Nobody is asked again about what a person has already ruled on."""
    claims = current_claims({one.object_id for one in proposals})
    helpful = [one for one in proposals if _helps(one, claims[one.object_id][one.field])]
    # Where a doubt already says which of two fields is wrong, the other is let be.
    doubted = {one.object_id for one in helpful if one.evidence.get("doubt")}
    helpful += [
        one
        for one in proposals
        if one.object_id not in doubted and _contradiction(one.field, claims[one.object_id])
    ]
    by_people = standing_decisions().filter(object__in={one.object_id for one in helpful})
    rows = by_people.exclude(submission__user=None).values_list("object", "field", "proposal__value")
    seen = {(pk, field, fold(value)) for pk, field, value in rows if value is not None}
    barred, found = held_back(helpful), defaultdict(set)
    for one in helpful:
        if barred.get(one.pk) != REJECTED and (one.object_id, one.field, fold(one.value)) not in seen:
            found[one.object_id].add(one.field)
    return found


def _helps(proposal: Proposal, claims: Sequence[Claim]) -> bool:
    if is_gap(claims):
        return bool(proposal.value) and not _says_nothing(proposal.field, proposal.value)
    return _is_doubt(proposal, claims)


def own_contradictions(record: ClaimsByField) -> list[str]:
    """Where the catalogue is at odds with itself."""
    return list(filter(None, (_contradiction(name, record) for name in list(record))))


def _contradiction(field: str, record: ClaimsByField) -> str | None:
    own = references_in(record[field])
    if len(own) != 1 or field_kind(field) not in (FieldKind.NAME, FieldKind.CULTURE):
        return None
    others = {name: references_in(held) for name, held in record.items()}
    return find_contradiction(Case(field, own[0].wording, (), record=others))


def is_gap(claims: Sequence[Claim]) -> bool:
    """The field is empty, or says only "Unknown". "No date" may still come with years."""
    return all(one.year_begin is None and _says_nothing(one.field, one.wording) for one in claims)


def _says_nothing(field: str, wording: str) -> bool:
    if field_kind(field) is FieldKind.NAME and (makers := parse_makers(wording)):
        return all(maker.unknown for maker in makers)
    return says_nothing(wording)


def _is_doubt(proposal: Proposal, claims: Sequence[Claim]) -> bool:
    """Whether it is confident that the catalogue is wrong. It needs no judge model."""
    if not (references := references_in(claims)):
        return False
    # Weighing says so itself. Without it, only the model's own confidence is known.
    weighed = proposal.evidence.get("doubt")
    if not (weighed or (weighed is None and (proposal.confidence or 0) >= CONFIDENCE_TO_DOUBT)):
        return False
    ruling = settle_here(Case(proposal.field, proposal.value, references)) if proposal.value else None
    if weighed:
        return not ruling or ruling.label is not Label.CORRECT
    # Any picture can be given another title, so a different one casts no doubt.
    return bool(
        ruling and ruling.label is Label.INCORRECT and field_kind(proposal.field) is not FieldKind.TEXT
    )
