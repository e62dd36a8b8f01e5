"""A person's own question about an object, which goes ahead of bulk work."""

from django.db import transaction

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.inference.proposals.confirmations import check_may_send
from curatorium.inference.proposals.models import Question
from curatorium.inference.proposals.profiles import choose_model
from curatorium.terms.text import storable

LONGEST_QUESTION = 1000
MOST_WAITING = 5  # for each person, since every question holds up everyone's runs


def check_askable(obj: Object) -> None:
    if obj.withheld:
        raise Refused(Message("This object is withheld from models."))
    if obj.cover_id is None:
        raise Refused(Message("This object has no image for a model to look at."))


@transaction.atomic
def ask_about(obj: Object, text: str, by: User) -> Question:
    """The same question sent twice, while it waits, is asked once."""
    by.require(Permission.ANNOTATE)
    check_askable(obj)
    text = storable(text).strip()
    if not text:
        raise Refused(Message("Type a question first."))
    if len(text) > LONGEST_QUESTION:
        raise Refused(
            Message(
                "A question may have %(most)s characters, and this has %(count)s.",
                most=LONGEST_QUESTION,
                count=len(text),
            )
        )
    waiting = Question.objects.filter(job__started_by=by, job__state=Job.State.RUNNING)
    if same := waiting.filter(object=obj, text=text).first():
        return same
    if waiting.count() >= MOST_WAITING:
        raise Refused(
            Message(
                "%(count)s of your questions are waiting. Ask again once one is answered.", count=MOST_WAITING
            )
        )
    check_may_send(choice := choose_model(), obj.collection_id)
    job = start_job("question", Queue.MODELS, {}, by, urgent=True)
    return Question.objects.create(
        object=obj, text=text, job=job, profile=choice.profile, engine=choice.engine
    )
