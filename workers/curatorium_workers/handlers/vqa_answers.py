"""A model answers pairs, and the judge compares its answers with theirs."""

from typing import Any

from django.db.models import QuerySet

from curatorium.catalog.images import model_input
from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job
from curatorium.inference.prompts import pair_request, question_for_model
from curatorium.inference.proposals.actions import record_proposals
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.review.workbench import answer_runs, comparison
from curatorium_workers.asking import ask, asks_about, chunk_of_proposals
from curatorium_workers.engines.base import Request
from curatorium_workers.handlers.judge import fail_verdicts
from curatorium_workers.loaded import engine_of_run
from curatorium_workers.verdicts import judge_waiting


def _set_aside(job: Job, items: list[Any], reason: str) -> None:
    answer_runs.record_unanswered(Run.objects.get(job=job), items, reason)


@handles("answer pairs", _set_aside)
@asks_about(
    lambda lease: Object.objects.filter(pk__in=Pair.objects.filter(pk__in=lease.items).values("object"))
)
def answer_pairs(lease: Lease) -> None:
    run = Run.objects.select_related("profile").get(job=lease.job)
    answers = run.proposals.filter(pair__in=lease.items)
    # A pair may have been rejected, or its object withheld, since the run began.
    pairs = answer_runs.answerable(Pair.objects.filter(pk__in=lease.items)).select_related("image")

    def request_for(pair: Pair) -> Request:
        assert pair.image
        return pair_request(question_for_model(pair), pair.kind, model_input(pair.image), run.prompts)

    if wanted := list(pairs.exclude(pk__in=answers.values("pair")).order_by("image", "pk")):
        replies = zip(wanted, ask(engine_of_run(run), wanted, request_for), strict=True)
        record_proposals(lease, [answer_runs.draft_answer(run, pair, reply) for pair, reply in replies])
    if run.judge_at_once:
        _judge(lease, run, answers)


@handles("judge answers", fail_verdicts)
@asks_about(chunk_of_proposals)
def judge_answers(lease: Lease) -> None:
    run = Run.objects.get(judgings__job=lease.job)
    _judge(lease, run, Proposal.objects.filter(pk__in=lease.items))


def _judge(lease: Lease, run: Run, proposals: QuerySet[Proposal]) -> None:
    answers = comparison.answers_in(proposals.filter(object__withheld=False).order_by("pk"))
    judge_waiting(lease, [(one.proposal, one.case) for one in answers if one.awaits_verdict])
    with lease.checkpoint():
        comparison.flag_disagreements(run.collection_id, proposals)
