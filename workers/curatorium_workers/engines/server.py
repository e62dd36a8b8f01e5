"""The engine that asks an OpenAI-compatible server: vLLM, llama.cpp, Ollama or a hosted one."""

import functools
import io
import json
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.core.translation import Message
from curatorium.inference.requests import Size, Tokens
from curatorium_workers.engines.base import (
    LONGEST_SIDE,
    SERVED_BY,
    EngineSpec,
    EngineUnavailable,
    Reply,
    Request,
    ServerAway,
)
from curatorium_workers.engines.checking import LEDGER, Gate, check
from curatorium_workers.engines.server_client import (
    Busy,
    Late,
    Rejected,
    ServerClient,
    ServerFault,
    Unreachable,
)
from curatorium_workers.engines.server_probes import ROOM, Probes, data_url
from curatorium_workers.engines.server_replies import (
    ALL_REASONING,
    ran_out,
    read_completion,
    shows_reasoning,
    tokens_used,
)
from curatorium_workers.engines.server_requests import LIMIT_NAMES, Support, body_of

MOST_ROOM = 4 * ROOM
_FAILURES_IN_A_ROW = 8
_TEXT_ONLY = Message("This server’s model takes no images, and there is nothing else to show it.")


class ServerEngine:
    def __init__(self, spec: EngineSpec) -> None:
        self.spec, self.client, self.support = spec, ServerClient(spec), Support()
        self._turn = threading.Lock()

    @property
    def revision(self) -> str:
        return self.spec.revision or f"{SERVED_BY} {self.client.address}"

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        """Raises ServerAway if it goes down, and EngineUnavailable if it refuses us before any answer."""
        # Those that begin alike go together, for the sake of the server's prefix cache and our image cache.
        distinct = sorted(dict.fromkeys(requests), key=lambda one: (one.images, one.system))
        with self._turn:
            call = _Call(self, max((len(one.images) for one in distinct), default=0))
            replies = dict(zip(distinct, call.each(call.reply, distinct), strict=True))
        if call.may_pass:
            raise ServerAway(call.outage)
        if call.outage and all(reply.error for reply in replies.values()):
            raise EngineUnavailable(call.outage)
        return [replies[request] for request in requests]

    def examine(self, images: int) -> None:
        """Find out afresh what it supports. Otherwise that is done at the first sign of trouble."""
        with self._turn:
            call = _Call(self, 0)
            try:
                call.each(call.examine, [images])
            except Busy as error:
                raise EngineUnavailable(str(error)) from None


