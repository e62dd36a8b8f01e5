"""The one way in which work asks a model: in a batch, never twice, and never about a withheld object."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db.models import QuerySet

from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Object
from curatorium.core.jobs.leases import Lease
from curatorium.core.pictures import UnreadableImage
from curatorium.core.storage import stored_path
from curatorium.core.translation import Message
from curatorium.inference.evidence import Facts
from curatorium.inference.prompts import IMAGE_ONLY, LARGE, SMALL, TRAINING, Briefing, field_request
from curatorium.inference.proposals.actions import draft_proposal
from curatorium.inference.proposals.models import CachedReply, Proposal, Run
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Engine, EngineSpec, Reply, Request
from curatorium_workers.engines.checking import CHECK, check
from curatorium_workers.served import about

Given = ParamSpec("Given")
Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGE_FROM = 2.5e9  # parameters
_SIZE = re.compile(r"(?<![a-z\d.])(?:(?P<billions>\d+(?:\.\d+)?)b|(?P<millions>\d{2,3})m)(?![a-z\d])", re.I)


def ask(engine: Engine, items: Sequence[Item], request_for: Callable[[Item], Request]) -> list[Reply]:
    """A reply for each item, fit to be stored. One whose image cannot be read fails alone.

    All go to the engine in one call, so that it encodes an image once for all its prompts.
    """
    requests, replies = {}, {}
    for at, item in enumerate(items):
        try:
            requests[at] = request_for(item)
        except (UnreadableImage, FileNotFoundError) as error:
            replies[at] = Reply(error=Message("The image cannot be read: %(error)s", error=error))
    replies.update(zip(requests, engine.answer(list(requests.values())), strict=True))
    in_order = (replies[at] for at in range(len(items)))
    return [replace(one, text=storable(one.text), error=storable(one.error)) for one in in_order]


def ask_fields(
    engine: "CachingEngine", wanted: Sequence[tuple[Facts, str, Sequence[Facts]]], run: Run
) -> list[Proposal]:
    """An unsaved proposal for each object's facts, field and precedents, with the model's own answer."""
    briefing = engine.briefing if run.evidence == Run.Evidence.ALL else IMAGE_ONLY
    shown = {other.object for *_, precedents in wanted for other in precedents[: briefing.precedents]}
    with _watching(shown):
        replies = ask(
            engine, wanted, lambda one: field_request(one[1], one[0], briefing, one[2], run.prompts)
        )
    return [
        draft_proposal(
            field,
            reply,
            reasoned_from=facts.masked(field) if briefing.gives_reason else None,
            run=run,
            object_id=facts.object,
            image=next(iter(facts.views), None),
        )
        for (facts, field, _), reply in zip(wanted, replies, strict=True)
    ]


def ask_by_image(engine: Engine, wanted: Sequence[tuple[Object, str]]) -> list[Proposal]:
    """An unsaved proposal for each object and field, from its first image alone and for no run."""

    def request(one: tuple[Object, str]) -> Request:
        return field_request(one[1], Facts(views=[one[0].cover] if one[0].cover else []))

    return [
        draft_proposal(field, reply, object=obj, image=obj.cover)
        for (obj, field), reply in zip(wanted, ask(engine, wanted, request), strict=True)
    ]


def briefing_for(spec: EngineSpec, weights: float | None = None) -> Briefing:
    """A server does not say how large its model is, so the name must. One that names no size is large."""
    if not spec.base_url and Path(spec.model).is_relative_to(stored_path("trainings")):
        return TRAINING
    if weights is None and (size := _SIZE.search(spec.model)):
        weights = float(size["billions"]) * 1e9 if size["billions"] else float(size["millions"]) * 1e6
    return SMALL if weights and weights < _LARGE_FROM else LARGE


class CachingEngine:
    """Remembers replies. `files` is the state of the model's folder, whose edits a revision may miss."""

    def __init__(self, engine: Engine, spec: EngineSpec, files: str = "") -> None:
        self.engine, self.files = engine, files
        self.briefing = briefing_for(spec, getattr(engine, "weight_count", None))
        # The pace changes no answer. Our own version may, through templates and image handling.
        self._identity = [repr(replace(spec, concurrency=0, timeout=0)), files, version("curatorium")]
        self._identity += filter(None, [spec.parameters])  # which the repr leaves out
        # Nothing shows when a server's weights are swapped, so it is trusted only with a stated version.
        self._is_known = bool(spec.revision or not spec.base_url)
        self._is_served = bool(spec.base_url)

    @property
    def revision(self) -> str:
        return self.engine.revision

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        check()
        replies = self._answer(requests)
        check()  # nothing is recorded of an object that was withheld while the model answered
        return replies

    def _answer(self, requests: Sequence[Request]) -> list[Reply]:
        if not (settings.CACHE_REPLIES and self._is_known):
            return self.engine.answer(requests)
        keys = self._keys(requests)
        replies = {row.key: _restored(row.reply) for row in CachedReply.objects.filter(key__in=keys)}
        # From a server that is a failure, yet an earlier release remembered it.
        if empty := [key for key, reply in replies.items() if self._is_served and not reply.text.strip()]:
            CachedReply.objects.filter(key__in=empty).delete()
            replies = {key: reply for key, reply in replies.items() if key not in empty}
        new = {key: request for key, request in zip(keys, requests, strict=True) if key not in replies}
        if new:
            replies.update(zip(new, self.engine.answer(list(new.values())), strict=True))
            kept = [CachedReply(key, asdict(replies[key])) for key in new if _worth_keeping(replies[key])]
            CachedReply.objects.bulk_create(kept, ignore_conflicts=True)
        return [replies[key] for key in keys]

    def _keys(self, requests: Sequence[Request]) -> list[str]:
        paths = {path for request in requests for path in request.images}
        files = {path: sha256_of(path) if path.is_file() else "" for path in paths}

        def key(request: Request) -> str:
            described = {**vars(request), "image": request.image and files[request.image]}
            # Left out when empty, so that replies which are already stored keep their keys.
            if more := described.pop("more_images"):
                described["more_images"] = [files[path] for path in more]
            if not request.schema:
                del described["schema"]
            if request.needs_image:
                del described["needs_image"]
            return hashlib.sha256(json.dumps([self._identity, self.revision, described]).encode()).hexdigest()

        return [key(request) for request in requests]


def _worth_keeping(reply: Reply) -> bool:
    numbers = (*(reply.token_logprobs or ()), *(reply.choice_logprobs or ()))
    return not reply.error and reply.text == storable(reply.text) and all(map(math.isfinite, numbers))


def _restored(stored: dict[str, Any]) -> Reply:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    return Reply(**fields)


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
                token = CHECK.set(_check_of(subject := objects(*args, **kwargs)))
                try:
                    with about(subject), suppress(_WithheldMeanwhile):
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


@contextmanager
def _watching(precedents: Collection[int]) -> Iterator[None]:
    """Work also begins again once an object that it shows as a precedent is withheld."""
    outer, withheld = CHECK.get(), Object.objects.filter(pk__in=precedents, withheld=True)

    def check() -> None:
        outer()
        if withheld.exists():
            raise _WithheldMeanwhile

    token = CHECK.set(check)
    try:
        yield
    finally:
        CHECK.reset(token)


def chunk_of_objects(lease: Lease) -> QuerySet[Object]:
    return Object.objects.filter(pk__in=lease.items)


def chunk_of_proposals(lease: Lease) -> QuerySet[Object]:
    return Object.objects.filter(pk__in=Proposal.objects.filter(pk__in=lease.items).values("object"))
