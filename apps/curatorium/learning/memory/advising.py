"""Weighing a model's proposals against their precedents, before they are recorded."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef

from curatorium.catalog.models import Object
from curatorium.catalog.splits import TEST_FROM
from curatorium.inference.proposals.models import TRIAL_MODEL, Proposal, Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.learning.memory.models import Encoder
from curatorium.learning.memory.precedents import Catalogued, Recall, precedent_claims
from curatorium.learning.memory.voting.confidence import TrackRecord
from curatorium.learning.memory.voting.vote import Offer, Outcome, vote

_ANSWERS_MARKED, _RUNS_MARKED = 1000, 5


def prior_of(model: str) -> tuple[float, float]:
    """The share right that is assumed, and how many answers that counts as. Only the trial's is measured."""
    return (0.1, 10) if model == TRIAL_MODEL else (0.4, 2)


def advise(run: Run, encoder: Encoder, proposals: Sequence[Proposal]) -> None:
    """Rewrite unsaved proposals, which hold the model's own answers. A failure stays a failure."""
    answered = [proposal for proposal in proposals if proposal.status != Proposal.Status.FAILED]
    objects = list({proposal.object for proposal in answered})
    recall = Recall(run, encoder, objects)
    records = _track_records(run, objects, recall.catalogued)
    for proposal in answered:
        answer = records[proposal.field].answer(proposal.value) if proposal.value else None
        outcome = vote(proposal.field, recall.ballots(proposal.object, proposal.field), answer)
        proposal.evidence = {"encoder": encoder.name, "model_answer": proposal.value}
        _rewrite(proposal, outcome, recall.catalogued)


def _rewrite(proposal: Proposal, outcome: Outcome, catalogued: Catalogued) -> None:
    best, shown = outcome.best_guess, outcome.shown
    if best is None:
        return

    def described(offer: Offer) -> dict[str, Any]:
        # Claims never change, and their ids show nothing to someone who may not see their collection.
        precedents = [catalogued.claim_ids(pk, proposal.field) for pk in offer.precedents]
        facts = {"confidence": round(offer.confidence, 4), "basis": offer.basis, "weak_lead": offer.weak_lead}
        return {**facts, "precedents": precedents}

    proposal.status = Proposal.Status.PROPOSED if shown else Proposal.Status.ABSTAINED
    proposal.value, proposal.best_guess = shown.wording if shown else "", best.wording
    proposal.confidence = round((shown or best).confidence, 4)
    proposal.alternatives = [offer.wording for offer in outcome.alternatives]
    proposal.note = "" if shown else "Too unsure."
    proposal.evidence |= {
        "shown": described(shown) if shown else None,
        "broadened": outcome.is_broadened,
        "best_guess": described(best),
        "alternatives": [described(offer) for offer in outcome.alternatives],
    }


def _track_records(run: Run, apart_from: Sequence[Object], catalogued: Catalogued) -> dict[str, TrackRecord]:
    """From this model's latest answers about objects that are precedents for this run."""
    same_model = Run.objects.filter(engine__model=run.engine["model"], revision=run.revision)
    runs = same_model.filter(collection__in={run.collection_id, run.memory_from_id or run.collection_id})
    reference = precedent_claims(run).filter(object=OuterRef("object"), field=OuterRef("field"))
    markable = (
        Proposal.objects.filter(Exists(reference), ~image_replaced(), field__in=list(run.prompts))
        .filter(object__split_group__lt=TEST_FROM)
        .exclude(object__split_group__in=[obj.split_group for obj in apart_from])
        .order_by("-object_id")
        .values_list("object", "field", "value", "evidence")
    )
    answers: dict[tuple[int, str], str] = {}
    for earlier in runs.order_by("-pk").values_list("pk", flat=True)[:_RUNS_MARKED]:
        for pk, field, value, evidence in markable.filter(run=earlier)[: _ANSWERS_MARKED - len(answers)]:
            answers.setdefault((pk, field), evidence.get("model_answer", value))
    catalogued.read(pk for pk, _ in answers)
    records = {field: TrackRecord(field, *prior_of(run.engine["model"])) for field in run.prompts}
    for (pk, field), wording in answers.items():
        if wording:
            records[field].add(wording, catalogued.hierarchies(pk, field))
    return records
