"""One chunk of a run: gather the evidence, ask the model, weigh it all, then record, judge and queue."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from curatorium.catalog.models import Object
from curatorium.core.jobs.actions import warn
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message, joined, plural
from curatorium.inference.facts import facts_of
from curatorium.inference.proposals.actions import record_failures, record_proposals
from curatorium.inference.proposals.concepts import name_concepts
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.inference.proposals.queries import covered, fields_wanted
from curatorium.learning.lessons.house_style import apply_lessons
from curatorium.learning.memory.models import Encoder
from curatorium.learning.scope import Scope
from curatorium.learning.weighing.adviser import Adviser
from curatorium.learning.weighing.outcome import Weighing
from curatorium.learning.weighing.proposals import Key, advise, prior_of
from curatorium.review.enqueue import enqueue
from curatorium_workers import ocr, recall
from curatorium_workers.asking import ask_fields, asks_about, chunk_of_objects
from curatorium_workers.engines.base import EngineUnavailable
from curatorium_workers.loaded import engine_of_run
from curatorium_workers.verdicts import judge_and_queue

# Each begins a line of the job's warning.
_NO_MEMORY = Message("Memory is off for this run.")
_NO_IMAGES = Message("Precedents are found by their words alone.")
_PREPARING = Message("Proposals improve as memory looks at the catalogued images, which it does only once.")
# The seconds that a chunk spends on the catalogue's images: as long as the run has lasted, within these.
EMBEDS_FOR = 10.0, 90.0
# The one that this process holds, by its run and what that may recall.
_advisers: dict[tuple[int, datetime, bool, Encoder | None], Adviser] = {}


def _set_aside(job: Job, items: list[Any], reason: str) -> None:
    run = Run.objects.get(job=job)
    record_failures(run, items, reason)
    enqueue(run, items)


@handles("propose", _set_aside)
@asks_about(chunk_of_objects)
def propose(lease: Lease) -> None:
    run = Run.objects.select_related("profile").get(job=lease.job)
    # An object may have been withheld since the run began.
    objects = list(covered(Object.objects.filter(pk__in=lease.items), run.evidence).order_by("pk"))
    recorded = set(run.proposals.filter(object__in=lease.items).values_list("object", "field"))
    if wanted := [key for key in fields_wanted(run, lease.items) if key not in recorded]:
        record_proposals(lease, _proposals(lease, run, objects, wanted))
    judge_and_queue(lease, run)


def _proposals(lease: Lease, run: Run, objects: Sequence[Object], wanted: Sequence[Key]) -> list[Proposal]:
    engine = engine_of_run(run) if run.has_model else None
    if run.evidence == Run.Evidence.ALL:
        ocr.read_missing(lease, chunk_of_objects(lease))
    encoder, facts = _embed(lease, run) if run.memory else None, facts_of(objects)
    wanted = [key for key in wanted if key[0] in facts]
    if engine and not run.memory and run.evidence == Run.Evidence.IMAGE:
        return ask_fields(engine, [(facts[pk], field, ()) for pk, field in wanted], run)
    adviser = _adviser(run, encoder)
    weighings: dict[Key, Weighing] = {}
    for field in run.prompts:
        asked = [facts[pk] for pk, name in wanted if name == field]
        weighings |= {
            (one.object, field): own for one, own in zip(asked, adviser.weigh(asked, field), strict=True)
        }
    if engine:
        shown = [(facts[pk], field, adviser.precedents(facts[pk], field)) for pk, field in wanted]
        drafts, prior = (
            ask_fields(engine, shown, run),
            prior_of(run.engine["model"], engine.briefing.gives_reason),
        )
    else:
        covers = {obj.pk: obj.cover_id for obj in objects}
        drafts, prior = (
            [Proposal(run=run, object_id=pk, field=f, image_id=covers[pk]) for pk, f in wanted],
            0.0,
        )
    advise(run, drafts, facts, weighings, prior)
    apply_lessons(run, drafts)
    name_concepts(drafts)
    return drafts


def _adviser(run: Run, encoder: Encoder | None) -> Adviser:
    if (key := (run.pk, run.created, run.memory, encoder)) not in _advisers:
        scope = Scope(run.collection_id, run.memory_from_id, recalls=run.memory)
        _advisers.clear()
        _advisers[key] = Adviser(scope, encoder, image_only=run.evidence == Run.Evidence.IMAGE)
    _advisers[key].refresh()
    return _advisers[key]


def _warn(lease: Lease, opening: str, detail: str) -> None:
    """Replace the line of the job's warning that has this opening. Without a detail, remove it."""
    with lease.checkpoint():
        warn(lease.job.pk, joined([opening, detail]) if detail else "", replacing=opening)


def _embed(lease: Lease, run: Run) -> Encoder | None:
    """The chunk's images, and some of the catalogue's. None where images are not to be compared."""
    if _NO_IMAGES in lease.job.warning or not run.collection.holdings.exclude(cover=None).exists():
        return None
    try:
        encoder = recall.choose_encoder()
        list(recall.embed_missing(lease, encoder, chunk_of_objects(lease)))
        lasted = (timezone.now() - run.created).total_seconds() if lease.job.done else 0
        until, left = time.monotonic() + min(max(lasted, EMBEDS_FOR[0]), EMBEDS_FOR[1]), 0
        for left in recall.embed_precedents(lease, encoder, run):
            # A benchmark's result must not depend on the machine's speed.
            if run.evidence == Run.Evidence.ALL and time.monotonic() > until:
                break
            _warn(lease, _PREPARING, plural("%(count)s is left.", "%(count)s are left.", left))
        else:
            left = 0
    except EngineUnavailable as error:
        # A run is scored as with its images compared or not, so one that has begun so stops instead.
        begun = run.proposals.exclude(status=Proposal.Status.FAILED).exists()
        warned = Job.objects.get(pk=lease.job.pk).warning  # perhaps by another worker, just now
        if begun and _NO_IMAGES not in warned and _NO_MEMORY not in warned:
            raise
        if run.evidence == Run.Evidence.IMAGE and not run.has_model:
            raise
        if run.evidence == Run.Evidence.IMAGE:
            run.memory, run.memory_from = False, None
            run.save(update_fields=["memory", "memory_from"])
        _warn(lease, _NO_IMAGES if run.memory else _NO_MEMORY, str(error))
        return None
    if left or _PREPARING in Job.objects.get(pk=lease.job.pk).warning:
        _warn(lease, _PREPARING, plural("%(count)s is left.", "%(count)s are left.", left) if left else "")
        lease.report(paced_from=None)  # or the wait would spoil the estimate of the time left
    return encoder
