"""What a curator does with lessons, and starting the jobs that need a model."""

import hashlib
import heapq
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from django.core.exceptions import PermissionDenied
from django.db import transaction

from curatorium.catalog.fields import proposed_fields
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.inference.proposals.confirmations import check_may_send
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.queries import proposable
from curatorium.learning.lessons.corrections import latest_examples, record_testimony, teaching_decisions
from curatorium.learning.lessons.models import Lesson, Trial
from curatorium.learning.lessons.queries import kept_out_of
from curatorium.learning.lessons.style.rewrites import SLOT
from curatorium.learning.lessons.style.rules import VALUE, Kind, Rule, fixed_rules
from curatorium.learning.lessons.style.support import Says
from curatorium.terms.text import storable

REFLECT, SANDBOX = "reflect", "sandbox"
LONGEST_WORDS = 200
NO_SAY = Message("This lesson also speaks for collections that are not open to you.")


def may_change(user: User, lesson: Lesson) -> bool:
    """Someone who sees only some collections has no say over a lesson that others stand behind."""
    if Permission.REVIEW not in user.may or user.sees_all_collections:
        return Permission.REVIEW in user.may
    own = user.collections.all()
    if lesson.is_written:
        return bool(lesson.only_in.all()) and set(lesson.only_in.all()) <= set(own)
    support = lesson.testimony.filter(says__in=[Says.FOR, Says.FOR_UNSURE])
    return not support.exclude(decision__object__collection__in=own).exists()


def checked(rule: Rule) -> Rule:
    """With its words tidied. Refuses one that could not be applied."""
    find, write = (unicodedata.normalize("NFC", storable(one)).strip() for one in (rule.find, rule.write))
    if max(len(find), len(write)) > LONGEST_WORDS:
        raise Refused(
            Message("A lesson's words can be %(most)s characters long at most.", most=LONGEST_WORDS)
        )
    if rule.kind is Kind.PHRASE:
        if not find:
            raise Refused(Message("Give the words to find."))
        if find == write:
            raise Refused(Message("The words to write are the same as the words to find."))
        if unknown := sorted(set(SLOT.findall(write)) - set(SLOT.findall(find))):
            raise Refused(
                Message(
                    "{%(slot)s} is among the words to write, but not among the words to find.",
                    slot=unknown[0],
                )
            )
        if VALUE in write:
            raise Refused(
                Message("%(slot)s is only for a lesson that adds words around every value.", slot=VALUE)
            )
        return Rule(Kind.PHRASE, write, find)
    if rule.kind is Kind.FRAME:
        if write.count(VALUE) != 1 or not re.search(r"\S", write.replace(VALUE, "")):
            raise Refused(
                Message(
                    "Give the words to write with %(slot)s once among them, as in “Made in %(slot)s”.",
                    slot=VALUE,
                )
            )
        return Rule(Kind.FRAME, write)
    if rule not in fixed_rules():
        raise Refused(Message("That is not a kind of lesson."))
    return rule


def write_lesson(
    user: User, field: str, rule: Rule, note: str = "", replaces: Lesson | None = None
) -> Lesson:
    """A new one, or an edit, which retires the one that it `replaces`."""
    user.require(Permission.REVIEW)
    if field and field not in proposed_fields():
        raise Refused(Message("There is no field “%(field)s”.", field=storable(field)))
    rule = checked(rule)
    collections = [] if user.sees_all_collections else list(user.collections.all())
    if not (user.sees_all_collections or collections):
        raise Refused(Message("No collection is open to you, so the lesson would apply nowhere."))
    words = {"field": field, "kind": rule.kind.value, "find": rule.find, "write": rule.write}
    with transaction.atomic():
        if replaces:
            _require_say(user, replaces)
            Lesson.objects.select_for_update().get(pk=replaces.pk)
            if Lesson.objects.filter(replaces=replaces).exists():
                raise Stale(Message("This lesson has been edited since you opened it. Nothing was saved."))
            retire(user, replaces)
            collections = _scope_of_edit(replaces, collections)
        twins = Lesson.objects.filter(origin=Lesson.Origin.CURATOR, retired_by=None, **words)
        if any(set(twin.only_in.all()) == set(collections) for twin in twins):
            raise Refused(Message("That lesson has been written already."))
        lesson = Lesson.objects.create(
            origin=Lesson.Origin.CURATOR,
            note=storable(note).strip(),
            vouched_by=user,
            replaces=replaces,
            **words,
        )
        lesson.only_in.set(collections)
    for name in [field] if field else proposed_fields():
        record_testimony([lesson], name, latest_examples(teaching_decisions(), name))
    return lesson


