"""Turns requests into a model's tokens, and its tokens into replies."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, pairwise
from typing import Any

from jinja2 import TemplateError

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Reply, Request, before_stop, continued
from curatorium_workers.engines.loading import LoadedModel

# Put inside any control token in a user's text, so that the tokenizer reads its halves as plain text.
# It is dropped from the ids, and never reaches the model.
_SPLITTER = "<|curatorium_splitter|>"
_MARKUP = re.compile(r"<.+>|\[.+\]")


class BadRequest(Refused):
    """This model cannot answer this request. Others are unaffected."""


@dataclass(frozen=True)
class Prompt:
    request: Request
    text: str
    ids: list[int]  # each image is still a single placeholder
    choice_ids: list[list[int]]


class Chat:
    def __init__(self, loaded: LoadedModel) -> None:
        self._processor = loaded.processor
        loaded.tokenizer.add_tokens([_SPLITTER], special_tokens=True)
        self.splitter_id: int = loaded.tokenizer.convert_tokens_to_ids(_SPLITTER)
        # The processor's own is used by the thread that prepares images, and tokenizers are not thread-safe.
        self._tokenizer = copy.deepcopy(loaded.tokenizer)
        controls = [
            re.escape(token.content)
            for token in self._tokenizer.added_tokens_decoder.values()
            if len(token.content) > 1 and (token.special or _MARKUP.fullmatch(token.content))
        ]
        self._control_start = re.compile(f"(?={'|'.join(controls)}).", re.DOTALL)
        self._template_owner = self._processor if getattr(self._processor, "chat_template", None) else None
        if self._template_owner is None and self._tokenizer.chat_template:
            self._template_owner = self._tokenizer

        ends = loaded.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self.end_ids: set[int] = {*ends, self._tokenizer.eos_token_id} - {None}
        self._context = getattr(loaded.model.config.get_text_config(), "max_position_embeddings", None)

    def prompt(self, request: Request, earlier: Sequence[str] = ()) -> Prompt:
        """`earlier` holds the questions and answers that came before it, by turns."""
        if request.images and self._processor is None:
            raise BadRequest(Message("This model reads text only. Choose an image-text model."))
        if not request.choices and request.max_tokens < 1:
            raise BadRequest(Message("The reply needs room for at least one token."))
        text, count = self._render(request, earlier, len(request.images)), len(request.images)
        if count > 1 and text == self._render(request, earlier, count - 1):
            raise BadRequest(
                Message(
                    "This model cannot take %(count)s images at once. Show it one, or choose another.",
                    count=count,
                )
            )
        text = continued(text, self._as_text(request.answer_start.rstrip(" ")))
        ids = self._encode(text)
        choice_ids = [self._continuation(text, ids, choice) for choice in request.choices]
        if not ids or not all(choice_ids):
            raise BadRequest(Message("The prompt or one of its choices is empty."))
        return Prompt(request, text, ids, choice_ids)

    def fitted(self, request: Request) -> Request:
        """Without the images that this model cannot take, if the request has words to go on."""
        images = request.images
        if request.needs_image or not images:
            return request
        if self._processor is None:
            return replace(request, image=None, more_images=())
        takes_all = self._render(request, (), len(images)) != self._render(request, (), len(images) - 1)
        return request if takes_all else replace(request, image=images[0], more_images=())

    def room(self, prompt: Prompt, length: int) -> int:
        """How many tokens may be generated after a prompt that, with its image, has this length."""
        needed = length + max(map(len, prompt.choice_ids), default=1)
        if self._context and needed > self._context:
            raise BadRequest(
                Message(
                    "The request has %(needed)s tokens, and this model reads %(most)s.",
                    needed=needed,
                    most=self._context,
                )
            )
        wanted = prompt.request.max_tokens
        return min(wanted, self._context - length) if self._context else wanted

    def has_ended(self, request: Request, ids: Sequence[int]) -> bool:
        return ids[-1] in self.end_ids or (
            bool(request.stop) and before_stop(self._decode(ids), request.stop) is not None
        )

    def reply(self, request: Request, ids: Sequence[int], logprobs: Sequence[float]) -> Reply:
        """The reply that generated tokens make, without the end token or stop text that closed it."""
        count = len(ids) - (ids[-1] in self.end_ids)
        text = self._decode(ids[:count])
        if (kept := before_stop(text, request.stop)) is not None:
            text = kept
            while count and self._decode(ids[: count - 1]).startswith(text):
                count -= 1
        truncated = not self.has_ended(request, ids)
        reply = Reply(
            storable(text).strip(), tuple(ids[:count]), tuple(logprobs[:count]), truncated=truncated
        )
        return replace(reply, tokens=self._spelt(ids[:count])) if request.schema else reply

    def _spelt(self, ids: Sequence[int]) -> tuple[str, ...]:
        """Each token's text. A character that takes several goes with the last of them."""
        so_far = [storable(self._decode(ids[:count])).rstrip("\ufffd") for count in range(len(ids) + 1)]
        return tuple(after[len(before) :] for before, after in pairwise(so_far))

    def adds_special_tokens(self, text: str) -> bool:
        """As in transformers: a tokenizer's template writes its own, and a processor's may not."""
        start = self._tokenizer.bos_token
        return self._template_owner is not self._tokenizer and not (start and text.startswith(start))

    def _render(self, request: Request, earlier: Sequence[str], images: int) -> str:
        system, question, *later = map(self._as_text, (request.system, *earlier, request.prompt))
        together = f"{system}\n\n{question}" if system else question
        if self._template_owner is None:
            placeholder = getattr(self._processor, "image_token", "") * images
            return "\n".join([f"{placeholder}{together}", *later])
        if system:
            try:
                text = self._apply_template(images, question, system, later)
                if system.strip() in text:
                    return text
            except TemplateError:
                pass  # some templates refuse a system turn, and some drop it
        return self._apply_template(images, together, "", later)

    def _apply_template(self, images: int, question: str, system: str, later: Sequence[str]) -> str:
        def content(text: str, shown: int = 0) -> Any:
            if self._processor is None:
                return text
            return [{"type": "image"}] * shown + [{"type": "text", "text": text}]

        messages = [{"role": "system", "content": content(system)}] if system else []
        messages.append({"role": "user", "content": content(question, images)})
        for role, text in zip(cycle(("assistant", "user")), later):
            messages.append({"role": role, "content": content(text)})
        assert self._template_owner is not None
        return self._template_owner.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )

    def _as_text(self, text: str) -> str:
        return self._control_start.sub(lambda first: first[0] + _SPLITTER, storable(text))

    def _encode(self, text: str, whole: bool = True) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=whole and self.adds_special_tokens(text))
        return [token for token in ids if token != self.splitter_id]

    def _continuation(self, text: str, ids: list[int], choice: str) -> list[int]:
        joined = continued(text, self._as_text(choice))
        joined_ids = self._encode(joined)
        if joined_ids[: len(ids)] == ids:
            return joined_ids[len(ids) :]
        return self._encode(joined[len(text) :], whole=False)

    def _decode(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(list(ids), skip_special_tokens=True)
