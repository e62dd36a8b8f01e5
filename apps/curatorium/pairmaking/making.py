"""Taking some objects through the stages. The models are asked elsewhere, between the steps."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from curatorium.catalog.fields import TITLE
from curatorium.catalog.models import Object
from curatorium.catalog.queries import ClaimsByField, active_fields, current_claims
from curatorium.catalog.vqa.checks import gives_away
from curatorium.catalog.vqa.models import Kind, Pair
from curatorium.pairmaking import museum
from curatorium.pairmaking.distractors import FREE_TEXT, WRONG_OPTIONS, first_distinct, wrong_values
from curatorium.pairmaking.facts import Fact, Selection, Value
from curatorium.pairmaking.models import Batch
from curatorium.pairmaking.refining import Filled
from curatorium.pairmaking.tallies import Outcome, Stage, Tally
from curatorium.pairmaking.templates import Library, Template

Slot = tuple[int, str, str, str, bool]
MADE_BEFORE = "Made before"
WITHHELD = "The object is withheld"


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


def select_and_fill(batch: Batch, objects: Sequence[Object], library: Library, tally: Tally) -> list[Draft]:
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
            tally.add(Stage.SELECT, Outcome.DROPPED, reason, example=f"{obj.external_id}: {wording}")
        tally.add(Stage.SELECT, Outcome.PASSED, count=len(selection.facts))
        for fact in selection.facts:
            for language in plan.languages:
                draft = _fill(obj, selection, fact, language, library)
                if isinstance(draft, Draft) and draft.slot() not in taken:
                    tally.add(Stage.FILL, Outcome.PASSED, group=language)
                    drafts.append(draft)
                else:
                    reason = draft if isinstance(draft, str) else MADE_BEFORE
                    example = f"{obj.external_id}: {fact.property}, in {language}"
                    tally.add(Stage.FILL, Outcome.DROPPED, reason, language, example)
    return drafts


def _still_true(selection: Selection, claims: ClaimsByField) -> Selection:
    """Where a person has changed the catalogue, their word stands against Wikidata's."""
    for fact in list(selection.facts):
        held = claims[fact.field]
        if fact.claim not in {one.pk for one in held} and (fact.claim or any(one.confirmed for one in held)):
            selection.facts.remove(fact)
            selection.dropped.append(("The catalogue says otherwise", fact.property))
    return selection


def _fill(obj: Object, selection: Selection, fact: Fact, language: str, library: Library) -> Draft | str:
    """A draft, or why there is none."""
    if (template := library.templates.get((language, selection.subject, fact.property))) is None:
        return "No template in this language"
    if not (value := fact.value.worded(language, library.phrases[language])):
        return "The value has no wording in this language"
    if gives_away(template.question, value):
        return "The question would give the answer away"
    siblings = library.questions(language, selection.subject)
    filled = Filled(
        language, selection.kind.lower()[:80], template.question, template.answered(value), value, siblings
    )
    author = {"model": ", written by a model", "": ""}.get(template.written_by, f", by {template.written_by}")
    note = f"{template.place}{author}: {filled.question} {filled.answer}"
    notes = {Stage.SELECT.value: fact.cited, Stage.FILL.value: note}
    return Draft(obj, fact, template, filled, filled.question, filled.answer, notes=notes)


def add_options(batch: Batch, drafts: Sequence[Draft], library: Library, tally: Tally) -> list[Draft]:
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
        free_text = "Free text, of which no other value is surely wrong"
        too_few = free_text if fact.property in FREE_TEXT else "Too few values are surely wrong"
        lacking = {
            Kind.OPEN: "Several answers are right, so it is not asked open-ended" * fact.is_one_of_several,
            Kind.CHOICE: too_few * (len(draft.wrong) < WRONG_OPTIONS),
            Kind.TRUE_FALSE: too_few * (not draft.wrong),
        }
        draft.kinds = [kind for kind, reason in lacking.items() if not reason]
        for reason in lacking.values():
            outcome = Outcome.DROPPED if reason else Outcome.PASSED
            tally.add(
                Stage.OPTIONS, outcome, reason, draft.language, f"{obj.external_id}: {draft.filled.value}"
            )
    return [draft for draft in drafts if draft.kinds]
