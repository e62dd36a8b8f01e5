"""Taking some objects through the stages, from facts to pairs. The models are asked between the steps."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from curatorium.catalog.fields import TITLE
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import ClaimsByField, active_fields, current_claims
from curatorium.catalog.vqa import buckets
from curatorium.catalog.vqa.actions import add_pairs
from curatorium.catalog.vqa.checks import gives_away
from curatorium.catalog.vqa.models import Kind, Pair
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message, joined, language_name
from curatorium.pairmaking import museum
from curatorium.pairmaking.counts import Outcome, Stage, StageCounts
from curatorium.pairmaking.distractors import WRONG_OPTIONS, first_distinct, is_free_text, wrong_values
from curatorium.pairmaking.facts import Fact, Selection, Value
from curatorium.pairmaking.models import Batch, Counted
from curatorium.pairmaking.rewording import Filled
from curatorium.pairmaking.templates import Library, Phrases, Template

Slot = tuple[int, str, str, str, bool]
MADE_BEFORE = Message("Made before")
WITHHELD = Message("The object is withheld")


@dataclass
class Draft:
    """One fact in one language, which becomes a pair of each of its `kinds`."""

    obj: Object
    fact: Fact
    template: Template
    filled: Filled
    question: str
    answer: str
    kinds: list[Kind] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)  # by stage

    @property
    def language(self) -> str:
        return self.filled.language

    @property
    def asks_about(self) -> str:
        return "" if self.fact.property == TITLE.name else self.fact.property

    def slot(self) -> Slot:
        return self.obj.pk, self.asks_about, self.language, self.fact.value.key, bool(self.obj.cover_id)


def slots_taken(objects: Sequence[Object]) -> set[Slot]:
    """By fact, not by wording: no other seed or model makes it twice, or brings back a rejected one."""
    made = Pair.objects.filter(object__in=objects, stages__isnull=False)
    return {
        (pk, name, language, stages[0].get("value", ""), bool(image))
        for pk, name, language, stages, image in made.values_list(
            "object", "property", "language", "stages", "image"
        )
        if stages
    }


def select_and_fill(
    batch: Batch, objects: Sequence[Object], library: Library, counter: StageCounts
) -> list[Draft]:
    plan, claims = batch.plan, current_claims(obj.pk for obj in objects)
    entities = dict(batch.entities.filter(object__in=objects).values_list("object", "selection"))
    in_use, taken, drafts = {one.name for one in active_fields()}, slots_taken(objects), []
    for obj in objects:
        if plan.wikidata:
            selection = _still_true(Selection.restored(entities[obj.pk]), claims[obj.pk])
        else:
            subject = "person" if obj.object_type == "person" else "object"
            fields = [name for name in library.properties_of(subject) if name in in_use]
            selection = museum.select_facts(obj, claims[obj.pk], fields, plan)
            selection.subject = subject
        if obj.withheld:
            selection = Selection(dropped=[(WITHHELD, "")] * (len(selection.facts) + len(selection.dropped)))
        for reason, wording in selection.dropped:
            counter.add(Stage.SELECT, Outcome.DROPPED, reason, example=f"{obj.external_id}: {wording}")
        counter.add(Stage.SELECT, Outcome.PASSED, count=len(selection.facts))
        for fact in selection.facts:
            for language in plan.languages:
                draft = _fill(obj, selection, fact, language, library)
                if isinstance(draft, Draft) and draft.slot() not in taken:
                    counter.add(Stage.FILL, Outcome.PASSED, group=language)
                    drafts.append(draft)
                else:
                    reason = draft if isinstance(draft, str) else MADE_BEFORE
                    example = Message(
                        "%(object)s: %(property)s, in %(language)s",
                        object=obj.external_id,
                        property=fact.property,
                        language=language_name(language),
                    )
                    counter.add(Stage.FILL, Outcome.DROPPED, reason, language, example)
    return drafts


def _still_true(selection: Selection, claims: ClaimsByField) -> Selection:
    """Where a person has changed the catalogue, their word stands against Wikidata's."""
    for fact in list(selection.facts):
        held = claims[fact.field]
        if fact.claim not in {one.pk for one in held} and (fact.claim or any(one.confirmed for one in held)):
            selection.facts.remove(fact)
            selection.dropped.append((Message("The catalogue says otherwise"), fact.property))
    return selection


def _fill(obj: Object, selection: Selection, fact: Fact, language: str, library: Library) -> Draft | str:
    """A draft, or why there is none."""
    if (template := library.templates.get((language, selection.subject, fact.property))) is None:
        return Message("No template in this language")
    if not (value := fact.value.worded(language, library.phrases[language])):
        return Message("The value has no wording in this language")
    if gives_away(template.question, value):
        return Message("The question would give the answer away")
    siblings = library.questions(language, selection.subject)
    filled = Filled(
        language, selection.kind.lower()[:80], template.question, template.answered(value), value, siblings
    )
    author = {"model": Message("written by a model"), "": ""}.get(
        template.written_by, Message("by %(author)s", author=template.written_by)
    )
    note = joined([joined([template.place, author], ", "), f"{filled.question} {filled.answer}"], ": ")
    notes = {Stage.SELECT.value: fact.cited, Stage.FILL.value: note}
    return Draft(obj, fact, template, filled, filled.question, filled.answer, notes=notes)


