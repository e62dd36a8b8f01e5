"""Starting, stopping and resuming runs, and recording what they could not do."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from curatorium.catalog.models import Collection, Object
from curatorium.catalog.queries import active_fields
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.queries import workers_on
from curatorium.core.translation import Message
from curatorium.inference.evidence import Facts
from curatorium.inference.prompts import field_prompt
from curatorium.inference.proposals.answers import read_answer, read_pair_answer
from curatorium.inference.proposals.confirmations import check_may_run
from curatorium.inference.proposals.models import NO_MODEL, VQA, Proposal, Run
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.queries import covered, failures_of, fields_wanted
from curatorium.inference.proposals.reasons import read_reasoned
from curatorium.inference.requests import Reply
from curatorium.terms.text import storable

# Enough to fill the engine's batches (bench.celery_speed), and few enough that questions get in soon.
OBJECTS_PER_CHUNK = 16


@transaction.atomic
def start_run(
    collection: Collection,
    objects: QuerySet[Object],
    model: ModelChoice,
    by: User | None,
    *,
    selection: dict[str, Any] | None = None,
    limit: int | None = None,
    fields: Sequence[str] = (),
    evidence: str = "",
    memory: bool = True,
    memory_from: Collection | None = None,
    judge_at_once: bool = False,
    chunk_size: int | None = None,
) -> Run:
    """Propose these fields of `objects`, or every active one. `selection` records how they were chosen.

    With memory off and no `evidence` named, it is the model alone on the first image.
    """
    if by:
        by.require(Permission.PROPOSE)
    evidence = evidence or (Run.Evidence.ALL if memory else Run.Evidence.IMAGE).value
    has_model, is_image_only = model.engine.get("model") != NO_MODEL, evidence == Run.Evidence.IMAGE
    if is_image_only and not (has_model or memory):
        raise Refused(
            Message("With no model, no memory and only the image, there is nothing to propose from.")
        )
    active = [field.name for field in active_fields()]
    if unknown := [name for name in fields if name not in active]:
        raise Refused(
            Message(
                "“%(name)s” is not a field that is proposed. Those are: %(fields)s.",
                name=storable(unknown[0]),
                fields=", ".join(active),
            )
        )
    chosen = covered(objects.filter(collection=collection), evidence).order_by("pk")[:limit]
    if not chosen.exists():
        raise Refused(
            Message(
                "Nothing chosen in “%(collection)s” has an image that a model may look at.",
                collection=collection,
            )
            if is_image_only
            else Message("Nothing chosen in “%(collection)s” is open to a run.", collection=collection)
        )
    names = [name for name in active if name in fields or not fields]
    recalled = ["precedents if it is a large model"] * memory
    saw = ["image"] if is_image_only else ["record", "views", "text in them", *recalled]
    narrowed = {"limit": limit, "fields": names if fields else None}
    run = Run.objects.create(
        collection=collection,
        profile=model.profile,
        engine=model.engine,
        prompts={name: asdict(field_prompt(name)) for name in names},
        saw=saw if has_model else [],
        evidence=evidence,
        selection={**(selection or {}), **{name: given for name, given in narrowed.items() if given}},
        memory=memory,
        memory_from=memory_from if memory else None,
        judge_at_once=judge_at_once,
        started_by=by,
    )
    check_may_run(run)
    items, size = chosen.values_list("pk", flat=True).iterator(), chunk_size or _chunk_size(chosen.count())
    run.job = start_job("propose", Queue.MODELS, {}, by, items=items, chunk_size=size)
    run.save(update_fields=["job"])
    return run


def _chunk_size(objects: int) -> int:
    """Even a short run is shared among all the workers that are up."""
    return min(OBJECTS_PER_CHUNK, math.ceil(objects / max(1, workers_on(Queue.MODELS).count())))


class RunControls(JobControls[Run]):
    allowed = ("pause", "resume", "cancel", "retry")

    def before_restart(self) -> None:
        if not self.owner.proposals.exclude(status=Proposal.Status.FAILED).exists():
            self.owner.follow_profile()

    def take_failures(self) -> Sequence[int]:
        # One that a decision names must stay, and a withheld object would not be asked about again.
        askable = covered(self.owner.collection.holdings.all(), self.owner.evidence)
        failed = failures_of(self.owner).filter(decisions=None, object__in=askable)
        objects = sorted(set(failed.values_list("object", flat=True)))
        failed.delete()
        return objects

    def chunk_size(self, count: int) -> int:
        return _chunk_size(count)


def draft_proposal(
    field: str, reply: Reply, open_question: str = "", reasoned_from: Facts | None = None, **about: Any
) -> Proposal:
    """What a reply comes to, unsaved. `open_question` is a pair's, unless it offers a choice.

    `reasoned_from` is what a model that was asked for its reason could quote.
    """
    proposal = Proposal(field=field, raw_output=storable(reply.text), **about)
    if reply.error:
        proposal.status, proposal.note = Proposal.Status.FAILED, storable(reply.error)
        return proposal
    if field == VQA:
        answer = read_pair_answer(open_question, reply.text, reply.truncated)
    elif reasoned_from:
        answer, proposal.evidence = read_reasoned(field, reply, reasoned_from)
    else:
        answer = read_answer(field, reply.text, reply.token_logprobs, reply.truncated)
    proposal.status = Proposal.Status.PROPOSED if answer.value else Proposal.Status.ABSTAINED
    proposal.value = proposal.best_guess = answer.value or ""
    proposal.confidence, proposal.note = answer.confidence, answer.reason
    return proposal


def record_proposals(lease: Lease, proposals: Sequence[Proposal]) -> None:
    with lease.checkpoint():
        Proposal.objects.bulk_create(proposals, ignore_conflicts=True)
        lease.count(one.note if one.status == Proposal.Status.FAILED else "" for one in proposals)


def record_failures(run: Run, object_ids: Iterable[int], reason: str) -> None:
    failed = Reply(error=reason)
    failures = [
        draft_proposal(name, failed, run=run, object_id=pk) for pk, name in fields_wanted(run, object_ids)
    ]
    Proposal.objects.bulk_create(failures, ignore_conflicts=True)


@transaction.atomic
def discard_if_empty(run: Run) -> bool:
    """Remove a run that stopped before it had said anything."""
    if run.proposals.exists():
        return False
    job = run.job
    run.delete()
    if job:
        job.delete()
    return True
