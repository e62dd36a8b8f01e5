"""Starting runs, and recording what they could not do."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.fields import active_fields
from curatorium.catalog.models import Collection, Object
from curatorium.core.errors import Refused
from curatorium.jobs.actions import start_job
from curatorium.jobs.models import Queue
from curatorium.proposals.models import Proposal, Run
from curatorium.proposals.profiles import ModelChoice
from curatorium.proposals.prompts import field_prompt
from curatorium.proposals.queries import proposable
from curatorium.terms.text import storable

OBJECTS_PER_CHUNK = 8


@transaction.atomic
def start_run(
    collection: Collection,
    objects: QuerySet[Object],
    model: ModelChoice,
    by: User | None,
    *,
    selection: dict[str, Any] | None = None,
    limit: int | None = None,
    memory: bool = True,
    memory_from: Collection | None = None,
    judge_at_once: bool = False,
) -> Run:
    """Propose every active field of `objects`. `selection` records how they were chosen."""
    if by:
        by.require(May.PROPOSE)
    chosen = proposable(objects.filter(collection=collection)).order_by("pk")[:limit]
    if not chosen.exists():
        raise Refused(f"Nothing chosen in “{collection}” has an image that a model may look at.")
    run = Run.objects.create(
        collection=collection,
        profile=model.profile,
        engine=model.engine,
        prompts={field.name: asdict(field_prompt(field.name)) for field in active_fields()},
        saw=["image"],
        selection={**(selection or {}), **({"limit": limit} if limit else {})},
        memory=memory,
        memory_from=memory_from if memory else None,
        judge_at_once=judge_at_once,
        started_by=by,
    )
    items = chosen.values_list("pk", flat=True).iterator()
    run.job = start_job("propose", Queue.MODELS, {}, by, items=items, chunk_size=OBJECTS_PER_CHUNK)
    run.save(update_fields=["job"])
    return run


def record_failures(run: Run, object_ids: Iterable[int], reason: str) -> None:
    failures = [
        Proposal(run=run, object_id=pk, field=field, status=Proposal.Status.FAILED, note=storable(reason))
        for pk in object_ids
        for field in run.prompts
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
