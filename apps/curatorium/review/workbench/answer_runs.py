"""Runs in which a model answers pairs. Its answers are proposals, and never enter the curators' queue."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from curatorium.catalog.models import Collection
from curatorium.catalog.vqa.models import Kind, Pair, Status
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Queue
from curatorium.core.translation import Message
from curatorium.inference.prompts import PAIR_PROMPTS, question_for_model
from curatorium.inference.proposals.actions import RunControls, draft_proposal
from curatorium.inference.proposals.confirmations import check_may_judge, check_may_send
from curatorium.inference.proposals.models import VQA, Proposal, Run
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.queries import answered, failures_of
from curatorium.inference.requests import Reply

PAIRS_PER_CHUNK = 64


def answerable(pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    return pairs.filter(image__isnull=False, object__withheld=False).exclude(status=Status.REJECTED)


@transaction.atomic
def start_answering(
    collection: Collection,
    model: ModelChoice,
    by: User | None,
    *,
    facets: dict[str, list[str]] | None = None,
    only_new: bool = False,
    limit: int | None = None,
    judge_at_once: bool = False,
) -> Run:
    """`facets` gives the values to keep, of country, language, kind, property or status."""
    if by:
        by.require(Permission.PROPOSE)
    facets = {name: values for name, values in (facets or {}).items() if values}
    buckets = collection.buckets.filter(**{f"{name}__in": values for name, values in facets.items()})
    pairs = answerable(Pair.objects.filter(bucket__in=buckets))
    if only_new:
        answers = answered(Proposal.objects.filter(pair=OuterRef("pk")))
        pairs = pairs.filter(~Exists(answers))
    if not pairs.exists():
        raise Refused(
            Message(
                "No pair chosen in “%(collection)s” has an image that a model may look at.",
                collection=collection,
            )
        )
    check_may_send(model, collection.pk)
    if judge_at_once:
        check_may_judge(collection.pk)
    chosen = {**facets, "new": only_new, "limit": limit}
    # By object, so that a chunk's questions share their images.
    items = pairs.order_by("object", "asked", "digest").values_list("pk", flat=True)[:limit]
    return Run.objects.create(
        collection=collection,
        task=VQA,
        profile=model.profile,
        engine=model.engine,
        prompts=PAIR_PROMPTS,
        saw=["image", "question"],
        selection={name: value for name, value in chosen.items() if value},
        judge_at_once=judge_at_once,
        started_by=by,
        job=start_job(
            "answer pairs", Queue.MODELS, {}, by, items=items.iterator(), chunk_size=PAIRS_PER_CHUNK
        ),
    )


def draft_answer(run: Run, pair: Pair, reply: Reply) -> Proposal:
    """It keeps the question, since the pair's may be corrected later."""
    asked, kept = pair.question if pair.kind == Kind.OPEN else "", {"question": question_for_model(pair)}
    return draft_proposal(VQA, reply, asked, run=run, object_id=pair.object_id, pair=pair, evidence=kept)


def record_unanswered(run: Run, pair_ids: Iterable[int], reason: str) -> None:
    pairs = Pair.objects.filter(pk__in=pair_ids)
    failures = [draft_answer(run, pair, Reply(error=reason)) for pair in pairs]
    Proposal.objects.bulk_create(failures, ignore_conflicts=True)


class AnswerControls(RunControls):
    def take_failures(self) -> Sequence[int]:
        failed = failures_of(self.owner).filter(pair__in=answerable(Pair.objects.all()))
        pairs = list(failed.values_list("pair", flat=True))
        failed.delete()
        return pairs

    def chunk_size(self, count: int) -> int:
        return PAIRS_PER_CHUNK
