"""The tokens that jobs use on servers, what they cost, and the cap on that."""

import time
import uuid
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from curatorium.core.translation import Message, joined
from curatorium.inference.proposals.models import VQA, Profile, Run, Usage
from curatorium.inference.requests import Size, Tokens

_PER_IMAGE = 1000  # tokens, until the server has counted some
_PER_QUESTION = (1500, 100)  # read and written, until a run has shown better


class CapReached(Exception):
    pass


@transaction.atomic
def hold(usage_id: int, size: Size, seconds: float) -> str | None:
    """Set aside the most that a request can cost. None if it must wait until others are settled.

    What an image counts as differs a hundredfold between servers, so the first request with so many
    images goes alone, whichever worker has it.
    """
    usage = _locked(usage_id)
    profile, now = usage.profile, time.time()
    if profile is None or profile.cap is None:
        return ""
    for ticket, (amount, until) in list(usage.holds.items()):
        if until < now:  # its worker died, and the server may have answered all the same
            usage.cost = (usage.cost or 0) + amount
            del usage.holds[ticket]
    largest = usage.largest.get(str(size.images))
    most = profile.price_of(size.text + (largest or size.images * _PER_IMAGE), size.reply) or 0
    left, held = profile.cap - (usage.cost or 0), sum(amount for amount, _ in usage.holds.values())
    if most > left:
        raise CapReached(
            Message(
                "One more request could pass the spending cap of “%(profile)s”, which is %(cap)s for "
                "one job. An admin can raise it under Models.",
                profile=profile,
                cap=profile.money(profile.cap),
            )
        )
    if usage.holds and (largest is None or most > left - held):
        return None
    usage.holds[ticket := uuid.uuid4().hex] = (most, now + 2 * seconds)
    usage.save(update_fields=["cost", "holds"])
    return ticket


@transaction.atomic
def settle(usage_id: int, ticket: str, size: Size, used: Tokens | None) -> None:
    """A request whose tokens the server did not count is taken to have cost the most that it could."""
    usage = _locked(usage_id)
    usage.holds.pop(ticket, None)
    if used is None:
        usage.uncounted += 1
    else:
        usage.tokens_read += used.read
        usage.tokens_written += used.written
    read, written = used or (size.text + size.images * _PER_IMAGE, size.reply)
    if usage.profile and (price := usage.profile.price_of(read, written)) is not None:
        usage.cost = (usage.cost or 0) + price
    if read and not size.is_probe:
        usage.largest[str(size.images)] = max(read, usage.largest.get(str(size.images), 0))
    usage.save()


def _locked(usage_id: int) -> Usage:
    return Usage.objects.select_for_update(of=["self"]).select_related("profile").get(pk=usage_id)


def usage_of(run: Run) -> QuerySet[Usage]:
    """With that of judging it later."""
    jobs = Q(job=run.job_id or 0) | Q(job__in=Run.objects.filter(pk=run.pk).values("judgings__job"))
    return Usage.objects.filter(jobs).select_related("job", "profile").order_by("pk")


def totals(usages: Sequence[Usage]) -> dict[str, Any]:
    """For scripts. The cost is null without a price, or in several currencies."""
    priced = [one for one in usages if one.cost is not None]
    in_one_currency = len({one.profile and one.profile.currency for one in priced}) == 1
    return {
        "tokens": {
            "input": sum(one.tokens_read for one in usages),
            "output": sum(one.tokens_written for one in usages),
        },
        "cost": sum(one.cost or 0 for one in priced) if in_one_currency else None,
    }


def estimate(profile: Profile, objects: int, fields: int) -> str:
    """What a run would cost, in words. Nothing without a price."""
    if (each := profile.price_of(*_PER_QUESTION)) is None:
        return ""
    read, written = _PER_QUESTION
    said = Message(
        "About %(cost)s, if a question reads %(read)s tokens and writes %(written)s.",
        cost=profile.money(each * objects * fields),
        read=read,
        written=written,
    )
    runs = Run.objects.filter(profile=profile, engine=profile.engine, job__done__gt=0).exclude(task=VQA)
    usages = Usage.objects.filter(profile=profile, tokens_read__gt=0, job__in=runs.values("job"))
    if usage := usages.select_related("job").order_by("pk").last():
        run = runs.get(job=usage.job)
        spent = profile.price_of(usage.tokens_read, usage.tokens_written) or 0
        each = spent / usage.job.done / len(run.prompts)
        said = Message(
            "About %(cost)s, going by its latest run.", cost=profile.money(each * objects * fields)
        )
    cap = (
        ""
        if profile.cap is None
        else Message("It would stop at its cap of %(cap)s.", cap=profile.money(profile.cap))
    )
    return joined([said, cap])
