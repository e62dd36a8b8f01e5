"""Never putting the same request to the same model twice."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from django.conf import settings

from curatorium.catalog.images import sha256_of
from curatorium.inference.proposals.models import CachedReply
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Engine, EngineSpec, Reply, Request
from curatorium_workers.engines.checking import check


class CachingEngine:
    """`files` is the state of the model's folder, which tells of edits that its revision may miss."""

    def __init__(self, engine: Engine, spec: EngineSpec, files: str = "") -> None:
        self.engine, self.files = engine, files
        # The pace changes no answer. Our own version may, through templates and image handling.
        self._identity = [repr(replace(spec, concurrency=0, timeout=0)), files, version("curatorium")]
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
        files = {path: sha256_of(path) for path in {r.image for r in requests} if path and path.is_file()}
        described = (
            [self._identity, self.revision, {**vars(one), "image": one.image and files.get(one.image, "")}]
            for one in requests
        )
        return [hashlib.sha256(json.dumps(one).encode()).hexdigest() for one in described]


def _worth_keeping(reply: Reply) -> bool:
    numbers = (*(reply.token_logprobs or ()), *(reply.choice_logprobs or ()))
    return not reply.error and reply.text == storable(reply.text) and all(map(math.isfinite, numbers))


def _restored(stored: dict[str, Any]) -> Reply:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    return Reply(**fields)
