"""Weighing a model's answers with the other evidence, and writing the outcome into proposals."""

from collections.abc import Mapping, Sequence

from django.db.models import Exists, OuterRef

from curatorium.catalog.fields import FieldKind, fields_of
from curatorium.catalog.models import Object
from curatorium.catalog.splits import TEST_FROM
from curatorium.core.translation import Message
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts, stored_evidence
from curatorium.inference.facts import facts_of, stated_claims
from curatorium.inference.proposals.models import TRIAL_MODEL, Proposal, Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.learning.weighing.doubts import is_doubted
from curatorium.learning.weighing.options import QUOTED, Truth, is_region
from curatorium.learning.weighing.outcome import ANSWER, Outcome, Weighing
from curatorium.learning.weighing.trust import Mark, TrackRecord

Key = tuple[int, str]  # an object and a field
_ANSWERS_MARKED, _RUNS_MARKED = 600, 5
# A description can be apt without being the catalogue's, so it is not marked.
_DESCRIPTIVE = FieldKind.TEXT, FieldKind.TERM
_ENOUGH_PRECEDENTS = 8
_BARRED = Message("The evidence points to a contentious term, which is not copied from other objects.")


def prior_of(model: str, is_large: bool) -> float:
    """The share of its answers that are assumed right. Only the trial model's is measured."""
    return 0.1 if model == TRIAL_MODEL else 0.7 if is_large else 0.4


class ModelAnswers:
    """The model as a source. It has been asked beforehand, about all the fields in one batch."""

    def __init__(self, drafts: Sequence[Proposal], prior: float) -> None:
        self._drafts, self._prior = {(one.object_id, one.field): one for one in drafts}, prior

    def candidates(self, objects: Sequence[Facts], field: str) -> list[list[Candidate]]:
        drafts = (self._drafts[facts.object, field] for facts in objects)
        return [[self._candidate(draft)] if draft.value else [] for draft in drafts]

    def _candidate(self, draft: Proposal) -> Candidate:
        items = [Evidence.load(one) for one in draft.evidence.get("items", ())]
        if not any(item.kind is EvidenceKind.MODEL for item in items):
            items.append(
                Evidence(EvidenceKind.MODEL, Message("The model answered “%(value)s”.", value=draft.value))
            )
        reason = draft.evidence.get("reason") or Message("The model says so.")
        return Candidate(draft.value, items, self._prior, ANSWER, reason=reason)


def advise(
    run: Run,
    drafts: Sequence[Proposal],
    facts: Mapping[int, Facts],
    weighings: Mapping[Key, Weighing],
    prior: float,
) -> None:
    """Rewrite unsaved proposals, which hold the model's own answers if any. A failure stays a failure."""
    drafts = [one for one in drafts if one.status != Proposal.Status.FAILED]
    model = ModelAnswers(drafts, prior)
    answers: dict[Key, Candidate] = {}
    for field in run.prompts:
        asked = [facts[one.object_id].masked(field) for one in drafts if one.field == field]
        given = zip(asked, model.candidates(asked, field), strict=True)
        answers |= {
            (one.object, field): weighings[one.object, field].worded(said[0]) for one, said in given if said
        }
    records = {}
    if answers:
        fresh = {key: (answer.value, weighings[key].support(answer)) for key, answer in answers.items()}
        marks = _marks(_earlier_answers(run) | fresh) if run.memory else []
        for pk, own in facts.items():
            records[pk] = TrackRecord(prior, [mark for group, mark in marks if group != own.split_group])
    for draft in drafts:
        key, record = (draft.object_id, draft.field), facts[draft.object_id].record
        weighing, answer = weighings[key], answers.get(key)
        # A benchmark scores the model's answer, however weak, wherever memory has nothing better.
        knows_little = weighing.precedents < _ENOUGH_PRECEDENTS or draft.field in fields_of(*_DESCRIPTIVE)
        lenient = run.evidence == Run.Evidence.IMAGE and knows_little
        outcome = weighing.outcome(answer, records.get(draft.object_id), lenient)
        _rewrite(draft, outcome)
        draft.evidence["doubt"] = draft.field in record and is_doubted(outcome, Truth(draft.field, record))


def _rewrite(proposal: Proposal, outcome: Outcome) -> None:
    of_model = {"model_answer": proposal.value, "support": round(outcome.support, 2)}
    proposal.status = Proposal.Status.PROPOSED if outcome.is_shown else Proposal.Status.ABSTAINED
    proposal.value, proposal.alternatives = outcome.value, outcome.alternatives
    if outcome.is_barred:
        proposal.best_guess, proposal.confidence, proposal.note = "", None, _BARRED
        proposal.evidence = stored_evidence([], hint=outcome.hint) | of_model
        return
    if not outcome.offers:
        proposal.best_guess, proposal.confidence = "", None
        proposal.note = proposal.note or Message("Nothing points to a value.")
        proposal.evidence = stored_evidence([], hint=outcome.hint) | of_model
        return
    best = outcome.offers[0]
    proposal.best_guess, proposal.confidence = best.wording, round(best.confidence, 4)
    proposal.note = "" if outcome.is_shown else Message("Too unsure.")
    # The object's own words are the best reason.
    backing = sorted(best.candidates, key=lambda one: not any(item.kind in QUOTED for item in one.evidence))
    items = [item for candidate in backing for item in candidate.evidence]
    reason = next((one.reason for one in backing if one.reason), "")
    proposal.evidence = stored_evidence(items, reason, outcome.hint) | of_model
    proposal.evidence["weak_lead"] = best.is_weak_lead


def _earlier_answers(run: Run) -> dict[Key, tuple[str, float]]:
    """This model's latest, with their support, about values that the run's collections hold."""
    same_model = Run.objects.filter(engine__model=run.engine["model"], revision=run.revision)
    collections = {run.collection_id, run.memory_from_id or run.collection_id}
    runs = same_model.filter(collection__in=collections, evidence=run.evidence).order_by("-pk")
    reference = stated_claims().filter(object=OuterRef("object"), field=OuterRef("field"))
    markable = (
        Proposal.objects.filter(Exists(reference), ~image_replaced())
        .exclude(field__in=fields_of(*_DESCRIPTIVE))
        .order_by("-object_id")
        .values_list("object", "field", "value", "evidence")
    )
    answers: dict[Key, tuple[str, float]] = {}
    for earlier in runs.values_list("pk", flat=True)[:_RUNS_MARKED]:
        for pk, field, value, evidence in markable.filter(run=earlier)[: _ANSWERS_MARKED - len(answers)]:
            answers.setdefault((pk, field), (evidence.get("model_answer", value), evidence.get("support", 0)))
    return answers


def _marks(answers: Mapping[Key, tuple[str, float]]) -> list[tuple[str, Mark]]:
    """Each with its object's split group. The test split is not learnt from."""
    objects = Object.objects.filter(
        pk__in={pk for pk, _ in answers}, withheld=False, split_group__lt=TEST_FROM
    )
    facts, marks = facts_of(list(objects.only("object_type", "cover", "split_group"))), []
    for (pk, field), (wording, support) in answers.items():
        is_marked = wording and field not in fields_of(*_DESCRIPTIVE) and not is_region(field, wording)
        if is_marked and pk in facts and field in facts[pk].record:
            is_right = Truth(field, facts[pk].record).bears_out(wording)
            marks.append((facts[pk].split_group, Mark(field, support, is_right)))
    return marks
