"""Keeping from a model an object that is withheld while a worker has it in hand."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db.models import QuerySet

from curatorium.catalog.models import Object
from curatorium.core.jobs.leases import Lease
from curatorium.inference.proposals.models import Proposal
from curatorium_workers.engines.checking import CHECK

Given = ParamSpec("Given")
Result = TypeVar("Result")


class _WithheldMeanwhile(Exception):
    pass


def asks_about(
    objects: Callable[..., QuerySet[Object]],
) -> Callable[[Callable[Given, Result]], Callable[Given, Result]]:
    """For work that leaves out withheld objects as it begins, and that can begin again.

    Once another of its objects is withheld, no more requests go out, and it does begin again.
    `objects` is given the work's arguments.
    """

    def decorate(work: Callable[Given, Result]) -> Callable[Given, Result]:
        @wraps(work)
        def checked(*args: Given.args, **kwargs: Given.kwargs) -> Result:
            while True:
                token = CHECK.set(_check_of(objects(*args, **kwargs)))
                try:
                    with suppress(_WithheldMeanwhile):
                        return work(*args, **kwargs)
                finally:
                    CHECK.reset(token)

        return checked

    return decorate


def _check_of(objects: QuerySet[Object]) -> Callable[[], None]:
    withheld = objects.filter(withheld=True).values_list("pk", flat=True)
    left_out = set(withheld)

    def check() -> None:
        if not left_out.issuperset(withheld.all()):
            raise _WithheldMeanwhile

    return check


def chunk_of_objects(lease: Lease) -> QuerySet[Object]:
    return Object.objects.filter(pk__in=lease.items)


def chunk_of_proposals(lease: Lease) -> QuerySet[Object]:
    return Object.objects.filter(pk__in=Proposal.objects.filter(pk__in=lease.items).values("object"))
