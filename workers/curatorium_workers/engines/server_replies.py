"""Reads a chat completion as a reply, with whatever probabilities the server gave."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from curatorium.core.translation import Message, joined
from curatorium.inference.requests import Tokens
from curatorium.terms.text import storable
from curatorium_workers.engines.base import Reply, Request, before_stop

EMPTY = Message("The server's reply was empty.")
ALL_REASONING = joined([EMPTY, Message("The model spent all of it on reasoning, seen or unseen.")])
_REASONING_BEGINS = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]|◁think▷|<\|channel\|?>")
_REASONING_ENDS = re.compile(
    r"</(?:think|thinking|thought)>|\[/THINK\]|◁/think▷|<channel\|>|final<\|message\|>"
)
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


def ran_out(completion: dict[str, Any]) -> bool:
    return _choice(completion).get("finish_reason") == "length"


def shows_reasoning(completion: dict[str, Any]) -> bool:
    """Servers give it apart, leave it in the text, only count it, or hide it altogether."""
    message = _part(_choice(completion), "message")
    text, usage, used = _text(message), _part(completion, "usage"), tokens_used(completion)
    return bool(
        str(message.get("reasoning_content") or message.get("reasoning") or "").strip()
        or _without_reasoning(text) != text
        or _part(usage, "completion_tokens_details").get("reasoning_tokens")
        or (used and used.written != usage["completion_tokens"])
        or (ran_out(completion) and not text)
    )


def tokens_used(completion: dict[str, Any]) -> Tokens | None:
    """Gemini counts its reasoning only in the total, and charges for it as written."""
    usage = _part(completion, "usage")
    read, written, total = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
    if not (_is_count(read) and _is_count(written) and read):
        return None
    return Tokens(read, max(written, total - read) if _is_count(total) else written)


def _is_count(value: Any) -> TypeGuard[int]:
    return isinstance(value, int) and 0 <= value < 2**31


def _part(whole: dict[str, Any], name: str) -> dict[str, Any]:
    return part if isinstance(part := whole.get(name), dict) else {}


def _choice(completion: dict[str, Any]) -> dict[str, Any]:
    match completion.get("choices"):
        case [dict(choice), *_]:
            return choice
    return {}


def _text(message: dict[str, Any]) -> str:
    content = message.get("content") or message.get("refusal")
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict) and part.get("type") == "text")
        content = "".join(str(part.get("text", "")) for part in parts)
    return storable(content) if isinstance(content, str) else ""


def _without_reasoning(text: str) -> str:
    """Its opening tag may be missing, having been part of the prompt."""
    return _REASONING_BEGINS.split(_REASONING_ENDS.split(text)[-1])[0]


def _read(request: Request, completion: dict[str, Any]) -> Reply:
    choice = _choice(completion)
    if not isinstance(choice.get("message"), dict):
        return Reply(error=Message("The server's reply holds no message."))
    if choice.get("finish_reason") == "content_filter":
        return Reply(error=Message("The server's content filter withheld the reply."))
    # Some servers repeat the words that were put in the model's mouth, and some models do.
    text = _without_reasoning(_text(choice["message"])).lstrip()
    if start := request.answer_start.strip():
        text = re.sub(rf"^\**{re.escape(start)}\**\s*", "", text)
    if not text and shows_reasoning(completion):
        return Reply(error=ALL_REASONING)
    tokens = _from(_tokens(choice), text)
    if request.choices:
        return _score(text.strip(), request.choices, tokens) if tokens else Reply(text.strip())
    stopped = before_stop(text, request.stop)
    text = (text if stopped is None else stopped).strip()
    if stopped is not None:
        tokens = _up_to(tokens, text)
    return Reply(
        text,
        token_logprobs=tuple(token.logprob for token in tokens) or None,
        tokens=tuple(storable(token.text) for token in tokens) or None,
        truncated=ran_out(completion) and stopped is None,
    )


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


def _score(written: str, choices: Sequence[str], tokens: list[_Token]) -> Reply:
    while len(tokens) > 1 and not tokens[0].text.strip(_ORNAMENT):
        tokens = tokens[1:]
    totals = [_follow(_bare(choice), tokens) for choice in choices]
    if all(total is None for total in totals):
        return Reply(written, error=Message("None of the choices is among the model's likeliest replies."))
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