def _scope_of_edit(lesson: Lesson, editors: list[Collection]) -> list[Collection]:
    """Empty for all. An edit keeps a drawn lesson's words, so it reaches nobody who could not see them."""
    scope = list(lesson.only_in.all()) or editors
    if lesson.is_written or (closed := kept_out_of(lesson)) is None:
        return scope
    if not (scope := [one for one in scope or Collection.objects.all() if one.pk not in closed]):
        raise Refused(Message("None of this lesson's corrections still stands. Write a new lesson instead."))
    return scope


def approve(user: User, lesson: Lesson) -> None:
    """Say that a suggested lesson changes the wording, and no fact."""
    _require_say(user, lesson)
    Lesson.objects.filter(pk=lesson.pk, vouched_by=None).update(vouched_by=user)


def retire(user: User, lesson: Lesson) -> None:
    _require_say(user, lesson)
    Lesson.objects.filter(pk=lesson.pk, retired_by=None).update(retired_by=user)


def restore(user: User, lesson: Lesson) -> None:
    _require_say(user, lesson)
    if Lesson.objects.filter(replaces=lesson).exists():
        raise Refused(Message("This lesson was edited. Change the one that took its place."))
    Lesson.objects.filter(pk=lesson.pk).update(retired_by=None)
    for name in (
        [lesson.field] if lesson.field else proposed_fields()
    ):  # what was decided while it was retired
        record_testimony([lesson], name, latest_examples(teaching_decisions(), name))


def _require_say(user: User, lesson: Lesson) -> None:
    user.require(Permission.REVIEW)
    if not may_change(user, lesson):
        raise PermissionDenied(NO_SAY)


def start_reflection(by: User | None) -> Job:
    if by:
        by.require(Permission.PROPOSE)
    if not open_to(by, teaching_decisions(), "object__collection").filter(action="correct").exists():
        raise Refused(Message("There are no corrections to reflect on yet."))
    going = Job.objects.filter(kind=REFLECT, state=Job.State.RUNNING, started_by=by).first()
    return going or start_job(REFLECT, Queue.MODELS, {}, by)


@dataclass(frozen=True)
class Plan:
    episodes: int = 8
    objects_per_episode: int = 15
    unseen: int = 60
    seed: int = 0


PLAN_LIMITS = {"episodes": 20, "objects_per_episode": 50, "unseen": 500}


class TrialControls(JobControls[Trial]):
    allowed = ("cancel",)


@transaction.atomic
def start_trial(collection: Collection, model: ModelChoice, plan: Plan, by: User | None) -> Trial:
    if by:
        by.require(Permission.PROPOSE)
    for name, most in PLAN_LIMITS.items():
        if not 1 <= getattr(plan, name) <= most:
            raise Refused(f"“{name.replace('_', ' ').capitalize()}” must be a number from 1 to {most}.")
    check_may_send(model, collection.pk)
    taught, unseen = choose_objects(
        collection, plan.episodes * plan.objects_per_episode, plan.unseen, plan.seed
    )
    params = {"plan": asdict(plan), "taught": taught, "unseen": unseen, "engine": model.engine}
    job = start_job(SANDBOX, Queue.MODELS, params | {"profile": model.profile and model.profile.pk}, by)
    return Trial.objects.create(collection=collection, job=job)


def choose_objects(
    collection: Collection, taught: int, unseen: int, seed: int
) -> tuple[list[int], list[int]]:
    """Up to so many of each. A quarter of all objects are for keeping unseen, whatever the seed."""
    objects = proposable(collection.holdings.all()).values_list("pk", "external_id", "split_group")

    def shuffled(held_out: bool) -> Iterator[tuple[int, int, str]]:
        for pk, name, group in objects.iterator():
            if (_digest(name) % 4 == 0) == held_out:
                yield _digest(f"{seed}:{name}"), pk, group

    kept = heapq.nsmallest(unseen, shuffled(held_out=True))
    groups = {group for _, _, group in kept}
    teaching = heapq.nsmallest(taught, (one for one in shuffled(held_out=False) if one[2] not in groups))
    if not kept or not teaching:
        raise Refused(
            Message(
                "“%(collection)s” has too few objects with images to teach with some and test on others.",
                collection=collection,
            )
        )
    return [pk for _, pk, _ in teaching], [pk for _, pk, _ in kept]


def _digest(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)
