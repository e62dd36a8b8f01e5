"""The engine that asks an OpenAI-compatible server: vLLM, llama.cpp, Ollama or a hosted one."""

import base64
import functools
import io
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.terms.text import storable
from curatorium_workers.engines.base import (
    LONGEST_SIDE,
    EngineSpec,
    EngineUnavailable,
    Reply,
    Request,
    ServerAway,
)
from curatorium_workers.engines.checking import Gate
from curatorium_workers.engines.server_client import Busy, Rejected, ServerClient, ServerFault, Unreachable
from curatorium_workers.engines.server_replies import read_completion

# Parts of a request that some servers refuse, and how they say so. Each is done without from then on.
_REFUSALS = {
    "answer_start": re.compile(r"continue_final_message|add_generation_prompt|prefill|\bassistant\b", re.I),
    "twenty_rivals": re.compile(r"top_logprobs", re.I),
    "logprobs": re.compile(r"log_?\s?prob", re.I),
    "max_tokens": re.compile(r"(unsupported|not supported|instead).*max_completion_tokens", re.I),
    "temperature": re.compile(r"temperature", re.I),
}
# The server does the tokenising, and would read <|im_end|>, <image> or [INST] as orders.
_CONTROL_START = re.compile(r"<(?=[^\s<>]{1,60}>)|\[(?=/?[A-Z_]{3,30}\])")
_INVISIBLE = "\u200b"
_FAILURES_BEFORE_GIVING_UP = 8


class _Outage:
    """Stops one call from waiting out every request against a server that is down."""

    def __init__(self) -> None:
        self.reason = ""
        self.may_pass = False
        self.failures = 0  # since the last success


class ServerEngine:
    def __init__(self, spec: EngineSpec) -> None:
        self._spec = spec
        self._client = ServerClient(spec)
        self._refused: frozenset[str] = frozenset()
        self._turn = threading.Lock()

    @property
    def revision(self) -> str:
        return self._spec.revision or f"as served by {self._client.address}"

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        """Raises ServerAway if it goes down, and EngineUnavailable if it refuses us before any answer."""
        # Those that begin alike go together, for the sake of the server's prefix cache and our image cache.
        distinct = sorted(dict.fromkeys(requests), key=lambda one: (one.images, one.system))
        outage, encoding, gate = _Outage(), threading.Lock(), Gate()
        most_images = max((len(one.images) for one in distinct), default=0)
        cached = functools.lru_cache((self._spec.concurrency + 1) * most_images)(_data_url)

        def data_url(path: Path) -> str:
            with encoding:
                return cached(path)

        with self._turn, ThreadPoolExecutor(self._spec.concurrency, "ask-server") as threads:
            asked = {one: threads.submit(self._reply, one, data_url, outage, gate) for one in distinct}
            gate.keep(list(asked.values()))
        replies = {request: reply.result() for request, reply in asked.items()}
        if outage.may_pass:
            raise ServerAway(outage.reason)
        if outage.reason and all(reply.error for reply in replies.values()):
            raise EngineUnavailable(outage.reason)
        return [replies[request] for request in requests]

    def _reply(self, request: Request, data_url: Callable[[Path], str], outage: _Outage, gate: Gate) -> Reply:
        if outage.reason:
            return Reply(error=outage.reason)
        try:
            completion = self._complete(request, [data_url(path) for path in request.images], gate)
        except UnreadableImage as error:
            return Reply(error=str(error))
        except (EngineUnavailable, Unreachable) as error:
            outage.reason, outage.may_pass = str(error), isinstance(error, Unreachable)
            return Reply(error=str(error))
        except Busy as error:
            outage.failures += not isinstance(error, ServerFault)
            if outage.failures >= _FAILURES_BEFORE_GIVING_UP:
                outage.reason, outage.may_pass = f"{error} If this goes on, lower the concurrency.", True
            return Reply(error=str(error))
        except Rejected as error:
            count = len(request.images)
            hint = f" The request held {count} images, and this server may take fewer." * (count > 1)
            return Reply(error=f"{error}{hint}")
        outage.failures = 0
        reply = read_completion(request, completion)
        return replace(reply, text=self._client.without_key(reply.text))

    def _complete(self, request: Request, image_urls: list[str], gate: Gate) -> dict[str, Any]:
        without = self._refused
        while True:
            try:
                completion = self._client.post(self._body(request, image_urls, without), gate.lets_through)
            except Rejected as rejection:
                named = (part for part, words in _REFUSALS.items() if words.search(str(rejection)))
                part = next((part for part in named if part not in without), None)
                if part is None or rejection.status not in (400, 422):
                    raise
                without |= {part}
            else:
                self._refused |= without  # only now is it known that they were the trouble
                return completion

    def _body(self, request: Request, image_urls: list[str], without: frozenset[str]) -> dict[str, Any]:
        content: Any = _as_text(request.prompt)
        if image_urls:
            images = [{"type": "image_url", "image_url": {"url": url}} for url in image_urls]
            content = [*images, {"type": "text", "text": content}]
        messages = [{"role": "system", "content": _as_text(request.system)}] if request.system else []
        messages.append({"role": "user", "content": content})
        body: dict[str, Any] = {"model": self._spec.model, "messages": messages}

        # No token is shorter than a byte.
        tokens = max(
            (min(len(choice.encode(errors="replace")), 16) + 1 for choice in request.choices), default=0
        )
        body["max_completion_tokens" if "max_tokens" in without else "max_tokens"] = (
            tokens or request.max_tokens
        )
        if "temperature" not in without:
            body["temperature"] = 0
        if "logprobs" not in without:
            body["logprobs"] = True
            body["top_logprobs"] = (5 if "twenty_rivals" in without else 20) if request.choices else 1
        if request.answer_start.strip() and "answer_start" not in without:
            messages.append({"role": "assistant", "content": _as_text(request.answer_start.rstrip())})
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        return body


def _as_text(text: str) -> str:
    return _CONTROL_START.sub(lambda start: start[0] + _INVISIBLE, storable(text))


def _data_url(path: Path) -> str:
    file = io.BytesIO()
    try:
        open_picture(path, LONGEST_SIDE).pixels.save(file, "JPEG", quality=95)
    except UnreadableImage as error:
        raise UnreadableImage(f"The image {path.name} could not be used: {error}") from error
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
