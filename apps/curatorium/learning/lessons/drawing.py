"""Bringing the lessons up to date with the decisions. Repeating it changes nothing."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from curatorium.catalog.fields import FIELDS
from curatorium.core.options import get_option, set_option
from curatorium.learning.lessons.examples import WINDOW, examples_of, latest_examples, teaching_decisions
from curatorium.learning.lessons.models import Lesson, Testimony
from curatorium.learning.lessons.queries import lesson_statuses
from curatorium.learning.lessons.style.induction import draw
from curatorium.learning.lessons.style.rules import Rule
from curatorium.learning.lessons.style.support import Example, State, observation_of
from curatorium.review.models import Action, Decision, Submission

_READ_OPTION = "lessons_read"
# Decisions may commit out of order, so the last few are read again.
_OVERLAP = 200


def catch_up() -> list[Lesson]:
    """Hear the new decisions on each lesson, and draw new lessons. With none it costs little."""
    latest = list(Submission.objects.order_by("-pk").values_list("pk", flat=True)[:_OVERLAP])
    newest = Decision.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    now, read = {"submissions": sum(latest), "decision": newest}, get_option(_READ_OPTION, {})
    if not latest or now == read:
        return []
    lessons = list(Lesson.objects.filter(retired_by=None).prefetch_related("only_in"))
    after = max(read.get("decision", 0) - _OVERLAP, 0)
    fresh = teaching_decisions().filter(pk__gt=after)
    for start in range(after, newest, WINDOW) if lessons else ():
        for field, examples in examples_of(fresh.filter(pk__gt=start, pk__lte=start + WINDOW)).items():
            record_testimony([lesson for lesson in lessons if lesson.field in (field, "")], field, examples)
    corrected = set(fresh.filter(action=Action.CORRECT).values_list("field", flat=True).distinct())
    drawn = []
    for field in (field for field in FIELDS if field in corrected):
        examples = latest_examples(teaching_decisions(), field)
        drawn += record(field, draw(field, examples, known_rules(field)), examples, Lesson.Origin.PATTERN)
    set_option(_READ_OPTION, now)
    return drawn


def known_rules(field: str) -> list[Rule]:
    """Retired ones too, or each would come back in slightly other words."""
    found = lesson_statuses(None, Lesson.objects.filter(field__in=[field, ""], only_in=None))
    return [one.lesson.rule for one in found if one.state not in (State.LAPSED, State.UNSUPPORTED)]


@transaction.atomic
def record(
    field: str,
    rules: Iterable[Rule],
    examples: Sequence[Example],
    origin: Lesson.Origin,
    model_name: str = "",
) -> list[Lesson]:
    lessons = [
        Lesson.objects.exclude(origin=Lesson.Origin.CURATOR).get_or_create(
            field=field,
            kind=rule.kind.value,
            find=rule.find,
            write=rule.write,
            defaults={"origin": origin, "model_name": model_name},
        )[0]
        for rule in rules
    ]
    record_testimony(lessons, field, examples)
    return lessons


def record_testimony(lessons: Iterable[Lesson], field: str, examples: Sequence[Example]) -> None:
    testimony = []
    for lesson in lessons:
        rule, heard = lesson.rule, examples
        if collections := list(lesson.only_in.all()):
            inside = Decision.objects.filter(
                pk__in=[one.key for one in examples], object__collection__in=collections
            )
            keys = set(inside.values_list("pk", flat=True))
            heard = [example for example in examples if example.key in keys]
        for example in heard:
            if mark := observation_of(rule, field, example, lesson.is_written):
                testimony.append(
                    Testimony(
                        lesson=lesson, decision_id=example.key, says=mark.says.value, shown=example.shown
                    )
                )
    Testimony.objects.bulk_create(testimony, batch_size=500, ignore_conflicts=True)
