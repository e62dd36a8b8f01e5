"""Making pairs: a language model refines them, and a vision model filters them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from django.db.models import F

from curatorium.catalog.images import model_input
from curatorium.catalog.models import Object
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message, joined
from curatorium.inference.proposals.models import JUDGE_MODEL, Profile
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.pairmaking import rewording
from curatorium.pairmaking.actions import MAKE
from curatorium.pairmaking.counts import NO_IMAGE, NO_REGION, Outcome, Stage, StageCounts
from curatorium.pairmaking.drafts import Draft, add_options, save_pairs, select_and_fill, set_aside
from curatorium.pairmaking.image_check import CHOICES, Lineup, NoReading
from curatorium.pairmaking.models import Batch, Mismatch
from curatorium.pairmaking.templates import read_library
from curatorium_workers.asking import ask, asks_about, chunk_of_objects
from curatorium_workers.engines.base import EngineSpec, Reply, Request
from curatorium_workers.judge import margin_in
from curatorium_workers.loaded import engine_for, spec_of

_SWITCHED_OFF = Message("Switched off")
_ENGLISH_ONLY = Message("The default language model writes only English well")
_MISMATCH = Message("The image seems to show something else")


@handles(MAKE, set_aside)
@asks_about(chunk_of_objects)
def make_pairs(lease: Lease) -> None:
    batch, library, counter = Batch.objects.get(making=lease.job), read_library(), StageCounts()
    counted = batch.counted.filter(object_id__in=lease.items).values("object_id")
    waiting = Object.objects.filter(pk__in=lease.items).exclude(pk__in=counted)
    objects = list(waiting.select_related("cover").defer("raw").order_by("pk"))
    drafts = select_and_fill(batch, objects, library, counter)
    drafts = add_options(batch, _refine(batch, drafts, counter), library, counter)
    drafts, mismatches = _filter(batch, drafts, counter)
    with lease.checkpoint():
        save_pairs(batch, objects, drafts, library, counter)
        Mismatch.objects.bulk_create(mismatches)
        failures = [
            why or Message("Other causes")
            for _, how, why, _ in counter.counts.elements()
            if how == Outcome.FAILED
        ]
        lease.count(failures + [""] * len(drafts))


def _spec(batch: Batch, stage: Stage) -> EngineSpec:
    engine, profile = batch.engines[stage]
    return spec_of(ModelChoice(engine, Profile.objects.filter(pk=profile).first()))


def _ask(spec: EngineSpec, requests: Sequence[Request]) -> dict[Request, Reply]:
    """No model is loaded where there is nothing to ask."""
    distinct = list(dict.fromkeys(requests))
    return (
        dict(zip(distinct, ask(engine_for(spec), distinct, lambda one: one), strict=True)) if distinct else {}
    )


def _rewording(filled: rewording.Filled) -> Request:
    start, most = rewording.ANSWER_START, filled.most_tokens
    return Request(
        filled.prompt,
        system=rewording.SYSTEM,
        answer_start=start,
        max_tokens=most,
        stop=("\nQ", "\nEx", "\nLang", "\nRew"),
    )


def _why_not_refined(batch: Batch, spec: EngineSpec, language: str) -> str:
    """In other languages the default model breaks the grammar, which no check here can see."""
    if not batch.plan.refine:
        return _SWITCHED_OFF
    return _ENGLISH_ONLY if spec.model == JUDGE_MODEL and language.partition("-")[0] != "en" else ""


def _refine(batch: Batch, drafts: list[Draft], counter: StageCounts) -> list[Draft]:
    """A draft on which the model fails is left for the next batch, which may yet refine it."""
    spec, kept = _spec(batch, Stage.REFINE), []
    name = PurePath(spec.model).name
    skipped = {draft.language: _why_not_refined(batch, spec, draft.language) for draft in drafts}
    replies = _ask(spec, [_rewording(draft.filled) for draft in drafts if not skipped[draft.language]])
    for draft in drafts:
        reply = replies.get(_rewording(draft.filled))
        if reply and reply.error:
            counter.add(Stage.REFINE, Outcome.FAILED, reply.error, draft.language, draft.obj.external_id)
            continue
        outcome, reason, note = Outcome.SKIPPED, skipped[draft.language], Message("Not refined.")
        if reply:
            try:
                draft.question, draft.answer = rewording.refined(draft.filled, reply.text, reply.truncated)
                outcome, reason, note = Outcome.PASSED, "", Message("Reworded by %(model)s.", model=name)
            except rewording.Discarded as discarded:
                outcome, reason = Outcome.DROPPED, str(discarded)
                note = Message(
                    "The template’s wording stays. The rewording by %(model)s was discarded: %(reason)s.",
                    model=name,
                    reason=reason.lower(),
                )
        counter.add(Stage.REFINE, outcome, reason, draft.language, reply.text.strip() if reply else "")
        draft.notes[Stage.REFINE] = note
        kept.append(draft)
    return kept


def margin_of(reply: Reply) -> float:
    if reply.error:
        raise NoReading(reply.error)
    return margin_in(reply)


def _looks(obj: Object) -> list[Request]:
    lineup = Lineup.of(obj.object_type, obj.title)
    if not (obj.cover and lineup.own):
        return []
    return [Request(prompt, model_input(obj.cover), choices=CHOICES) for prompt in lineup.prompts]


def _filter(batch: Batch, drafts: list[Draft], counter: StageCounts) -> tuple[list[Draft], list[Mismatch]]:
    spec, is_on, by_object = _spec(batch, Stage.FILTER), batch.plan.filter, defaultdict(list)
    for draft in drafts:
        by_object[draft.obj].append(draft)
    earlier = Mismatch.objects.filter(object__in=by_object, model=spec.model)
    same_image = earlier.filter(image=F("object__cover"))
    refused = dict(same_image.values_list("object", "note")) if is_on else {}
    asked = {obj: _looks(obj) for obj in by_object if is_on and obj.pk not in refused}
    replies = _ask(spec, [request for requests in asked.values() for request in requests])
    kept, mismatches = [], []
    reason: str
    for obj, own in by_object.items():
        if note := refused.get(obj.pk, ""):
            outcome, reason = Outcome.DROPPED, _MISMATCH
        else:
            outcome, reason, note = _read(obj, [replies[one] for one in asked.get(obj, ())], is_on)
        pairs, region = sum(len(draft.kinds) for draft in own), obj.region or NO_REGION
        example = joined([obj.external_id, note], ": ") if outcome == Outcome.DROPPED else obj.external_id
        counter.add(Stage.FILTER, outcome, reason, region, example, pairs)
        if outcome == Outcome.DROPPED:
            mismatches.append(Mismatch(batch=batch, object=obj, image=obj.cover, model=spec.model, note=note))
        elif outcome != Outcome.FAILED:
            for draft in own:
                draft.notes[Stage.FILTER] = (
                    note
                    if reason
                    else Message("Passed by %(model)s: %(note)s", model=PurePath(spec.model).name, note=note)
                )
            kept += own
    return kept, mismatches


def _read(obj: Object, replies: list[Reply], is_on: bool) -> tuple[Outcome, str, str]:
    """The outcome, its reason, and a note for the pair."""
    if not replies:
        reason = (
            NO_IMAGE
            if not obj.cover_id
            else Message("No title or type to look for")
            if is_on
            else _SWITCHED_OFF
        )
        return Outcome.SKIPPED, reason, Message("Not filtered. %(reason)s.", reason=reason)
    try:
        shows_it, note = Lineup.of(obj.object_type, obj.title).read(list(map(margin_of, replies)))
    except NoReading as failure:
        return Outcome.FAILED, str(failure), ""
    return (Outcome.PASSED, "", note) if shows_it else (Outcome.DROPPED, _MISMATCH, note)
