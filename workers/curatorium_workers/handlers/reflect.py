"""The judge's language model looks for lessons that the patterns missed."""

from pathlib import PurePath

from django.db.models import QuerySet

from curatorium.catalog.fields import proposed_fields
from curatorium.catalog.models import Object
from curatorium.catalog.queries import open_to
from curatorium.core.errors import Refused
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.inference.proposals.confirmations import outside_host, unconfirmed
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model
from curatorium.learning.lessons.actions import REFLECT
from curatorium.learning.lessons.corrections import (
    catch_up,
    known_rules,
    latest_examples,
    record,
    teaching_decisions,
)
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.style.reflection import ANSWER_START, reflect
from curatorium.review.models import Decision
from curatorium_workers.asking import ask, asks_about
from curatorium_workers.engines.base import Engine, Request
from curatorium_workers.loaded import engine_for
from curatorium_workers.verdicts import judge_spec


def replies_of(engine: Engine, questions: list[str]) -> list[str]:
    replies = ask(
        engine, questions, lambda one: Request(one, answer_start=ANSWER_START, max_tokens=32, stop=("\n",))
    )
    if error := next((reply.error for reply in replies if reply.error), ""):
        raise Refused(Message("The model failed to answer: %(error)s", error=error))
    return [reply.text for reply in replies]


def _decisions(lease: Lease) -> QuerySet[Decision]:
    """Of the collections that may be sent to the judge. If none may, asking is refused, and says why."""
    decisions = open_to(lease.job.started_by, teaching_decisions(), "object__collection")
    host = outside_host(choose_model(use=Profile.Use.JUDGING).engine)
    confirmed = decisions.exclude(object__collection__in=list(unconfirmed(host)))
    return confirmed if confirmed.exists() else decisions


def _objects(lease: Lease) -> QuerySet[Object]:
    return Object.objects.filter(
        collection__in=set(_decisions(lease).values_list("object__collection", flat=True))
    )


@handles(REFLECT)
@asks_about(_objects)
def reflect_on_corrections(lease: Lease) -> None:
    catch_up()
    spec, asked, kept = judge_spec(), [], 0
    decisions = _decisions(lease)

    def put(questions: list[str]) -> list[str]:
        asked.extend(questions)
        return replies_of(engine_for(spec), questions)

    fields = proposed_fields()
    for done, field in enumerate(fields, 1):
        rules = reflect(field, latest_examples(decisions, field), known_rules(field), put)
        examples = latest_examples(teaching_decisions(), field) if rules else []
        kept += len(rules)
        with lease.checkpoint(done=done, total=len(fields), params={"asked": len(asked), "kept": kept}):
            record(field, rules, examples, Lesson.Origin.REFLECTION, PurePath(spec.model).name)
