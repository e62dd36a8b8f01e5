"""Posts to an OpenAI-compatible server, waits out its busy spells, and words its errors without the key."""

import json
import math
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import stamina

from curatorium.core.proxies import must_bypass_proxy
from curatorium.core.translation import Message, in_few_digits
from curatorium.terms.text import storable
from curatorium_workers.engines.base import EngineSpec, EngineUnavailable

ATTEMPTS = 5
LONGEST_WAIT = 120.0
_LARGEST_REPLY = 16 * 2**20
_BUSY = {408, 429, 502, 503, 504, 529}
_SECRET_PARAMETER = re.compile("key|token|secret|password|sig", re.IGNORECASE)
# Gemini gives 400 for a bad key, and Anthropic for an empty account.
_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|expired|missing|valid)[ _]api[ _]?key"
    r"|api[ _]?key[ _](?:is )?(?:not valid|invalid|expired)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    rb"insufficient[ _](?:quota|balance|funds|credit)|credit balance"
    rb"|(?:out of|enough|any) credit|hard[ _]limit",
    re.IGNORECASE,
)
_OUT_OF_TOKENS = re.compile("could not finish the message|output limit was reached", re.IGNORECASE)


class Rejected(Exception):
    """The server answered, and would answer the same again."""

    def __init__(self, message: str, for_all: str = "", is_about_account: bool = False) -> None:
        super().__init__(message)
        self.for_all = for_all  # what to mend, where it looks as if every request would be refused
        self.is_about_account = is_about_account


class Busy(Exception):
    """The same request may succeed later."""

    def __init__(self, message: str, wait: float | None = None, attempts: int = ATTEMPTS) -> None:
        super().__init__(message)
        self.wait = wait  # as the server asked
        self.attempts = attempts  # that this kind of failure is worth


class ServerFault(Busy):
    """The server failed on this request, which says nothing of the next."""


class Late(Busy):
    """The server took the request, and its reply never came."""


class Unreachable(Busy):
    """Nothing answers at the address."""


