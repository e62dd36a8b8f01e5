"""Puts the test rows to the base and to the tuned model, as a run with memory off would, and marks them."""

from dataclasses import replace

from django.db.models import QuerySet

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Kind
from curatorium.core.batches import batches
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.datasets.rows import Row
from curatorium.datasets.withheld import withheld_objects
from curatorium.evaluation.scoring.marks import Mark
from curatorium.evaluation.scoring.run_marks import RunMarks
from curatorium.evaluation.training.comparison import draft_answer
from curatorium.evaluation.training.models import Answer, Training
from curatorium.evaluation.training.queries import rows_to_score, scored_snapshots
from curatorium.inference.prompts import field_request, pair_request
from curatorium.inference.proposals.actions import draft_proposal
from curatorium.inference.proposals.models import VQA, Proposal
from curatorium.judging.cases import Case, Label, Reference, Ruling
from curatorium.judging.rules import settle
from curatorium_workers.asking import ask, asks_about
from curatorium_workers.engines.base import EngineSpec, Reply, Request
from curatorium_workers.loaded import engine_for
from curatorium_workers.verdicts import judge_spec, rule_on

ROWS_AT_ONCE = 64
_UNSETTLED = Ruling(Label.UNSURE, Message("Neither the rules nor the judge settled it."), "rule")


def evaluate(lease: Lease, training: Training, base: EngineSpec, tuned: EngineSpec) -> None:
    """One model after the other, so that a GPU need hold only one of them."""
    snapshots = scored_snapshots(training)
    total = 2 * sum(1 for snapshot in snapshots for _ in rows_to_score(training, snapshot))
    done = training.answers.count()
    lease.report(total=total, done=done, paced_done=done)
    for spec in (base, tuned):
        for snapshot in snapshots:
            about = {"training": training, "snapshot": snapshot, "tuned": spec is tuned}
            answered = set(Answer.objects.filter(**about).values_list("position", flat=True))
            rows = ((at, row) for at, row in rows_to_score(training, snapshot) if at not in answered)
            for waiting in map(dict, batches(rows, ROWS_AT_ONCE)):
                marks = _marks(waiting, spec, training.plan.judge)
                done += len(marks)
                with lease.checkpoint(done=done):
                    Answer.objects.bulk_create(
                        draft_answer(waiting[at], mark, position=at, **about) for at, mark in marks.items()
                    )
        engine_for.cache_clear()


def _objects_in(waiting: dict[int, Row], *_: object) -> QuerySet[Object]:
    ids, collections = zip(*((row.external_id, row.collection_id) for row in waiting.values()), strict=True)
    return Object.objects.filter(external_id__in=ids, collection__in=collections)


@asks_about(_objects_in)
def _marks(waiting: dict[int, Row], spec: EngineSpec, judge: bool) -> dict[int, Mark]:
    """By the rows' positions."""
    withheld = {(obj.collection_id, obj.external_id) for obj in withheld_objects()}
    shown = {at: row for at, row in waiting.items() if (row.collection_id, row.external_id) not in withheld}
    if not (rows := list(shown.values())):
        return {}
    proposals = list(map(_proposal, rows, ask(engine_for(spec), rows, _request)))
    cases = [_case(row, one.value) for row, one in zip(rows, proposals, strict=True)]
    answered = [case for case in cases if case.proposal]
    rulings, marking = iter(rule_on(answered, judge_spec()) if judge else map(settle, answered)), RunMarks()
    for row, proposal, case in zip(rows, proposals, cases, strict=True):
        ruling = next(rulings) if case.proposal else None
        marking.add(
            proposal, case, ruling if isinstance(ruling, Ruling) else _UNSETTLED, object=row.external_id
        )
    return {at: mark for at, (mark, _) in zip(shown, marking, strict=True)}


def _request(row: Row) -> Request:
    if row.field:
        return replace(field_request(row.field), prompt=row.question, image=row.image_path)
    return pair_request(row.asked, row.kind, row.image_path)


def _proposal(row: Row, reply: Reply) -> Proposal:
    open_question = row.asked if row.kind == Kind.OPEN else ""
    return draft_proposal(row.field or VQA, reply, open_question, pair_id=row.pair_id)


def _case(row: Row, value: str) -> Case:
    references = tuple(Reference(*one) for one in row.references)
    if row.field:
        return Case(row.field, value, references)
    return Case(VQA, value, references, row.asked, row.language)