class _Call:
    """One batch on its way. It stops asking a server that is down, or that refuses everything."""

    def __init__(self, engine: ServerEngine, most_images: int) -> None:
        self._engine, self._gate, self._ledger = engine, Gate(), LEDGER.get()
        self._encoded = functools.lru_cache((engine.spec.concurrency + 1) * most_images)(_encoded)
        self._encoding, self._learning = threading.Lock(), threading.Lock()
        self.outage, self.may_pass = "", False
        self._busy = self._refused = 0  # since the last success
        self._unexamined: Busy | None = None  # why probes got no reply, so that they are not waited for again
        if known := self._ledger.support():
            engine.support = Support(**known)

    def each(self, act: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        with ThreadPoolExecutor(self._engine.spec.concurrency, "ask-server") as threads:
            asked = [threads.submit(act, one) for one in items]
            self._gate.keep(asked)
        return [one.result() for one in asked]

    def reply(self, request: Request) -> Reply:
        if self.outage:
            return Reply(error=self.outage)
        try:
            reply = self._ask(request)
        except (UnreadableImage, Rejected) as error:
            return Reply(error=str(error))
        except (EngineUnavailable, Unreachable) as error:
            self.outage, self.may_pass = str(error), self.may_pass or isinstance(error, Unreachable)
            return Reply(error=str(error))
        except Busy as error:
            self._busy += not isinstance(error, ServerFault)
            if self._busy >= _FAILURES_IN_A_ROW:
                self.outage, self.may_pass = (
                    Message("%(error)s If this goes on, lower the concurrency.", error=error),
                    True,
                )
            return Reply(error=str(error))
        self._busy = self._refused = 0
        return replace(reply, text=self._engine.client.without_key(reply.text))

    def examine(self, images: int) -> None:
        probes = Probes(self._probe)
        self._learn(probes.count_images(probes.examine(), images))

    def _ask(self, request: Request) -> Reply:
        with self._encoding:
            images = [self._encoded(path) for path in request.images]
        for may_repeat in (True, True, True, False):  # while more is learnt of the server
            support = self._engine.support
            shown = images if support.more_images else images[: support.images]
            if images and not shown and request.needs_image:
                return Reply(error=_TEXT_ONLY)
            try:
                completion = self._send(request, shown, support)
            except (Rejected, ServerFault) as refusal:
                with suppress(Busy):  # the refusal says more than a probe's trouble does
                    self._look_into_refusal(refusal, len(shown), support)
                if may_repeat and self._would_differ(request, shown, support):
                    continue
                raise
            try:
                self._look_into_reply(request, completion, support)
            except Busy:
                if ran_out(completion):  # it may be reasoning, which nothing else would show
                    raise
            may_be_blind = self._look_into_sight(request, len(shown), completion)
            if not (
                (may_be_blind or _is_in_doubt(request, completion))
                and self._would_differ(request, shown, support)
            ):
                break
        if self._engine.support.room and ran_out(completion):
            completion = self._send(request, shown, replace(support, room=MOST_ROOM))
            if ran_out(completion):
                return Reply(error=ALL_REASONING)
        return replace(read_completion(request, completion), images_left_out=len(images) - len(shown))

    def _would_differ(self, request: Request, shown: Sequence[str], before: Support) -> bool:
        now, spec = self._engine.support, self._engine.spec
        fewer = not now.more_images and now.images < len(shown)
        return fewer or body_of(request, (), now, spec) != body_of(request, (), before, spec)

    def _look_into_refusal(self, refusal: Rejected | ServerFault, images: int, sent: Support) -> None:
        with self._learning:
            if self.outage:
                raise EngineUnavailable(self.outage)
            self._refused += 1
            known, probes = self._engine.support, Probes(self._probe)
            is_grave = (
                isinstance(refusal, Rejected) and refusal.for_all
            ) or self._refused >= _FAILURES_IN_A_ROW
            if known is sent and (is_grave or not known.is_examined):
                self._refused = 0
                try:
                    self._learn(known := probes.examine(bool(known.room or known.switch)))
                except EngineUnavailable as error:
                    self.outage = str(error)  # before the next in line asks the same
                    raise
            if known.more_images and images > known.images:
                self._learn(probes.count_images(known, images))

    def _look_into_reply(self, request: Request, completion: dict[str, Any], sent: Support) -> None:
        if not _is_in_doubt(request, completion):
            return
        with self._learning:
            known, has_reasoned = self._engine.support, shows_reasoning(completion)
            if not known.is_examined:
                self._learn(Probes(self._probe).examine(has_reasoned))
            elif known is sent and has_reasoned and ran_out(completion) and not known.room:
                self._learn(replace(known, room=ROOM))  # some reason only about a hard question

    def _look_into_sight(self, request: Request, images: int, completion: dict[str, Any]) -> bool:
        """Whether so few tokens were read that the text alone could account for them."""
        used = tokens_used(completion)
        if not (images and used and used.read < len(request.prompt.encode()) + 50):
            return False
        with self._learning:
            if (known := self._engine.support).more_images and images > known.images:
                self._learn(Probes(self._probe).count_images(known, images))
        return True

    def _learn(self, support: Support) -> None:
        self._engine.support = support
        self._gate.run(lambda: self._ledger.note_support(asdict(support)))

    def _probe(self, request: Request, images: Sequence[str], support: Support) -> dict[str, Any]:
        if self._unexamined:
            raise self._unexamined
        try:
            return self._send(request, images, support, is_probe=True)
        except Busy as error:
            self._unexamined = None if isinstance(error, ServerFault) else error
            raise

    def _send(
        self, request: Request, images: Sequence[str], support: Support, is_probe: bool = False
    ) -> dict[str, Any]:
        client, body = self._engine.client, body_of(request, images, support, self._engine.spec)
        text = len(json.dumps(body, ensure_ascii=False).encode()) - sum(map(len, images))
        limits = (limit for name in LIMIT_NAMES if isinstance(limit := body.get(name), int))
        size = Size(text, len(images), next(limits, MOST_ROOM), is_probe)

        def admitted() -> str | None:
            check()
            return self._ledger.admit(size)

        def attempt() -> dict[str, Any]:
            while (ticket := self._gate.run(admitted)) is None:
                time.sleep(0.2)
            used: Tokens | None = Tokens(0, 0)
            try:
                used = tokens_used(completion := client.post(body))
            except Late:
                used = None  # it may be charged for all the same
                raise
            finally:
                self._gate.run(lambda: self._ledger.settle(ticket, size, used))
            return completion

        return client.patiently(attempt)


def _is_in_doubt(request: Request, completion: dict[str, Any]) -> bool:
    """Whether the reply may be as it is because the server lacks something, or because the model reasons."""
    reply = read_completion(replace(request, choices=()), completion)
    unscored = request.choices and not reply.tokens
    return bool(not reply.text or unscored or ran_out(completion) or shows_reasoning(completion))


def _encoded(path: Path) -> str:
    file = io.BytesIO()
    try:
        open_picture(path, LONGEST_SIDE).pixels.save(file, "JPEG", quality=95)
    except UnreadableImage as error:
        raise UnreadableImage(
            Message("The image %(name)s could not be used: %(error)s", name=path.name, error=error)
        ) from error
    return data_url(file)
