"""Bringing the lessons up to date with reviewers' decisions. Repeating it changes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from curatorium.catalog.fields import proposed_fields
from curatorium.catalog.models import Claim
from curatorium.core.options import get_option, set_option
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL
from curatorium.learning.lessons.models import Lesson, Testimony
from curatorium.learning.lessons.queries import lesson_statuses
from curatorium.learning.lessons.style.induction import draw
from curatorium.learning.lessons.style.rules import Rule
from curatorium.learning.lessons.style.support import Example, State, observation_of
from curatorium.review.models import Action, Decision, Submission
from curatorium.review.queries import standing_decisions

WINDOW = 1000  # rules are drawn from this many of a field's latest corrections, and as many acceptances
_READ_OPTION = "lessons_read"
# Decisions may commit out of order, so the last few are read again.
_OVERLAP = 200


def teaching_decisions() -> QuerySet[Decision]:
    """People's, one object at a time."""
    decisions = standing_decisions().filter(
        action__in=[Action.ACCEPT, Action.CORRECT], field__in=proposed_fields(), object__withheld=False
    )
    by_hand = decisions.filter(submission__user__isnull=False).exclude(way=Decision.Way.BULK)
    return by_hand.exclude(proposal__run__task__in=TASKS_WITHOUT_MODEL)


def latest_examples(decisions: QuerySet[Decision], field: str) -> list[Example]:
    """Oldest first. The key of each is its decision's id."""
    newest = decisions.filter(field=field).order_by("-pk")
    found = [
        example
        for action in (Action.CORRECT, Action.ACCEPT)
        for example in examples_of(newest.filter(action=action)[:WINDOW])[field]
    ]
    return sorted(found, key=lambda example: example.key)


def examples_of(decisions: QuerySet[Decision]) -> defaultdict[str, list[Example]]:
    """By field."""
    columns = ("pk", "object", "field", "value", "result", "proposal__value", "proposal__evidence__unstyled")
    # A decision that added nothing left the catalogue's wording, and says nothing of the proposal's.
    rows = [row for row in decisions.values_list(*columns) if row[4].get("added")]
    edited = _wordings(pk for row in rows if not row[5] for pk in row[4]["retired"])
    found: defaultdict[str, list[Example]] = defaultdict(list)
    for pk, obj, field, value, result, proposed, unstyled in rows:
        # Where nothing was proposed, it is the catalogue that was corrected.
        one_for_one = len(result["retired"]) == len(result["standing"]) == 1
        shown = proposed or (edited[result["retired"][0]] if one_for_one else "")
        found[field].append(Example(pk, obj, shown, value, str(unstyled or "")))
    return found


def _wordings(claims: Iterable[int]) -> dict[int, str]:
    return dict(Claim.objects.filter(pk__in=list(claims)).values_list("pk", "wording"))


def catch_up() -> list[Lesson]:
    """Record what the new decisions say of each lesson, and draw new lessons. With none it costs little."""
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
    for field in (field for field in proposed_fields() if field in corrected):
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
