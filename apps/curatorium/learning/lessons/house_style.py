"""Putting a run's proposals into house style, before they are recorded."""

from collections.abc import Sequence
from typing import Any

from curatorium.catalog.models import Claim, Object
from curatorium.catalog.splits import TEST_FROM
from curatorium.inference.evidence import Evidence, EvidenceKind
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.learning.lessons.corrections import catch_up
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.queries import LessonStatus, lesson_statuses, without_the_test_split
from curatorium.learning.lessons.style.rules import Rule, apply_rules
from curatorium.learning.lessons.style.support import State
from curatorium.learning.weighing.outcome import ALTERNATIVES


def apply_lessons(run: Run, proposals: Sequence[Proposal]) -> None:
    """Rewrite unsaved proposals. With memory off it does nothing. Call it outside any transaction."""
    if not run.memory:
        return
    catch_up()
    everything = [
        one
        for one in lesson_statuses(run.started_by, Lesson.objects.filter(retired_by=None), run.collection)
        if run.collection in (one.lesson.only_in.all() or [run.collection])
    ]
    if not everything:
        return
    for_scoring = [without_the_test_split(one) for one in everything]
    objects = Object.objects.filter(pk__in={proposal.object_id for proposal in proposals})
    tested = set(objects.filter(split_group__gte=TEST_FROM).values_list("pk", flat=True))
    stated = Claim.objects.filter(object__in=objects, current=True)
    with_references = set(stated.values_list("object", "field"))
    styles = {
        (field, is_scored): _Style(field, for_scoring if is_scored else everything)
        for field in {proposal.field for proposal in proposals}
        for is_scored in (False, True)
    }
    for proposal in proposals:
        # As with precedents, what can be scored learns nothing from the split that it may be scored on.
        is_scored = proposal.object_id in tested or (proposal.object_id, proposal.field) in with_references
        styles[proposal.field, is_scored].apply(proposal)


class _Style:
    """The lessons for one field."""

    def __init__(self, field: str, found: Sequence[LessonStatus]) -> None:
        own = [one for one in found if one.lesson.field in (field, "")]
        own.sort(key=lambda one: (not one.lesson.is_written, -len(one.corrections), -one.lesson.pk))
        self.field = field
        self.in_use = _by_rule(own, State.IN_USE)
        self.suggested = _by_rule(own, State.SUGGESTED)
        self.written = [rule for rule, lesson in self.in_use.items() if lesson.is_written]

    def apply(self, proposal: Proposal) -> None:
        used: list[dict[str, Any]] = []

        def styled(wording: str, part: str, lessons: dict[Rule, Lesson]) -> str:
            changed, rules = apply_rules(list(lessons), self.field, wording, self.written)
            for rule in rules:
                used.append({"id": lessons[rule].pk, "says": str(rule), "on": part})
            return changed

        unstyled = proposal.value
        proposal.value = styled(proposal.value, "value", self.in_use)
        proposal.best_guess = styled(proposal.best_guess, "best_guess", self.in_use)
        others = [styled(wording, "alternative", self.in_use) for wording in proposal.alternatives]
        offers = dict.fromkeys([styled(proposal.value, "suggestion", self.suggested), *others])
        if not used:
            return
        proposal.alternatives = [wording for wording in offers if wording != proposal.value][:ALTERNATIVES]
        evidence: dict[str, Any] = {"lessons": [one for at, one in enumerate(used) if one not in used[:at]]}
        if proposal.value != unstyled:
            said = [Evidence(EvidenceKind.LESSON, one["says"]).dump() for one in used if one["on"] == "value"]
            evidence |= {"unstyled": unstyled, "items": proposal.evidence.get("items", []) + said}
        proposal.evidence = proposal.evidence | evidence


def _by_rule(found: Sequence[LessonStatus], state: State) -> dict[Rule, Lesson]:
    lessons: dict[Rule, Lesson] = {}
    for one in found:
        if one.state is state:
            lessons.setdefault(one.lesson.rule, one.lesson)
    return lessons
