"""A model answers pairs, and the judge compares its answers with theirs."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from curatorium.catalog.images import model_input
from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job
from curatorium.core.pictures import UnreadableImage
from curatorium.inference.proposals.actions import record_proposals
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.review.workbench import answering, comparing
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Engine, Reply, Request
from curatorium_workers.handlers.judge import fail_verdicts
from curatorium_workers.in_hand import asks_about, chunk_of_proposals
from curatorium_workers.loaded import engine_of_run
from curatorium_workers.verdicts import judge_waiting


def _set_aside(job: Job, items: list[Any], reason: str) -> None:
    answering.record_unanswered(Run.objects.get(job=job), items, reason)


@handles("answer pairs", _set_aside)
@asks_about(
    lambda lease: Object.objects.filter(pk__in=Pair.objects.filter(pk__in=lease.items).values("object"))
)
def answer_pairs(lease: Lease) -> None:
    run = Run.objects.select_related("profile").get(job=lease.job)
    answers = run.proposals.filter(pair__in=lease.items)
    # A pair may have been rejected, or its object withheld, since the run began.
    pairs = answering.answerable(Pair.objects.filter(pk__in=lease.items)).select_related("image")
    if wanted := list(pairs.exclude(pk__in=answers.values("pair")).order_by("image", "pk")):
        proposals = _ask(run, engine_of_run(run), wanted)
        record_proposals(lease, proposals)
    if run.judge_at_once:
        _judge(lease, run, answers)


@handles("judge answers", fail_verdicts)
@asks_about(chunk_of_proposals)
def judge_answers(lease: Lease) -> None:
    run = Run.objects.get(judgings__job=lease.job)
    _judge(lease, run, Proposal.objects.filter(pk__in=lease.items))


def _judge(lease: Lease, run: Run, proposals: QuerySet[Proposal]) -> None:
    answers = comparing.answers_in(proposals.filter(object__withheld=False).order_by("pk"))
    judge_waiting(lease, [(one.proposal, one.case) for one in answers if one.awaits_verdict])
    with lease.checkpoint():
        comparing.flag_disagreements(run.collection_id, proposals)


def _ask(run: Run, engine: Engine, pairs: Sequence[Pair]) -> list[Proposal]:
    """The model is given the picture and the first question, and never the pair's answer."""
    requests, replies = {}, {}
    for pair in pairs:
        assert pair.image
        prompt = run.prompts[pair.kind]
        text = "\n".join(filter(None, [answering.question_for_model(pair), prompt["instruction"]]))
        try:
            requests[pair] = Request(text, model_input(pair.image), max_tokens=prompt["max_tokens"])
        except (UnreadableImage, FileNotFoundError) as error:
            replies[pair] = Reply(error=f"The image cannot be read: {error}")
    replies.update(zip(requests, engine.answer(list(requests.values())), strict=True))
    return [_proposal(run, pair, replies[pair]) for pair in pairs]


def _proposal(run: Run, pair: Pair, reply: Reply) -> Proposal:
    if reply.error:
        return answering.draft_answer(run, pair, Proposal.Status.FAILED, note=storable(reply.error))
    return answering.read_reply(run, pair, reply.text, reply.truncated)
