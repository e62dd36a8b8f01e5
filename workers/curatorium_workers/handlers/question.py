"""Answering a person's question. The model is given the picture and their words, and nothing else."""

from curatorium.catalog.images import model_input
from curatorium.catalog.models import Object
from curatorium.core.errors import Refused
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.inference.proposals.models import Question
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.questions import check_askable
from curatorium_workers.asking import ask, asks_about
from curatorium_workers.engines.base import Request
from curatorium_workers.loaded import engine_for, spec_of

MOST_TOKENS = 256


@handles("question")
@asks_about(
    lambda lease: Object.objects.filter(pk__in=Question.objects.filter(job=lease.job).values("object"))
)
def answer(lease: Lease) -> None:
    question = Question.objects.select_related("object__cover", "profile").get(job=lease.job)
    check_askable(question.object)  # it may have been withheld since
    spec = spec_of(ModelChoice(question.engine, question.profile))
    engine = engine_for(spec)
    [reply] = ask(engine, [question], _request)
    if reply.error:
        raise Refused(reply.error)
    with lease.checkpoint():
        question.engine, question.revision = question.engine or {"model": spec.model}, engine.revision
        question.answer, question.truncated = reply.text.strip(), reply.truncated
        question.image = question.object.cover
        question.save(update_fields=["engine", "revision", "answer", "truncated", "image"])


def _request(question: Question) -> Request:
    assert question.object.cover
    return Request(question.text, model_input(question.object.cover), max_tokens=MOST_TOKENS)
