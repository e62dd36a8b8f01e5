"""Marking a run on a snapshot's test split, against the values and the decisions as they were frozen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from curatorium.catalog.models import Claim, Object
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.datasets.snapshots.reading import read_rows
from curatorium.evaluation.scoring.marking import Marking, Reviews, pair_slices, slices_of
from curatorium.inference.judging.actions import PROPOSALS_PER_CHUNK
from curatorium.inference.judging.cases import Case, Reference
from curatorium.inference.judging.models import FAILED, Verdict
from curatorium.inference.judging.queries import as_stored, references_in
from curatorium.inference.judging.rules import settle
from curatorium.inference.proposals.models import VQA, Proposal, Run
from curatorium.review.models import Decision
from curatorium.terms.text import fold

JUDGE_FROZEN = "judge frozen"


def mark_on_snapshot(run: Run, snapshot: Snapshot) -> Marking:
    marking = Marking()
    tests = (
        row
        for row in read_rows(snapshot, "test")
        if row.collection_id == run.collection_id and bool(row.pair_id) == (run.task == VQA)
    )
    for rows in batches(tests, 500):
        _mark_rows(marking, run, snapshot, rows)
    if not marking.marks:
        raise Refused(f"{run} has answered nothing in the test split of “{snapshot}”.")
    return marking


def _mark_rows(marking: Marking, run: Run, snapshot: Snapshot, rows: Sequence[Row]) -> None:
    objects = Object.objects.defer("raw", "search_text").in_bulk({row.object_id for row in rows})
    asked = run.proposals.filter(object__in=list(objects))
    proposals = {(one.object_id, one.field, one.pair_id): one for one in asked.select_related("image")}
    verdicts = defaultdict(list)
    for verdict in Verdict.objects.filter(proposal__in=asked).exclude(label=FAILED).order_by("pk"):
        verdicts[verdict.proposal_id].append(verdict)
    decisions = Decision.objects.filter(
        proposal__in=asked, submission__user__isnull=False, submission__created__lte=snapshot.taken
    )
    reviews = Reviews(decisions.exclude(submission__undone_by__created__lte=snapshot.taken))
    left = {pk for one in reviews.latest.values() for pk in one.result["standing"]}
    claims = Claim.objects.select_related("source").in_bulk(left)
    for row in rows:
        if not (proposal := proposals.get((row.object_id, row.field or VQA, row.pair_id))):
            marking.unanswered += 1
            continue
        if proposal.image and row.image and proposal.image.sha256 != row.image.sha256:
            marking.on_other_images += 1
            continue
        case, decision = _case(row, proposal), reviews.latest.get(proposal.pk)
        stored = as_stored(case.references)
        # The earliest that fits, so that judging again later does not move the score.
        fitting = next((one for one in verdicts[proposal.pk] if one.references == stored), None)
        standing = [claims[pk] for pk in decision.result["standing"] if pk in claims] if decision else []
        marking.add(
            proposal,
            case,
            fitting or (settle(case) if proposal.value else None),
            decision if as_stored(references_in(standing)) == stored else None,
            reviews.audits.get(proposal.pk),
            object=row.external_id,
            slices=_slices(row, objects.get(row.object_id)),
            own_reference=f"; Proposed by {run.model_name}; " in f"; {row.source}; ",
        )


def _case(row: Row, proposal: Proposal) -> Case:
    references = tuple(Reference(*one) for one in row.references)
    if not row.pair_id:
        return Case(row.field, proposal.value, references)
    # An answer to a question that was reworded in between has nothing to be held against.
    question = proposal.evidence["question"]
    return Case(VQA, proposal.value, references * (fold(question) == fold(row.asked)), question, row.language)


def _slices(row: Row, obj: Object | None) -> dict[str, str]:
    if row.pair_id:
        return pair_slices(row.language, row.country, row.kind, row.subject, bool(row.reviewers))
    return slices_of(obj) | {"region": row.region, "country": row.country} | (row.slices or {})


def judge_waiting_cases(marking: Marking) -> Job:
    items = [[pk, asdict(case)] for pk, case in marking.waiting]
    return start_job(JUDGE_FROZEN, Queue.MODELS, {}, None, items=items, chunk_size=PROPOSALS_PER_CHUNK)
