"""Turning drafts into pairs that wait for review. Call these inside the job's checkpoint."""

import random
from collections.abc import Sequence
from typing import Any

from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vqa import buckets
from curatorium.catalog.vqa.actions import add_pairs
from curatorium.catalog.vqa.models import Kind, Pair
from curatorium.core.jobs.models import Job
from curatorium.pairmaking.making import MADE_BEFORE, WITHHELD, Draft, slots_taken
from curatorium.pairmaking.models import Batch, Counted
from curatorium.pairmaking.tallies import Outcome, Stage, Tally
from curatorium.pairmaking.templates import Library, Phrases


class Dealer:
    """Deals from shuffled rounds. `dealt` counts the cards of each pile, and is the caller's to keep."""

    def __init__(self, seed: int, dealt: dict[str, int]) -> None:
        self._seed, self._dealt = seed, dealt

    def deal(self, pile: str, size: int) -> int:
        turn, at = divmod(self._dealt.get(pile, 0), size)
        self._dealt[pile] = self._dealt.get(pile, 0) + 1
        return random.Random(f"{self._seed} {pile} {turn}").sample(range(size), size)[at]


def save(
    batch: Batch, objects: Sequence[Object], drafts: Sequence[Draft], library: Library, tally: Tally
) -> None:
    with buckets.locked(batch.collection_id):
        batch = Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)
        dealer = Dealer(batch.plan.seed, batch.dealt)
        pairs = [
            _pair(draft, kind, library.phrases[draft.language], dealer)
            for draft in _still_wanted(objects, drafts, tally)
            for kind in draft.kinds
        ]
        new = set(map(id, add_pairs(pairs, batch.source)))
        for pair in pairs:
            result = (Outcome.PASSED, "") if id(pair) in new else (Outcome.DROPPED, MADE_BEFORE)
            tally.add(Stage.REVIEW, *result, pair.language)
        _count(batch, [obj.pk for obj in objects], tally)


def _still_wanted(objects: Sequence[Object], drafts: Sequence[Draft], tally: Tally) -> list[Draft]:
    """The models take a while, and people and other batches go on meanwhile."""
    taken, wanted = slots_taken(objects), []
    open_to_models = set(
        Object.objects.filter(pk__in=[o.pk for o in objects], withheld=False).values_list("pk", flat=True)
    )
    cited = Claim.objects.filter(pk__in=[one.fact.claim for one in drafts if one.fact.claim], current=True)
    current = {None, *cited.values_list("pk", flat=True)}
    for draft in drafts:
        reasons = {
            WITHHELD: draft.obj.pk not in open_to_models,
            "The catalogue changed meanwhile": draft.fact.claim not in current,
            MADE_BEFORE: draft.slot() in taken,
        }
        if reason := next((text for text, holds in reasons.items() if holds), ""):
            tally.add(Stage.REVIEW, Outcome.DROPPED, reason, draft.language, count=len(draft.kinds))
        else:
            wanted.append(draft)
    return wanted


def _pair(draft: Draft, kind: Kind, phrases: Phrases, dealer: Dealer) -> Pair:
    question, answer, options = draft.question, draft.answer, None
    pile, notes = f"{kind} {draft.language} {draft.fact.property}", dict(draft.notes)
    if kind == Kind.CHOICE:
        options, answer = list(draft.wrong), draft.filled.value
        options.insert(dealer.deal(pile, len(options) + 1), answer)
        notes[Stage.OPTIONS] = f"Wrong options: {'; '.join(draft.wrong)}."
    elif kind == Kind.TRUE_FALSE:
        is_true = bool(dealer.deal(pile, 2))
        statement = draft.template.answered(draft.filled.value if is_true else draft.wrong[0])
        question = phrases.true_or_false.replace("{statement}", statement)
        answer = phrases.true if is_true else phrases.false
        notes[Stage.REFINE] = "A statement keeps the template’s wording."
        notes[Stage.OPTIONS] = (
            "It states the fact." if is_true else f"“{draft.wrong[0]}” stands for “{draft.filled.value}”."
        )
    stages: list[dict[str, Any]] = [{"stage": one.value, "note": notes[one]} for one in Stage if one in notes]
    stages[0]["value"] = draft.fact.value.key
    return Pair(
        object=draft.obj,
        image_id=draft.obj.cover_id,
        language=draft.language,
        kind=kind.value,
        property=draft.asks_about,
        question=question,
        options=options,
        answer=answer,
        claim_id=draft.fact.claim,
        field=draft.fact.field,
        stages=stages,
    )


def _count(batch: Batch, object_ids: Sequence[int], tally: Tally) -> None:
    Counted.objects.bulk_create(
        [Counted(batch=batch, object_id=pk) for pk in object_ids], ignore_conflicts=True
    )
    batch.tallies = Tally([*batch.tallies, *tally.stored()]).stored()
    batch.save(update_fields=["tallies", "dealt"])


def set_aside(job: Job, object_ids: list[Any], reason: str) -> None:
    tally = Tally()
    for name in Object.objects.filter(pk__in=object_ids).values_list("external_id", flat=True):
        tally.add(Stage.SELECT, Outcome.FAILED, f"The whole object: {reason}", example=name)
    _count(Batch.objects.select_for_update(no_key=True).get(making=job), object_ids, tally)
