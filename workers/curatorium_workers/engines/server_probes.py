"""Finds out what a server supports, with questions that hold nothing of any record.

Servers refuse with any status and in any words, or ignore what they lack. So each part is tried alone.
"""

import base64
import functools
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PIL import Image

from curatorium.core.translation import Message
from curatorium_workers.engines.base import EngineUnavailable, Reply, Request
from curatorium_workers.engines.server_client import Rejected, ServerFault
from curatorium_workers.engines.server_replies import ran_out, read_completion, shows_reasoning, tokens_used
from curatorium_workers.engines.server_requests import LIMIT_NAMES, Support

ROOM = 4096
_FEW, _MANY = 4, 1024  # tokens: as few as the judge allows, and enough for any model to end a reply
_MARKER = 10  # tokens
_BARE = Support(is_examined=True, temperature=False, rivals=0)
_PLAIN = Request("Is ice cold? Reply with one word.", max_tokens=_FEW)
_CHOICE = replace(_PLAIN, choices=("Yes", "No"))
# A model that really continues these words finishes the last, and a new reply begins with a capital.
_STARTED = Request("What is the capital of Japan?", answer_start="Well now, that would be Tok", max_tokens=8)
_SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string", "enum": ["yes", "no"]}},
    "required": ["answer"],
    "additionalProperties": False,
}
_STRUCTURED = Request("Is ice cold?", schema=json.dumps(_SCHEMA), max_tokens=64)

Send = Callable[[Request, Sequence[str], Support], dict[str, Any]]


class Probes:
    def __init__(self, send: Send) -> None:
        self._send = functools.cache(send)

    def examine(self, has_reasoned: bool = False) -> Support:
        """All but the images. Raises EngineUnavailable if even the plainest request is refused."""
        support = self._plainest()
        if has_reasoned or self._reasons(support):
            support = self._with_least_reasoning(support)
        support = replace(support, temperature=bool(self._taken(_PLAIN, replace(support, temperature=True))))
        rivals = (count for count in (20, 5) if self._reply(_CHOICE, replace(support, rivals=count)).tokens)
        return replace(
            support,
            rivals=next(rivals, 0),
            prefill=self._reply(_STARTED, support).text[:1].islower(),
            schema=self._reply(_STRUCTURED, support).text.startswith("{"),
        )

    def count_images(self, support: Support, wanted: int) -> Support:
        file = io.BytesIO()
        Image.new("RGB", (448, 448), "teal").save(file, "JPEG")
        counts = range(wanted, support.images, -1)
        images = next(
            (count for count in counts if self._sees(support, (data_url(file),) * count)), support.images
        )
        return replace(support, images=images, more_images=images == wanted)

    def _sees(self, support: Support, images: Sequence[str]) -> bool:
        """To a text model Ollama gives only a short marker for each image, and lets it answer blind."""
        if not (completion := self._taken(_PLAIN, support, images)):
            return False
        seeing, blind = tokens_used(completion), tokens_used(self._taken(_PLAIN, support))
        return not (seeing and blind and 0 < seeing.read - blind.read <= _MARKER * len(images))

    def _plainest(self) -> Support:
        refusals = []
        for tokens in (_FEW, _MANY):
            for name in LIMIT_NAMES:
                try:
                    self._send(replace(_PLAIN, max_tokens=tokens), (), replace(_BARE, limit_name=name))
                except Rejected as rejection:
                    if rejection.for_all:
                        raise EngineUnavailable(rejection.for_all) from None
                    refusals.append(rejection)
                else:
                    return replace(_BARE, limit_name=name)
        raise EngineUnavailable(
            Message(
                "Even the plainest request is refused. %(refusals)s Check the key, the account, the "
                "model’s name and the profile’s request parameters.",
                refusals=refusals[0],
            )
        )

    def _reasons(self, support: Support) -> bool:
        """Without a parser, vLLM gives no sign of reasoning until its end, so a reply is let run to that."""
        for tokens in (_FEW, _MANY, ROOM):
            completion = self._taken(replace(_PLAIN, max_tokens=tokens), support)
            if not completion:
                return tokens == _FEW
            if shows_reasoning(completion) or not ran_out(completion):
                return shows_reasoning(completion)
        return False

    def _with_least_reasoning(self, support: Support) -> Support:
        for switch in ("none", "template", "disabled"):
            if not self._reasons(switched := replace(support, switch=switch)):
                return switched
        rooms = [
            replace(support, switch=one, room=size)
            for size in (ROOM, _MANY)
            for one in ("minimal", "low", "")
        ]
        return next((one for one in rooms if self._taken(_PLAIN, one)), replace(support, room=_MANY - _FEW))

    def _taken(self, request: Request, support: Support, images: Sequence[str] = ()) -> dict[str, Any]:
        """The completion, or nothing if the request is refused."""
        try:
            return self._send(request, images, support)
        except (Rejected, ServerFault) as refusal:
            if isinstance(refusal, Rejected) and refusal.is_about_account:
                raise EngineUnavailable(refusal.for_all) from None
            return {}

    def _reply(self, request: Request, support: Support) -> Reply:
        return read_completion(replace(request, choices=()), self._taken(request, support))


def data_url(jpeg: io.BytesIO) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
