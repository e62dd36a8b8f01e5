"""Reads a chat completion as a reply, with whatever probabilities the server gave."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from curatorium.terms.text import storable
from curatorium_workers.engines.base import Reply, Request, before_stop

EMPTY = "The server's reply was empty."
_IMPOSSIBLE = -100.0  # finite, so that it can be stored; vLLM writes -9999 and llama.cpp null
_ORNAMENT = " \t\r\n*\"'`"


@dataclass(frozen=True)
class _Token:
    text: str
    logprob: float
    rivals: dict[str, float]  # the likeliest tokens at this step, itself included


def read_completion(request: Request, completion: dict[str, Any]) -> Reply:
    """An empty reply is a failure: a model that cannot tell says so."""
    reply = _read(request, completion)
    return reply if reply.error or reply.text.strip() else Reply(error=EMPTY)


def _read(request: Request, completion: dict[str, Any]) -> Reply:
    try:
        choice = completion["choices"][0]
        message = choice["message"]
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        text, ending = storable(content), choice.get("finish_reason")
    except (LookupError, TypeError, AttributeError):
        return Reply(error="The server's reply holds no message.")
    if ending == "content_filter":
        return Reply(error="The server's content filter withheld the reply.")
    thinking = message.get("reasoning_content") or message.get("reasoning") or text.startswith("<think>")
    if text.startswith("<think>"):
        text = text.partition("</think>")[2]
    if thinking and not text.strip():
        return Reply(error="The model spent its whole reply on reasoning. Turn that off on the server.")
    if ending == "length" and not text.strip():
        return Reply(error=f"{EMPTY} Its tokens ran out, as they do when a model reasons unseen.")

    # Some servers repeat the words that were put in the model's mouth, and some models do.
    text = text.lstrip().removeprefix(request.answer_start.strip()).lstrip()
    tokens = _from(_tokens(choice), text)
    if request.choices:
        return _score(request.choices, tokens) if tokens else Reply(text.strip())
    stopped = before_stop(text, request.stop)
    text = (text if stopped is None else stopped).strip()
    if stopped is not None:
        tokens = _up_to(tokens, text)
    logprobs = tuple(token.logprob for token in tokens) or None
    return Reply(text, token_logprobs=logprobs, truncated=ending == "length" and stopped is None)


def _tokens(choice: dict[str, Any]) -> list[_Token]:
    def logprob(entry: dict[str, Any]) -> float:
        value = float(_IMPOSSIBLE if entry["logprob"] is None else entry["logprob"])
        return min(0.0, value) if value > _IMPOSSIBLE else _IMPOSSIBLE

    try:
        return [
            _Token(
                str(entry["token"]),
                logprob(entry),
                {str(one["token"]): logprob(one) for one in (*(entry.get("top_logprobs") or ()), entry)},
            )
            for entry in choice["logprobs"]["content"]
            if entry["token"] != "" or entry.get("bytes")  # llama.cpp lists the end of the turn as ""
        ]
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return []


def _from(tokens: list[_Token], text: str) -> list[_Token]:
    """Without the tokens of any reasoning or repeated words before the text."""
    start = "".join(token.text for token in tokens).rfind(text) if text else -1
    for at, token in enumerate(tokens):
        start -= len(token.text)
        if start < 0:
            return tokens[at:]
    return tokens


def _up_to(tokens: list[_Token], text: str) -> list[_Token]:
    written = ""
    for at, token in enumerate(tokens):
        if len(written.lstrip()) >= len(text):
            return tokens[:at]
        written += token.text
    return tokens


def _score(choices: Sequence[str], tokens: list[_Token]) -> Reply:
    while len(tokens) > 1 and not tokens[0].text.strip(_ORNAMENT):
        tokens = tokens[1:]
    written = "".join(token.text for token in tokens).strip()
    totals = [_follow(_bare(choice), tokens) for choice in choices]
    if all(total is None for total in totals):
        return Reply(written, error="None of the choices is among the model's likeliest replies.")
    ceiling = _unlisted(tokens[0])
    return Reply(written, choice_logprobs=tuple(ceiling if total is None else total for total in totals))


def _follow(rest: str, tokens: Sequence[_Token]) -> float | None:
    """Exact while the choice agrees with the reply; beyond that the server shows nothing, so at most this."""
    token, later = tokens[0], tokens[1:]
    chances = []
    for text, logprob in token.rivals.items():
        piece = _bare(text)
        if piece == rest:
            chances.append(logprob)
        elif rest.startswith(piece) and text == token.text and later:
            onward = _follow(rest.removeprefix(piece), later)
            chances.append(logprob + (_unlisted(later[0]) if onward is None else onward))
        elif piece and rest.startswith(piece):
            chances.append(logprob)
    return min(0.0, math.log(sum(map(math.exp, chances)))) if chances else None


def _unlisted(token: _Token) -> float:
    """The most that a token can have which is not among the rivals."""
    left = 1 - sum(map(math.exp, token.rivals.values()))
    return min(*token.rivals.values(), math.log(max(left, 1e-9)))


def _bare(text: str) -> str:
    return "".join(text.casefold().split()).strip(_ORNAMENT)
