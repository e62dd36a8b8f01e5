"""Trying a profile with the very questions that runs or the judge would put to it. Nothing is proposed."""

import time
from typing import Any

from curatorium.catalog.fields import CREATOR, FIELDS
from curatorium.catalog.models import Object
from curatorium.catalog.queries import active_fields
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message, number
from curatorium.inference.facts import facts_of
from curatorium.inference.prompts import LARGE, Briefing, field_request
from curatorium.inference.proposals.actions import draft_proposal
from curatorium.inference.proposals.models import Proposal, Tryout
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.questions import check_askable
from curatorium.judging.cases import Case
from curatorium.judging.questions import CHOICES, questions_about
from curatorium_workers.asking import ask, asks_about
from curatorium_workers.engines.base import Engine, Reply, Request
from curatorium_workers.loaded import engine_for, spec_of
from curatorium_workers.served import ServedEngine

# A usable judge leans further to Yes on the first pair than on the second.
_NAMES = (("Domenikos Theotokopoulos", "El Greco"), ("Katsushika Hokusai", "Frida Kahlo"))


@handles("tryout")
@asks_about(lambda lease: Object.objects.filter(pk__in=Tryout.objects.filter(job=lease.job).values("object")))
def try_out(lease: Lease) -> None:
    tryout = Tryout.objects.select_related("object__cover", "profile").get(job=lease.job)
    held = engine_for(spec_of(ModelChoice(tryout.engine, tryout.profile)))
    engine = held.engine  # past the reply cache: the point is to see whether the model answers now
    if isinstance(engine, ServedEngine):
        engine.examine(LARGE.views if tryout.object else 0)
    start = time.perf_counter()
    tryout.replies = _propose(engine, held.briefing, tryout.object) if tryout.object else _judge(engine)
    tryout.seconds, tryout.revision = time.perf_counter() - start, engine.revision
    with lease.checkpoint():
        tryout.save(update_fields=["replies", "seconds", "revision"])


def _propose(engine: Engine, briefing: Briefing, obj: Object) -> list[dict[str, Any]]:
    check_askable(obj)
    facts, lines = facts_of([obj])[obj.pk], []
    names = [field.name for field in active_fields()]
    replies = ask(engine, names, lambda name: field_request(name, facts, briefing))
    for name, reply in zip(names, replies, strict=True):
        one = draft_proposal(name, reply, reasoned_from=facts.masked(name) if briefing.gives_reason else None)
        note = (
            Message("Abstained. %(note)s", note=one.note)
            if one.status == Proposal.Status.ABSTAINED
            else one.note
        )
        lines.append(
            _line(
                FIELDS[one.field].label,
                one.value or one.raw_output,
                note,
                one.status == Proposal.Status.FAILED,
            )
        )
    return lines


def _judge(engine: Engine) -> list[dict[str, Any]]:
    questions = [questions_about(Case(CREATOR.name, other, ()), name).sameness[0] for name, other in _NAMES]
    replies = ask(engine, questions, lambda one: Request(one.prompt, system=one.system, choices=CHOICES))
    return [
        _line(one.prompt, reply.text, reply.error or _leaning(reply), bool(reply.error))
        for one, reply in zip(questions, replies, strict=True)
    ]


def _leaning(reply: Reply) -> str:
    if reply.choice_logprobs is None:
        return Message(
            "It gave no probabilities. Its word is trusted as far as it proves right on known cases."
        )
    yes, no = reply.choice_logprobs
    return Message("Margin of Yes over No: %(margin)s", margin=number(yes - no, 1, signed=True))


def _line(asked: str, said: str, note: str, failed: bool) -> dict[str, Any]:
    return {"asked": asked, "said": said, "note": note, "failed": failed}
