"""Puts the test rows to the base and to the tuned model, as a run with memory off would, and marks them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from curatorium.catalog.models import Object
from curatorium.core.batches import batches
from curatorium.core.jobs.leases import Lease
from curatorium.core.pictures import UnreadableImage
from curatorium.datasets.holdings import withheld_objects
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.evaluation.training.models import Answer, Training
from curatorium.evaluation.training.queries import rows_to_score, scored_snapshots
from curatorium.inference.judging.cases import Case, Label, Reference, Ruling
from curatorium.inference.judging.rules import settle
from curatorium.inference.proposals.answers import read_answer
from curatorium.inference.proposals.models import VQA
from curatorium.inference.proposals.prompts import field_prompt
from curatorium.review.workbench.answering import PROMPTS
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Engine, EngineSpec, Reply, Request
from curatorium_workers.handlers.propose import field_request
from curatorium_workers.in_hand import asks_about
from curatorium_workers.loaded import engine_for
from curatorium_workers.verdicts import judge_spec, rule_on

ROWS_AT_ONCE = 64


def examine(lease: Lease, training: Training, base: EngineSpec, tuned: EngineSpec) -> None:
    """One model after the other, so that a GPU need hold only one of them."""
    snapshots = scored_snapshots(training)
    total = 2 * sum(1 for snapshot in snapshots for _ in rows_to_score(training, snapshot))
    done = training.answers.count()
    lease.report(total=total, done=done, paced_done=done)
    for spec in (base, tuned):
        for snapshot in snapshots:
            for waiting in _unanswered(training, snapshot, spec is tuned):
                answers = [
                    Answer(
                        training=training,
                        snapshot=snapshot,
                        tuned=spec is tuned,
                        position=position,
                        collection=row.collection,
                        external_id=row.external_id,
                        field=row.field or VQA,
                        region=row.region,
                        language=row.language,
                        value=value,
                        outcome=outcome,
                    )
                    for (position, row), (value, outcome) in _marked(waiting, spec, training.plan.judge)
                ]
                done += len(answers)
                with lease.checkpoint(done=done):
                    Answer.objects.bulk_create(answers)
        engine_for.cache_clear()


def _unanswered(training: Training, snapshot: Snapshot, tuned: bool) -> Iterator[dict[int, Row]]:
    answered = set(training.answers.filter(snapshot=snapshot, tuned=tuned).values_list("position", flat=True))
    rows = ((at, row) for at, row in rows_to_score(training, snapshot) if at not in answered)
    return map(dict, batches(rows, ROWS_AT_ONCE))


@asks_about(
    lambda waiting, *_: Object.objects.filter(external_id__in=[r.external_id for r in waiting.values()])
)
def _marked(
    waiting: dict[int, Row], spec: EngineSpec, judge: bool
) -> list[tuple[tuple[int, Row], tuple[str, str]]]:
    withheld = {(obj.collection_id, obj.external_id) for obj in withheld_objects()}
    shown = {at: row for at, row in waiting.items() if (row.collection_id, row.external_id) not in withheld}
    rows = list(shown.values())
    marks = _marks(rows, _ask(engine_for(spec), rows), judge) if rows else []
    return list(zip(shown.items(), marks, strict=True))


def _request(row: Row) -> Request:
    if row.field:
        return replace(field_request(vars(field_prompt(row.field))), image=row.image_path)
    prompt = PROMPTS[row.kind]
    text = "\n".join(filter(None, [row.asked, prompt["instruction"]]))
    return Request(text, row.image_path, max_tokens=prompt["max_tokens"])


def _ask(engine: Engine, rows: Sequence[Row]) -> list[Reply]:
    requests, replies = {}, {}
    for at, row in enumerate(rows):
        try:
            requests[at] = _request(row)
        except (UnreadableImage, FileNotFoundError) as error:
            replies[at] = Reply(error=str(error))
    replies.update(zip(requests, engine.answer(list(requests.values())), strict=True))
    return [replies[at] for at in range(len(rows))]


def _value(row: Row, reply: Reply) -> str:
    if row.field:
        return read_answer(row.field, reply.text, reply.token_logprobs, reply.truncated).value or ""
    return storable(reply.text).strip()


def _marks(rows: Sequence[Row], replies: Sequence[Reply], judge: bool) -> list[tuple[str, str]]:
    """Each row's value and outcome."""
    cases = [_case(row, _value(row, reply)) for row, reply in zip(rows, replies, strict=True)]
    answered = [case for case in cases if case.proposal]
    rulings = iter(rule_on(answered, judge_spec()) if judge else map(settle, answered))
    marks = []
    for case, reply in zip(cases, replies, strict=True):
        if not case.proposal:
            marks.append(("", "failed" if reply.error else "abstained"))
        else:
            ruling = next(rulings)
            marks.append((case.proposal, str(ruling.label if isinstance(ruling, Ruling) else Label.UNSURE)))
    return marks


def _case(row: Row, value: str) -> Case:
    references = tuple(Reference(*one) for one in row.references)
    if row.field:
        return Case(row.field, value, references)
    return Case(VQA, value, references, row.asked, row.language)