def add_options(batch: Batch, drafts: Sequence[Draft], library: Library, counter: StageCounts) -> list[Draft]:
    """Decide each draft's kinds, and return those that have any."""
    found: dict[tuple[int, str], list[Value]] = {}
    for draft in drafts:
        obj, fact = draft.obj, draft.fact
        if (obj.pk, fact.property) not in found:
            chance = random.Random(f"{batch.plan.seed} {obj.external_id} {fact.property}")
            found[obj.pk, fact.property] = wrong_values(fact, obj, batch.pool, chance)
        phrases = library.phrases[draft.language]
        wordings = [one.worded(draft.language, phrases) for one in found[obj.pk, fact.property]]
        draft.wrong = first_distinct(draft.filled.value, wordings)
        free_text = Message("Free text, of which no other value is surely wrong")
        too_few = free_text if is_free_text(fact) else Message("Too few values are surely wrong")
        lacking = {
            Kind.OPEN: Message("Several answers are right, so it is not asked open-ended")
            if fact.is_one_of_several
            else "",
            Kind.CHOICE: too_few if len(draft.wrong) < WRONG_OPTIONS else "",
            Kind.TRUE_FALSE: "" if draft.wrong else too_few,
        }
        draft.kinds = [kind for kind, reason in lacking.items() if not reason]
        for reason in lacking.values():
            outcome = Outcome.DROPPED if reason else Outcome.PASSED
            counter.add(
                Stage.OPTIONS, outcome, reason, draft.language, f"{obj.external_id}: {draft.filled.value}"
            )
    return [draft for draft in drafts if draft.kinds]


def save_pairs(
    batch: Batch, objects: Sequence[Object], drafts: Sequence[Draft], library: Library, counter: StageCounts
) -> None:
    """They wait for review. Call this inside the job's checkpoint."""
    with buckets.locked(batch.collection_id):
        batch = Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)
        pairs = [
            _pair(draft, kind, library.phrases[draft.language], batch)
            for draft in _still_wanted(objects, drafts, counter)
            for kind in draft.kinds
        ]
        new = set(map(id, add_pairs(pairs, batch.source)))
        for pair in pairs:
            result = (Outcome.PASSED, "") if id(pair) in new else (Outcome.DROPPED, MADE_BEFORE)
            counter.add(Stage.REVIEW, *result, pair.language)
        _count(batch, [obj.pk for obj in objects], counter)


def _still_wanted(objects: Sequence[Object], drafts: Sequence[Draft], counter: StageCounts) -> list[Draft]:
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
            Message("The catalogue changed meanwhile"): draft.fact.claim not in current,
            MADE_BEFORE: draft.slot() in taken,
        }
        if reason := next((text for text, holds in reasons.items() if holds), ""):
            counter.add(Stage.REVIEW, Outcome.DROPPED, reason, draft.language, count=len(draft.kinds))
        else:
            wanted.append(draft)
    return wanted


def _pair(draft: Draft, kind: Kind, phrases: Phrases, batch: Batch) -> Pair:
    question, answer, options = draft.question, draft.answer, None
    group, notes = f"{kind} {draft.language} {draft.fact.property}", dict(draft.notes)
    if kind == Kind.CHOICE:
        options, answer = list(draft.wrong), draft.filled.value
        options.insert(balanced_choice(batch, group, len(options) + 1), answer)
        notes[Stage.OPTIONS] = Message("Wrong options: %(options)s.", options="; ".join(draft.wrong))
    elif kind == Kind.TRUE_FALSE:
        is_true = bool(balanced_choice(batch, group, 2))
        statement = draft.template.answered(draft.filled.value if is_true else draft.wrong[0])
        question = phrases.true_or_false.replace("{statement}", statement)
        answer = phrases.true if is_true else phrases.false
        notes[Stage.REFINE] = Message("A statement keeps the template’s wording.")
        notes[Stage.OPTIONS] = (
            Message("It states the fact.")
            if is_true
            else Message(
                "“%(wrong)s” stands for “%(value)s”.", wrong=draft.wrong[0], value=draft.filled.value
            )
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


def balanced_choice(batch: Batch, group: str, size: int) -> int:
    """Within a group, each number below `size` comes once in every `size` calls, in a shuffled order."""
    turn, at = divmod(batch.dealt.get(group, 0), size)
    batch.dealt[group] = batch.dealt.get(group, 0) + 1
    return random.Random(f"{batch.plan.seed} {group} {turn}").sample(range(size), size)[at]


def _count(batch: Batch, object_ids: Sequence[int], counter: StageCounts) -> None:
    Counted.objects.bulk_create(
        [Counted(batch=batch, object_id=pk) for pk in object_ids], ignore_conflicts=True
    )
    batch.tallies = StageCounts([*batch.tallies, *counter.stored()]).stored()
    batch.save(update_fields=["tallies", "dealt"])


def set_aside(job: Job, object_ids: list[Any], reason: str) -> None:
    counter = StageCounts()
    for name in Object.objects.filter(pk__in=object_ids).values_list("external_id", flat=True):
        counter.add(
            Stage.SELECT, Outcome.FAILED, Message("The whole object: %(reason)s", reason=reason), example=name
        )
    _count(Batch.objects.select_for_update(no_key=True).get(making=job), object_ids, counter)
