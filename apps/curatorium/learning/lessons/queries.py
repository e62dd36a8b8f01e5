"""Lessons as they stand now. Decisions are read live, so an undo withdraws its support at once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import open_to
from curatorium.catalog.splits import TEST_FROM
from curatorium.core.accounts.models import User
from curatorium.learning.lessons.models import Lesson, Testimony, Trial
from curatorium.learning.lessons.style.support import Observation, Says, State, state_of
from curatorium.review.models import Action, Decision
from curatorium.review.queries import not_undone

_LATEST_OF_EACH = 100  # for, upheld and against: enough to decide a lesson's state


@dataclass(frozen=True)
class LessonStatus:
    lesson: Lesson
    state: State
    testimony: list[Testimony]  # newest first
    most_listed = _LATEST_OF_EACH

    @property
    def corrections(self) -> list[Testimony]:
        return [one for one in self.testimony if one.says in (Says.FOR, Says.FOR_UNSURE)]

    @property
    def upheld(self) -> list[Testimony]:
        return [one for one in self.testimony if one.says == Says.UPHELD]

    @property
    def against(self) -> list[Testimony]:
        return [one for one in self.testimony if one.says == Says.AGAINST]


def lesson_statuses(
    user: User | None, lessons: QuerySet[Lesson] | None = None, used_in: Collection | None = None
) -> list[LessonStatus]:
    """By the decisions open to this person. A lesson drawn from none of those is unknown to them.

    Proposals repeat a lesson's words, so in `used_in` only decisions that all its readers may see count.
    """
    chosen = Lesson.objects.all() if lessons is None else lessons
    if user and not user.sees_all_collections:
        chosen = chosen.filter(Q(only_in=None) | Q(only_in__in=user.collections.all())).distinct()
    related = chosen.select_related("vouched_by", "retired_by", "replaced_by").prefetch_related("only_in")
    found = list(related.order_by("pk"))
    heard: defaultdict[int, list[Testimony]] = defaultdict(list)
    for one in _testimony(user, found, used_in):
        heard[one.lesson_id].append(one)
    judged = [_status(lesson, heard[lesson.pk]) for lesson in found]
    return [one for one in judged if one.lesson.is_written or one.corrections]


def without_the_test_split(standing: LessonStatus) -> LessonStatus:
    outside = [one for one in standing.testimony if one.decision.object.split_group < TEST_FROM]
    return _status(standing.lesson, outside)


def kept_out_of(lesson: Lesson) -> set[int] | None:
    """The collections of the people who may see none of its corrections. None if there is nobody such."""
    support = _live([lesson]).filter(says__in=[Says.FOR, Says.FOR_UNSURE])
    sources = set(support.values_list("decision__object__collection", flat=True))
    outsiders = [seen for seen in _limited_access() if seen.isdisjoint(sources)]
    return set.union(*outsiders) if outsiders else None


def _limited_access() -> list[set[int]]:
    """For each person who sees only some collections, their ids."""
    people = User.objects.filter(is_active=True, sees_all_collections=False).prefetch_related("collections")
    return [{collection.pk for collection in person.collections.all()} for person in people]


def _live(lessons: Iterable[Lesson]) -> QuerySet[Testimony]:
    return Testimony.objects.filter(
        not_undone("decision__submission"), lesson__in=lessons, decision__object__withheld=False
    )


def _testimony(
    user: User | None, lessons: Iterable[Lesson], used_in: Collection | None
) -> QuerySet[Testimony]:
    live = _live(lessons)
    if used_in and (readers := [seen for seen in _limited_access() if used_in.pk in seen]):
        live = live.filter(decision__object__collection__in=set.intersection(*readers))
    place = Window(RowNumber(), partition_by=[F("lesson"), F("says")], order_by="-decision_id")
    latest = open_to(user, live, "decision__object__collection").annotate(place=place)
    of_object = ("title", "accession_number", "external_id", "split_group", "collection", "cover")
    of_decision = ["value", "action", "proposal", "submission__created", "submission__user__username"]
    of_decision += [f"object__{name}" for name in of_object]
    return (
        latest.filter(place__lte=_LATEST_OF_EACH)
        .select_related("decision__object", "decision__submission__user")
        .only("lesson", "says", "shown", *(f"decision__{name}" for name in of_decision))
        .order_by("-decision_id")
    )


def _status(lesson: Lesson, testimony: list[Testimony]) -> LessonStatus:
    if lesson.retired_by_id:
        return LessonStatus(lesson, State.RETIRED, testimony)
    testimony = [
        one for one in testimony if one.says != Says.AGAINST or _counts_against(lesson, one.decision)
    ]
    marks = [
        Observation(one.decision.object_id, Says(one.says), one.decision.value) for one in reversed(testimony)
    ]
    state = state_of(lesson.rule, marks, approved=bool(lesson.vouched_by_id), written=lesson.is_written)
    return LessonStatus(lesson, state, testimony)


def _counts_against(lesson: Lesson, decision: Decision) -> bool:
    """A curator's word outlasts earlier practice, and the accepting of proposals that were waiting."""
    if lesson.is_written and decision.submission.created < lesson.created:
        return False
    return decision.action == Action.CORRECT or not lesson.vouched_by_id


def trials_of(user: User | None) -> QuerySet[Trial]:
    return open_to(user, Trial.objects.select_related("collection", "job"))