class ServerClient:
    def __init__(self, spec: EngineSpec) -> None:
        self._key = spec.api_key.strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise EngineUnavailable(
                Message("The API key holds a space or a character that no key has. Enter it again.")
            )
        if spec.concurrency < 1 or not 0 < spec.timeout < math.inf:
            raise EngineUnavailable(Message("A server's concurrency and time-out must both be above zero."))
        self._url = completions_url(spec.base_url)
        self.address = f"{self._url.scheme}://{self._url.netloc.decode()}"
        self._model, self._timeout = spec.model, spec.timeout
        self._http = client_for(
            self._url,
            self._key,
            timeout=httpx.Timeout(spec.timeout, connect=min(spec.timeout, 10)),
            limits=httpx.Limits(max_connections=spec.concurrency),
        )

    def patiently(self, post: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Raises Busy only once patience ends."""

        def wait_after(error: BaseException) -> bool | float:
            if (
                not isinstance(error, Busy)
                or attempt.num >= error.attempts
                or (error.wait or 0) > LONGEST_WAIT
            ):
                return False
            return True if error.wait is None else error.wait

        # With jitter, so that requests that were turned away together do not return together.
        for attempt in stamina.retry_context(
            wait_after, ATTEMPTS, timeout=None, wait_initial=0.5, wait_jitter=0.5
        ):
            with attempt:
                reply = post()
        return reply

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """The server's reply. Raises Rejected or Busy."""
        response, content = self._exchange(body)
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            reply = None
        if response.is_success and isinstance(reply, dict) and not reply.get("error"):
            return reply

        status = _status(response, reply)
        said = _error_text(reply) or re.sub(r"<[^<>]*>", " ", content[:20_000].decode(errors="replace"))
        said = " ".join(self.without_key(storable(said)).split())[:400] or Message("no reason given")
        message = Message("The server answered HTTP %(status)s: %(said)s", status=str(status), said=said)
        # What it says is left out: some quote part of the key.
        denied = Message(
            "%(address)s refused access (HTTP %(status)s). Check the API key.",
            address=self.address,
            status=str(status),
        )
        if status == 401 or (status in (400, 403) and _BAD_KEY.search(said)):
            raise Rejected(denied, denied, is_about_account=status != 401)
        if status == 402 or (400 <= status < 500 and _NO_CREDIT.search(content)):
            empty = Message(
                "The account at %(address)s is out of credit (%(said)s).", address=self.address, said=said
            )
            raise Rejected(empty, empty, is_about_account=True)
        if status == 403:
            raise Rejected(message, denied)
        if status in (404, 405) or response.is_redirect:
            raise Rejected(
                message,
                Message(
                    "%(address)s answered HTTP %(status)s (%(said)s). Check that its address is that of "
                    "the API, which usually ends in /v1, and that it serves a model named “%(model)s”.",
                    address=self.address,
                    status=str(status),
                    said=said,
                    model=self._model,
                ),
            )
        if status == 400 and _OUT_OF_TOKENS.search(said):  # OpenAI's other way to say so
            return {"choices": [{"message": {}, "finish_reason": "length"}]}
        if status < 300:
            raise Rejected(Message("The server's reply is not a chat completion: %(said)s", said=said))
        if status in _BUSY:
            raise Busy(message, _retry_after(response.headers))
        if status >= 500:  # as often permanent, such as llama.cpp without its image projector
            raise ServerFault(message, attempts=2)
        raise Rejected(message)

    def _exchange(self, body: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        late = Late(
            Message(
                "%(address)s gave no reply within %(seconds)s seconds.",
                address=self.address,
                seconds=in_few_digits(self._timeout),
            ),
            attempts=2,
        )
        deadline = time.monotonic() + self._timeout  # httpx's own limit starts again with every byte
        content = bytearray()
        try:
            with self._http.stream("POST", self._url, json=body) as response:
                for part in response.iter_bytes():
                    content += part
                    if len(content) > _LARGEST_REPLY:
                        raise Rejected(Message("The server's reply is too large to be an answer."))
                    if time.monotonic() > deadline:
                        raise late
            return response, bytes(content)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unreachable(
                Message(
                    "%(address)s cannot be reached (%(cause)s). Check the address, and that the server is "
                    "running.",
                    address=self.address,
                    cause=self.without_key(str(error)),
                ),
                attempts=3,
            ) from None
        except httpx.TimeoutException:
            raise late from None
        except httpx.HTTPError as error:
            raise Busy(
                Message(
                    "The connection to %(address)s broke (%(cause)s).",
                    address=self.address,
                    cause=type(error).__name__,
                )
            ) from None


def client_for(url: httpx.URL, key: str, **options: Any) -> httpx.Client:
    if must_bypass_proxy(url.host):
        # Certificates are still those that the environment names.
        options |= {"trust_env": False, "verify": httpx.create_ssl_context()}
    return httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, **options)


def completions_url(base_url: str) -> httpx.URL:
    # No message repeats the address: it may hold a secret.
    try:
        url = httpx.URL(base_url.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise EngineUnavailable(Message("The server's address must look like http://localhost:8080/v1."))
    if url.userinfo or any(_SECRET_PARAMETER.search(name) for name in url.params):
        raise EngineUnavailable(
            Message("Addresses are shown and logged, so give the secret as the API key instead.")
        )
    path = url.path.rstrip("/").removesuffix("/chat/completions") if url.path.strip("/") else "/v1"
    return url.copy_with(path=f"{path}/chat/completions")


def _status(response: httpx.Response, reply: Any) -> int:
    """Gateways report the failure of the server behind them inside a 200."""
    error = reply.get("error") if isinstance(reply, dict) else None
    if response.is_success and error:
        code = error.get("code") if isinstance(error, dict) else None
        return code if isinstance(code, int) and 400 <= code < 600 else 500
    return response.status_code


def _error_text(reply: Any, depth: int = 0) -> str:
    """Servers nest it under `error`, `message` or `detail`, as a string, an object or a list of them."""
    if isinstance(reply, str):
        return reply
    if isinstance(reply, list) and depth < 4:
        return "; ".join(filter(None, (_error_text(item, depth + 1) for item in reply)))
    if isinstance(reply, dict) and depth < 4:
        texts = (_error_text(reply.get(name), depth + 1) for name in ("error", "message", "detail", "msg"))
        text, place = next(filter(None, texts), ""), reply.get("param") or reply.get("loc")
        return f"{text} ({place})" if text and place else text
    return ""


def _retry_after(headers: httpx.Headers) -> float | None:
    """The header gives either seconds or a date."""
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        when = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
